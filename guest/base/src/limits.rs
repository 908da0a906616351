//! The limits that more than one part enforces. `docs/limits.md` explains them.

// Those that both hosts enforce are in `wit/limits.json`.
include!(concat!(env!("OUT_DIR"), "/limits.rs"));

const MIB: usize = 1024 * 1024;

/// One hook event, review request or log line.
pub const MAX_EVENT_BYTES: usize = 32 * MIB;
/// Nesting of JSON and XML. For JSON this is `serde_json`'s own limit.
pub const MAX_DOCUMENT_DEPTH: usize = 128;
/// Files in a workspace that neither `new` nor `trust` has confirmed.
pub const MAX_UNCONFIRMED_FILES: usize = 20_000;
