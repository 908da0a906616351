//! The native host: it runs the component and hands each job its capabilities. It holds no policy.
//!
//! [`Machine`] is the only reader of the environment, and [`NativeHost`] says which job gets what.

mod agents;
mod atomic_file;
pub mod capabilities;
pub mod engine;
mod lost_results;
mod machine;
mod native_host;
mod output;
mod platform;
mod sandbox;
mod sessions;
mod setup;
mod subcommands;
mod tail;

pub use machine::{Machine, Place};
pub use native_host::{NativeHost, TimeLimits};
pub use subcommands::main;
