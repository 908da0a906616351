//! Where a path leads, and what lies there.

mod disk;
mod git;
mod ignore;
pub(crate) mod names;
mod search;
mod tracked;
mod zones;

pub use disk::MAX_ENTRIES;
pub(crate) use disk::{Disk, Place};
pub(crate) use git::git_setting_runs_program;
pub(crate) use search::Search;
pub(crate) use zones::Zone;
