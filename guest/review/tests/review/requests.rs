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
