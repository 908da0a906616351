//! The verbs that change or examine the machine.

mod doctor;
mod install;
mod trust;

pub(crate) use doctor::doctor;
pub(crate) use install::{install, uninstall};
pub(crate) use trust::trust;
