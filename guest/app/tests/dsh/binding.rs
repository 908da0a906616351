//! Which calls the log vouches for, and what an approval covers.

use serde_json::{Value, json};

use crate::log::{Lenient, Log, review, shell_call};

fn is_bound(log: &Log, call: &Value) -> bool {
    let verdict = review(Some(&Lenient::default()), &[log], call);
    let allowed = verdict["decision"]["outcome"] == "allow";
    assert!(
        allowed
            || verdict["reason"]
                .as_str()
                .unwrap()
                .starts_with("CODEX_AUTO_REVIEW_FAILED"),
        "{verdict}"
    );
    allowed
}

#[test]
fn a_call_must_be_open_in_the_current_step_with_the_same_arguments() {
    let arguments = json!({ "command": "ls" });
    let started = || {
        let mut log = Log::root();
        log.call("c", "bash", &arguments);
        log
    };
    let call = shell_call("c", &arguments);
    assert!(is_bound(&started(), &call));
    assert!(!is_bound(&started(), &shell_call("other", &arguments)));
    assert!(!is_bound(
        &started(),
        &shell_call("c", &json!({ "command": "ls", "workdir": "src" }))
    ));
    assert!(!is_bound(started().result("c", ""), &call));
    assert!(!is_bound(started().add("step/end", json!({})), &call));
}

#[test]
fn arguments_match_as_javascript_would_read_them() {
    let mut log = Log::root();
    log.add(
        "tool/call",
        json!({ "callId": "c", "name": "bash", "arguments": r#"{"timeoutMs": 1e3, "command": "ls"}"# }),
    );
    assert!(is_bound(
        &log,
        &shell_call("c", &json!({ "command": "ls", "timeoutMs": 1000 }))
    ));
}

#[test]
fn a_programs_call_is_bound_only_while_the_program_runs() {
    for event in ["tool/code-dispatch-start", "tool/ptc-dispatch-start"] {
        let arguments = json!({ "command": "ls" });
        let start = json!({ "rootCallId": "outer", "subCallId": "inner", "name": "bash", "arguments": arguments });
        let mut call = shell_call("inner", &arguments);
        call["rootCallId"] = "outer".into();
        let mut log = Log::root();
        assert!(!is_bound(log.add(event, start.clone()), &call));
        assert!(is_bound(
            log.call("outer", "run_code", &json!({})).add(event, start),
            &call
        ));
        assert!(!is_bound(log.result("outer", ""), &call));
    }
}

#[test]
fn no_rule_approves_what_would_not_run_as_it_reads() {
    let decide = |arguments: Value, declared: Option<Value>| {
        let mut call = shell_call("c", &arguments);
        if let Some(declared) = declared {
            call["schema"]["parameters"]["properties"] = declared;
        }
        let verdict = review(
            Some(&Lenient::default()),
            &[Log::root().call("c", "bash", &arguments)],
            &call,
        );
        (
            verdict["decision"]["decidedBy"].clone(),
            verdict["escalation"].clone(),
        )
    };
    let by_model = (json!("model"), Value::Null);
    assert_eq!(
        decide(json!({ "command": "ls" }), None),
        (json!("rule"), Value::Null)
    );
    assert_eq!(
        decide(json!({ "command": "ls ..", "cwd": "src" }), None),
        by_model
    );
    assert_eq!(
        decide(json!({ "command": "ls" }), Some(json!({ "command": {} }))),
        by_model
    );
    let escalating = json!({ "command": "ls", "sandbox_permissions": "danger-full-access" });
    assert_eq!(
        decide(escalating, None),
        (json!("model"), json!("danger-full-access"))
    );
}

#[test]
fn a_question_grants_no_escalation_and_is_a_denial_for_a_subagent() {
    let arguments = json!({ "command": "touch file", "sandbox_permissions": "danger-full-access" });
    let call = shell_call("c", &arguments);
    let mut root = Log::root();
    let mut child = root.child("child");
    let asked = review(None, &[root.call("c", "bash", &arguments)], &call);
    assert_eq!(
        (&asked["decision"]["outcome"], &asked["escalation"]),
        (&json!("ask"), &Value::Null)
    );
    assert_eq!(
        review(None, &[&root, child.call("c", "bash", &arguments)], &call)["decision"]["outcome"],
        "deny"
    );
}

#[test]
fn a_call_is_judged_in_the_folder_that_the_session_moved_to() {
    let arguments = json!({ "command": "cat notes.txt" });
    let (mut call, model) = (shell_call("c", &arguments), Lenient::default());
    call["cwd"] = "/srv/elsewhere".into();
    let verdict = review(
        Some(&model),
        &[Log::root().call("c", "bash", &arguments)],
        &call,
    );
    assert_eq!(verdict["decision"]["decidedBy"], "model");
    assert!(model.prompt.borrow().contains("/srv/elsewhere"));
}
