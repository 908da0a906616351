//! All that is known of programs, and the one parser of their arguments.

mod hazard;
pub mod patterns;
pub mod table;

pub use hazard::HazardKind;
