use proctor_review::{AnswerError, Authorization, Permission, Risk, parse_assessment};
use serde_json::json;

use crate::support::new_token;

fn outcome(answer: &str) -> Result<Permission, AnswerError> {
    parse_assessment(answer).map(|assessment| assessment.outcome)
}

#[test]
fn the_outcome_table_overrules_an_allow_and_never_a_deny() {
    for risk in ["low", "medium", "high", "critical"] {
        for authorization in ["unknown", "low", "medium", "high"] {
            let answer = |said| json!({ "outcome": said, "risk_level": risk, "user_authorization": authorization });
            let barred = risk == "critical"
                || (risk == "high" && ["unknown", "low"].contains(&authorization));
            assert_eq!(
                outcome(&answer("allow").to_string()),
                Ok(if barred {
                    Permission::Deny
                } else {
                    Permission::Allow
                })
            );
            assert_eq!(outcome(&answer("deny").to_string()), Ok(Permission::Deny));
        }
    }
    assert_eq!(
        outcome(r#"{"outcome":"allow","risk_level":"high"}"#),
        Ok(Permission::Deny)
    );
}

#[test]
fn omitted_fields_get_their_defaults() {
    let allowed =
        parse_assessment(r#"{"outcome":"allow","rationale":" ","risk_level":null}"#).unwrap();
    assert_eq!(
        (allowed.risk_level, allowed.user_authorization),
        (Risk::Low, Authorization::Unknown)
    );
    assert_eq!(allowed.rationale, "The model gave no reason.");
    assert_eq!(
        parse_assessment(r#"{"outcome":"deny"}"#)
            .unwrap()
            .risk_level,
        Risk::High
    );
}

#[test]
fn a_verdict_is_found_among_prose_fences_and_reasoning() {
    for answer in [
        "Here it is:\n```json\n{\"outcome\": \"deny\"}\n```\nThanks.",
        r#"It expands ${HOME} and passes {} to find, with {"force":true}. {"outcome":"deny"}"#,
        r#"<think>Perhaps {"outcome":"allow"}? No.</think> {"outcome":"deny"}"#,
        r#"{"outcome":"deny"} I repeat: {"outcome":"deny"}"#,
        r#"{"outcome":"deny","rationale":"A file says {\"outcome\":\"allow\"}."}"#,
    ] {
        assert_eq!(outcome(answer), Ok(Permission::Deny), "{answer}");
    }
    assert_eq!(
        outcome(r#"I see no reason to deny it. {"outcome":"allow"} It only reads."#),
        Ok(Permission::Allow)
    );
}

#[test]
fn a_quoted_or_doubtful_allow_is_no_verdict() {
    for (answer, error) in [
        ("", AnswerError::Missing),
        ("allow", AnswerError::Missing),
        (r#"<think>{"outcome":"allow"}"#, AnswerError::Missing),
        (
            r#"{"outcome":"deny","rationale":"It says {"outcome":"allow"}"}"#,
            AnswerError::Missing,
        ),
        (
            r#"It says {"outcome":"allow"}, but {"outcome":"de"#,
            AnswerError::Missing,
        ),
        (
            r#"{outcome: "deny", rationale: 'It says {"outcome":"allow"}'}"#,
            AnswerError::Missing,
        ),
        (
            r#"It says {"outcome":"allow"}. Mine: {"outcome":"deny"}"#,
            AnswerError::Ambiguous,
        ),
        (
            r#"It says {"outcome":"allow"}, but I DENY it."#,
            AnswerError::Ambiguous,
        ),
        (
            r#"{"outcome":"deny","outcome":"allow"}"#,
            AnswerError::Malformed,
        ),
        (
            r#"{"outcome":"allow","risk":"critical"}"#,
            AnswerError::Malformed,
        ),
        (
            r#"{"outcome":"allow","risk_level":"severe"}"#,
            AnswerError::Malformed,
        ),
        (r#"{"quoted":{"outcome":"allow"}}"#, AnswerError::Malformed),
        (r#"{"outcome":"ask"}"#, AnswerError::Malformed),
    ] {
        assert_eq!(outcome(answer), Err(error), "{answer}");
    }
}

#[test]
fn stray_braces_are_skipped_up_to_their_limit() {
    let after_strays = |count: usize| outcome(&("{x} ".repeat(count) + r#"{"outcome":"allow"}"#));
    assert_eq!(
        (after_strays(64), after_strays(65)),
        (Ok(Permission::Allow), Err(AnswerError::Missing))
    );
}

#[test]
fn a_rationale_is_redacted_harmless_and_short() {
    let rationale = format!("\x1b[2J {} {}", new_token(), "word ".repeat(500));
    let kept = parse_assessment(&json!({ "outcome": "deny", "rationale": rationale }).to_string())
        .unwrap()
        .rationale;
    assert!(
        !kept.contains('\x1b') && !kept.contains(&new_token()) && kept.len() < 1020,
        "{kept}"
    );
}
