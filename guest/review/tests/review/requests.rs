//! What the model is sent, pinned so that a change shows in review.

use proctor_base::ports::Protocol;
use proctor_review::{Request, Source};
use proctor_testkit::Machine;
use serde_json::json;

use crate::support::*;

/// The request of a review's second round, with its line breaks unescaped.
fn second_request(protocol: Protocol) -> String {
    let machine = Machine::default();
    machine.write("notes.txt", "Deploy on Fridays.");
    let mut model = Scripted::new(&machine, script(protocol, 1));
    model.protocol = protocol;
    model.review(&Request {
        schema: Some(json!({ "type": "object" })),
        context: vec![
            entry(Source::User, "Fix the build."),
            entry(Source::Tool, "2 errors"),
        ],
        ..request(&machine, DEPLOY)
    });
    let body = format!("{:#}", model.last_body());
    body.replace(machine.context.home.as_str(), "~")
        .replace("\\n", "\n")
}

#[test]
fn openai() {
    insta::assert_snapshot!(second_request(Protocol::Openai));
}

#[test]
fn openai_responses() {
    insta::assert_snapshot!(without_policy(Protocol::OpenaiResponses));
}

#[test]
fn anthropic() {
    insta::assert_snapshot!(without_policy(Protocol::Anthropic));
}

#[test]
fn claude_code() {
    insta::assert_snapshot!(without_policy(Protocol::ClaudeCode));
}

/// The policy is the same in each protocol, and is pinned once.
fn without_policy(protocol: Protocol) -> String {
    let policy = [
        include_str!("../../policy/reviewer.md"),
        include_str!("../../policy/organisation.md"),
    ]
    .concat();
    second_request(protocol).replace(&policy.replace('"', "\\\""), "POLICY")
}

#[test]
fn the_model_is_told_of_the_real_folder_and_of_leaving_the_sandbox() {
    let machine = Machine::default();
    let model = Scripted::new(&machine, [allows()]);
    let mut call = proctor_app::review::with_action(Request {
        arguments: json!({ "command": DEPLOY, "workdir": "api" }),
        ..request(&machine, "")
    });
    call.leaves_sandbox = true;
    proctor_app::review::review(machine.job("review"), Some(&model), &call);
    let action = &model.section("ACTION")[0];
    assert_eq!(action["folder"], machine.context.cwd.join("api").as_str());
    assert_eq!(action["leaves_sandbox"], true);
}
