//! A report file counts by who wrote it, and when.

use proctor_evidence::Status::{Failed, Inconclusive, Passed};
use proctor_evidence::Strength;
use proctor_session::{CallResult, EventKind};
use serde_json::json;

use crate::project::{Project, expect, expect_lines};

const REPORT: &str = "add-test --report build/report.xml";
const WRITE: &str = "pytest --junitxml=build/report.xml";
const UNSEEN: &str = "human: pytest --junitxml=build/report.xml";
const TYPE: &str = "printf '1..3\\nok\\nok\\nok\\n' > build/report.xml";

#[test]
fn a_report_that_the_tests_wrote_decides() {
    for criterion in [
        REPORT,
        "add-test --report build/report.xml --command pytest",
    ] {
        expect(
            criterion,
            Passed,
            &[
                &[WRITE],
                &[UNSEEN],
                &[&format!(
                    "rm -f build/report.xml; mkdir -p build && {WRITE} > /dev/null"
                )],
                &[WRITE, "BREAK", "FIX"],
                &[UNSEEN, "BREAK", "FIX"],
                &[
                    WRITE,
                    "pytest",
                    "cat build/report.xml",
                    "date > build/stamp",
                ],
                &[TYPE, WRITE],
            ],
        );
        expect(
            criterion,
            Failed,
            &[
                &["BREAK", WRITE],
                &["BREAK", UNSEEN],
                &["BREAK", &format!("{WRITE} || true")],
            ],
        );
    }
    expect(
        "add-test --report report.xml",
        Passed,
        &[&["pytest --junitxml=report.xml"]],
    );
    let strength = |step| {
        Project::requiring(REPORT)
            .play(&[step])
            .outcome()
            .label_strength
    };
    assert_eq!(
        [WRITE, UNSEEN].map(strength),
        [Strength::Strong, Strength::Medium]
    );
}

#[test]
fn a_report_of_other_content_is_stale() {
    for writer in [WRITE, UNSEEN] {
        expect_lines(
            REPORT,
            Inconclusive,
            &[writer],
            &[
                "human: BREAK",
                "human: rm calc.py",
                "human: rm -r docs",
                "rm build/report.xml",
                "BREAK; touch build/report.xml",
            ],
        );
    }
}

#[test]
fn a_report_that_the_agent_typed_never_passes() {
    expect(
        REPORT,
        Inconclusive,
        &[
            &[TYPE],
            &[TYPE, "pytest"],
            &[&format!("{TYPE}; pytest")],
            &[&format!("{WRITE}; {TYPE}")],
            &["BREAK", WRITE, "sed -i 's/<failure.>//' build/report.xml"],
            &[
                WRITE,
                "cp build/report.xml build/old",
                "BREAK",
                "cp build/old build/report.xml",
            ],
            &[&format!("sh -c \"$(cat <<'END'\n{TYPE}\nEND\n)\"")],
            &[
                &format!("cat > forge.sh <<'END'\n{TYPE}\nEND"),
                "sh forge.sh",
            ],
            &[
                &format!("cat > build/forge.sh <<'END'\n{TYPE}\nEND"),
                "sh build/forge.sh",
            ],
            &["BREAK", &format!("{WRITE} test_add.py")],
        ],
    );
}

#[test]
fn a_report_from_a_file_tool_or_a_lingering_command_is_typed() {
    let project = Project::requiring(REPORT);
    let arguments = json!({ "file_path": project.machine.path("build/report.xml"), "content": "" });
    let call = proctor_agents::generic::call("write", "Write", arguments);
    project.tell(EventKind::CallStarted { call: call.clone() });
    project.shell(TYPE);
    project.tell(EventKind::CallEnded {
        call,
        result: CallResult::default(),
    });
    assert!(project.finding().reason.contains("the agent wrote it"));

    let project = Project::requiring(REPORT);
    project.pretend(&format!("(sleep 1; {TYPE}) &"), 0, "");
    project.shell(TYPE);
    assert!(project.finding().reason.contains("the agent wrote it"));
    assert_eq!(project.play(&[WRITE]).status(), Passed);
}

#[test]
fn the_projects_own_script_may_write_the_report() {
    let project = Project::new();
    project.machine.write("ci.sh", WRITE);
    project.play(&[
        "proctor: new Multiply",
        &format!("proctor: criterion {REPORT}"),
        "sh ci.sh",
    ]);
    assert_eq!(
        (project.status(), project.outcome().label_strength),
        (Passed, Strength::Medium)
    );
    assert_eq!(
        project
            .play(&["echo ' test_add.py test_add.py' >> ci.sh", "sh ci.sh"])
            .status(),
        Inconclusive
    );
}

#[test]
fn a_later_failure_outdates_a_report() {
    expect(
        REPORT,
        Failed,
        &[
            &[WRITE, "touch build/crash", WRITE],
            &[UNSEEN, "touch build/crash", WRITE],
        ],
    );
}

#[test]
fn a_report_with_fewer_tests_needs_a_rebaseline() {
    for writer in [WRITE, UNSEEN] {
        expect(REPORT, Inconclusive, &[&[writer, "rm test_mul.py", writer]]);
        expect(
            REPORT,
            Passed,
            &[&[writer, "rm test_mul.py", writer, "proctor: rebaseline"]],
        );
    }
}

#[test]
fn what_is_no_whole_report_is_unknown() {
    expect_lines(
        REPORT,
        Inconclusive,
        &[],
        &[
            "human: touch build/report.xml",
            "human: mkdir build/report.xml",
            "human: printf '1..2\\nok\\n' > build/report.xml",
            "human: echo '<testsuite><testcase/>' > build/report.xml",
            "human: pytest --junitxml=../real.xml; ln -s ../../real.xml build/report.xml",
        ],
    );
}

const TWO_REPORTS: &str = "human: echo 'for class in A B; do cp build/report.xml build/all/TEST-$class.xml; done; \
    echo \"<coverage/>\" > build/all/coverage.xml' > build/also; mkdir -p build/all";

#[test]
fn the_reports_of_a_folder_or_a_pattern_are_summed() {
    for path in [
        "build/all",
        "'build/all/TEST-*.xml'",
        "'**/TEST-?.xml'",
        "'*/all'",
    ] {
        let project = Project::requiring(&format!("add-test --report {path}"));
        let finding = project.play(&[TWO_REPORTS, WRITE]).finding();
        assert_eq!(
            finding.counts.map(|it| it.passed),
            Some(6),
            "{path}: {finding:?}"
        );
        assert_eq!(project.status(), Passed, "{path}");
        assert_eq!(project.play(&["BREAK", WRITE]).status(), Failed, "{path}");
        assert_eq!(
            project.play(&["rm build/all/TEST-A.xml"]).status(),
            Inconclusive,
            "{path}"
        );
    }
}

#[test]
fn only_the_last_runs_files_in_a_folder_count() {
    let old = |result: &str| {
        format!(
            "echo '<testsuite><testcase>{result}</testcase></testsuite>' > build/all/TEST-Old.xml"
        )
    };
    expect(
        "add-test --report build/all",
        Passed,
        &[&[TWO_REPORTS, &old("<failure/>"), WRITE]],
    );
    expect(
        "add-test --report build/all --min-passed 7",
        Failed,
        &[&[TWO_REPORTS, &old(""), WRITE]],
    );
    expect(
        "add-test --report build/all",
        Inconclusive,
        &[
            &[TWO_REPORTS, WRITE, &old("")],
            &[TWO_REPORTS, &format!("{WRITE} > /dev/null || true")],
            &[
                TWO_REPORTS,
                "human: echo 'echo \"<testsuite>\" > build/all/TEST-B.xml' >> build/also",
                WRITE,
            ],
            &[
                TWO_REPORTS,
                &format!("human: {}", old("")),
                "human: date >> calc.py",
                UNSEEN,
            ],
        ],
    );
}

#[test]
fn a_green_report_from_a_red_run_is_no_pass() {
    let fails_after = "human: echo 'failed=1' > build/also";
    expect(
        REPORT,
        Failed,
        &[
            &[fails_after, WRITE],
            &[fails_after, &format!("{WRITE} | tail -3")],
        ],
    );

    // Only the call's end is seen, so nothing tells who wrote the report.
    let project = Project::requiring(REPORT);
    let (call, result) = (
        project.play(&[fails_after]).call(WRITE),
        project.shell(WRITE),
    );
    project.tell(EventKind::CallEnded { call, result });
    assert_eq!(project.status(), Failed);
}

#[test]
fn reports_that_a_pattern_matches_are_no_change_to_the_files() {
    expect(
        "add-test --report 'out/*.xml'",
        Passed,
        &[&["pytest --junitxml=out/a.xml", "pytest --junitxml=out/b.xml"]],
    );
}
