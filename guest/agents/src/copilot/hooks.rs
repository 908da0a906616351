//! Copilot's hook events, in the format that it shares with Claude Code. They carry no call id.

use proctor_base::{Reply, Result};
use proctor_session::{Action, CallResult, ToolCall, Usage};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Copilot, results};
use crate::Agent;
use crate::common_hooks::{self, Payload};
use crate::hook::{
    ClientFiles, Dialog, Directive, HookAnswer, HookEvent, HookEventKind, HookProtocol,
    ProposedCall, exchange, is_relayed, last_record, read_payload, record_with,
};
use crate::log::string;

const RELAYED: &[&str] = &["system_notification", "system_reminder"];

/// A sub-agent has a session of its own, and names its parent's.
#[derive(Deserialize)]
struct Lineage {
    parent_agent_id: Option<String>,
}

impl HookProtocol for Copilot {
    fn parse(&self, event: &[u8], files: &dyn ClientFiles) -> Result<HookEvent> {
        let mut payload: Payload = read_payload(event)?;
        if payload.agent_id.is_some()
            && let Some(parent) = read_payload::<Lineage>(event)?.parent_agent_id
        {
            payload.session_id = parent;
        }
        let call = self.call("", &payload.tool_name, payload.tool_input.take());
        let kind = match payload.hook_event_name.as_str() {
            "PreToolUse" => HookEventKind::CallProposed(before_call(&payload, call)?),
            "PostToolUse" | "PostToolUseFailure" => call_ended(&payload, call),
            "UserPromptSubmit" if is_relayed(&payload.prompt, RELAYED) => HookEventKind::Prompt {
                text: payload.prompt.clone(),
                from_user: false,
            },
            "Stop" if payload.agent_id.is_some() => HookEventKind::SubagentStopped,
            "Stop" => HookEventKind::Stopping {
                last_message: last_record(files, payload.transcript(), said),
                background_work: false,
            },
            _ => payload.lifecycle(),
        };
        Ok(payload.into_event(kind))
    }

    fn answer(&self, event: &HookEvent, answer: HookAnswer) -> Reply {
        let (directive, line) = match answer.directive {
            Some(Directive::AddContext(text)) => {
                return Reply::json(&json!({ "additionalContext": text }));
            }
            // No hook can end a turn.
            Some(Directive::DenyAndStop(reason)) => (Some(Directive::Deny(reason)), None),
            directive => (directive, answer.line_for_person),
        };
        let reply = directive.map(|it| common_hooks::reply(&event.name, it.into()));
        // Copilot shows a progress line, and takes it out of the output before it reads the rest.
        let progress =
            line.map(|line| Reply::json(&json!({ "type": "progress", "message": line })));
        Reply {
            stdout: progress
                .into_iter()
                .chain(reply)
                .map(|it| it.stdout)
                .collect(),
            ..Reply::default()
        }
    }

    fn usage(&self, record: &str) -> Option<(String, Usage)> {
        let record = record_with("\"usage\"", record)?;
        results::usage(&record).map(|(id, usage)| (id.to_owned(), usage))
    }
}

fn before_call(payload: &Payload, call: ToolCall) -> Result<ProposedCall> {
    let is_dialog = matches!(
        &*call.tool,
        "AskUserQuestion" | "ask_user" | "exit_plan_mode"
    );
    Ok(ProposedCall {
        reports_end: !payload.review_only,
        can_approve: true,
        can_prompt: true,
        dialog: is_dialog.then_some(Dialog::Waits),
        scheduled_prompt: match &*call.tool {
            "manage_schedule" => call.arguments["prompt"].as_str().map(str::to_owned),
            _ => None,
        },
        ..ProposedCall::new(call)?
    })
}

/// A command that fails still comes as `PostToolUse`, with the `result_type` "success".
fn call_ended(payload: &Payload, call: ToolCall) -> HookEventKind {
    let text = string(&payload.tool_response["text_result_for_llm"]);
    let failed = payload.hook_event_name == "PostToolUseFailure";
    let result = match call.action {
        Action::Shell { .. } if !failed => results::command(text),
        Action::Shell { .. } => CallResult {
            interrupted: true,
            ..CallResult::default()
        },
        _ => CallResult {
            failed,
            ..CallResult::default()
        },
    };
    let answer = (text.strip_prefix("User selected: ")).or(text.strip_prefix("User responded: "));
    let answer = match &*call.tool {
        "AskUserQuestion" | "ask_user" => answer,
        _ => None,
    };
    let question = string(&call.arguments["question"]);
    HookEventKind::CallEnded {
        user_answers: Vec::from_iter(answer.and_then(|answer| exchange(question, answer))),
        call,
        result,
    }
}

/// The event has no closing message, but the log has.
fn said(record: &Value) -> Option<String> {
    let is_main_agents = record["type"] == "assistant.message" && record["agentId"].is_null();
    is_main_agents.then(|| string(&record["data"]["content"]).to_owned())
}
