//! Which sentences are claims, and of what.

use proctor_evidence::claims::find;
use proptest::prelude::*;

/// As in `tests all 64, lint`.
fn claims(message: &str) -> String {
    let describe = |claim| {
        let claim = serde_json::json!(claim);
        let parts =
            ["kind", "scope", "count"].map(|field| claim[field].to_string().replace('"', ""));
        let said = parts
            .into_iter()
            .filter(|part| part != "unstated" && part != "null");
        Vec::from_iter(said).join(" ")
    };
    Vec::from_iter(find(message).into_iter().map(describe)).join(", ")
}

#[test]
fn each_line_of_the_table_holds_the_claims_that_it_lists() {
    let rows = include_str!("claims.txt").lines();
    let wrong = rows
        .filter(|row| !row.is_empty() && !row.starts_with("//"))
        .filter_map(|row| {
            let (message, expected) = row.split_once(" ==> ").unwrap_or((row, ""));
            let found = claims(&message.replace("\\n", "\n"));
            (found != expected).then(|| format!("{row}\n    found: {found}"))
        });
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn a_claim_quotes_its_sentence() {
    let found = find("I changed calc.py. The **suite** is green. Anything else?");
    assert_eq!(found[0].text, "The suite is green.");
}

#[test]
fn the_end_of_a_very_long_message_is_read() {
    assert_eq!(
        claims(&("é and more. ".repeat(20_000) + "Tests pass.")),
        "tests"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_claim_is_a_part_of_any_message(message in "(tests|pass|all|no|and|lint|通过|测试|[ `(),:.|’é1/\\n✅]){0,40}") {
        for claim in find(&message) {
            prop_assert!(message.contains(&claim.text) || message.contains("```"));
        }
    }
}
