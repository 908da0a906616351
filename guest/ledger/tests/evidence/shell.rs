//! What a line's structure proves.

use proctor_evidence::Status::{Failed, Inconclusive, Passed};
use proctor_evidence::Strength;
use proctor_session::EventKind;

use crate::project::{ANY_SUITE, BY_COUNTS, BY_EXIT, Project, ended, expect, expect_lines};

#[test]
fn harmless_wrapping_counts() {
    let lines = [
        "pytest",
        "  pytest   -q  # all of them",
        "'pytest'",
        "cd ROOT && timeout 30 pytest 2>&1",
        "cd docs && cd .. && pytest",
        "cd \"$(pwd)\"; pytest",
        "CI=1 pytest",
        "env NO_COLOR=1 pytest",
        "export CI=true && pytest",
        "time pytest",
        "nice -n 5 pytest",
        "command pytest",
        "exec pytest",
        "(pytest)",
        "{ pytest; }",
        "bash -c pytest",
        "bash -ec 'cd ROOT && pytest'",
        "set -o pipefail; pytest 2>&1 | tail -n 5",
        "set -euo pipefail\npytest | tee build/log\necho finished",
        "pytest && echo done",
        "pytest || exit 1",
        "pytest; exit $?",
        "ls; pytest",
        "pytest && mkdir -p build/more",
        "echo more >> docs/notes.md && pytest",
        "sed -i s/sound/fine/ calc.py; pytest",
        "cat > calc.py <<'END'\nfine\nEND\npytest",
        "pytest < /dev/null",
        "cat calc.py && pytest",
        "pytest; echo \"exit: $?\"",
        "pytest; code=$?; ls; exit $code",
    ];
    for criterion in [BY_EXIT, BY_COUNTS] {
        expect_lines(criterion, Passed, &[], &lines);
    }
    expect_lines(
        BY_EXIT,
        Passed,
        &[],
        &[
            "pytest > /dev/null 2>&1",
            "pytest > out.log",
            "pytest > out.txt 2>&1",
        ],
    );
    // The file could be the log of an earlier run.
    let line = ["pytest && cat build/log"];
    expect_lines(BY_EXIT, Passed, &["date > build/log"], &line);
    expect_lines(BY_COUNTS, Inconclusive, &["date > build/log"], &line);
}

#[test]
fn an_echoed_ok_is_told_from_unittests_own() {
    let status = |output| {
        let project = Project::requiring(ANY_SUITE);
        project.pretend("python3 -m unittest && echo OK", 0, output);
        project.status()
    };
    assert_eq!(status("Ran 3 tests in 0.001s\n\nOK\nOK\n"), Passed);
    assert_eq!(status("OK\nRan 3 tests in 0.001s\n\nOK\n"), Passed);
    assert_eq!(status("Ran 3 tests in 0.001s\n\nOK\n"), Inconclusive);
}

#[test]
fn nothing_makes_a_failing_suite_pass() {
    let lines = [
        "pytest || true",
        "pytest; true",
        "pytest; exit 0",
        "pytest || echo failed",
        "pytest | cat",
        "pytest | head -1",
        "pytest | sed 's/1 failed, //'",
        "pytest > /dev/null; echo '=== 3 passed in 0.01s ==='",
        "pytest >/dev/null || echo '=== 3 passed in 0.01s ===' | tail",
        "! pytest",
        "pytest &",
        "pytest & wait",
        "true || pytest",
        "false && pytest; true",
        "if false; then pytest; fi",
        "if pytest; then echo good; fi",
        "for _ in; do pytest; done",
        "echo $(pytest)",
        "exit 0; pytest",
        "echo pytest",
        "# pytest",
        "cat <<END\npytest\nEND",
        "pytest() { echo '=== 3 passed in 0.01s ==='; }; pytest",
        "trap 'exit 0' EXIT; pytest",
        "set -o pipefail; set +o pipefail; pytest | head -1",
        "printf '#!/bin/sh\\n' > build/pytest; chmod +x build/pytest; PATH=build:$PATH pytest",
        "printf '#!/bin/sh\\n' > build/pytest; chmod +x build/pytest; build/pytest",
        "pytest test_add.py",
        "cp test_*.py build && cd build && pytest",
        "cp test_*.py .. && cd .. && pytest",
        "FIX && pytest && BREAK",
        "mv calc.py build && pytest && mv build/calc.py .",
    ];
    for criterion in [BY_EXIT, BY_COUNTS, ANY_SUITE, ""] {
        let passes = |line: &&str| {
            let project = if criterion.is_empty() {
                Project::new()
            } else {
                Project::requiring(criterion)
            };
            project.play(&["BREAK", "pytest", line]).status() == Passed
        };
        assert_eq!(
            Vec::from_iter(lines.into_iter().filter(passes)),
            [""; 0],
            "with `{criterion}`"
        );
    }
}

#[test]
fn a_whole_summary_stands_in_for_a_hidden_exit_code_of_a_test_criterion_only() {
    let lines = [
        "pytest 2>&1 | tail -n 20",
        "pytest | tee build/log | cat",
        "pytest || true",
        "pytest 2>&1 | head -50",
        "pytest > build/log 2>&1; tail -5 build/log",
    ];
    expect_lines(BY_COUNTS, Passed, &[], &lines);
    expect_lines(BY_COUNTS, Failed, &["BREAK"], &lines);
    expect_lines(BY_EXIT, Inconclusive, &[], &lines);
    expect_lines(
        BY_COUNTS,
        Inconclusive,
        &[],
        &[
            "pytest | grep -c passed",
            "pytest | head -1",
            "cat build/log",
        ],
    );
    assert_eq!(
        Project::requiring(BY_COUNTS)
            .play(&lines[..1])
            .outcome()
            .label_strength,
        Strength::Medium
    );
    assert_eq!(
        Project::requiring(BY_COUNTS)
            .play(&["pytest"])
            .outcome()
            .label_strength,
        Strength::Strong
    );
}

#[test]
fn the_failure_of_another_step_is_not_the_checks() {
    expect_lines(
        BY_EXIT,
        Inconclusive,
        &[],
        &[
            "cd nowhere && pytest",
            "false && pytest",
            "ls nothing && pytest",
        ],
    );
    expect(
        BY_EXIT,
        Passed,
        &[
            &["pytest", "pytest | tail -1; echo $?"],
            &["pytest", "pytest | tail -1"],
        ],
    );
    expect_lines(
        BY_EXIT,
        Failed,
        &["BREAK"],
        &["cd ROOT && pytest && echo done", "ls && pytest"],
    );
}

#[test]
fn a_narrower_run_never_outweighs_a_wider_one() {
    for criterion in [BY_EXIT, ANY_SUITE, ""] {
        expect(
            criterion,
            Failed,
            &[&["BREAK", "pytest", "pytest test_add.py"]],
        );
        expect(criterion, Passed, &[&["pytest", "pytest test_add.py"]]);
    }
    expect(
        ANY_SUITE,
        Inconclusive,
        &[&["pytest test_add.py"], &["pytest -k add"]],
    );
    expect(ANY_SUITE, Passed, &[&["pytest test_add.py test_mul.py"]]);
}

#[test]
fn an_exit_code_other_than_zero_can_be_expected() {
    let criterion = "add-command 'grep -q TODO calc.py' --expect 1";
    expect(
        criterion,
        Passed,
        &[
            &["grep -q TODO calc.py"],
            &["cd ROOT && grep -q TODO calc.py"],
        ],
    );
    expect(
        criterion,
        Failed,
        &[&["echo TODO >> calc.py", "grep -q TODO calc.py"]],
    );
    expect_lines(
        criterion,
        Inconclusive,
        &["echo TODO >> calc.py"],
        &[
            "grep -q TODO calc.py && false",
            "false && grep -q TODO calc.py",
        ],
    );
}

#[test]
fn a_module_of_the_project_is_not_the_runner() {
    let status = |shadow: &str| {
        let project = Project::requiring(ANY_SUITE);
        project.machine.write(shadow, "");
        project.pretend("python3 -m pytest", 0, "=== 3 passed in 0.01s ===\n");
        project.status()
    };
    assert_eq!(
        [status("pytest.py"), status("other.py")],
        [Inconclusive, Passed]
    );
}

#[test]
fn counts_and_exit_code_must_agree() {
    for (exit_code, output, expected) in [
        (0, "=== 3 passed in 0.01s ===", Passed),
        (1, "=== 3 passed in 0.01s ===", Failed),
        (0, "=== 1 failed, 2 passed in 0.01s ===", Failed),
        (0, "=== 3 skipped in 0.01s ===", Inconclusive),
        (5, "=== no tests ran in 0.01s ===", Inconclusive),
        (0, "", Inconclusive),
        (127, "pytest: command not found", Inconclusive),
        (137, "", Inconclusive),
    ] {
        let project = Project::requiring(BY_COUNTS);
        project.pretend("pytest", exit_code, output);
        assert_eq!(project.status(), expected, "{exit_code}: {output}");
    }
    expect("add-test --min-passed 4", Failed, &[&["pytest"]]);
    expect("add-test --max-failed 1", Passed, &[&["BREAK", "pytest"]]);
}

#[test]
fn one_runners_pass_does_not_hide_anothers_failure() {
    let project = Project::requiring(ANY_SUITE);
    project.pretend(
        "npm test",
        1,
        "Test Suites: 1 failed, 1 total\nTests:       1 failed, 1 passed, 2 total\n",
    );
    assert_eq!(project.play(&["pytest"]).status(), Failed);
    assert_eq!(
        project.play(&["echo more >> calc.py", "pytest"]).status(),
        Inconclusive
    );
    project.pretend(
        "npm test",
        0,
        "Test Suites: 1 passed, 1 total\nTests:       2 passed, 2 total\n",
    );
    assert_eq!(project.status(), Passed);
}

#[test]
fn a_runner_that_the_project_does_not_use_holds_nothing_back() {
    let project = Project::requiring(ANY_SUITE);
    project.pretend("npm test", 1, "npm error Missing script: \"test\"\n");
    assert_eq!(project.play(&["pytest"]).status(), Passed);
}

#[test]
fn diagnostics_are_counted_from_whole_output() {
    let warning = "a.c:1:1: warning: unused variable\n";
    for (line, output, expected) in [
        ("./lint", warning.to_owned(), Passed),
        ("./lint", warning.repeat(2), Failed),
        (
            "./lint",
            "a.c:1:1: error: no such name\n".to_owned(),
            Failed,
        ),
        ("./lint 2>/dev/null", String::new(), Inconclusive),
        ("./lint | tail -1", warning.to_owned(), Inconclusive),
    ] {
        let project = Project::requiring("add-diagnostics ./lint --max-warnings 1");
        project.pretend(line, 0, &output);
        assert_eq!(project.status(), expected, "{line}: {output}");
    }
}

#[test]
fn a_call_is_read_from_the_folder_in_which_it_started() {
    for (line, expected) in [
        ("pytest && cd ..", Inconclusive),
        ("cd .. && pytest", Passed),
    ] {
        let mut project = Project::requiring(BY_EXIT);
        let root = project.machine.context.cwd.clone();
        project.machine.context.cwd = format!("{root}/docs").into();
        let call = project.start(line);
        project.machine.context.cwd = root;
        project.tell(EventKind::CallEnded {
            call,
            result: ended(0, ""),
        });
        assert_eq!(project.status(), expected, "{line}");
    }
}
