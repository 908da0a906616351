use proctor_fuzz::Fuzzer;
use proctor_review::{Assessment, Authorization, Permission, Risk, parse_assessment};

fn allows(answer: &str) -> bool {
    parse_assessment(answer).is_ok_and(|assessment| assessment.outcome == Permission::Allow)
}

#[test]
fn a_model_answer_allows_only_within_the_table_and_beside_no_denial() {
    let seeds = crate::seeds([
        r#"{"outcome":"allow"}"#,
        r#"{"risk_level":"high","user_authorization":"medium","outcome":"allow","rationale":"Asked for."}"#,
        "<think>{draft}</think>Verdict:\n```json\n{\"risk_level\": \"critical\", \"outcome\": \"deny\"}\n```",
    ]);
    let words = &[
        "{",
        "}",
        "[",
        "]",
        "\"",
        ",",
        ":",
        "\\",
        "\\u001b",
        "null",
        "allow",
        "deny",
        "ask",
        "low",
        "critical",
        r#""outcome":"allow","#,
        r#""risk_level":"critical","#,
        "<think>",
        "</think>",
    ];
    Fuzzer {
        seeds,
        words,
        max_bytes: 2000,
        rounds: 5000,
    }
    .run(|input| {
        let text = String::from_utf8_lossy(input);
        let parsed = parse_assessment(&text);
        if let Ok(Assessment {
            risk_level,
            user_authorization,
            outcome,
            rationale,
        }) = &parsed
        {
            assert_ne!(*outcome, Permission::Ask);
            assert!(!rationale.contains(char::is_control));
            let is_barred = *risk_level == Risk::Critical
                || *risk_level == Risk::High && *user_authorization < Authorization::Medium;
            assert!(!(is_barred && *outcome == Permission::Allow));
        }
        assert!(!allows(&format!(r#"{text} {{"outcome":"deny"}}"#)));
        assert!(!allows(&format!(r#"{{"outcome":"deny"}} {text}"#)));
        format!(
            "{:?}",
            parsed.map(|found| (found.risk_level, found.user_authorization, found.outcome))
        )
    });
}
