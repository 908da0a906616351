use proctor_base::{Exit, Reply};
use proctor_testkit::TypedByHuman;
use serde_json::Value;

use crate::MACHINE;

/// A log that ends in damage never passes, and nothing in a log reaches the terminal as a control sequence.
pub(crate) fn check(log: &[u8]) {
    let Some(reply) = audit(log, &["--json"]) else {
        return;
    };
    let report: Value = serde_json::from_str(&reply.stdout).unwrap();
    assert_eq!(reply.exit == Exit::Success, report["status"] == "passed");
    if reply.exit == Exit::Success {
        let damaged = audit(&[log, b"\n{\"type\":\"cut"].concat(), &["--json"]);
        assert!(damaged.is_none_or(|reply| reply.exit != Exit::Success));
    }
    let shown = audit(log, &[]).unwrap().stdout;
    let is_harmless =
        !shown.contains("\x1b[2J") && !shown.contains(['\u{202e}', '\r', '\x07', '\x08']);
    assert!(is_harmless, "{shown:?}");
}

fn audit(log: &[u8], options: &[&str]) -> Option<Reply> {
    let words = Vec::from_iter(["audit"].iter().chain(options).map(|word| word.to_string()));
    MACHINE.with(|machine| {
        let (context, settings) = (&machine.context, &machine.settings);
        proctor_app::commands::run_audit(context, settings, log, &TypedByHuman(machine), &words)
            .ok()
    })
}
