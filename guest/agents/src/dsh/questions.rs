//! The user's answers to the agent's questions, which are instructions like any prompt.

use proctor_base::text;
use serde::Deserialize;
use serde_json::Value;

use crate::log::items;

pub(super) const TOOL: &str = "ask_user_question";
/// The kind of message that brings an answer after the question's call has ended. It repeats the questions.
pub(super) const LATE_ANSWER: &str = "user-question-reply";

#[derive(Deserialize, Default)]
struct Answers {
    answers: Vec<Answer>,
}

#[derive(Deserialize)]
struct Answer {
    id: String,
    selected: Vec<String>,
    custom: Option<String>,
}

/// What the user chose or typed, beside the question that they saw. The options that they passed over are left out.
pub(super) fn answers(asked: &Value, answered: &str) -> String {
    let line = |answer: Answer| {
        let questions = items(&asked["questions"]).iter();
        let meant: Vec<_> = questions
            .filter(|question| question["id"] == answer.id)
            .collect();
        // Two questions under one id would let an answer to one pass for an answer to the other.
        let [question] = meant[..] else {
            return None;
        };
        let given: Vec<String> = answer.selected.into_iter().chain(answer.custom).collect();
        let question = &question["question"];
        (!given.is_empty()).then(|| {
            format!(
                "The agent asked {question}. I answer {}.",
                text::json(&given)
            )
        })
    };
    let Answers { answers } = serde_json::from_str(answered).unwrap_or_default();
    answers
        .into_iter()
        .filter_map(line)
        .collect::<Vec<_>>()
        .join("\n")
}
