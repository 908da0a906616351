//! The limits that more than one part enforces. `docs/limits.md` explains them.

const MIB: usize = 1024 * 1024;

/// One hook event, review request or log line.
pub const MAX_EVENT_BYTES: usize = 32 * MIB;
/// One test report, or one file that the human names.
pub const MAX_REPORT_BYTES: usize = 64 * MIB;
/// Nesting of JSON and XML. For JSON this is `serde_json`'s own limit.
pub const MAX_DOCUMENT_DEPTH: usize = 128;
/// Files in a workspace that `new` or `trust` has confirmed.
pub const MAX_FILES: usize = 500_000;
/// Files in any other workspace.
pub const MAX_UNCONFIRMED_FILES: usize = 20_000;
/// One ranged read of a workspace file, or one piece of a stream.
pub const MAX_READ_BYTES: usize = 4 * MIB;
/// Rows from one scan of the store.
pub const MAX_SCAN_ROWS: u32 = 10_000;
/// The keys and values of one batch.
pub const MAX_BATCH_BYTES: usize = 128 * MIB;
/// The guest's linear memory.
pub const MAX_MEMORY_BYTES: usize = 512 * MIB;
