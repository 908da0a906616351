//! Embeds the scripts of the agents that load one in place of calling hooks.

use std::path::PathBuf;
use std::{env, fs};

/// Writes `scripts.rs`, a table of each agent's name and its `plugin.js`.
pub(crate) fn embed() -> wasmtime::Result<()> {
    let agents = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../guest/agents/src");
    let mut rows = Vec::new();
    for folder in fs::read_dir(&agents)? {
        let folder = folder?;
        let script = folder.path().join("plugin.js");
        if script.is_file() {
            let name = folder.file_name().to_string_lossy().replace('_', "-");
            rows.push(format!("({name:?}, include_str!({script:?}))"));
        }
    }
    rows.sort();
    let table = PathBuf::from(env::var("OUT_DIR")?).join("scripts.rs");
    Ok(fs::write(table, format!("&[{}]", rows.join(", ")))?)
}
