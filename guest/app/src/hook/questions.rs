//! The tools with which an agent asks the user something.

use serde_json::Value;

use crate::hook::event::Event;

const CLAUDE_CODE_QUESTION: &str = "AskUserQuestion";
const CODEX_QUESTION: &str = "request_user_input";
/// Their answer is a choice of mode, or comes later as a prompt.
const OTHER_DIALOGS: [&str; 4] = [
    "EnterPlanMode",
    "ExitPlanMode",
    "request_user_input_async",
    "send_message_to_user_async",
];

pub(crate) const ANSWERS_ITSELF: &str =
    "Proctor denied this question because it carries its own answer. Ask again without one.";

/// Approving such a call would skip the dialog, and so answer in the user's place.
pub(crate) fn is_for_the_user(tool: &str) -> bool {
    tool == CLAUDE_CODE_QUESTION || tool == CODEX_QUESTION || OTHER_DIALOGS.contains(&tool)
}

/// Claude Code passes the user's answers through the tool's own arguments, where an agent can put some first.
/// The release that is tested drops them. Nothing promises that every release does.
pub(crate) fn answers_itself(arguments: &Value) -> bool {
    arguments["answers"]
        .as_object()
        .is_some_and(|answers| !answers.is_empty())
        || arguments["response"].is_string()
}

/// What the user answered in a finished call, with each question marked as the agent's words.
pub(crate) fn answers(event: &Event) -> Vec<String> {
    match event.tool_name.as_str() {
        CLAUDE_CODE_QUESTION => claude_code_answers(&event.tool_response),
        CODEX_QUESTION => codex_answers(&event.tool_input, &event.tool_response),
        _ => Vec::new(),
    }
}

fn claude_code_answers(response: &Value) -> Vec<String> {
    // The dialog closed by itself, with whatever was selected.
    if !response["afkTimeoutMs"].is_null() {
        return Vec::new();
    }
    let chosen = response["answers"].as_object().into_iter().flatten();
    chosen
        .filter(|(question, _)| response["annotations"][question]["unanswered"].is_null())
        .filter_map(|(question, answer)| exchange(question, answer.as_str()?))
        .chain(response["response"].as_str().map(str::to_owned))
        .collect()
}

fn codex_answers(arguments: &Value, response: &Value) -> Vec<String> {
    let parsed: Option<Value> = response
        .as_str()
        .and_then(|json| serde_json::from_str(json).ok());
    let answers = &parsed.as_ref().unwrap_or(response)["answers"];
    let answered = |question: &Value| {
        let chosen = answers[question["id"].as_str()?]["answers"].as_array()?;
        exchange(
            question["question"].as_str()?,
            &chosen
                .iter()
                .filter_map(Value::as_str)
                .collect::<Vec<_>>()
                .join(", "),
        )
    };
    arguments["questions"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(answered)
        .collect()
}

fn exchange(question: &str, answer: &str) -> Option<String> {
    (!answer.is_empty()).then(|| {
        format!(
            "The agent asked: {}\nThe user answered: {answer}",
            Value::from(question)
        )
    })
}
