use proctor_base::Code;

use crate::Human;

const RULES: &str = "[enterprise]
requireCriteria = true
minCriteria = 2
mustIncludeKinds = ['git-scope']
allowedVerifierIds = ['test-report', 'size']";

fn employee() -> Human {
    let mut human = Human::with_contract();
    human.configure(&format!("mode = 'enterprise'\n{RULES}"));
    human
}

#[test]
fn a_contract_cannot_pass_until_it_meets_the_rules() {
    let human = employee();
    assert!(
        human
            .types("new Ship it")
            .stderr
            .contains("enterprise.minCriteria")
    );
    for line in [
        "add-file calc.py",
        "add-file core --absent",
        "add-scope --allow src --optional",
    ] {
        human.types(&format!("criterion {line}"));
        assert_ne!(human.json("status")["status"], "passed", "{line}");
    }
    human.types("criterion add-scope --allow src");
    assert_eq!(human.json("status")["status"], "passed");

    assert_eq!(
        human.is_refused("criterion remove 4").code,
        Code::PolicyDenied
    );
    human.types("criterion remove 1");
}

#[test]
fn only_listed_verifiers_can_be_added() {
    let human = employee();
    for line in ["add-command make", "add-custom speed"] {
        assert!(
            human
                .is_refused(&format!("criterion {line}"))
                .message
                .contains("allowedVerifierIds")
        );
    }
    assert!(!human.has_granted("make", &[]));
    human.types("criterion add-custom size");
    human.types("criterion add-test --command pytest");
}

#[test]
fn an_import_that_falls_short_is_refused_only_in_enterprise_mode() {
    let mut human = employee();
    human.types("export-contract --out ../empty.json");
    assert_eq!(
        human.is_refused("import ../empty.json").code,
        Code::PolicyDenied
    );
    human.configure(RULES);
    human.types("import ../empty.json");
}
