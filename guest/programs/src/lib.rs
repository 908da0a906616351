//! All that is known of programs, and the one parser of their arguments.
//!
//! The knowledge is in `table/*.toml`. The rules read a command through [`table::Invocation`], to say whether it
//! is safe. The evidence reads it through [`describe`], to say which check it is and which tests it asks for.

pub mod builtins;
mod check;
mod describe;
mod hazard;
pub mod layout;
pub mod patterns;
mod selection;
pub mod table;
pub mod variables;

pub use check::CheckInfo;
pub use describe::{Description, describe, identity_of};
pub use hazard::HazardKind;
pub use selection::{CheckKind, Selector};
pub use table::{is_failure_line, is_success_line, is_trailer_line};
