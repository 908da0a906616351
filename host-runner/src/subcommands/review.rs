//! `proctor review --json`: one decision for each line, whatever the line holds.

use std::io::{self, BufRead, Read};

use anyhow::Result;
use proctor_base::limits::MAX_EVENT_BYTES;
use proctor_base::{Error, Exit, Reply, digest};
use serde_json::json;

use super::Routing;
use crate::platform::signals::Interrupts;
use crate::{NativeHost, output};

pub(super) fn answer_lines(host: &NativeHost) -> Result<Reply> {
    let mut input = io::stdin().lock();
    let mut line = Vec::new();
    while input
        .by_ref()
        .take(MAX_EVENT_BYTES as u64 + 1)
        .read_until(b'\n', &mut line)?
        > 0
    {
        if line.len() > MAX_EVENT_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            output::print(&unreviewed(
                &line,
                &Error::too_large("the request", MAX_EVENT_BYTES),
            ))?;
        } else if !line.trim_ascii().is_empty() {
            let place = Routing::of(&line).unwrap_or_default().place(&host.machine);
            output::print(
                &host
                    .review(&place, &line)
                    .map_or_else(|error| unreviewed(&line, &error), Reply::text),
            )?;
        }
        if Interrupts::came_earlier() {
            return Ok(Reply::default().exiting(Exit::Inconclusive));
        }
        line.clear();
    }
    Ok(Reply::default())
}

/// The denial for a request that the component never answered.
fn unreviewed(request: &[u8], error: &Error) -> Reply {
    Reply::json(&json!({
        "id": digest::id(&[&digest::sha256(request)]),
        "outcome": "deny",
        "decided_by": "none",
        "hazards": [],
        "feedback": format!("Proctor could not review this call: {}", error.printable()),
        "stop_turn": false,
        "failure_code": "CODEX_AUTO_REVIEW_FAILED",
        "diagnostics": { "stage": "host" },
    }))
}
