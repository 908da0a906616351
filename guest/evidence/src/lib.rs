//! What a call proves, and what follows from the runs. Nothing here reads a store, a clock or a file.

pub mod command;
pub mod model;
pub mod verdict;

pub use model::*;
use proctor_session::{Call, CallResult, Usage};
