//! A decision in a client's own words.
//!
//! Codex takes any field that it does not support as a failed hook, and then runs the call. So nothing is sent to it
//! but a plain denial, or an approval of its own permission request.

use proctor_base::Reply;
use proctor_cli::Client;
use proctor_review::{Decision, Permission, ReviewPoint};
use serde_json::{Value, json};

use crate::hook::event::Event;

/// An empty reply leaves the call to the client's own flow.
pub(crate) fn to(client: Client, hook: ReviewPoint, event: &Event, decision: &Decision) -> Reply {
    match (decision.outcome, hook, client) {
        (Permission::Deny, ..) => deny(client, hook, &decision.feedback, decision.stop_turn),
        (Permission::Allow, ReviewPoint::BeforeCall, Client::ClaudeCode) if !is_planning(event) => {
            Reply::json(&before_call(
                "allow",
                &format!("Proctor: {}", decision.feedback),
            ))
        }
        // Claude Code asks after an approval only where the user's own rules say so, and an answer would overrule them.
        (Permission::Allow, ReviewPoint::PermissionPrompt, Client::Codex)
            if !asks_for_a_host(event) =>
        {
            Reply::json(&permission(json!({ "behavior": "allow" })))
        }
        (Permission::Ask, ReviewPoint::BeforeCall, Client::ClaudeCode)
            if decision.forces_prompt() =>
        {
            Reply::json(&before_call("ask", &question(decision)))
        }
        (Permission::Ask, ReviewPoint::BeforeCall, Client::Codex) if decision.forces_prompt() => {
            deny(
                client,
                hook,
                &format!("{} {NOT_RUN}", question(decision)),
                false,
            )
        }
        (Permission::Allow | Permission::Ask, ..) => Reply::default(),
    }
}

const NOT_RUN: &str =
    "The call was not run. Do not reach the same result another way: tell the user, and wait.";

pub(crate) fn deny(client: Client, hook: ReviewPoint, reason: &str, stop_turn: bool) -> Reply {
    let stop_turn = stop_turn && client == Client::ClaudeCode;
    Reply::json(&match hook {
        ReviewPoint::BeforeCall if stop_turn => {
            let mut answer = before_call("deny", reason);
            answer["continue"] = false.into();
            answer["stopReason"] =
                "Proctor ended the turn after repeated denials. `proctor log` lists them.".into();
            answer
        }
        ReviewPoint::BeforeCall => before_call("deny", reason),
        ReviewPoint::PermissionPrompt if stop_turn => {
            permission(json!({ "behavior": "deny", "message": reason, "interrupt": true }))
        }
        ReviewPoint::PermissionPrompt => {
            permission(json!({ "behavior": "deny", "message": reason }))
        }
    })
}

/// Where nobody can be prompted, the agent gets this text as a denial, so it names the way through.
fn question(decision: &Decision) -> String {
    let reason = format!(
        "Proctor wants the user's word on this call. {}",
        decision.feedback
    );
    if decision.is_approvable() {
        format!(
            "{reason} The user can let it through once with `proctor approve {}`.",
            decision.id
        )
    } else {
        reason
    }
}

/// In plan mode the user has asked for no changes, which the reviewer does not know.
fn is_planning(event: &Event) -> bool {
    event.permission_mode.as_deref() == Some("plan")
}

/// Codex's proxy asks about one host in the name of the running command. The review was of the command alone.
fn asks_for_a_host(event: &Event) -> bool {
    event.tool_input["description"]
        .as_str()
        .is_some_and(|text| text.starts_with("network-access"))
}

fn before_call(decision: &str, reason: &str) -> Value {
    json!({ "hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    } })
}

fn permission(decision: Value) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": "PermissionRequest", "decision": decision } })
}
