//! The rules, judged from outside. Every command here is text to classify, and none is run.

mod project;
mod table;
