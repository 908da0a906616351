//! The languages that a shell line can carry in its arguments.

pub(crate) mod filters;
pub(crate) mod general;
pub(crate) mod powershell;
pub(crate) mod queries;
mod sed;
pub(crate) mod wording;
