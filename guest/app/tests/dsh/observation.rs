//! What reaches the ledger from live calls and from the log.

use proctor_evidence::Status;
use proctor_testkit::Machine;
use serde_json::{Value, json};

use crate::log::Log;

fn observe(machine: &Machine, log: &Log, mut request: Value) -> Value {
    request["header"] = log.header.clone();
    let answer =
        proctor_app::dsh::observe(machine.job("observe"), &request.to_string(), &log.entries);
    serde_json::from_str(&answer.unwrap()).unwrap()
}

/// The status after a live `npm run build`, which succeeds but for `changes` to its arguments and its result.
fn status_after(machine: &Machine, arguments: Value, changes: Value) -> Status {
    let mut value =
        json!({ "kind": "foreground", "exitCode": 0, "stdout": { "text": "[exit code: 1]" } });
    value
        .as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    let call = json!({ "id": "c", "tool": "bash", "arguments": arguments });
    let result = json!({ "isError": false, "value": value });
    observe(
        machine,
        &Log::root(),
        json!({ "now": { "type": "call-started", "call": call } }),
    );
    observe(
        machine,
        &Log::root(),
        json!({ "now": { "type": "call-ended", "call": call, "result": result } }),
    );
    status(machine)
}

fn status(machine: &Machine) -> Status {
    proctor_ledger::outcome(machine.job("verb"), None)
        .unwrap()
        .status
}

fn build() -> Value {
    json!({ "command": "npm run build" })
}

#[test]
fn a_live_result_is_judged_by_its_real_ending_and_not_by_its_text() {
    assert_eq!(
        status_after(&Machine::default(), build(), json!({})),
        Status::Passed
    );
    assert_eq!(
        status_after(&Machine::default(), build(), json!({ "exitCode": 2 })),
        Status::Failed
    );
    for unsettled in [
        json!({ "timedOut": true }),
        json!({ "exitCode": null, "signal": "SIGKILL" }),
        json!({ "exitCode": null, "kind": "background" }),
        json!({ "exitCode": null, "kind": "promoted" }),
        json!({ "exitCode": 1, "sandbox": { "denied": true } }),
        json!({ "exitCode": 1, "sandbox": { "runnerFailed": true } }),
    ] {
        let status = status_after(&Machine::default(), build(), unsettled.clone());
        assert!(
            matches!(status, Status::Inconclusive | Status::NotRun),
            "{unsettled}"
        );
    }
}

#[test]
fn an_argument_that_dsh_ignores_does_not_move_the_evidence() {
    let elsewhere = json!({ "command": "npm run build", "cwd": "/elsewhere" });
    assert_eq!(
        status_after(&Machine::default(), elsewhere, json!({ "exitCode": 2 })),
        Status::Failed
    );
}

#[test]
fn a_lost_event_is_a_gap_and_no_pass_stands_across_it() {
    let machine = Machine::default();
    assert_eq!(status_after(&machine, build(), json!({})), Status::Passed);
    observe(&machine, &Log::root(), json!({ "missed": true }));
    assert_eq!(status(&machine), Status::Inconclusive);
}

#[test]
fn the_chunks_that_the_plugin_skips_are_no_gap() {
    let (machine, mut log) = (Machine::default(), Log::root());
    observe(&machine, log.add("step/start", json!({})), json!({}));
    assert_eq!(status_after(&machine, build(), json!({})), Status::Passed);
    log.add("assistant/chunk", json!({}))
        .add("step/end", json!({}))
        .entries
        .drain(..2);
    observe(&machine, &log, json!({ "start": 1 }));
    assert_eq!(status(&machine), Status::Passed);
    observe(&machine, &log, json!({ "start": 3 }));
    assert_eq!(status(&machine), Status::Inconclusive);
}

#[test]
fn calls_are_read_from_the_log_only_in_a_replay() {
    let mut log = Log::root();
    log.call("c", "bash", &build())
        .result("c", "broken\n[exit code: 2]");
    for replay in [false, true] {
        let machine = Machine::default();
        observe(&machine, &log, json!({ "replay": replay }));
        let checks = proctor_ledger::outcome(machine.job("verb"), None)
            .unwrap()
            .checks;
        assert_eq!(checks.len(), usize::from(replay));
    }
}

#[test]
fn tokens_count_once_through_repeats_and_forks() {
    let (machine, mut log) = (Machine::default(), Log::root());
    let message =
        json!({ "content": [], "source": { "kind": "model", "provider": "p", "model": "m" } });
    log.add(
        "assistant/message",
        json!({ "message": message, "usage": { "inputTokens": 7, "outputTokens": 1 } }),
    );
    let fork = Log {
        header: json!({ "id": "fork", "seedLength": 1 }),
        entries: log.entries.clone(),
    };
    for (log, replay) in [(&log, false), (&log, true), (&fork, true)] {
        observe(&machine, log, json!({ "replay": replay }));
    }
    let totals = proctor_ledger::total_usage(machine.job("verb")).unwrap();
    assert_eq!(
        totals
            .iter()
            .map(|total| total.usage.input_tokens)
            .sum::<u64>(),
        7
    );
}
