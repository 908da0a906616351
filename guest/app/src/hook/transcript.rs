//! The two facts that only a client's own log holds: Codex's exit codes, and the tokens spent.
//!
//! Both formats are unstable, so a log that is missing or not understood gives nothing, and is no error.

use proctor_base::limits::MAX_READ_BYTES;
use proctor_base::{Job, Result, digest};
use proctor_cli::Client;
use proctor_ledger::{Call, CallResult, Event, EventKind};
use serde_json::Value;

use proctor_agents::claude_code::results as claude_code;
use proctor_agents::codex::results as codex;

/// How far from the end of a rollout a command's record is looked for.
pub const MAX_LOOKBACK_BYTES: usize = MAX_READ_BYTES;
/// How much of a log one event reads for its tokens. The next event goes on from there.
pub const MAX_USAGE_BYTES: usize = 16 * MAX_READ_BYTES;

/// The record is nearly always the last one.
const USUAL_LOOKBACK_BYTES: usize = 128 * 1024;

/// Codex's own record of the command with this call id, which it writes before it calls the hook.
pub(crate) fn execution(job: Job, path: &str, id: &str) -> Option<(Call, CallResult)> {
    let size = job.workspace.stat(path).ok()?.size;
    [USUAL_LOOKBACK_BYTES, MAX_LOOKBACK_BYTES]
        .into_iter()
        .find_map(|length| {
            let end = job
                .workspace
                .read(path, size.saturating_sub(length as u64), length as u32)
                .ok()?;
            let end = String::from_utf8_lossy(&end);
            let records = end
                .lines()
                .rev()
                .filter(|line| line.contains(id))
                .filter_map(parse);
            records
                .filter_map(|record| codex::execution(&record))
                .find(|(call, _)| call.id == id)
        })
}

/// Records the model calls that the log has gained since it was last read.
///
/// Each log is a stream of its own, and a record's offset is its `seq`: so the ledger's high-water mark is the cursor.
pub(crate) fn record_usage(job: Job, client: Client, path: &str) -> Result<()> {
    let stream = format!("transcript-{}", digest::id(&[path]));
    let start = proctor_ledger::high_water_mark(job, &stream)?.unwrap_or(0);
    let usage = match client {
        Client::ClaudeCode => claude_code::usage,
        Client::Codex => codex::usage,
    };
    let (mut events, mut last_call) = (Vec::new(), String::new());
    // The record at the mark is read again, so that the rest of its answer is known as a repeat.
    for_each_line(job, path, start, |offset, line| {
        let Some(record) = line.contains("\"usage\"").then(|| parse(line)).flatten() else {
            return;
        };
        let Some((call, usage)) = usage(&record) else {
            return;
        };
        if call == last_call {
            if let Some(Event { what, .. }) = events.last_mut() {
                *what = EventKind::Usage(usage);
            }
        } else {
            call.clone_into(&mut last_call);
            events.push(Event {
                seq: Some(offset),
                ..Event::live(&stream, EventKind::Usage(usage))
            });
        }
    });
    if events.is_empty() {
        Ok(())
    } else {
        proctor_ledger::observe(job, &events)
    }
}

/// Visits whole lines with their offsets. One that does not fit a single read comes in pieces, which parse as nothing.
fn for_each_line(job: Job, path: &str, start: u64, mut visit: impl FnMut(u64, &str)) {
    let mut offset = start;
    while offset - start < MAX_USAGE_BYTES as u64 {
        let piece = job
            .workspace
            .read(path, offset, MAX_READ_BYTES as u32)
            .unwrap_or_default();
        for line in piece.split_inclusive(|&byte| byte == b'\n') {
            if line.ends_with(b"\n") || line.len() == MAX_READ_BYTES {
                visit(offset, &String::from_utf8_lossy(line));
                offset += line.len() as u64;
            }
        }
        if piece.len() < MAX_READ_BYTES {
            return;
        }
    }
}

fn parse(line: &str) -> Option<Value> {
    serde_json::from_str(line).ok()
}
