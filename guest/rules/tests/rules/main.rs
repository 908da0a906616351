//! The rules, judged from outside. Every command here is text to classify, and none is run.

mod approvals;
mod denials;
mod file_tools;
mod git_settings;
mod hazards;
mod limits;
mod losses;
mod project;
mod properties;
mod standing;
mod table;
mod zones;
