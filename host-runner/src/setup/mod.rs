//! The subcommands that change or examine the machine.

mod autonomy;
mod config;
mod doctor;
mod install;
mod settings_file;
mod trust;

pub(crate) use autonomy::autonomy;
pub(crate) use config::config;
pub(crate) use doctor::doctor;
pub(crate) use install::{HookFile, install, uninstall};
pub(crate) use trust::trust;
