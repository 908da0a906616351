//! The ledger: it stores contracts and runs, and loads the facts that a verdict rests on.
//!
//! A host's events go to [`observe()`], which reads each call for the checks in it and binds their results to a
//! fingerprint of the workspace. [`outcome()`] loads those runs and the present content, and hands them to
//! [`proctor_evidence::decide`]. [`verify()`] first runs what is missing.

pub mod contracts;
mod design_choices;
mod enterprise;
mod gate;
mod integrity;
mod output;
mod rebaseline;
mod record;
mod repair;
mod retention;
mod status;
mod store;
mod verify;
mod workspace;

pub use design_choices::{DesignChoice, design_choices, record_design_choice};
pub use gate::{TurnReport, open_scopes, report_turn, send_back, untold_contract};
pub use integrity::session_ended;
pub use output::write_output;
pub use rebaseline::rebaseline;
pub use record::{observe, record_claim};
pub use repair::{count_records, repair};
pub use status::{outcome, timeline};
pub use store::session_index::{SessionReport, SessionVerdict, note_verdict, sessions_since};
pub use store::sessions::high_water_mark;
pub use store::usage::{mark_exported, total_usage};
pub use verify::{closed_gate, verify, verify_from};
