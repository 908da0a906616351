//! What would settle a run that is stale or proves nothing. Where running it again would end the same way, the remedy
//! names what is in the way.

use proctor_base::Code;

use super::freshness::GradedRun;
use super::grade::RunResult;
use crate::model::{Facts, Finding, InvalidReason, Run, Source};

/// What a command's deciding run says. `command` is how to run it again, as in "`pytest` in api".
pub(super) fn finding(facts: &Facts, graded: &GradedRun, command: &str) -> Finding {
    let (reason, strength) = (graded.describe(facts), graded.grade.strength);
    match (graded.grade.result, graded.staleness) {
        (RunResult::Ignored, _) | (RunResult::Unclear, None) => {
            let (code, remedy) = unproven(graded.run, command);
            Finding::unknown(code, reason, remedy)
        }
        (_, Some(_)) if facts.workspace.iter().any(|it| it.fingerprint.is_err()) => {
            let remedy =
                format!("let Proctor read the workspace's files, then run {command} again");
            Finding::unknown(Code::EvidenceStale, reason, remedy).for_human()
        }
        (_, Some(_)) => {
            let remedy = format!("run {command} after the last edit");
            Finding::unknown(Code::EvidenceStale, reason, remedy)
        }
        (RunResult::Failed, None) => {
            let remedy = format!("fix the cause, then run {command} again");
            Finding::fail(reason, remedy, strength)
        }
        (RunResult::Passed, None) => Finding::pass(reason, strength),
    }
}

fn unproven(run: &Run, command: &str) -> (Code, String) {
    let by_verify = run.source == Source::Verifier;
    let yourself = format!("run {command} yourself");
    match &run.invalid {
        Some(InvalidReason::TimedOut) if by_verify => (
            Code::VerificationTimeout,
            format!("raise verification.commandTimeoutMs, or {yourself}"),
        ),
        Some(InvalidReason::SandboxedWrite(path)) => {
            let path = path.as_deref().unwrap_or("PATH");
            let remedy = format!("give the criterion `--writable {path}`, or {yourself}");
            (Code::VerificationCommandFailed, remedy)
        }
        Some(InvalidReason::SandboxedNetwork) => (
            Code::VerificationCommandFailed,
            format!("fetch what it needs first, or {yourself}"),
        ),
        Some(InvalidReason::NotStarted) => (
            Code::VerificationCommandFailed,
            format!("install its program, then run {command} again"),
        ),
        None if by_verify && !run.output_complete => (
            Code::VerificationOutputLimit,
            format!("raise verification.maxCommandOutputBytes, or {yourself}"),
        ),
        Some(reason) => (Code::EvidenceMissing, to_make_it_count(reason, command)),
        None => (Code::EvidenceMissing, to_make_it_clear(run, command)),
    }
}

fn to_make_it_count(reason: &InvalidReason, command: &str) -> String {
    match reason {
        InvalidReason::Elsewhere => format!("run {command} in the workspace"),
        InvalidReason::Background => format!("run {command} in the foreground"),
        InvalidReason::Variable(name) => format!("run {command} without {name}, or add a criterion that sets it"),
        InvalidReason::Disguised(_) => {
            "run the installed program by its usual name, with nothing in the project or the shell to shadow it".into()
        }
        InvalidReason::Disturbed(_) => format!(
            "run {command} while nothing edits files. If it writes that file itself, have git ignore the file"
        ),
        InvalidReason::Interrupted | InvalidReason::TimedOut => format!("let {command} run to its end"),
        InvalidReason::Unreadable(_) => format!("have {command} write a complete report, in a format that Proctor reads"),
        _ => by_itself(command),
    }
}

fn to_make_it_clear(run: &Run, command: &str) -> String {
    match (run.counted(), run.exit) {
        (Some(tests), _) if tests.executed() == 0 && tests.flaw.is_none() => {
            format!("make {command} find and run at least one test")
        }
        (_, None) => by_itself(command),
        _ if !run.output_complete => format!("run {command} with all of its output shown"),
        (None, _) if run.tests.is_some() => by_itself(command),
        (Some(_), _) => format!("find out why {command} did not report all of its tests"),
        (None, Some(0)) if run.subset && run.kind.is_some() => "run the whole test suite".into(),
        (None, Some(0)) => format!(
            "have {command} print its test counts, or use a criterion that reads its report (`--report`) or its exit \
             code (`add-command`)"
        ),
        (None, Some(_)) => format!(
            "fix what makes {command} fail, or judge it by its exit code with `add-command`"
        ),
    }
}

fn by_itself(command: &str) -> String {
    format!("run {command} by itself, with no pipe or other command on the line")
}
