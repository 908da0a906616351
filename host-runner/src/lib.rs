//! The native host: it runs the component and hands each job its capabilities. It holds no policy.
//!
//! [`Machine`] is the only reader of the environment, and [`Runner`] says which job gets what.

mod agents;
mod atomic_file;
pub mod capabilities;
pub mod engine;
mod lost_results;
mod machine;
mod output;
mod platform;
mod runner;
mod sandbox;
mod sessions;
mod setup;
mod tail;
mod verbs;

pub use machine::{Machine, Place};
pub use runner::{Runner, TimeLimits};
pub use verbs::main;
