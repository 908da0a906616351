//! Where a path leads, and what it means to touch it.

mod disk;
mod git;
mod names;
mod search;
mod uses;

pub use disk::MAX_ENTRIES;
pub(crate) use disk::{Disk, NoFiles, Place};
pub(crate) use git::git_setting_runs_program;
pub(crate) use search::Search;
pub(crate) use uses::Use;
