use proctor_review::parse_assessment;
use proctor_session::{Authorization, Permission, Risk};

/// A model's answer allows only within the table of risk and authorization, and never beside a denial.
pub(crate) fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    if let Ok(found) = parse_assessment(&text) {
        assert_ne!(found.outcome, Permission::Ask);
        assert!(!found.rationale.contains(char::is_control));
        let is_barred = found.risk_level == Risk::Critical
            || found.risk_level == Risk::High && found.user_authorization < Authorization::Medium;
        assert!(!(is_barred && found.outcome == Permission::Allow));
    }
    assert!(!allows(&format!(r#"{text} {{"outcome":"deny"}}"#)));
    assert!(!allows(&format!(r#"{{"outcome":"deny"}} {text}"#)));
}

fn allows(answer: &str) -> bool {
    parse_assessment(answer).is_ok_and(|assessment| assessment.outcome == Permission::Allow)
}
