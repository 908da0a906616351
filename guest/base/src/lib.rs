//! What every part of the guest shares: capabilities, errors, settings and records.
//!
//! Start with [`Job`], which is all that the core knows of the world during one call.

pub mod digest;
mod error;
pub mod grants;
pub mod heartbeat;
mod job;
pub mod limits;
pub mod paths;
pub mod ports;
pub mod profiles;
pub mod records;
pub mod repository;
pub mod settings;
pub mod text;

pub use error::{Code, Error, Result};
pub use job::{Context, Exit, Job, Reply};
pub use settings::Settings;
