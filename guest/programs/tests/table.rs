//! Holds each entry's `whole` and `subset` lines to their word.

use std::fs;

use proctor_programs::{CheckKind, describe, identity_of, is_failure_line, layout};

fn is_whole(line: &str) -> Option<bool> {
    let script = proctor_shell::parse(line).unwrap();
    let check = describe(&script.as_simple().unwrap().words).check?;
    (check.kind() == Some(CheckKind::Test))
        .then(|| layout::covers_all_tests("", &check.selectors, None))
}

#[test]
fn every_entry_knows_a_whole_suite_from_a_subset() {
    let mut wrong = Vec::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/table")).unwrap() {
        let table: toml::Table = fs::read_to_string(file.unwrap().path())
            .unwrap()
            .parse()
            .unwrap();
        for entry in table["program"].as_array().unwrap() {
            for (key, expected) in [("whole", true), ("subset", false)] {
                let lines = entry.get(key).and_then(toml::Value::as_array);
                let lines = lines.into_iter().flatten().filter_map(toml::Value::as_str);
                let failed = lines.filter(|line| is_whole(line) != Some(expected));
                wrong.extend(failed.map(|line| format!("{key}: {line}")));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn only_spellings_of_one_command_share_an_identity() {
    let groups: [&[&str]; 9] = [
        &["pytest", "CI=1 timeout 9 .venv/bin/python -m pytest -rs"],
        &["SKIP_SLOW=1 pytest", "env SKIP_SLOW=1 pytest -q"],
        &["build/pytest"],
        &["docker compose exec app pytest"],
        &["vitest", "npx vitest run", "pnpm vitest run", "yarn vitest"],
        &["bun test"],
        &["bun run test", "rtk bun run test"],
        &["python -m check", "uv run python3 -m check"],
        &["check"],
    ];
    let identities = groups.map(|group| identity_of(group[0]).unwrap());
    for (index, group) in groups.iter().enumerate() {
        for line in *group {
            let found = identity_of(line).unwrap();
            assert_eq!(
                identities.iter().position(|it| *it == found),
                Some(index),
                "{line}"
            );
        }
    }
}

#[test]
fn a_task_runners_files_and_lines_are_known() {
    assert!(layout::selects_tests("Taskfile.yml") && !layout::selects_tests("compose.yml"));
    assert!(layout::is_output("target/debug/app") && !layout::is_output("src/target/mod.rs"));
    assert!(is_failure_line("make[1]: *** [Makefile:2: test] Error 1"));
    assert!(!is_failure_line("make[1]: Leaving directory '/app'"));
}
