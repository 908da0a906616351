//! The hook format that Claude Code introduced and other clients adopted. Each of them leaves some fields out.

use proctor_base::Reply;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::hook::{Directive, HookAnswer, HookEvent, HookEventKind};

/// The tags around what these clients relay from tasks, tools, hooks and other agents.
const RELAYED: &[&str] = &[
    "agent-message",
    "bash-stdout",
    "channel",
    "codex_internal_context",
    "cross-session-message",
    "goal_context",
    "heartbeat",
    "hook_prompt",
    "local-command-stdout",
    "subagent_notification",
    "task-notification",
    "teammate-message",
];

#[derive(Deserialize)]
pub(crate) struct Payload {
    pub(crate) hook_event_name: String,
    pub(crate) session_id: String,
    /// Present in a sub-agent.
    pub(crate) agent_id: Option<String>,
    turn_id: Option<String>,
    prompt_id: Option<String>,
    pub(crate) permission_mode: Option<String>,
    transcript_path: Option<String>,
    agent_transcript_path: Option<String>,
    #[serde(default)]
    pub(crate) prompt: String,
    #[serde(default)]
    pub(crate) tool_name: String,
    #[serde(default)]
    pub(crate) tool_use_id: String,
    #[serde(default)]
    pub(crate) tool_input: Value,
    #[serde(default, alias = "tool_result")]
    pub(crate) tool_response: Value,
    #[serde(default)]
    pub(crate) error: Value,
    pub(crate) is_interrupt: Option<bool>,
    /// The sender wants a verdict on a call that it will not run.
    #[serde(default)]
    pub(crate) review_only: bool,
    #[serde(alias = "prompt_response")]
    pub(crate) last_assistant_message: Option<String>,
    background_tasks: Option<Vec<BackgroundTask>>,
}

#[derive(Deserialize)]
struct BackgroundTask {
    status: Option<String>,
}

impl Payload {
    pub(crate) fn transcript(&self) -> Option<&str> {
        (self.agent_transcript_path.as_deref()).or(self.transcript_path.as_deref())
    }

    /// The meaning of the events that are about no tool call.
    pub(crate) fn lifecycle(&self) -> HookEventKind {
        match self.hook_event_name.as_str() {
            "UserPromptSubmit" => self.submitted_prompt(),
            "Stop" => self.stopping(),
            "SubagentStop" => HookEventKind::SubagentStopped,
            // A sub-agent's failure does not end its root's turn.
            "Interrupt" | "StopFailure" if self.agent_id.is_none() => HookEventKind::TurnAborted,
            "SessionEnd" => HookEventKind::SessionEnded,
            _ => HookEventKind::Other,
        }
    }

    pub(crate) fn submitted_prompt(&self) -> HookEventKind {
        HookEventKind::Prompt {
            text: self.prompt.clone(),
            from_user: self.agent_id.is_none() && !crate::hook::is_relayed(&self.prompt, RELAYED),
        }
    }

    pub(crate) fn stopping(&self) -> HookEventKind {
        let is_running = |task: &BackgroundTask| {
            matches!(task.status.as_deref(), None | Some("running" | "pending"))
        };
        HookEventKind::Stopping {
            last_message: self.last_assistant_message.clone(),
            background_work: self.background_tasks.iter().flatten().any(is_running),
        }
    }

    pub(crate) fn into_event(self, kind: HookEventKind) -> HookEvent {
        HookEvent {
            transcript: self.transcript().map(str::to_owned),
            name: self.hook_event_name,
            session: self.session_id,
            turn: self.turn_id.or(self.prompt_id),
            kind,
        }
    }
}

/// `answer` to the event with this name.
pub(crate) fn reply(event: &str, answer: HookAnswer) -> Reply {
    let specific = |mut fields: Value| {
        fields["hookEventName"] = event.into();
        json!({ "hookSpecificOutput": fields })
    };
    let permission = |decision: &str, reason: &str| {
        specific(json!({ "permissionDecision": decision, "permissionDecisionReason": reason }))
    };
    let prompted = |decision: Value| specific(json!({ "decision": decision }));
    let at_prompt = event == "PermissionRequest";
    let output = match answer.directive {
        None => json!({}),
        Some(Directive::Allow(_)) if at_prompt => prompted(json!({ "behavior": "allow" })),
        Some(Directive::Deny(reason)) if at_prompt => {
            prompted(json!({ "behavior": "deny", "message": reason }))
        }
        Some(Directive::DenyAndStop(reason)) if at_prompt => {
            prompted(json!({ "behavior": "deny", "message": reason, "interrupt": true }))
        }
        Some(Directive::Allow(reason)) => permission("allow", &reason),
        Some(Directive::Ask(reason)) => permission("ask", &reason),
        Some(Directive::Deny(reason)) => permission("deny", &reason),
        Some(Directive::DenyAndStop(reason)) => ending_the_turn(
            permission("deny", &reason),
            answer.line_for_person.as_deref(),
        ),
        Some(Directive::KeepWorking(reason)) => json!({ "decision": "block", "reason": reason }),
        Some(Directive::AddContext(text)) => specific(json!({ "additionalContext": text })),
    };
    with_system_message(output, answer.line_for_person)
}

pub(crate) fn ending_the_turn(mut output: Value, reason: Option<&str>) -> Value {
    output["continue"] = false.into();
    output["stopReason"] = reason.unwrap_or_default().into();
    output
}

/// `output` with the line for the person, unless it has that as its `stopReason`. An empty object is not printed.
pub(crate) fn with_system_message(mut output: Value, line: Option<String>) -> Reply {
    if let Some(line) = line
        && output["stopReason"].is_null()
    {
        output["systemMessage"] = line.into();
    }
    if output == json!({}) {
        Reply::default()
    } else {
        Reply::json(&output)
    }
}
