//! The sign of life that a hook leaves for `proctor doctor`.

use serde::{Deserialize, Serialize};

use crate::records::{Record, Table};

/// When a client last sent a tool call for review.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heartbeat {
    /// Epoch milliseconds, up to [`Self::INTERVAL_MS`] behind.
    pub at: u64,
}

impl Heartbeat {
    /// A younger record is left as it is, so that most calls write nothing.
    pub const INTERVAL_MS: u64 = 10 * 60 * 1000;

    /// The key for a client, by its name on the command line.
    pub fn key(client: &str) -> String {
        format!("heartbeat/{client}")
    }
}

impl Record for Heartbeat {
    const TABLE: Table = Table::Activity;
}
