//! Programs that run another command.

use proctor_shell::{Inner, Word, Wrapper, parse, peel};

fn peeled(line: &str) -> Option<Wrapper> {
    peel(&parse(line).unwrap().as_simple().unwrap().words)
}

/// What the wrapper runs, and whether it is transparent.
fn inner(line: &str) -> (String, bool) {
    let wrapper = peeled(line).unwrap();
    let text = match wrapper.inner {
        Inner::Command(words) => Word::join(&words),
        Inner::Script { text, .. } => text,
    };
    (text.to_string(), wrapper.transparent)
}

#[test]
fn a_transparent_wrapper_runs_its_command_as_written() {
    for wrapper in [
        "timeout -k 1 5",
        "/usr/bin/env A=1",
        "nice -n5",
        "stdbuf -oL",
        "command",
        "env --",
    ] {
        assert_eq!(
            inner(&format!("{wrapper} a -b")),
            ("a -b".into(), true),
            "{wrapper}"
        );
    }
    assert_eq!(
        inner("bash -euo pipefail -c 'a -b' name"),
        ("a -b".into(), true)
    );
}

#[test]
fn any_other_wrapper_still_shows_its_command() {
    for wrapper in [
        "sudo -u root",
        "env -i",
        "env -u A",
        "./env",
        "xargs -I {}",
        "timeout $t",
        "nice --new",
        "nohup",
    ] {
        assert_eq!(
            inner(&format!("{wrapper} a -b")),
            ("a -b".into(), false),
            "{wrapper}"
        );
    }
    for wrapper in [
        "bash -ic",
        "bash -o noexec -c",
        "su root -c",
        "env -S",
        "watch -n 1",
    ] {
        assert_eq!(
            inner(&format!("{wrapper} 'a -b'")),
            ("a -b".into(), false),
            "{wrapper}"
        );
    }
}

#[test]
fn its_folder_and_assignments_are_kept() {
    let wrapper = peeled("env -C src A=1 a").unwrap();
    assert_eq!(wrapper.folder, Some("src".into()));
    assert_eq!(
        (
            wrapper.assignments[0].name.as_str(),
            wrapper.assignments[0].value.literal()
        ),
        ("A", Some("1"))
    );
}

#[test]
fn without_a_command_there_is_nothing_to_peel() {
    for line in [
        "env",
        "env A=1",
        "command -v a",
        "bash script.sh",
        "timeout 5",
        "ls a",
    ] {
        assert_eq!(peeled(line), None, "{line}");
    }
}
