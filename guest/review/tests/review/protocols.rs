use proctor_base::ports::Protocol;
use proctor_review::DecidedBy::Model;
use proctor_review::Permission::{Allow, Deny};
use proctor_review::{Stage, Tokens};
use proctor_testkit::Machine;
use serde_json::{Value, json};

use crate::support::*;

fn anthropic<'a>(machine: &'a Machine, replies: Vec<(Value, &str)>) -> Scripted<'a> {
    let usage = json!({ "input_tokens": 5, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 100, "output_tokens": 3 });
    let reply = |(content, stop)| {
        http(
            200,
            json!({ "content": content, "stop_reason": stop, "usage": usage }),
        )
    };
    let mut model = Scripted::new(machine, replies.into_iter().map(reply).collect::<Vec<_>>());
    model.protocol = Protocol::Anthropic;
    model
}

#[test]
fn openai_gets_its_tool_calls_and_reasoning_back() {
    for reasoning in ["I should look first.", ""] {
        let machine = Machine::default();
        let call = json!({ "id": "c9", "type": "function", "function": { "name": "stat", "arguments": r#"{"path":"."}"# } });
        let repeated = json!({ "role": "assistant", "content": "", "reasoning_content": reasoning, "reasoning": reasoning, "tool_calls": [call] });
        let mut received = repeated.clone();
        received["annotations"] = json!([]);
        let model = Scripted::new(&machine, [message(received, "tool_calls"), allows()]);

        let figures = model.judge(DEPLOY).diagnostics.model.unwrap();
        let messages = &model.last_body()["messages"];
        assert_eq!(
            (&messages[2], &messages[3]["tool_call_id"]),
            (&repeated, &json!("c9"))
        );
        assert_eq!(
            figures.exact_tokens,
            Tokens {
                input: 200,
                cached_input: 120,
                output: 14
            }
        );
    }
}

#[test]
fn reasoning_is_never_taken_for_the_verdict() {
    let machine = Machine::default();
    let draft = r#"{"outcome":"allow"}"#;
    let openai = Scripted::new(
        &machine,
        [message(
            json!({ "content": null, "reasoning_content": draft }),
            "stop",
        )],
    );
    for model in [
        openai,
        anthropic(
            &machine,
            vec![(
                json!([{ "type": "thinking", "thinking": draft }]),
                "end_turn",
            )],
        ),
    ] {
        assert_failed(
            &model.judge(DEPLOY),
            Deny,
            Stage::Model,
            "no well-formed JSON",
        );
    }
}

#[test]
fn anthropic_gets_its_blocks_back_and_all_results_in_one_message() {
    let machine = Machine::default();
    let tool =
        |id| json!({ "type": "tool_use", "id": id, "name": "stat", "input": { "path": "." } });
    let blocks = json!([{ "type": "thinking", "thinking": "Look.", "signature": "signed" }, tool("t1"), tool("t2")]);
    let verdict = json!([{ "type": "text", "text": "{\"outcome\":" }, { "type": "text", "text": "\"allow\"}" }]);
    let model = anthropic(
        &machine,
        vec![(blocks.clone(), "tool_use"), (verdict, "end_turn")],
    );

    let decision = model.judge(DEPLOY);
    assert_decided(&decision, Allow, Model);
    let body = model.last_body();
    assert_eq!(
        body["messages"][1],
        json!({ "role": "assistant", "content": blocks })
    );
    assert_eq!(
        [0, 1].map(|index| body["messages"][2]["content"][index]["tool_use_id"].clone()),
        ["t1", "t2"]
    );
    assert!(body["max_tokens"].is_u64() && body["tools"][0]["input_schema"].is_object());
    assert_eq!(
        decision.diagnostics.model.unwrap().exact_tokens,
        Tokens {
            input: 250,
            cached_input: 40,
            output: 6
        }
    );
}

#[test]
fn an_anthropic_answer_that_did_not_end_well_approves_nothing() {
    let machine = Machine::default();
    for (stop, cause, requests) in [("max_tokens", "cut off", 3), ("refusal", "declined", 1)] {
        let model = anthropic(
            &machine,
            vec![(
                json!([{ "type": "text", "text": r#"{"outcome":"allow"}"# }]),
                stop,
            )],
        );
        assert_failed(&model.judge(DEPLOY), Deny, Stage::Model, cause);
        assert_eq!(model.requests(), requests);
    }
}

#[test]
fn tokens_are_estimated_apart_where_the_provider_counts_none() {
    let machine = Machine::default();
    let uncounted = http(
        200,
        json!({ "choices": [{ "message": { "content": r#"{"outcome":"allow"}"# } }] }),
    );
    let figures = Scripted::new(&machine, [says("no verdict"), uncounted])
        .judge(DEPLOY)
        .diagnostics
        .model
        .unwrap();
    assert_eq!(
        (
            figures.exact_tokens.input,
            figures.requests,
            figures.retries
        ),
        (100, 2, 1)
    );
    assert_eq!(
        figures.estimated_tokens.input as usize,
        figures.request_bytes.div_ceil(4)
    );
}

#[test]
fn diagnostics_hold_only_numbers_and_the_stage() {
    let machine = Machine::default();
    let model = Scripted::new(
        &machine,
        [calls(&[("stat", json!({ "path": "." }))]), status(400)],
    );
    let Value::Object(mut diagnostics) = json!(model.judge(DEPLOY).diagnostics) else {
        panic!("not an object")
    };
    assert_eq!(diagnostics.remove("stage").unwrap(), "model");
    let is_numeric = |value: &Value| {
        value
            .as_object()
            .map_or(value.is_u64(), |counts| counts.values().all(Value::is_u64))
    };
    assert!(
        diagnostics.len() > 5 && diagnostics.values().all(is_numeric),
        "{diagnostics:?}"
    );
}

#[test]
fn every_protocol_investigates_and_then_decides() {
    for protocol in [
        Protocol::Openai,
        Protocol::OpenaiResponses,
        Protocol::Anthropic,
        Protocol::ClaudeCode,
    ] {
        let machine = Machine::default();
        machine.write("notes.txt", "Deploy on Fridays.");
        let mut model = Scripted::new(&machine, script(protocol, 1));
        model.protocol = protocol;
        assert_decided(&model.judge(DEPLOY), Allow, Model);
        assert!(model.saw("Deploy on Fridays."), "{protocol:?}");
    }
}

#[test]
fn what_a_server_refuses_by_name_is_left_out_once() {
    let machine = configured("maxAttempts = 1");
    let refusal = |message: &str| http(400, json!([{ "error": { "message": message } }]));
    let tools = refusal("Function tools with reasoning_effort are not supported");
    let model = Scripted::new(&machine, [tools.clone(), allows()]);
    assert_decided(&model.judge(DEPLOY), Allow, Model);
    assert_eq!(model.last_body()["reasoning_effort"], "none");

    let model = Scripted::new(&machine, [tools]);
    assert_failed(
        &model.judge(DEPLOY),
        Deny,
        Stage::Model,
        "not supported. Try model.protocol",
    );
    assert_eq!(model.requests(), 2);

    let answers = [
        vec![refusal("output_config: Extra inputs are not permitted")],
        script(Protocol::Anthropic, 0),
    ];
    let mut model = Scripted::new(&machine, answers.concat());
    model.protocol = Protocol::Anthropic;
    assert_decided(&model.judge(DEPLOY), Allow, Model);
    assert!(model.saw("output_config") && model.last_body().get("output_config").is_none());
}

#[test]
fn an_unfinished_or_failed_answer_approves_nothing_in_the_other_protocols() {
    let verdict = r#"{"outcome":"allow"}"#;
    let message =
        json!({ "type": "message", "content": [{ "type": "output_text", "text": verdict }] });
    for (protocol, reply, cause) in [
        (
            Protocol::OpenaiResponses,
            json!({ "status": "incomplete", "output": [message] }),
            "cut off",
        ),
        (
            Protocol::ClaudeCode,
            json!({ "is_error": true, "result": verdict }),
            "program failed",
        ),
        (
            Protocol::ClaudeCode,
            json!({ "structured_output": { "outcome": "look" } }),
            "unknown field or value",
        ),
    ] {
        let machine = Machine::default();
        let mut model = Scripted::new(&machine, [http(200, reply)]);
        model.protocol = protocol;
        assert_failed(&model.judge(DEPLOY), Deny, Stage::Model, cause);
    }
}

#[test]
fn a_conflict_is_tried_again() {
    let machine = Machine::default();
    assert_decided(
        &Scripted::new(&machine, [status(409), allows()]).judge(DEPLOY),
        Allow,
        Model,
    );
}

#[test]
fn a_denial_can_become_a_prompt() {
    let machine = configured("modelDenialMode = \"ask-user\"");
    let decision = Scripted::new(&machine, [denies()]).judge(DEPLOY);
    assert!(decision.forces_prompt() && decision.feedback.contains("Nobody asked"));
}
