//! Claude Code's hook events.

use proctor_base::limits::MAX_READ_BYTES;
use proctor_base::{Reply, Result};
use proctor_session::{CallResult, ReviewPoint, ToolCall, Usage};
use serde_json::Value;

use super::{ClaudeCode, results};
use crate::Agent;
use crate::arguments::is_set;
use crate::common_hooks::{self, Payload};
use crate::hook::{
    ClientFiles, Dialog, HookAnswer, HookEvent, HookEventKind, HookProtocol, ProposedCall,
    exchange, read_payload, record_with,
};

impl HookProtocol for ClaudeCode {
    fn parse(&self, event: &[u8], files: &dyn ClientFiles) -> Result<HookEvent> {
        let mut payload: Payload = read_payload(event)?;
        let arguments = payload.tool_input.take();
        let call = self.call(&payload.tool_use_id, &payload.tool_name, arguments);
        let kind = match payload.hook_event_name.as_str() {
            "PreToolUse" => HookEventKind::CallProposed(before_call(&payload, call)?),
            // After an approval, Claude Code asks only where the user's own rules say so.
            "PermissionRequest" => HookEventKind::CallProposed(ProposedCall {
                point: ReviewPoint::PermissionPrompt,
                reports_end: false,
                dialog: dialog(&call.tool),
                ..ProposedCall::new(call)?
            }),
            // A command in a skill's text, which runs as the skill loads.
            "PreSkillShellCommand" => HookEventKind::CallProposed(ProposedCall {
                reports_end: false,
                ..ProposedCall::new(call)?
            }),
            "PostToolUse" | "PostToolUseFailure" => HookEventKind::CallEnded {
                result: result(&payload, &call, files),
                user_answers: user_answers(&call.tool, &payload.tool_response),
                call,
            },
            _ => payload.lifecycle(),
        };
        Ok(payload.into_event(kind))
    }

    fn answer(&self, event: &HookEvent, answer: HookAnswer) -> Reply {
        common_hooks::reply(&event.name, answer)
    }

    fn usage(&self, record: &str) -> Option<(String, Usage)> {
        let record = record_with("\"usage\"", record)?;
        results::usage(&record).map(|(id, usage)| (id.to_owned(), usage))
    }
}

fn before_call(payload: &Payload, call: ToolCall) -> Result<ProposedCall> {
    let ToolCall {
        tool, arguments, ..
    } = &call;
    // The user's answers travel in the tool's own arguments, where an agent can put some first.
    let has_answers = arguments["response"].is_string()
        || (arguments["answers"].as_object()).is_some_and(|answers| !answers.is_empty());
    Ok(ProposedCall {
        reports_end: !payload.review_only,
        // In plan mode the user has asked for no changes, which the reviewer does not know.
        can_approve: payload.permission_mode.as_deref() != Some("plan"),
        can_prompt: true,
        dialog: match dialog(tool) {
            Some(_) if has_answers => Some(Dialog::AnswersItself),
            dialog => dialog,
        },
        scheduled_prompt: match tool.as_str() {
            "CronCreate" | "ScheduleWakeup" => arguments["prompt"].as_str().map(str::to_owned),
            _ => None,
        },
        ..ProposedCall::new(call)?
    })
}

fn dialog(tool: &str) -> Option<Dialog> {
    // An agent that enters plan mode can leave it only on the user's word.
    matches!(tool, "AskUserQuestion" | "EnterPlanMode" | "ExitPlanMode").then_some(Dialog::Waits)
}

fn result(payload: &Payload, call: &ToolCall, files: &dyn ClientFiles) -> CallResult {
    let response = &payload.tool_response;
    let mut result = match payload.hook_event_name.as_str() {
        "PostToolUse" => results::success(response),
        _ => results::failure(payload.error.as_str().unwrap_or_default()),
    };
    // The event has only the start of a long output, and a test runner's summary is at the end.
    if let Some(path) = response["persistedOutputPath"].as_str()
        && let Some(output) = files.end_of(path, MAX_READ_BYTES)
    {
        result.truncated = response["persistedOutputSize"] != output.len();
        result.output = output;
    }
    result.interrupted |= payload.is_interrupt == Some(true);
    result.background |= call.tool == "Monitor" || is_set(&call.arguments["run_in_background"]);
    if result.interrupted || result.background {
        result.exit_code = None;
    }
    result
}

fn user_answers(tool: &str, response: &Value) -> Vec<String> {
    // With `afkTimeoutMs`, the dialog closed by itself on whatever was selected.
    if tool != "AskUserQuestion" || !response["afkTimeoutMs"].is_null() {
        return Vec::new();
    }
    let chosen = response["answers"].as_object().into_iter().flatten();
    chosen
        .filter(|(question, _)| response["annotations"][question]["unanswered"].is_null())
        .filter_map(|(question, answer)| exchange(question, answer.as_str()?))
        .chain(response["response"].as_str().map(str::to_owned))
        .collect()
}
