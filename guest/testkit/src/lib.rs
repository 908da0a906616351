//! A scripted host, for testing the core natively.

mod files;
mod machine;
mod store;
mod typed;

pub use files::DiskWorkspace;
pub use machine::{Machine, ManualClock};
pub use store::MemoryStore;
pub use typed::TypedByHuman;
