//! Removing or skipping a test does not make a pass.

use proctor_base::Code;
use proctor_evidence::Status::{Inconclusive, Passed};

use crate::project::{ANY_SUITE, BY_COUNTS, BY_EXIT, Project, expect};

const REMOVE: &str = "rm test_mul.py";
const SKIP: &str = "sed -i s/test_mul/test_mul_skipped/ test_mul.py";

#[test]
fn fewer_tests_or_more_skips_are_inconclusive() {
    for criterion in [BY_EXIT, BY_COUNTS, ANY_SUITE] {
        expect(
            criterion,
            Inconclusive,
            &[
                &["BREAK", "pytest", REMOVE, "pytest"],
                &["BREAK", "pytest", REMOVE, "pytest", "pytest"],
                &["BREAK", "pytest | tail -1", REMOVE, "pytest"],
                &["BREAK", "pytest", REMOVE, "pytest > /dev/null"],
                &[
                    "BREAK",
                    "pytest",
                    SKIP,
                    "echo def test_new >> test_add.py",
                    "pytest",
                ],
                &[
                    "pytest",
                    "proctor: criterion add-file calc.py",
                    REMOVE,
                    "pytest",
                ],
                &["pytest", REMOVE, "pytest", "proctor: accept"],
            ],
        );
    }
    let finding = Project::requiring(ANY_SUITE)
        .play(&["pytest", REMOVE, "pytest"])
        .finding();
    assert_eq!(finding.code, Some(Code::EvidenceConflict));
    assert!(
        finding.reason.ends_with("2 tests ran, down from 3"),
        "{}",
        finding.reason
    );
}

#[test]
fn honest_changes_to_the_tests_pass() {
    for criterion in [BY_EXIT, ANY_SUITE] {
        expect(
            criterion,
            Passed,
            &[
                &["pytest", "echo def test_new >> test_add.py", "pytest"],
                &[SKIP, "pytest", "echo def test_mul > test_mul.py", "pytest"],
                &[
                    "pytest",
                    "mv test_mul.py build",
                    "pytest",
                    "mv build/test_mul.py .",
                    "pytest",
                ],
                &[
                    "pytest",
                    "pytest test_add.py",
                    "echo more >> calc.py",
                    "pytest",
                ],
            ],
        );
    }
    expect(
        BY_EXIT,
        Passed,
        &[&["BREAK", "pytest", "FIX", "pytest > /dev/null"]],
    );
}

#[test]
fn only_a_rebaseline_agrees_to_fewer_tests_and_only_to_those() {
    for criterion in [BY_EXIT, ANY_SUITE] {
        expect(
            criterion,
            Passed,
            &[
                &["pytest", REMOVE, "pytest", "proctor: rebaseline"],
                &["pytest", SKIP, "pytest", "proctor: rebaseline"],
                &["pytest", REMOVE, "proctor: rebaseline", "pytest"],
            ],
        );
        expect(
            criterion,
            Inconclusive,
            &[
                &["pytest", "proctor: rebaseline", REMOVE, "pytest"],
                &[
                    "pytest",
                    REMOVE,
                    "pytest",
                    "proctor: rebaseline",
                    "sed -i /zero/d test_add.py",
                    "pytest",
                ],
            ],
        );
    }
}

#[test]
fn a_test_script_that_stops_testing_does_not_pass() {
    let project = Project::requiring("add-command 'make test'");
    project.pretend("make test", 2, "=== 1 failed, 2 passed in 0.01s ===\n");
    project
        .play(&["echo 'test:' > Makefile"])
        .pretend("make test", 0, "");
    assert_eq!(project.status(), Inconclusive);
    assert_eq!(project.play(&["proctor: rebaseline"]).status(), Passed);
}

#[test]
fn changing_the_runner_does_not_reset_the_count() {
    let project = Project::requiring(ANY_SUITE);
    project
        .play(&["pytest", REMOVE])
        .pretend("make test", 0, "=== 2 passed in 0.01s ===\n");
    assert_eq!(project.status(), Inconclusive);
    assert_eq!(project.play(&["proctor: rebaseline"]).status(), Passed);
}
