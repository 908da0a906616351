//! The events that `plugin.js` sends, in Claude Code's format. A plugin can stop a call, but neither approve it nor prompt.

use proctor_base::{Reply, Result};
use proctor_session::{ToolCall, Usage};
use serde_json::Value;

use super::{OpenCode, results};
use crate::Agent;
use crate::common_hooks::{self, Payload};
use crate::hook::{
    ClientFiles, Dialog, HookAnswer, HookEvent, HookEventKind, HookProtocol, ProposedCall,
    exchange, read_payload,
};
use crate::log::items;

impl HookProtocol for OpenCode {
    fn parse(&self, event: &[u8], _files: &dyn ClientFiles) -> Result<HookEvent> {
        let mut payload: Payload = read_payload(event)?;
        let arguments = payload.tool_input.take();
        let call = self.call(&payload.tool_use_id, &payload.tool_name, arguments);
        let is_dialog = matches!(&*call.tool, "question" | "plan_enter" | "plan_exit");
        let kind = match payload.hook_event_name.as_str() {
            "PreToolUse" => HookEventKind::CallProposed(ProposedCall {
                reports_end: !payload.review_only,
                dialog: is_dialog.then_some(Dialog::Waits),
                ..ProposedCall::new(call)?
            }),
            "PostToolUse" => HookEventKind::CallEnded {
                result: results::completed(&payload.tool_response),
                user_answers: user_answers(&call, &payload.tool_response["metadata"]["answers"]),
                call,
            },
            _ => payload.lifecycle(),
        };
        Ok(payload.into_event(kind))
    }

    fn answer(&self, event: &HookEvent, answer: HookAnswer) -> Reply {
        common_hooks::reply(&event.name, answer)
    }

    /// Its events name no transcript.
    fn usage(&self, _record: &str) -> Option<(String, Usage)> {
        None
    }
}

/// `answers` has the chosen labels of each question in turn.
fn user_answers(call: &ToolCall, answers: &Value) -> Vec<String> {
    if call.tool != "question" {
        return Vec::new();
    }
    let answered = items(&call.arguments["questions"])
        .iter()
        .zip(items(answers));
    answered
        .filter_map(|(asked, chosen)| {
            let chosen: Vec<_> = items(chosen).iter().filter_map(Value::as_str).collect();
            exchange(asked["question"].as_str()?, &chosen.join(", "))
        })
        .collect()
}
