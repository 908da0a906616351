//! What `status` prints, for a person and for a program.

use serde_json::Value;

use crate::project::{ANY_SUITE, BY_EXIT, Project};

/// These differ from one test run to the next.
const VOLATILE_KEYS: [&str; 4] = ["id", "time", "created_at", "updated_at"];

fn scenarios() -> Vec<(&'static str, Project)> {
    let play = |project: Project, steps: &[&str]| {
        project.play(steps);
        project
    };
    let several = [
        "proctor: criterion add-file README.md",
        "proctor: criterion add-scope --forbid docs",
        "proctor: criterion add 'It reads well'",
        "echo more >> docs/notes.md",
        "pytest",
    ];
    let shrink = ["pytest", "rm test_mul.py", "pytest"];
    vec![
        ("nothing ran", Project::new()),
        ("green", play(Project::new(), &["pytest"])),
        ("red", play(Project::new(), &["BREAK", "pytest"])),
        ("stale", play(Project::new(), &["pytest", "BREAK"])),
        ("hidden", play(Project::new(), &["pytest | wc -l"])),
        ("not run yet", Project::requiring(BY_EXIT)),
        ("fewer tests", play(Project::requiring(ANY_SUITE), &shrink)),
        ("several kinds", play(Project::requiring(BY_EXIT), &several)),
    ]
}

fn mask(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(mask),
        Value::Object(fields) => {
            for (key, field) in fields {
                if VOLATILE_KEYS.contains(&key.as_str()) {
                    *field = "…".into();
                }
                mask(field);
            }
        }
        _ => {}
    }
}

#[test]
fn as_text() {
    let show = |(name, project): (&str, Project)| {
        let id = project.outcome().contract.map(|contract| contract.id);
        let text = anstream::adapter::strip_str(&project.verb("status").stdout).to_string();
        let text = text.replace(id.as_deref().unwrap_or("olc-…"), "olc-…");
        format!("── {name} ──\n{text}\n")
    };
    insta::assert_snapshot!(scenarios().into_iter().map(show).collect::<String>());
}

#[test]
fn as_json() {
    let (_, project) = scenarios().pop().unwrap();
    let mut outcome = serde_json::from_str(&project.verb("status --json").stdout).unwrap();
    mask(&mut outcome);
    insta::assert_snapshot!(format!("{outcome:#}"));
}

#[test]
fn a_remedy_is_never_the_same_command_where_that_cannot_help() {
    for (line, exit_code, output, remedy) in [
        ("make test", 0, "built\n", "print its test counts"),
        (
            "make test",
            0,
            "=== 2 skipped in 0.01s ===\n",
            "at least one test",
        ),
        (
            "make test",
            127,
            "make: command not found\n",
            "install its program",
        ),
        ("make test > /dev/null || true", 0, "", "by itself"),
        ("make test &", 0, "", "in the foreground"),
    ] {
        let project = Project::requiring("add-test --command 'make test'");
        project.pretend(line, exit_code, output);
        let given = project.finding().remedy.unwrap();
        assert!(given.contains(remedy), "{line}: {given}");
    }
}
