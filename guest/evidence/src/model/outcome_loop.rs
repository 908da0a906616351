//! Fields of dsh-outcome-loop's contract files that decide nothing here. They are kept, so that a file reads back whole.

use serde::{Deserialize, Serialize};

/// Proctor tells the formats of reports apart by their content.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Framework {
    Tap,
    Junit,
    #[default]
    Any,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Algorithm {
    #[default]
    Sha256,
}
