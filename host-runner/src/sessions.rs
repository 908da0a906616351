//! Finds a workspace's latest session among the logs that the clients keep.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use proctor_base::Error;

use crate::{Machine, Place};

/// A log names its folder in one of its first records.
const HEAD_BYTES: u64 = 1 << 20;

/// Where a client keeps its logs.
struct LogLocation {
    variable: &'static str,
    usual_home: &'static str,
    folder: &'static str,
    /// How many folders lie between that one and a log.
    depth: usize,
}

const CLAUDE_CODE: LogLocation = LogLocation {
    variable: "CLAUDE_CONFIG_DIR",
    usual_home: ".claude",
    folder: "projects",
    depth: 1,
};
const CODEX: LogLocation = LogLocation {
    variable: "CODEX_HOME",
    usual_home: ".codex",
    folder: "sessions",
    depth: 3,
};
const DSH: LogLocation = LogLocation {
    variable: "DSH_HOME",
    usual_home: ".dsh",
    folder: "sessions",
    depth: 2,
};

/// The most recently written log of a session that started in this workspace, leaving out sub-agents' logs.
pub(crate) fn latest(machine: &Machine, place: &Place) -> anyhow::Result<PathBuf> {
    let mut logs = Vec::new();
    let mut searched = Vec::new();
    for LogLocation {
        variable,
        usual_home,
        folder,
        depth,
    } in [CLAUDE_CODE, CODEX, DSH]
    {
        let folder = machine
            .variable(variable)
            .map_or_else(|| machine.home.join(usual_home), PathBuf::from)
            .join(folder);
        collect(&folder, depth, &mut logs);
        searched.push(folder.display().to_string());
    }
    logs.sort_by_cached_key(|log| Reverse(fs::metadata(log).and_then(|file| file.modified()).ok()));

    let workspace = place.workspace_id();
    let started_here = |log: &PathBuf| {
        started_in(log).is_some_and(|cwd| machine.place(&cwd).workspace_id() == workspace)
    };
    logs.into_iter().find(started_here).ok_or_else(|| {
        let (here, searched) = (
            place.root.as_ref().unwrap_or(&place.cwd).display(),
            searched.join(", "),
        );
        Error::invalid(format!(
            "no session of {here} is in {searched}: name a log, as in `proctor audit LOG`"
        ))
        .into()
    })
}

fn collect(folder: &Path, depth: usize, logs: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
    {
        let name = path.to_string_lossy();
        if depth > 0 {
            collect(&path, depth - 1, logs);
        } else if [".jsonl", ".jsonl.zst", ".jsonl.zstd"]
            .iter()
            .any(|end| name.ends_with(end))
            && path.is_file()
        {
            logs.push(path);
        }
    }
}

/// The folder in which a session started, unless it is a sub-agent's.
fn started_in(log: &Path) -> Option<PathBuf> {
    let file = File::open(log).ok()?;
    let text: Box<dyn Read> = match log.extension()? == "jsonl" {
        true => Box::new(file),
        false => Box::new(ruzstd::decoding::StreamingDecoder::new(file).ok()?),
    };
    let mut records = BufReader::new(text.take(HEAD_BYTES))
        .lines()
        .map_while(Result::ok);
    let header = records.find_map(|line| {
        let mut record: serde_json::Value = serde_json::from_str(&line).ok()?;
        let header = if record["type"] == "session_meta" {
            record["payload"].take()
        } else {
            record
        };
        header["cwd"].is_string().then_some(header)
    })?;
    let is_subagent = header["origin"] == "subagent"
        || header["isSidechain"] == true
        || !header["source"]["subagent"].is_null();
    header["cwd"]
        .as_str()
        .filter(|_| !is_subagent)
        .map(PathBuf::from)
}
