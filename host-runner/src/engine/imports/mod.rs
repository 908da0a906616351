//! The WIT imports, served by the capabilities. A refusal is a value; a bad handle or a passed deadline is a trap.

mod checks;
mod files;
mod history;
mod human;
mod models;
mod records;
mod streams;

use super::Host;
use super::bindings::proctor::guard as wit;

impl wit::types::Host for Host {}
