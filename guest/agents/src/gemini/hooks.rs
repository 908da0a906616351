//! Gemini CLI's hook events. They carry no call id, and a hook can deny a call but neither approve it nor prompt.

use proctor_base::{Reply, Result};
use proctor_session::{Action, CallResult, ToolCall, Usage};
use serde_json::{Value, json};

use super::{Gemini, results};
use crate::Agent;
use crate::common_hooks::{self, Payload};
use crate::hook::{
    ClientFiles, Dialog, Directive, HookAnswer, HookEvent, HookEventKind, HookProtocol,
    ProposedCall, exchange, last_record, read_payload, record_with,
};
use crate::log::{arguments, items, string, text};

/// After this line, a prompt holds the files that the user named with `@`. Their text is not the user's.
const ATTACHMENTS: &str = "--- Content from referenced files ---";

impl HookProtocol for Gemini {
    fn parse(&self, event: &[u8], files: &dyn ClientFiles) -> Result<HookEvent> {
        let mut payload: Payload = read_payload(event)?;
        let call = self.call("", &payload.tool_name, payload.tool_input.take());
        let is_dialog = matches!(
            &*call.tool,
            "ask_user" | "enter_plan_mode" | "exit_plan_mode"
        );
        let kind = match payload.hook_event_name.as_str() {
            "BeforeAgent" => {
                let typed = payload.prompt.find(ATTACHMENTS);
                payload.prompt.truncate(typed.unwrap_or(usize::MAX));
                payload.submitted_prompt()
            }
            "BeforeTool" => HookEventKind::CallProposed(ProposedCall {
                reports_end: !payload.review_only,
                dialog: is_dialog.then_some(Dialog::Waits),
                ..ProposedCall::new(call)?
            }),
            "AfterTool" => call_ended(&payload.tool_response, call),
            // The event's own text is all that the agent said in the turn, with claims that it has since corrected.
            "AfterAgent" => HookEventKind::Stopping {
                last_message: last_record(files, payload.transcript(), said)
                    .or(payload.last_assistant_message.take()),
                background_work: false,
            },
            "SessionEnd" => HookEventKind::SessionEnded,
            _ => HookEventKind::Other,
        };
        Ok(payload.into_event(kind))
    }

    fn answer(&self, event: &HookEvent, answer: HookAnswer) -> Reply {
        let deny = |reason| json!({ "decision": "deny", "reason": reason });
        let output = match answer.directive {
            None | Some(Directive::Allow(_)) => json!({}),
            Some(
                Directive::Ask(reason) | Directive::Deny(reason) | Directive::KeepWorking(reason),
            ) => deny(reason),
            Some(Directive::DenyAndStop(reason)) => {
                common_hooks::ending_the_turn(deny(reason), answer.line_for_person.as_deref())
            }
            Some(Directive::AddContext(_)) => return common_hooks::reply(&event.name, answer),
        };
        common_hooks::with_system_message(output, answer.line_for_person)
    }

    fn usage(&self, record: &str) -> Option<(String, Usage)> {
        let record = record_with("\"tokens\"", record)?;
        results::usage(&record).map(|(id, usage)| (id.to_owned(), usage))
    }
}

fn call_ended(response: &Value, call: ToolCall) -> HookEventKind {
    let (content, failed) = (&response["llmContent"], !response["error"].is_null());
    let mut result = match call.action {
        Action::Shell { .. } => results::command(&text(content)),
        _ => CallResult {
            failed,
            ..CallResult::default()
        },
    };
    if failed {
        result.exit_code.take_if(|code| *code == 0);
    }
    HookEventKind::CallEnded {
        user_answers: match &*call.tool {
            "ask_user" => user_answers(&call.arguments, &arguments(content)["answers"]),
            _ => Vec::new(),
        },
        call,
        result,
    }
}

/// Each answer stands under its question's position: `{"0": "Yes"}`.
fn user_answers(asked: &Value, answers: &Value) -> Vec<String> {
    let questions = items(&asked["questions"]).iter().enumerate();
    questions
        .filter_map(|(position, it)| {
            exchange(
                it["question"].as_str()?,
                string(&answers[position.to_string()]),
            )
        })
        .collect()
}

fn said(record: &Value) -> Option<String> {
    (record["type"] == "gemini").then(|| text(&record["content"]))
}
