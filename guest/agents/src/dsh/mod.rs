//! DSH.

pub mod log;
