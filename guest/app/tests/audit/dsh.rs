use proctor_agents::dsh::log::{Reader, shell_result};
use proctor_ledger::EventKind;
use serde_json::json;

use crate::log::{Client, GREEN, Log, ROOT, TEST, each};

#[test]
fn a_printed_exit_marker_never_makes_a_success() {
    let cases = [
        ("ok\n", Some(0)),
        ("(no output)", Some(0)),
        ("no\n[exit code: 3]", Some(3)),
        ("[exit code: 7]\n", Some(0)),
        ("[exit code: 0]\n[exit code: 1]", Some(1)),
        ("[exit code: 2]\n[exit code: 1]", Some(1)),
        ("[exit code: 1]\n\n(a plugin's note)", None),
        (
            "[exit code: 0]\n[timed out after 300ms]\n[killed by signal: SIGTERM]",
            None,
        ),
        ("trapped\n[timed out after 300ms]", None),
    ];
    for (text, exit_code) in cases {
        assert_eq!(shell_result(text).exit_code, exit_code, "{text:?}");
    }
}

#[test]
fn a_background_run_counts_once_its_end_is_seen_and_if_no_edit_came_between() {
    let launched = Log::new(Client::Dsh)
        .call(
            "run",
            "bash",
            json!({ "command": TEST, "run_in_background": true }),
        )
        .result("run", "started background job bash-1", false);
    let polled = |log: Log, status| {
        let report = format!("{GREEN}[status: {status}]");
        log.call("poll", "job_output", json!({ "job_id": "bash-1" }))
            .result("poll", &report, false)
    };
    polled(launched.clone(), "completed, exit code: 0").is("passed");
    polled(launched.clone(), "running").is("inconclusive");
    polled(launched.edit(), "completed, exit code: 0").is("inconclusive");
}

#[test]
fn the_calls_of_a_program_are_listed_and_the_program_may_have_written() {
    let inner = json!({ "subCallId": "a:code:1", "name": "bash", "arguments": { "command": TEST }, "content": [{ "text": GREEN }] });
    let log = Log::new(Client::Dsh)
        .call("a", "run_code", json!({ "code": "work()" }))
        .add("tool/code-dispatch-start", inner.clone())
        .add("tool/code-dispatch", inner)
        .result("a", "Error: it threw", true);
    assert_eq!(
        each(&log.is("inconclusive")["calls"], "tool"),
        json!(["run_code", "bash"])
    );
}

#[test]
fn missing_events_are_damage_and_packed_ones_are_not() {
    let end = |seq| json!({ "type": "step/end", "seq": seq, "data": {} });
    let packed = Log::new(Client::Dsh)
        .green()
        .raw(json!({ "type": "text-chunks", "seq0": 2, "data": { "dt": [1, 1] } }));
    packed.clone().raw(end(5)).is("passed");
    let report = packed.raw(end(7)).audit();
    assert_eq!(report["status"], "inconclusive");
    assert_eq!(
        report["damage"],
        json!([{ "line": 5, "cause": "the events from seq 5 to 6 are missing" }])
    );
}

#[test]
fn the_reader_gives_the_ledger_each_seq_once() {
    let log = Log::new(Client::Dsh)
        .shell("false", 1, "")
        .add("step/end", json!({}))
        .result("unseen", "", false);
    let mut reader = Reader::new("s", ROOT);
    let events: Vec<_> = log.lines[1..]
        .iter()
        .flat_map(|line| reader.read(&line.parse().unwrap()))
        .collect();
    assert_eq!(
        events.iter().map(|event| event.seq).collect::<Vec<_>>(),
        [0, 1, 2, 3].map(Some)
    );
    assert!(
        matches!(&events[1].what, EventKind::CallEnded { call, result }
        if call.tool == "bash" && result.exit_code == Some(1))
    );
    assert_eq!(
        [&events[2].what, &events[3].what],
        [&EventKind::Other, &EventKind::Gap]
    );
}
