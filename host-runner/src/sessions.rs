//! Finds the logs that clients keep.

use crate::{Machine, Place};

pub(crate) fn latest(_machine: &Machine, _place: &Place) -> anyhow::Result<std::path::PathBuf> {
    anyhow::bail!("not built yet")
}
