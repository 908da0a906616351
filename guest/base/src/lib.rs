//! What every part of the guest shares: capabilities, errors, settings and records.
//!
//! Start with [`Job`], which is all that the core knows of the world during one call.

pub mod digest;
mod error;
pub mod git_config;
pub mod git_index;
pub mod grants;
pub mod heartbeat;
mod job;
pub mod limits;
pub mod paths;
pub mod ports;
pub mod profiles;
pub mod records;
mod reply;
pub mod repository;
pub mod settings;
mod store;
pub mod text;

pub use error::{Code, Error, Result};
pub use job::{Context, Job};
pub use reply::{Exit, Reply};
pub use settings::Settings;
