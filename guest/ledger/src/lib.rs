//! The ledger: contracts, evidence, freshness and verdicts.
//!
//! A host's [`Event`]s go to [`observe()`], which reads each call for the checks in it and binds their results to a
//! fingerprint of the workspace. [`outcome()`] holds those runs against a [`Contract`] and the present content, and
//! [`verify()`] first runs what is missing. [`Replay`] judges a log, which has no fingerprints, by the same rules.

mod book;
mod contract;
pub mod contracts;
mod criterion;
mod effort;
mod event;
mod gate;
mod grade;
mod hindrance;
mod judge;
mod layout;
mod observe;
mod outcome;
mod reading;
mod replay;
mod run;
mod tally;
mod timeline;
mod upkeep;
mod verbs;
mod verify;
mod watch;

pub use contract::*;
pub use criterion::*;
pub use effort::{high_water_mark, mark_exported, total_usage};
pub use event::*;
pub use gate::{GATE_PREFIX, gate, open_scopes};
pub use judge::{outcome, record_claim};
pub use observe::{observe, observe_json};
pub use outcome::*;
pub use replay::Replay;
pub use timeline::timeline;
pub use verbs::{run_verb, run_verify, write_output};
pub use verify::verify;
