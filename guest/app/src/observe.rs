//! Events that come with no agent's name, such as those of `proctor run`.

use proctor_base::limits::MAX_EVENT_BYTES;
use proctor_base::{Error, Job, Result};
use proctor_session::{Event, EventKind};

/// Records one JSON event.
pub fn observe_json(job: Job, event: &str) -> Result<()> {
    if event.len() > MAX_EVENT_BYTES {
        return Err(Error::too_large("the event", MAX_EVENT_BYTES));
    }
    let mut event: Event = serde_json::from_str(event)
        .map_err(|error| Error::invalid(format!("not an event: {error}")))?;
    if let EventKind::CallStarted { call } | EventKind::CallEnded { call, .. } = &mut event.what {
        call.action = proctor_agents::generic::call("", &call.tool, call.arguments.clone()).action;
    }
    proctor_ledger::observe(job, &[event])
}
