//! Contracts, runs and outcomes, as plain data.

mod contract;
mod criterion;
mod facts;
mod finding;
mod outcome;
pub mod outcome_loop;
pub mod run;
mod suites;
mod test_change;
mod timeline;
mod usage;

pub use contract::*;
pub use criterion::*;
pub use facts::*;
pub use finding::name_files;
pub use outcome::*;
pub use proctor_programs::CheckKind;
pub use run::*;
pub use suites::*;
pub use test_change::*;
pub use timeline::*;
pub use usage::*;

/// A command line or a list of paths, as it is stored and shown.
pub const MAX_LABEL_CHARS: usize = 120;
