use proctor_reports::Flaw::{CutOff, Stopped, UncountedFailure};
use proctor_reports::{Report, Seen, read_output};

use crate::{Gist, gist};

const GREEN: &[(&str, &str, [u64; 3])] = &[
    ("cargo-pass", "cargo", [4, 0, 1]),
    ("cargo-streams-apart", "cargo", [4, 0, 1]),
    ("nextest-pass", "nextest", [3, 0, 1]),
    ("pytest-colour", "pytest", [3, 0, 2]),
    ("unittest-pass", "unittest", [3, 0, 2]),
    ("go-pass", "go", [2, 0, 0]),
    ("go-verbose", "go", [3, 0, 1]),
    ("go-json", "go", [1, 0, 0]),
    ("jest-npm", "jest", [2, 0, 1]),
    ("vitest-colour", "vitest", [2, 0, 1]),
    ("node-spec", "node", [2, 0, 1]),
    ("node-tap", "node", [2, 0, 1]),
    ("node-cov", "node", [2, 0, 1]),
    ("mocha-pass", "mocha", [2, 0, 1]),
];

const NOT_GREEN: &[(&str, Gist)] = &[
    ("cargo-fail", ([1, 1, 1], None)),
    ("cargo-went-on", ([3, 1, 1], None)),
    ("cargo-abort", ([2, 0, 1], Some(UncountedFailure))),
    ("nextest-fail", ([1, 1, 1], None)),
    ("pytest-collect", ([0, 0, 0], None)),
    ("pytest-interrupted", ([1, 0, 0], Some(Stopped))),
    ("pytest-exit", ([1, 0, 0], Some(Stopped))),
    ("pytest-coverage-short", ([1, 0, 0], Some(UncountedFailure))),
    ("unittest-fail", ([0, 4, 2], None)),
    ("make-later-step", ([3, 0, 2], Some(UncountedFailure))),
    ("go-fail", ([1, 1, 0], None)),
    ("go-filtered", ([0, 0, 0], None)),
    ("jest-threshold", ([2, 0, 1], Some(UncountedFailure))),
    ("vitest-unhandled", ([2, 0, 1], Some(UncountedFailure))),
    ("node-hook", ([3, 0, 1], Some(UncountedFailure))),
    ("node-hook-tap", ([3, 0, 1], Some(UncountedFailure))),
    ("mocha-fail", ([1, 1, 1], None)),
];

fn recorded(name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/tests/output/{name}.txt",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn read(output: &str) -> Report {
    read_output(output, Seen::Whole).unwrap()
}

fn tail(output: &str, lines: usize) -> Option<Report> {
    let all: Vec<_> = output.lines().collect();
    read_output(
        &all[all.len().saturating_sub(lines)..].join("\n"),
        Seen::End,
    )
}

#[test]
fn green_runs_are_counted_and_close_their_output() {
    for &(name, format, counts) in GREEN {
        let report = read(&recorded(name));
        assert_eq!(
            (report.format.id(), gist(report.clone()), report.closing),
            (format, (counts, None), true),
            "{name}"
        );
        assert_eq!(
            read(&recorded(name).replace('\n', "\r\n")),
            report,
            "{name}"
        );
    }
}

#[test]
fn other_runs_say_what_went_wrong() {
    for &(name, expected) in NOT_GREEN {
        assert_eq!(gist(read(&recorded(name))), expected, "{name}");
    }
}

#[test]
fn no_tail_of_a_red_run_stands_in_for_a_pass() {
    // These give their reason only above the summary.
    let told_early = [
        "pytest-interrupted",
        "pytest-exit",
        "pytest-coverage-short",
        "jest-threshold",
        "node-hook-tap",
    ];
    for (name, _) in NOT_GREEN
        .iter()
        .filter(|(name, _)| !told_early.contains(name))
    {
        let output = recorded(name);
        for lines in 1..=output.lines().count() {
            assert!(
                !tail(&output, lines).is_some_and(|report| report.is_green() && report.closing),
                "{name} {lines}"
            );
        }
    }
}

#[test]
fn a_run_that_was_killed_is_cut_off() {
    for (name, before) in [
        ("cargo-pass", "test checks_out"),
        ("unittest-pass", "OK"),
        ("go-verbose", "--- PASS: TestRate"),
    ] {
        assert_eq!(
            read(recorded(name).split(before).next().unwrap()).flaw,
            Some(CutOff),
            "{name}"
        );
    }
}

#[test]
fn cargo_killed_between_binaries_does_not_close() {
    let output = recorded("cargo-pass");
    let killed = &output[..output.rfind("running 1 test").unwrap()];
    assert!(!read(killed).closing);
    assert!(!tail(killed, 6).unwrap().closing);
}

#[test]
fn counts_are_partial_when_binaries_or_tests_went_unseen() {
    assert!(tail(&recorded("cargo-pass"), 6).unwrap().partial);
    assert!(!tail(&recorded("cargo-pass"), 100).unwrap().partial);
    assert!(!tail(&recorded("unittest-pass"), 3).unwrap().partial);
    for (name, partial) in [
        ("go-pass", true),
        ("go-verbose", false),
        ("cargo-fail", true),
        ("cargo-went-on", false),
    ] {
        assert_eq!(read(&recorded(name)).partial, partial, "{name}");
    }
}

#[test]
fn several_runners_in_one_output_are_summed() {
    let report =
        read(&(recorded("mocha-fail") + &recorded("cargo-pass") + &recorded("pytest-colour")));
    assert_eq!(
        (report.format.id(), gist(report)),
        ("pytest", ([8, 1, 4], None))
    );
}

#[test]
fn a_summary_closes_only_before_known_trailers() {
    let output = recorded("unittest-pass");
    assert!(read(&format!("{output}make[1]: Leaving directory '/srv'\n")).closing);
    assert!(!read(&format!("{output}Segmentation fault\n")).closing);
}

#[test]
fn the_end_of_tap_output_cannot_speak_for_its_start() {
    let output = "not ok 1\nok 2\nok 3\n1..3\n";
    assert_eq!(gist(read(output)), ([2, 1, 0], None));
    let end = tail(output, 3).unwrap();
    assert!(end.partial && !end.closing);
}

#[test]
fn text_that_only_mentions_tests_is_no_summary() {
    for output in [
        "",
        "ok\n",
        "All 3 tests passed in 2s",
        "echo '3 passed in 0.1s'",
        "2 warnings in 0.3s\nOK",
        "1 failing",
    ] {
        assert!(
            read_output(output, Seen::Whole).is_none_or(|report| report.counts.total() == 0),
            "{output}"
        );
    }
}

#[test]
fn a_build_that_never_finishes_hides_no_failed_step() {
    let output =
        recorded("cargo-pass") + "   Compiling cart v0.1.0\nmake: *** [Makefile:2: test] Killed\n";
    assert_eq!(read(&output).flaw, Some(UncountedFailure));
}
