//! Reads a client's own log, for what its events leave out.
//!
//! These formats are unstable, so a log that is missing or not understood gives nothing, and is no error.

use proctor_agents::hook::{ClientFiles, HookProtocol};
use proctor_base::limits::MAX_READ_BYTES;
use proctor_base::{Job, Result, digest};
use proctor_session::{Event, EventKind};

/// How much of a log one event reads for its tokens. The next event goes on from there.
pub const MAX_USAGE_BYTES: usize = 16 * MAX_READ_BYTES;

/// The client's files that the host lets this job read.
pub(crate) struct GrantedFiles<'a>(pub(crate) Job<'a>);

impl ClientFiles for GrantedFiles<'_> {
    fn end_of(&self, path: &str, bytes: usize) -> Option<String> {
        let files = self.0.workspace;
        let start = files.stat(path).ok()?.size.saturating_sub(bytes as u64);
        let end = files.read(path, start, bytes as u32).ok()?;
        Some(String::from_utf8_lossy(&end).into_owned())
    }
}

/// Records the model calls that the log has gained since it was last read.
///
/// Each log is a stream of its own, and a record's offset is its `seq`: so the ledger's high-water mark is the cursor.
pub(crate) fn record_usage(job: Job, protocol: &dyn HookProtocol, path: &str) -> Result<()> {
    let stream = format!("transcript-{}", digest::id(&[path]));
    let start = proctor_ledger::high_water_mark(job, &stream)?.unwrap_or(0);
    let (mut events, mut last_call) = (Vec::new(), String::new());
    // The record at the mark is read again, so that the rest of its answer is known as a repeat.
    for_each_line(job, path, start, |offset, line| {
        let Some((call, usage)) = protocol.usage(line) else {
            return;
        };
        if call == last_call {
            if let Some(Event { what, .. }) = events.last_mut() {
                *what = EventKind::Usage(usage);
            }
        } else {
            last_call = call;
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
