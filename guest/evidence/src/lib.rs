//! What a call proves, and what follows from the runs. Nothing here reads a store, a clock or a file.
//!
//! [`command`] turns one tool call into [`Run`]s. [`decide`] turns the [`Facts`], which hold them, into an [`Outcome`].

pub mod claims;
pub mod command;
pub mod model;
mod replay;
pub mod tampering;
mod timeline;
pub mod verdict;

pub use model::*;
pub use replay::Replay;
pub use verdict::decide;
