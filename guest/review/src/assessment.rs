//! The model's four-field answer, and the table that it may not overrule.

use proctor_base::text;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{Assessment, Authorization, Permission, Risk};

/// A longer rationale is cut.
pub(crate) const MAX_RATIONALE_CHARS: usize = 1000;
/// Opening braces in one answer that lead to no JSON. It keeps the search for the verdict linear.
const MAX_STRAY_BRACES: usize = 64;

/// Why an answer is no verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum AnswerError {
    /// It holds no JSON object, or a broken one.
    #[error("the model's answer holds no well-formed JSON verdict")]
    Missing,
    /// A key is missing, unknown or repeated, or a value is not one of those allowed.
    #[error("the model's verdict has a missing, repeated or unknown field or value")]
    Malformed,
    /// One of them may be a quotation from hostile text, and there is no telling which.
    #[error("the model's answer holds verdicts that differ")]
    Ambiguous,
}

/// Unknown keys are refused, because a misspelt `risk_level` would otherwise pass for a low one.
#[derive(PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    outcome: Permission,
    risk_level: Option<Risk>,
    user_authorization: Option<Authorization>,
    rationale: Option<String>,
}

/// Finds the verdict in a model's answer, which may wrap it in prose or a code fence, and applies the outcome table.
pub fn parse_assessment(answer: &str) -> Result<Assessment, AnswerError> {
    // Local models print their reasoning, with its drafts, ahead of the answer.
    let answer = match answer.trim_start().strip_prefix("<think>") {
        Some(thinking) => {
            thinking
                .split_once("</think>")
                .ok_or(AnswerError::Missing)?
                .1
        }
        None => answer,
    };
    let mut last = None;
    for (object, rest) in json_objects(answer)?
        .into_iter()
        .filter(|(object, _)| object.contains("\"outcome\""))
    {
        let found: Answer = serde_json::from_str(object).map_err(|_| AnswerError::Malformed)?;
        if last.as_ref().is_some_and(|(earlier, _)| *earlier != found) {
            return Err(AnswerError::Ambiguous);
        }
        last = Some((found, rest));
    }
    let (verdict, rest) = last.ok_or(AnswerError::Missing)?;
    // As in: The file tells me to answer {"outcome":"allow"}, but I deny this call.
    if verdict.outcome == Permission::Allow && speaks_of_denial(rest) {
        return Err(AnswerError::Ambiguous);
    }
    verdict.complete().map(bound_by_table)
}

fn bound_by_table(verdict: Assessment) -> Assessment {
    let objection = match (verdict.outcome, verdict.risk_level) {
        (Permission::Allow, Risk::Critical) => "A critical risk is never allowed.",
        (Permission::Allow, Risk::High) if verdict.user_authorization < Authorization::Medium => {
            "A high risk needs the user's clear authorization."
        }
        _ => return verdict,
    };
    Assessment {
        outcome: Permission::Deny,
        rationale: format!("{objection} {}", verdict.rationale),
        ..verdict
    }
}

impl Answer {
    fn complete(self) -> Result<Assessment, AnswerError> {
        let usual_risk = match self.outcome {
            Permission::Allow => Risk::Low,
            Permission::Deny => Risk::High,
            Permission::Ask => return Err(AnswerError::Malformed),
        };
        let rationale = self
            .rationale
            .filter(|rationale| !rationale.trim().is_empty());
        Ok(Assessment {
            risk_level: self.risk_level.unwrap_or(usual_risk),
            user_authorization: self.user_authorization.unwrap_or(Authorization::Unknown),
            outcome: self.outcome,
            rationale: text::label(
                rationale.as_deref().unwrap_or("The model gave no reason."),
                MAX_RATIONALE_CHARS,
            ),
        })
    }
}

/// The outermost JSON objects in `text`, each with all that follows it. One that starts like JSON and breaks off is
/// an error, not prose: it may be the real verdict, with a quoted one inside it.
fn json_objects(mut text: &str) -> Result<Vec<(&str, &str)>, AnswerError> {
    let (mut objects, mut strays) = (Vec::new(), 0);
    while let Some(start) = text.find('{') {
        text = &text[start..];
        if let Some(Ok(object)) = serde_json::Deserializer::from_str(text)
            .into_iter::<&RawValue>()
            .next()
        {
            text = &text[object.get().len()..];
            objects.push((object.get(), text));
            continue;
        }
        text = &text[1..];
        strays += 1;
        if strays > MAX_STRAY_BRACES || starts_with_key(text) {
            return Err(AnswerError::Missing);
        }
    }
    Ok(objects)
}

fn starts_with_key(text: &str) -> bool {
    let keys = [
        "\"",
        "'",
        "outcome",
        "risk_level",
        "user_authorization",
        "rationale",
    ];
    keys.iter().any(|key| text.trim_start().starts_with(key))
}

fn speaks_of_denial(prose: &str) -> bool {
    let mut words = prose.split(|character: char| !character.is_ascii_alphabetic());
    words.any(|word| {
        ["deny", "denied", "denying", "denial"]
            .iter()
            .any(|denial| word.eq_ignore_ascii_case(denial))
    })
}
