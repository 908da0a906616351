//! Short logs of the agents that `audit` has no scenario tests for. The real clients' logs are read in `tests/clients`.

use proctor_agents::AGENTS;
use proctor_agents::log::{Step, Steps};
use proctor_session::EventKind;
use serde_json::{Value, json};

/// The agent and folder of a log, then one line for each call's end and each thing said.
fn story(records: &[Value]) -> Vec<String> {
    let readers = AGENTS
        .iter()
        .map(|agent| (*agent, agent.log_reader(&records[0])));
    let mut readers = readers.filter_map(|(agent, reader)| Some((agent, reader?)));
    let (agent, mut reader) = readers.next().unwrap();
    assert!(readers.next().is_none(), "two agents claim the log");
    let mut steps = Steps::new(agent);
    for record in records {
        reader.read(&record.to_string(), &mut steps).unwrap();
    }
    let header = format!("{} in {}", agent.name(), steps.cwd.unwrap_or_default());
    let lines = steps.pending.into_iter().filter_map(|step| match step {
        Step::Ended(number, ending) => Some(format!("{number} {ending:?}")),
        Step::Event(EventKind::CallEnded { result, .. }) => {
            Some(format!("exit {} {:?}", result.exit_code?, result.output))
        }
        Step::Said(text) | Step::Damage(text) => Some(text),
        _ => None,
    });
    [header].into_iter().chain(lines).collect()
}

#[test]
fn copilot_follows_a_command_that_outlasts_its_call() {
    let start = |id: &str, tool: &str| {
        let data =
            json!({ "toolCallId": id, "toolName": tool, "arguments": { "command": "make" } });
        json!({ "type": "tool.execution_start", "data": data })
    };
    let end = |id: &str, text: &str| {
        let data = json!({ "toolCallId": id, "success": true, "result": { "content": text } });
        json!({ "type": "tool.execution_complete", "data": data })
    };
    let denied = json!({ "toolCallId": "c", "success": false, "error": { "code": "denied" } });
    let log = [
        json!({ "type": "session.start", "data": { "sessionId": "s", "context": { "cwd": "/shop" } } }),
        start("a", "bash"),
        end(
            "a",
            "1 of 2\n<command with shellId: 7 is still running after 30 seconds. Wait.>",
        ),
        start("b", "read_bash"),
        end("b", ", failed\n<shellId: 7 completed with exit code 2>"),
        start("c", "bash"),
        json!({ "type": "tool.execution_complete", "data": denied }),
        json!({ "type": "assistant.message", "agentId": "x", "data": { "content": "A sub-agent's." } }),
        json!({ "type": "assistant.message", "data": { "content": "Done." } }),
    ];
    assert_eq!(
        story(&log),
        [
            "copilot in /shop",
            "0 Background",
            "0 Failed",
            "exit 2 \"1 of 2, failed\"",
            "1 Ran",
            "2 Refused",
            "Done."
        ]
    );
}

#[test]
fn gemini_counts_a_message_once_however_often_it_is_written() {
    let message = |id: &str, status: &str, response: Value| {
        let call = json!({
            "id": id, "name": "run_shell_command", "args": { "command": "make" }, "status": status,
            "result": [{ "functionResponse": { "response": response } }],
        });
        json!({ "id": id, "type": "gemini", "content": format!("Trying {id}."), "toolCalls": [call] })
    };
    let green = json!({ "output": "Output: ok\nProcess Group PGID: 7" });
    let context = "<session_context>\n- **Workspace Directories:**\n  - /shop\n</session_context>";
    let log = [
        json!({ "sessionId": "s", "projectHash": "0" }),
        json!({ "id": "u", "type": "user", "content": [{ "text": context }] }),
        message("a", "scheduled", Value::Null),
        json!({ "$set": { "lastUpdated": "" } }),
        message("a", "success", green.clone()),
        message("a", "success", green),
        message(
            "b",
            "error",
            json!({ "error": "Tool execution blocked: no" }),
        ),
    ];
    assert_eq!(
        story(&log),
        [
            "gemini in /shop",
            "Trying a.",
            "0 Ran",
            "exit 0 \"ok\"",
            "Trying b.",
            "1 Refused"
        ]
    );
}

#[test]
fn opencode_tells_a_failed_command_from_a_killed_and_a_denied_one() {
    let call = |id: &str, mut state: Value| {
        state["input"] = json!({ "command": "make" });
        let part = json!({ "type": "tool", "tool": "bash", "callID": id, "state": state });
        json!({ "sessionID": "s", "directory": "/shop", "part": part })
    };
    let log = [
        call(
            "a",
            json!({ "status": "completed", "output": "no", "metadata": { "exit": 2 } }),
        ),
        call(
            "b",
            json!({ "status": "completed", "metadata": { "exit": null } }),
        ),
        call(
            "c",
            json!({ "status": "error", "error": "Proctor denied this call." }),
        ),
    ];
    assert_eq!(
        story(&log),
        [
            "opencode in /shop",
            "0 Failed",
            "exit 2 \"no\"",
            "1 Interrupted",
            "2 Refused"
        ]
    );
}
