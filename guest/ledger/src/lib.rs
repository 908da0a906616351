//! The ledger: contracts, evidence, freshness and verdicts.
//!
//! A host's [`Event`]s go to [`observe()`], which reads each call for the checks in it and binds their results to a
//! fingerprint of the workspace. [`outcome()`] holds those runs against a [`Contract`] and the present content, and
//! [`verify()`] first runs what is missing. [`Replay`] judges a log, which has no fingerprints, by the same rules.

mod book;
pub mod contracts;
mod effort;
mod gate;
mod judge;
mod observe;
mod output;
mod replay;
mod tally;
mod timeline;
pub mod upkeep;
mod verify;
mod watch;

use proctor_evidence::command::{layout, sandbox_denial};

pub use effort::{high_water_mark, mark_exported, total_usage};
pub use gate::{GATE_PREFIX, gate, open_scopes};
pub use judge::{outcome, record_claim};
pub use observe::{observe, observe_json};
pub use output::write_output;
pub use proctor_evidence::Source;
pub use proctor_evidence::model::*;
pub use proctor_session::*;
pub use replay::Replay;
pub use timeline::timeline;
pub use verify::verify;
