//! From runs to a verdict.

pub mod grade;
mod timeline;
