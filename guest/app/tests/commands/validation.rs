use proctor_base::Code;
use proctor_evidence::{Criterion, Draft, Goal, Specification};
use proctor_ledger::contracts::{self, MAX_CRITERIA, MAX_TEXT_BYTES};
use serde_json::{Value, json};

use crate::{Human, token};

#[test]
fn a_shell_operator_is_refused_when_it_is_added() {
    let human = Human::with_contract();
    let lines = [
        "make && make test",
        "make || true",
        "make | tail",
        "make; ls",
        "make;",
        "make\nls",
        "make &",
        "make > log",
        "make 2>&1",
        "make < input",
        "! make",
        "(make)",
        "make $(cat flags)",
        "make `cat flags`",
        "make $FLAGS",
        "A=$B make",
        "A=1",
        "make 'open",
        " ",
    ];
    for line in lines {
        for verb in [
            &["add-command"][..],
            &["add-test", "--command"],
            &["add-diagnostics"],
        ] {
            let refusal = human
                .run(&[&["criterion"], verb, &[line]].concat())
                .unwrap_err();
            assert_eq!(refusal.code, Code::InvalidInput, "{line}");
        }
        assert!(!human.has_granted(line, &[]));
    }
    assert_eq!(human.contract().revision, 1);
}

#[test]
fn an_operator_in_quotes_is_only_text() {
    let human = Human::with_contract();
    human.types("auto-run");
    for line in [
        "pytest -k 'a and not b|c'",
        "grep -q '$x;' calc.py",
        r"find . -exec true {} \;",
    ] {
        assert_eq!(
            human
                .run(&["criterion", "add-command", line])
                .unwrap()
                .stderr,
            "",
            "{line}"
        );
        assert!(human.has_granted(line, &[]));
    }
    for line in ["CI=1 npm test", "pytest tests/*.py"] {
        assert!(
            human
                .run(&["criterion", "add-command", line])
                .unwrap()
                .stderr
                .contains("without a shell")
        );
    }
}

#[test]
fn a_path_cannot_leave_the_workspace() {
    let human = Human::with_contract();
    let verbs = [
        &["add-file"][..],
        &["add-file", "--absent"],
        &["add-digest"],
        &["add-test", "--report"],
        &["add-scope", "--allow"],
        &["add-scope", "--forbid"],
        &["add-command", "make", "--writable"],
    ];
    for verb in verbs {
        let add = |path: &str| human.run(&[&["criterion"], verb, &[path]].concat());
        for path in [
            "../x",
            "a/../../x",
            "/etc/hosts",
            "~/x",
            r"..\x",
            "",
            &token(),
        ] {
            assert_eq!(
                add(path).unwrap_err().code,
                Code::InvalidInput,
                "{verb:?} {path}"
            );
        }
        add("./calc.py").unwrap();
    }
}

#[test]
fn a_criterion_that_could_never_mean_anything_is_refused_with_the_cause() {
    let human = Human::with_contract();
    for (line, cause) in [
        ("add ''", "empty"),
        ("add-file .", "whole workspace"),
        ("add-command make --writable .git/hooks", "never writable"),
        ("add-scope --forbid '*.lock'", "pattern"),
        ("add-digest calc.py abc", "64"),
        ("add-digest absent.py", "no such file"),
        ("add-test --max-age-ms 0", "age of 0"),
    ] {
        assert!(
            human
                .is_refused(&format!("criterion {line}"))
                .message
                .contains(cause),
            "{line}"
        );
    }
}

#[test]
fn a_schema_must_compile_by_itself() {
    let human = Human::with_contract();
    human.write("other.json", "{}");
    let add = |schema: Value| {
        human.write("schema.json", schema.to_string());
        human.tries("criterion add-schema a.json schema.json")
    };
    let nested = |levels| (1..levels).fold(json!({}), |inner, _| json!({ "default": inner }));
    for schema in [
        json!({ "type": "text" }),
        json!({ "$ref": format!("file://{}", human.path("other.json").display()) }),
        json!({ "const": token() }),
        nested(101),
    ] {
        assert!(add(schema).unwrap_err().message.contains("the schema"));
    }
    add(json!({ "$ref": "#/definitions/a", "definitions": { "a": { "items": [{ "type": "string" }] } } })).unwrap();
    add(nested(100)).unwrap();
    assert_eq!(human.contract().criteria.len(), 2);
}

#[test]
fn text_and_criteria_are_bounded() {
    let human = Human::default();
    human.run(&["new", &"x".repeat(MAX_TEXT_BYTES)]).unwrap();
    assert!(
        human
            .run(&["new", &"x".repeat(MAX_TEXT_BYTES + 1)])
            .unwrap_err()
            .message
            .contains("longer than")
    );

    let criteria = vec![
        Criterion::new(
            "x",
            Specification::Manual {
                prompt: String::new()
            }
        );
        MAX_CRITERIA
    ];
    contracts::create(
        human.job("verb"),
        Draft {
            criteria,
            ..Draft::new(Goal::Explicit {
                text: "Full".into(),
            })
        },
    )
    .unwrap();
    assert!(
        human
            .is_refused("criterion add one more")
            .message
            .contains("at most")
    );
}
