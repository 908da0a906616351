//! Codex's hook events.
//!
//! Codex takes any field that it does not support as a failed hook. Before a call it can only be told to deny, and it
//! takes an approval only when it is about to prompt.

use proctor_base::limits::MAX_READ_BYTES;
use proctor_base::{Reply, Result};
use proctor_session::{Action, CallResult, ReviewPoint, ToolCall, Usage};
use serde_json::Value;

use super::{Codex, results, tools};
use crate::Agent;
use crate::common_hooks::{self, Payload};
use crate::hook::{
    ClientFiles, Dialog, Directive, HookAnswer, HookEvent, HookEventKind, HookProtocol,
    ProposedCall, exchange, read_payload, record_with,
};
use crate::log::{arguments, items, string};

/// How far from the end of a rollout a command's record is looked for. It is nearly always the last one.
const LOOKBACK_BYTES: [usize; 2] = [128 * 1024, MAX_READ_BYTES];

impl HookProtocol for Codex {
    fn parse(&self, event: &[u8], files: &dyn ClientFiles) -> Result<HookEvent> {
        let mut payload: Payload = read_payload(event)?;
        let arguments = payload.tool_input.take();
        let call = ToolCall {
            // Older releases send the session's folder whatever the command's own is.
            folder_uncertain: true,
            ..self.call(&payload.tool_use_id, &payload.tool_name, arguments)
        };
        let kind = match payload.hook_event_name.as_str() {
            "PreToolUse" => HookEventKind::CallProposed(ProposedCall {
                reports_end: !payload.review_only,
                dialog: dialog(&call.tool),
                ..ProposedCall::new(call)?
            }),
            "PermissionRequest" => HookEventKind::CallProposed(permission_request(call)?),
            "PostToolUse" => call_ended(&payload, call, files),
            _ => payload.lifecycle(),
        };
        Ok(payload.into_event(kind))
    }

    fn answer(&self, event: &HookEvent, mut answer: HookAnswer) -> Reply {
        // No hook can end a turn, and trying to would void the denial.
        if let Some(Directive::DenyAndStop(reason)) = answer.directive {
            answer = Directive::Deny(reason).into();
        }
        common_hooks::reply(&event.name, answer)
    }

    fn usage(&self, record: &str) -> Option<(String, Usage)> {
        let record = record_with("\"usage\"", record)?;
        results::usage(&record).map(|(id, usage)| (id.to_owned(), usage))
    }
}

/// Codex asks before a command or a patch runs outside its sandbox, and an approval lets it do so. The event before
/// this one does not tell of that.
fn permission_request(mut call: ToolCall) -> Result<ProposedCall> {
    call.leaves_sandbox |= matches!(call.action, Action::Shell { .. } | Action::Files(_));
    // Its proxy asks about one host in the name of the running command, and the review is of the command alone.
    let is_about_a_host = string(&call.arguments["description"]).starts_with("network-access");
    Ok(ProposedCall {
        point: ReviewPoint::PermissionPrompt,
        reports_end: false,
        can_approve: !is_about_a_host,
        dialog: dialog(&call.tool),
        ..ProposedCall::new(call)?
    })
}

fn dialog(tool: &str) -> Option<Dialog> {
    match tools::without_namespace(tool) {
        "request_user_input" => Some(Dialog::Waits),
        "request_user_input_async" | "send_message_to_user_async" => Some(Dialog::Informs),
        _ => None,
    }
}

fn call_ended(payload: &Payload, call: ToolCall, files: &dyn ClientFiles) -> HookEventKind {
    let response = &payload.tool_response;
    let user_answers = match dialog(&call.tool) {
        Some(Dialog::Waits) => user_answers(&call.arguments, response),
        _ => Vec::new(),
    };
    let recorded = match (payload.transcript(), call.tool.as_str()) {
        (Some(rollout), "Bash") => execution(files, rollout, &call.id),
        _ => None,
    };
    let (call, result) = recorded.unwrap_or_else(|| {
        let result = results::result(string(&call.arguments["command"]), response);
        (call, result)
    });
    HookEventKind::CallEnded {
        call,
        result,
        user_answers,
    }
}

/// The rollout's record of a command, which has the exit code and the folder that the event lacks.
fn execution(files: &dyn ClientFiles, rollout: &str, id: &str) -> Option<(ToolCall, CallResult)> {
    LOOKBACK_BYTES.into_iter().find_map(|bytes| {
        let end = files.end_of(rollout, bytes)?;
        let lines = end.lines().rev().filter(|line| line.contains(id));
        lines
            .filter_map(|line| results::execution(&serde_json::from_str(line).ok()?))
            .find(|(call, _)| call.id == id)
    })
}

fn user_answers(asked: &Value, response: &Value) -> Vec<String> {
    let answers = &arguments(response)["answers"];
    let answered = |question: &Value| {
        let chosen = items(&answers[question["id"].as_str()?]["answers"]);
        let chosen: Vec<_> = chosen.iter().filter_map(Value::as_str).collect();
        exchange(question["question"].as_str()?, &chosen.join(", "))
    };
    items(&asked["questions"])
        .iter()
        .filter_map(answered)
        .collect()
}
