//! Contracts, runs and outcomes, as plain data.

mod contract;
mod criterion;
mod finding;
mod outcome;
pub mod run;

pub use contract::*;
pub use criterion::*;
pub use outcome::*;
