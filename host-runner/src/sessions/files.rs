//! Sessions that an agent keeps as one file of JSON lines each.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use proctor_base::profiles::{LogFiles, SessionFolder};
use serde_json::Value;

use super::Session;

/// A log names its folder in one of its first records.
const HEAD_BYTES: u64 = 1 << 20;
const ENDINGS: [&str; 3] = [".jsonl", ".jsonl.zst", ".jsonl.zstd"];

pub(super) fn latest(
    folder: &Path,
    logs: &LogFiles,
    is_here: &dyn Fn(&Path) -> bool,
) -> Option<Session> {
    let mut sessions = Vec::new();
    collect(folder, logs.depth, &mut sessions);
    sessions.sort_by_key(|session| Reverse(session.last_written));
    let started_here = |it: &Session| started_in(&it.log, logs).is_some_and(|cwd| is_here(&cwd));
    sessions.into_iter().find(started_here)
}

fn collect(folder: &Path, depth: usize, sessions: &mut Vec<Session>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let log = entry.path();
        if depth > 0 {
            collect(&log, depth - 1, sessions);
        } else if ENDINGS
            .iter()
            .any(|end| log.to_string_lossy().ends_with(end))
            && log.is_file()
            && let Ok(last_written) = log.metadata().and_then(|file| file.modified())
        {
            sessions.push(Session { last_written, log });
        }
    }
}

/// The folder in which a session started, unless it is a sub-agent's.
fn started_in(log: &Path, logs: &LogFiles) -> Option<PathBuf> {
    let pointer = match &logs.cwd {
        SessionFolder::At(pointer) => pointer,
        SessionFolder::InFile(name) => {
            return Some(
                fs::read_to_string(log.with_file_name(name))
                    .ok()?
                    .trim()
                    .into(),
            );
        }
    };
    let file = File::open(log).ok()?;
    let text: Box<dyn Read> = match log.extension()? == "jsonl" {
        true => Box::new(file),
        false => Box::new(ruzstd::decoding::StreamingDecoder::new(file).ok()?),
    };
    let lines = BufReader::new(text.take(HEAD_BYTES)).lines();
    let mut records = lines
        .map_while(Result::ok)
        .flat_map(|line| serde_json::from_str::<Value>(&line));
    let header = records.find(|record| record.pointer(pointer).is_some_and(Value::is_string))?;
    if logs
        .subagent
        .as_ref()
        .is_some_and(|mark| mark.is_in(&header))
    {
        return None;
    }
    header.pointer(pointer)?.as_str().map(PathBuf::from)
}
