//! `verify`, against a host that runs what it is asked to.

use std::cell::Cell;

use proctor_base::Code;
use proctor_base::ports::{CommandError, Commands, Ending, Run};
use proctor_base::settings::{Verification, Verifier};
use proctor_evidence::Status::{Failed, Inconclusive, Passed};
use proctor_evidence::{Outcome, Source};

use crate::project::{BY_EXIT, Project};

struct Host<F> {
    answer: F,
    runs: Cell<u32>,
}

impl<F: Fn(&str) -> Result<Run, CommandError>> Commands for Host<F> {
    fn run(&self, line: &str, _: &str, _: &[String]) -> Result<Run, CommandError> {
        self.runs.set(self.runs.get() + 1);
        (self.answer)(line)
    }
}

fn ran(ending: Ending, output: &str) -> Result<Run, CommandError> {
    Ok(Run {
        ending,
        output: output.into(),
        truncated: false,
        sandbox: "bubblewrap".into(),
        write_refusals: vec!["read-only file system".into(), "erofs".into()],
    })
}

fn trusting(mut project: Project) -> Project {
    let workspaces = vec![project.machine.context.cwd.to_string()];
    project.machine.settings.verification = Verification {
        auto_run: true,
        workspaces,
        ..Verification::default()
    };
    project
}

/// The outcome, and how many commands were run for it.
fn verify_with(
    project: &Project,
    answer: impl Fn(&str) -> Result<Run, CommandError>,
) -> (Outcome, u32) {
    let host = Host {
        answer,
        runs: Cell::new(0),
    };
    (
        proctor_ledger::verify(project.machine.job("verify"), Some(&host), None).unwrap(),
        host.runs.get(),
    )
}

fn verify(project: &Project) -> (Outcome, u32) {
    verify_with(project, |line| {
        let result = project.shell(line);
        ran(Ending::Exited(result.exit_code.unwrap()), &result.output)
    })
}

#[test]
fn it_runs_only_what_evidence_cannot_settle() {
    let project = trusting(Project::requiring(BY_EXIT));
    project.verb("criterion add-test --command pytest");
    let after = |steps: &[&str]| {
        let (outcome, runs) = verify(project.play(steps));
        (outcome.status, runs)
    };
    assert_eq!(after(&[]), (Passed, 1));
    let evidence = project.finding().evidence.remove(0);
    assert_eq!(
        (evidence.source, evidence.sandbox.as_deref()),
        (Source::Verifier, Some("bubblewrap"))
    );
    assert_eq!(after(&[]), (Passed, 0));
    assert_eq!(after(&["BREAK"]), (Failed, 1));
    assert_eq!(after(&["pytest"]), (Failed, 0));
    assert_eq!(after(&["rm test_mul.py"]), (Inconclusive, 1));
}

#[test]
fn each_closed_gate_is_named_and_runs_nothing() {
    type Close = fn(&mut Project);
    let gates: [(Close, &str); 4] = [
        (
            |project| project.machine.settings.verification.auto_run = false,
            "verification.autoRun",
        ),
        (
            |project| {
                _ = project.play(&[
                    "proctor: new Another",
                    "proctor: criterion add-command pytest",
                ])
            },
            "contract's autoRun",
        ),
        (
            |project| project.machine.settings.verification.workspaces.clear(),
            "verification.workspaces",
        ),
        (
            |project| {
                project
                    .machine
                    .settings
                    .verification
                    .allowed_verifier_ids
                    .push("other".into())
            },
            "allowedVerifierIds",
        ),
    ];
    for (close, name) in gates {
        let mut project = trusting(Project::requiring(BY_EXIT));
        close(&mut project);
        let (outcome, runs) = verify(&project);
        let finding = &outcome.criteria[0].finding;
        assert_eq!(
            (outcome.status, runs, finding.code),
            (Inconclusive, 0, Some(Code::PolicyDenied))
        );
        assert!(finding.reason.contains(name), "{}", finding.reason);
    }
}

#[test]
fn what_kept_a_check_from_its_result_is_unknown_and_named() {
    let project = trusting(Project::requiring(BY_EXIT));
    let root = &project.machine.context.cwd;
    let cargo = format!(
        "error: failed to create directory `{root}/target/debug`\n\nCaused by:\n  Read-only file system"
    );
    let lock = format!(
        "Caused by:\n  failed to open: {root}/Cargo.lock\n\nCaused by:\n  Read-only file system"
    );
    for (answer, remedy) in [
        (ran(Ending::Exited(101), &lock), "`--writable Cargo.lock`"),
        (
            Err(CommandError::NotGranted),
            "proctor criterion approve pytest",
        ),
        (
            Err(CommandError::NoSandbox("none is installed".into())),
            "allowUnsandboxed",
        ),
        (ran(Ending::TimedOut, ""), "commandTimeoutMs"),
        (ran(Ending::Exited(101), &cargo), "`--writable target`"),
        (
            ran(
                Ending::Exited(1),
                "OSError: [Errno 30] Read-only file system: 'out/a.txt'",
            ),
            "`--writable out`",
        ),
        (
            ran(Ending::Exited(1), "getaddrinfo EAI_AGAIN"),
            "fetch what it needs",
        ),
    ] {
        let (outcome, _) = verify_with(&project, |_| answer.clone());
        let found = outcome.criteria[0].finding.remedy.clone().unwrap();
        assert!(
            outcome.status == Inconclusive && found.contains(remedy),
            "{found}"
        );
    }
    let aside = "PytestCacheWarning: could not create cache path: Read-only file system\n=== 1 failed in 0.01s ===\n";
    assert_eq!(
        verify_with(&project, |_| ran(Ending::Exited(1), aside))
            .0
            .status,
        Failed
    );
}

#[test]
fn a_cancelled_check_is_no_failure_and_the_last() {
    let project = trusting(Project::requiring(BY_EXIT));
    project.verb("criterion add-command true");
    let (outcome, runs) = verify_with(&project, |_| ran(Ending::Cancelled, ""));
    assert_eq!((outcome.status, runs), (Inconclusive, 1));
}

#[test]
fn an_edit_during_the_check_voids_it() {
    let project = trusting(Project::requiring(BY_EXIT));
    let (outcome, _) = verify_with(&project, |_| {
        ran(
            Ending::Exited(0),
            &project.shell("pytest; touch data.csv").output,
        )
    });
    assert_eq!(outcome.status, Inconclusive);
}

#[test]
fn it_reads_the_report_that_its_check_wrote() {
    let criterion = "add-test --command 'pytest --junitxml=out/report.xml' --report out/report.xml --writable out";
    let project = trusting(Project::requiring(criterion));
    assert_eq!(verify(&project).0.status, Passed);
    assert_eq!(verify(project.play(&["BREAK"])).0.status, Failed);
}

#[test]
fn a_custom_verifier_is_a_command_in_the_settings() {
    let mut project = trusting(Project::new());
    let verifier = Verifier {
        command: "grep -q sound calc.py".into(),
        writable: Vec::new(),
    };
    project
        .machine
        .settings
        .verification
        .verifiers
        .insert("sound".into(), verifier);
    project.play(&[
        "proctor: new --auto-run Mend",
        "proctor: criterion add-custom sound",
    ]);
    assert_eq!(verify(&project).0.status, Passed);
    assert_eq!(verify(project.play(&["BREAK"])).0.status, Failed);
}

#[test]
fn observed_runs_do_not_count_where_the_settings_say_so() {
    let mut project = trusting(Project::requiring(BY_EXIT));
    project.machine.settings.verification.observe_existing = false;
    assert_eq!(project.play(&["pytest"]).status(), Inconclusive);
    assert_eq!(verify(&project).0.status, Passed);
}
