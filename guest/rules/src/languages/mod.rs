//! The languages that a shell line can carry in its arguments.

pub(crate) mod filters;
pub(crate) mod general;
mod sed;
