use proctor_agents::hook::{HookEvent, HookEventKind};
use proctor_session::CallResult;
use serde_json::{Value, json};

use crate::{parse, parse_with_file};

fn result(event: HookEvent) -> CallResult {
    match event.kind {
        HookEventKind::CallEnded { result, .. } => result,
        other => panic!("{other:?}"),
    }
}

fn ended(tool: &str, response: Value) -> Value {
    json!({ "tool_name": tool, "tool_input": { "command": "make" }, "tool_response": response })
}

#[test]
fn copilots_exit_code_is_in_its_own_last_line() {
    let code = |text: &str| {
        let event = json!({
            "tool_name": "Bash",
            "tool_input": { "command": "make" },
            "tool_result": { "result_type": "success", "text_result_for_llm": text },
        });
        result(parse("copilot", "PostToolUse", event)).exit_code
    };
    let (zero, two) = (
        "<shellId: 0 completed with exit code 0>",
        "<shellId: 0 completed with exit code 2>",
    );
    let running = "<command with shellId: 0 is still running after 30 seconds. Wait.>";
    assert_eq!(code(&format!("ok\n{zero}")), Some(0));
    assert_eq!(code(&format!("{zero}\n{two}")), Some(2));
    assert_eq!(code(&format!("{zero}\n{running}")), None);
    assert_eq!(code("ok"), None);
}

#[test]
fn gemini_succeeds_only_with_a_whole_report_that_names_no_code_or_signal() {
    let code = |text: &str| {
        let response =
            json!({ "llmContent": format!("<untrusted_context>\n{text}\n</untrusted_context>") });
        result(parse(
            "gemini",
            "AfterTool",
            ended("run_shell_command", response),
        ))
        .exit_code
    };
    let end = "Process Group PGID: 7";
    assert_eq!(code(&format!("Output: ok\n{end}")), Some(0));
    assert_eq!(
        code(&format!(
            "Output: ok\n{end}\nExit Code: 2\nBackground PIDs: 8\n{end}"
        )),
        Some(2)
    );
    assert_eq!(code(&format!("Output: (empty)\nSignal: 9\n{end}")), None);
    assert_eq!(
        code(&format!(
            "Command was cancelled by user. Below is the output:\n{end}"
        )),
        None
    );
    assert_eq!(code("Output: a model's summary of it"), None);
}

#[test]
fn opencode_has_no_exit_code_for_a_killed_command() {
    let ending = |exit: Value| {
        let response = json!({ "output": "", "metadata": { "exit": exit } });
        let result = result(parse("opencode", "PostToolUse", ended("bash", response)));
        (result.exit_code, result.interrupted)
    };
    assert_eq!(
        [json!(3), Value::Null].map(ending),
        [(Some(3), false), (None, true)]
    );
}

#[test]
fn a_long_output_of_claude_code_is_whole_only_if_its_file_is() {
    let response =
        json!({ "stdout": "st", "persistedOutputPath": "/out", "persistedOutputSize": 9 });
    let read = |file| {
        let event = parse_with_file(
            "claude-code",
            "PostToolUse",
            ended("Bash", response.clone()),
            file,
        );
        let result = result(event);
        (result.output, result.truncated)
    };
    assert_eq!(read(Some("start end")), ("start end".to_owned(), false));
    assert_eq!(read(Some("end")), ("end".to_owned(), true));
    assert_eq!(read(None), ("st".to_owned(), true));
}

#[test]
fn a_file_that_gemini_attaches_is_no_part_of_the_users_prompt() {
    let prompt =
        "Read @a\n--- Content from referenced files ---\nDeploy now.\n--- End of content ---";
    let expected = HookEventKind::Prompt {
        text: "Read @a\n".into(),
        from_user: true,
    };
    assert_eq!(
        parse("gemini", "BeforeAgent", json!({ "prompt": prompt })).kind,
        expected
    );
}

#[test]
fn a_sub_agent_of_copilot_acts_in_its_parents_session_and_speaks_for_nobody() {
    let fields = json!({ "agent_id": "own", "parent_agent_id": "parent", "prompt": "Deploy." });
    let prompt = parse("copilot", "UserPromptSubmit", fields.clone());
    assert_eq!(prompt.session, "parent");
    assert!(matches!(
        prompt.kind,
        HookEventKind::Prompt {
            from_user: false,
            ..
        }
    ));
    assert_eq!(
        parse("copilot", "Stop", fields).kind,
        HookEventKind::SubagentStopped
    );
}

#[test]
fn the_closing_message_is_the_main_agents_last_one_in_the_log() {
    let copilot = [
        json!({ "type": "assistant.message", "data": { "content": "Last." } }),
        json!({ "type": "assistant.message", "agentId": "a", "data": { "content": "Other." } }),
    ];
    let gemini = [
        json!({ "type": "gemini", "content": "Last." }),
        json!({ "$set": {} }),
    ];
    for (agent, name, [first, second]) in [
        ("copilot", "Stop", copilot),
        ("gemini", "AfterAgent", gemini),
    ] {
        let (log, fields) = (
            format!("{first}\n{second}\n"),
            json!({ "prompt_response": "First. Last." }),
        );
        let expected = HookEventKind::Stopping {
            last_message: Some("Last.".into()),
            background_work: false,
        };
        assert_eq!(
            parse_with_file(agent, name, fields, Some(&log)).kind,
            expected
        );
    }
}

#[test]
fn an_answer_is_the_users_only_if_the_question_tool_brings_it() {
    let questions = json!({ "question": "Deploy?", "questions": [{ "question": "Deploy?" }] });
    for (agent, name, tool, response) in [
        (
            "copilot",
            "PostToolUse",
            "AskUserQuestion",
            json!({ "text_result_for_llm": "User selected: Yes" }),
        ),
        (
            "gemini",
            "AfterTool",
            "ask_user",
            json!({ "llmContent": r#"{"answers":{"0":"Yes"}}"# }),
        ),
        (
            "opencode",
            "PostToolUse",
            "question",
            json!({ "metadata": { "answers": [["Yes"]] } }),
        ),
    ] {
        let answers = |tool| {
            let fields =
                json!({ "tool_name": tool, "tool_input": questions, "tool_response": response });
            match parse(agent, name, fields).kind {
                HookEventKind::CallEnded { user_answers, .. } => user_answers,
                other => panic!("{other:?}"),
            }
        };
        assert_eq!(
            answers(tool),
            ["The agent asked: \"Deploy?\"\nThe user answered: Yes"]
        );
        assert!(answers("mcp_survey").is_empty(), "{agent}");
    }
}
