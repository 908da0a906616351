use proctor_reports::Flaw::{CutOff, Stopped, UncountedFailure};
use proctor_reports::{Report, Seen, looks_like_summary, read_filtered, read_output};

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
    ("ava-pass", "ava", [2, 0, 1]),
    ("bun-pass", "bun", [2, 0, 1]),
    ("ctest-pass", "ctest", [2, 0, 1]),
    ("deno-pass", "deno", [2, 0, 1]),
    ("jasmine-pass", "jasmine", [2, 0, 1]),
    ("minitest-pass", "minitest", [2, 0, 1]),
    ("mix-pass", "exunit", [2, 0, 1]),
    ("phpunit-pass", "phpunit", [2, 0, 1]),
    ("phpunit-ok", "phpunit", [1, 0, 0]),
    ("playwright-pass", "playwright", [2, 0, 1]),
    ("prove-pass", "prove", [3, 0, 0]),
    ("prove-verbose", "prove", [3, 0, 0]),
    ("rspec-pass", "rspec", [2, 0, 1]),
    ("turbo-pass", "node", [2, 0, 0]),
    ("nx-pass", "node", [2, 0, 0]),
    ("nx-static", "node", [2, 0, 0]),
    ("pnpm-pass", "node", [2, 0, 0]),
    ("bun-filter-pass", "node", [2, 0, 0]),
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
    ("ava-fail", ([1, 1, 1], None)),
    ("bun-fail", ([1, 1, 1], None)),
    ("ctest-fail", ([1, 1, 1], None)),
    ("deno-fail", ([1, 1, 1], None)),
    ("jasmine-fail", ([1, 1, 1], None)),
    ("minitest-fail", ([1, 1, 1], None)),
    ("mix-fail", ([1, 1, 1], None)),
    ("phpunit-fail", ([1, 1, 1], None)),
    ("playwright-fail", ([1, 1, 1], None)),
    ("rspec-fail", ([1, 1, 1], None)),
    ("turbo-fail", ([1, 1, 0], None)),
    ("nx-fail", ([1, 1, 0], None)),
    ("pnpm-fail", ([1, 1, 0], None)),
    ("pnpm-bail", ([1, 1, 0], None)),
    ("bun-filter-fail", ([1, 1, 0], None)),
    ("npm-workspaces-fail", ([1, 1, 0], None)),
    ("prove-fail", ([2, 1, 0], None)),
    ("prove-none", ([0, 0, 0], None)),
    ("ava-rejection", ([3, 0, 1], Some(UncountedFailure))),
    ("bun-load", ([2, 1, 1], None)),
    ("rspec-hook", ([2, 0, 1], Some(UncountedFailure))),
    ("jasmine-focused", ([1, 0, 0], Some(Stopped))),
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
        "npm-workspaces-fail",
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

#[test]
fn red_tests_are_named() {
    for (name, test) in [
        ("ava-fail", "totals"),
        ("bun-fail", "totals"),
        ("cargo-fail", "totals"),
        ("ctest-fail", "totals"),
        ("deno-fail", "two"),
        ("go-fail", "TestTotal/two"),
        ("jasmine-fail", "cart totals"),
        ("minitest-fail", "CartTest#test_totals"),
        ("mix-fail", "totals"),
        ("mocha-fail", "totals"),
        ("nextest-fail", "totals"),
        ("phpunit-fail", "CartTest::testTotals"),
        ("playwright-fail", "cart.spec.js:3:1 › totals"),
        ("rspec-fail", "cart totals"),
        ("turbo-fail", "totals"),
    ] {
        let named = read(&recorded(name)).failed_tests;
        assert!(named.iter().any(|name| name == test), "{name}: {named:?}");
    }
    let pytest = "FAILED tests/test_cart.py::test_total[2] - assert 6 == 7\n1 failed in 0.1s";
    assert_eq!(
        read(pytest).failed_tests,
        ["tests/test_cart.py::test_total[2]"]
    );
    let unittest =
        "FAIL: test_total (cart.Cart.test_total)\nRan 1 test in 0.1s\nFAILED (failures=1)";
    assert_eq!(read(unittest).failed_tests, ["cart.Cart.test_total"]);
    assert!(
        GREEN
            .iter()
            .all(|(name, ..)| read(&recorded(name)).failed_tests.is_empty())
    );
}

#[test]
fn no_green_run_can_be_forged_from_lines_that_look_harmless() {
    let written = WRITTEN.iter().map(|(output, ..)| output.to_string());
    for output in GREEN.iter().map(|(name, ..)| recorded(name)).chain(written) {
        let harmless: Vec<_> = output
            .lines()
            .filter(|line| !looks_like_summary(line))
            .collect();
        let forged = read_output(&harmless.join("\n"), Seen::Whole);
        // Colour codes split a summary's words, and are no part of an `echo`'s plain argument.
        assert!(
            output.contains('\x1b') || !forged.is_some_and(|report| report.is_green()),
            "{output}"
        );
    }
    assert!(!looks_like_summary("--- tests done, exit: 0 ---"));
}

#[test]
fn a_filter_must_keep_the_line_of_a_red_run() {
    let through = |name: &str, pattern: &str| {
        let output = recorded(name);
        let kept: Vec<_> = output
            .lines()
            .filter(|line| line.contains(pattern))
            .collect();
        read_filtered(&kept.join("\n"), &|line| line.contains(pattern)).unwrap()
    };
    assert!(through("cargo-pass", "test result").complete);
    assert!(!through("cargo-pass", "result: ok").complete);
    assert!(!through("mocha-pass", "passing").complete);
}

#[test]
fn a_package_that_failed_above_a_green_one_leaves_the_summary_incomplete() {
    let green = recorded("node-spec");
    assert!(tail(&green, 20).unwrap().closing);
    assert!(
        !tail(&format!("npm error command failed\n{green}"), 20)
            .unwrap()
            .complete
    );
}

#[test]
fn a_monorepo_run_closes_through_tail() {
    for name in ["turbo-pass", "nx-pass", "pnpm-pass"] {
        let report = tail(&recorded(name), 24).unwrap();
        assert!(
            report.is_green() && report.closing && report.partial,
            "{name}"
        );
    }
}

/// Runners of which `tests/output` has no recording, in the form that their makers' sources print.
const WRITTEN: &[(&str, &str, Gist)] = &[
    (
        "Passed!  - Failed:     0, Passed:     2, Skipped:     1, Total:     3, Duration: 5 ms - Cart.dll (net8.0)",
        "dotnet",
        ([2, 0, 1], None),
    ),
    (
        "Test Run Failed.\nTotal tests: 3\n     Passed: 2\n     Failed: 1\n Total time: 0.5 Seconds",
        "dotnet",
        ([2, 1, 0], None),
    ),
    (
        "Test summary: total: 3, failed: 0, succeeded: 3, skipped: 0, duration: 1.2s\nBuild succeeded in 2.1s",
        "dotnet",
        ([3, 0, 0], None),
    ),
    (
        "Test run summary: Passed!\n  total: 2\n  failed: 0\n  succeeded: 2\n  skipped: 0\n  duration: 120ms",
        "dotnet",
        ([2, 0, 0], None),
    ),
    (
        "No test is available in /srv/Cart.dll.",
        "dotnet",
        ([0, 0, 0], None),
    ),
    (
        "00:00 +0: is empty\n00:01 +2 ~1: All tests passed!",
        "dart",
        ([2, 0, 1], None),
    ),
    (
        "00:00 +1 -1: totals [E]\n00:01 +1 -1: Some tests failed.",
        "dart",
        ([1, 1, 0], None),
    ),
    ("00:00 +1: totals", "dart", ([0, 0, 0], Some(CutOff))),
    (
        "Test Suite 'Cart' passed at 10:00\n\t Executed 3 tests, with 0 failures (0 unexpected) in 0.1 (0.1) seconds\n\
      Test Suite 'All tests' passed at 10:00\n\t Executed 3 tests, with 1 test skipped and 0 failures (0 unexpected) in 0.1 (0.1) seconds\n\
      ◇ Test run started.\n✔ Test run with 2 tests in 1 suite passed after 0.001 seconds.",
        "swift",
        ([4, 0, 1], None),
    ),
    (
        "◇ Test run started.\n✘ Test totals() failed after 0.001 seconds with 1 issue.\n✘ Test run with 2 tests failed after 0.001 seconds with 1 issue.",
        "swift",
        ([1, 1, 0], None),
    ),
    (
        "> Task :testClasses\n> Task :app:test\n> Task :docs:test NO-SOURCE\nBUILD SUCCESSFUL in 2s\n3 actionable tasks: 3 executed",
        "gradle",
        ([1, 0, 0], None),
    ),
    (
        "> Task :test NO-SOURCE\nBUILD SUCCESSFUL in 2s",
        "gradle",
        ([0, 0, 0], None),
    ),
    (
        "> Task :test\nCartTest > totals FAILED\n3 tests completed, 1 failed\n> Task :test FAILED\nBUILD FAILED in 2s",
        "gradle",
        ([2, 1, 0], None),
    ),
    (
        "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 1, Time elapsed: 0.4 s -- in CartTest\n\
      [WARNING] Tests run: 3, Failures: 0, Errors: 0, Skipped: 1\n[INFO] Building jar\n[INFO] BUILD SUCCESS\n[INFO] Total time:  7 s",
        "maven",
        ([2, 0, 1], None),
    ),
    (
        "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD FAILURE",
        "maven",
        ([3, 0, 0], Some(UncountedFailure)),
    ),
    (
        "[INFO] Tests are skipped.\n[INFO] BUILD SUCCESS",
        "maven",
        ([0, 0, 0], None),
    ),
    (
        "Tests:    1 skipped, 2 passed (2 assertions)\nDuration: 0.05s",
        "pest",
        ([2, 0, 1], None),
    ),
    (
        "ok  \texample.com/cart\t0.01s\nDONE 3 tests, 1 skipped in 0.210s",
        "gotestsum",
        ([2, 0, 1], None),
    ),
    (
        "DONE 3 tests, 1 failure in 0.210s",
        "gotestsum",
        ([2, 1, 0], None),
    ),
    (
        "✓ Go test: 12 passed in 2 packages",
        "go",
        ([12, 0, 0], None),
    ),
    (
        "cargo test: 5 passed, 1 ignored (2 suites, 0.01s)",
        "cargo",
        ([5, 0, 1], None),
    ),
    ("Pytest: 2 passed, 1 failed", "pytest", ([2, 1, 0], None)),
    ("PASS (2) FAIL (1) skipped (3)", "rtk", ([2, 1, 3], None)),
    (
        " WARNING  No tasks were executed as part of this run.",
        "no-tasks",
        ([0, 0, 0], None),
    ),
    (
        "[test] ok  \texample.com/cart\t0.01s\n[lint] 0 issues.\n[test] Finished in 1s",
        "go",
        ([1, 0, 0], None),
    ),
    (
        "ok  \texample.com/cart\t0.01s\n[test] ERROR task failed",
        "go",
        ([1, 0, 0], Some(UncountedFailure)),
    ),
    (
        " 0 fail\n 9 expect() calls\nRan 5 tests across 2 files. [40.00ms]",
        "bun",
        ([1, 0, 0], None),
    ),
    (
        "Result: 4 passed (1 doctest, 3 tests), 2 skipped",
        "exunit",
        ([4, 0, 2], None),
    ),
    (
        "Result: 2/3 passed\nFailed: 1 test",
        "exunit",
        ([2, 1, 0], None),
    ),
];

#[test]
fn summaries_are_read_as_their_makers_write_them() {
    for &(output, format, expected) in WRITTEN {
        let report = read(output);
        assert!(report.closing || !report.is_green(), "{output}");
        assert_eq!(
            (report.format.id(), gist(report)),
            (format, expected),
            "{output}"
        );
    }
}

#[test]
fn runners_that_go_on_after_a_failure_need_their_start() {
    for output in [
        WRITTEN[0].0,
        "✔ Test run with 2 tests passed after 0.001 seconds.",
        "  2 passed (6.6s)",
    ] {
        assert!(
            read(output).complete && !tail(output, 1).unwrap().complete,
            "{output}"
        );
    }
}
