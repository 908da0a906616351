use proctor_base::{Exit, Reply, Result};
use proctor_cli::Audit;
use proctor_fuzz::Fuzzer;
use proctor_testkit::{Machine, TypedByHuman};
use serde_json::{Value, json};

const COMMAND: &str = "pytest -q";
const OUTPUT: &str = "2 passed in 0.01s";

const WORDS: &[&str] = &[
    "\n",
    "\"",
    ",",
    "{",
    "}",
    "null",
    "[]",
    "-",
    "0",
    "18446744073709551615",
    "1e999",
    "\\n",
    "\\u001b[2J",
    "\\u202e",
    "\\ud83d",
    "é",
    "/..",
    " | tail",
    "; ",
    "$(",
    "Exit code 1\\n",
    "[exit code: 1]",
    r#""is_error":true,"#,
    r#""isError":true,"#,
];

/// For each client, a session with one green test run.
fn sessions() -> [String; 3] {
    let arguments = |name: &str| json!({ name: COMMAND }).to_string();
    let dsh = [
        json!({"type": "session", "version": 0, "id": "s", "cwd": "/srv/shop"}),
        json!({"type": "turn/start", "seq": 0, "time": 1, "data": {"turn": 1}}),
        json!({"type": "tool/call", "seq": 1, "time": 2, "data": {"callId": "c", "name": "bash", "arguments": arguments("command")}}),
        json!({"type": "tool/result", "seq": 2, "time": 3, "data": {"message": {"source": {"kind": "tool", "callId": "c"},
            "content": [{"type": "tool-result", "toolCallId": "c", "content": [{"type": "text", "text": OUTPUT}]}]}}}),
    ];
    let claude = |role, block| json!({"type": role, "sessionId": "s", "uuid": role, "cwd": "/srv/shop", "message": {"content": [block]}});
    let claude = [
        claude(
            "assistant",
            json!({"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": COMMAND}}),
        ),
        claude(
            "user",
            json!({"type": "tool_result", "tool_use_id": "c", "content": OUTPUT}),
        ),
        claude(
            "assistant",
            json!({"type": "text", "text": "All tests pass."}),
        ),
    ];
    let item = |payload| json!({"type": "response_item", "timestamp": "2026-01-31T09:30:00Z", "payload": payload});
    let result = json!({"output": OUTPUT, "metadata": {"exit_code": 0}}).to_string();
    let codex = [
        json!({"type": "session_meta", "payload": {"id": "s", "cwd": "/srv/shop"}}),
        item(
            json!({"type": "function_call", "call_id": "c", "name": "exec_command", "arguments": arguments("cmd")}),
        ),
        item(json!({"type": "function_call_output", "call_id": "c", "output": result})),
    ];
    [&dsh[..], &claude, &codex]
        .map(|records| records.iter().map(|record| format!("{record}\n")).collect())
}

/// One zstd frame that stores `content` in a single raw block.
fn zstd_frame(content: &[u8]) -> Vec<u8> {
    let block_header = ((content.len() as u32) << 3 | 1).to_le_bytes();
    [b"\x28\xb5\x2f\xfd\x00\x20", &block_header[..3], content].concat()
}

#[test]
fn a_log_that_ends_in_damage_never_passes_and_none_reaches_the_terminal_raw() {
    let machine = Machine::default();
    let audit = |log: &[u8], json| -> Result<Reply> {
        let arguments = Audit {
            log: None,
            html: None,
        };
        proctor_app::audit::run(
            &machine.context,
            &machine.settings,
            log,
            &TypedByHuman(&machine),
            &arguments,
            json,
        )
    };
    let passes = |log: &[u8]| audit(log, true).is_ok_and(|reply| reply.exit == Exit::Success);
    let mut seeds = crate::seeds(sessions());
    seeds.push(
        seeds[0]
            .split_inclusive(|&byte| byte == b'\n')
            .flat_map(zstd_frame)
            .collect(),
    );
    assert!(seeds.iter().all(|seed| passes(seed)));

    Fuzzer {
        seeds,
        words: WORDS,
        max_bytes: 8000,
        rounds: 1000,
    }
    .run(|log| {
        let reply = audit(log, true).ok()?;
        let report: Value = serde_json::from_str(&reply.stdout).unwrap();
        assert_eq!(reply.exit == Exit::Success, report["status"] == "passed");
        if reply.exit == Exit::Success {
            assert!(!passes(&[log, b"\n{\"type\":\"cut"].concat()));
        }
        let shown = audit(log, false).unwrap().stdout;
        assert!(
            !shown.contains("\x1b[2J") && !shown.contains(['\u{202e}', '\r', '\x07', '\x08']),
            "{shown:?}"
        );
        let call = &report["calls"][0];
        let traits = [
            &report["client"],
            &report["status"],
            &report["damage"][0]["line"],
            &call["outcome"],
            &call["ending"],
            &call["detail"],
        ];
        Some(traits.map(Value::to_string))
    });
}
