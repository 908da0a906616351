//! Active verification: runs the checks that evidence cannot settle, if every gate is open.

use proctor_base::paths::WorkspacePath;
use proctor_base::ports::{self, BaseCommit, CommandError, Commands};
use proctor_base::{Code, Error, Job, Result, text};
use proctor_evidence::command::{CallAnalysis, sandbox_denial};
use proctor_evidence::{
    Contract, Criterion, Finding, InvalidReason, MAX_LABEL_CHARS, Outcome, Source, Verdict,
};
use proctor_session::{CallResult, Event, EventKind, ToolCall};

use crate::record::{Ending, NO_SANDBOX, Start, with_context};
use crate::store::{LedgerTransaction, contracts};
use crate::workspace::{ActiveContracts, CurrentContent};
use crate::{integrity, retention, status};

const MAX_CAUSE_CHARS: usize = 400;

/// Why a check was not run, and how to let it run.
#[derive(Clone)]
struct Refusal {
    code: Code,
    cause: String,
    remedy: String,
}

/// As [`outcome`](crate::outcome), after running the checks that evidence cannot settle and the gates allow.
pub fn verify(job: Job, commands: Option<&dyn Commands>, id: Option<&str>) -> Result<Outcome> {
    verify_from(job, commands, None, id)
}

/// The same, where a `base` commit stands for the task's start.
pub fn verify_from(
    job: Job,
    commands: Option<&dyn Commands>,
    base: Option<&dyn BaseCommit>,
    id: Option<&str>,
) -> Result<Outcome> {
    job.context.require_root()?;
    let settings = &job.settings.verification;
    if !settings.observe_existing && !settings.auto_run {
        let message = "verification.observeExisting and verification.autoRun are both off, so nothing can be verified";
        return Err(Error::new(Code::PolicyDenied, message));
    }
    LedgerTransaction::change(job, retention::prune)?;
    let contract = contracts::find(job, id)?;
    let active = ActiveContracts::load(job, contract.as_ref())?;
    let judge = || {
        let mut now = CurrentContent::new(job, &active)?;
        now.base = base
            .map(|base| integrity::compare_with(&now, base))
            .transpose()?;
        status::judge(&now, contract.as_ref())
    };
    let mut outcome = judge()?;
    let Some(contract) = &contract else {
        return Ok(outcome);
    };
    let (mut ran, mut refusals) = (Vec::new(), Vec::new());
    for (index, criterion) in contract.criteria.iter().enumerate() {
        let Some(check) = criterion.command(job.settings) else {
            continue;
        };
        let place = (check, &criterion.folder);
        if ran.contains(&place) || !wants_a_run(&outcome.criteria[index].finding) {
            continue;
        }
        let attempt = match open_gates(job, contract, criterion)
            .and_then(|()| commands.ok_or_else(no_commands))
        {
            Ok(commands) => run(job, &active, commands, check, &criterion.folder)?,
            Err(refusal) => Err(refusal),
        };
        match attempt {
            Ok(ending) => {
                ran.push(place);
                outcome = judge()?;
                if ending == ports::Ending::Cancelled {
                    break;
                }
            }
            Err(refusal) => refusals.push((index, refusal)),
        }
    }
    for (
        index,
        Refusal {
            code,
            cause,
            remedy,
        },
    ) in refusals
    {
        let finding = &mut outcome.criteria[index].finding;
        if finding.status == Verdict::Unknown {
            finding.reason = format!("{}; `verify` did not run it, as {cause}", finding.reason);
            finding.remedy = Some(format!(
                "{remedy}, or {}",
                finding.remedy.as_deref().unwrap_or("run it yourself")
            ));
            finding.code = Some(code);
        }
    }
    Ok(outcome)
}

/// A failure in the sandbox is tried again, as its cause may lie outside the counted files.
fn wants_a_run(finding: &Finding) -> bool {
    match finding.status {
        Verdict::Unknown => !finding.needs_human,
        Verdict::Fail => finding
            .evidence
            .first()
            .is_some_and(|newest| newest.source == Source::Verifier),
        Verdict::Pass | Verdict::NotApplicable => false,
    }
}

/// Why `verify` may run nothing for this criterion, and what to do about it. `None` if the gates are open.
pub fn closed_gate(job: Job, contract: &Contract, criterion: &Criterion) -> Option<String> {
    let Refusal { cause, remedy, .. } = open_gates(job, contract, criterion).err()?;
    Some(format!("{cause}: {remedy}"))
}

fn closed(cause: &str, remedy: &str) -> Refusal {
    Refusal {
        code: Code::PolicyDenied,
        cause: cause.into(),
        remedy: remedy.into(),
    }
}

fn no_commands() -> Refusal {
    closed(
        "this host runs no commands here",
        "run `proctor verify` in a terminal",
    )
}

/// The first five gates. The host keeps the sixth.
fn open_gates(job: Job, contract: &Contract, criterion: &Criterion) -> Result<(), Refusal> {
    let settings = &job.settings.verification;
    let root = job.context.root.as_deref().unwrap_or_default();
    let (verifier, allowed) = (
        criterion.specification.verifier_id(),
        &settings.allowed_verifier_ids,
    );
    if !settings.auto_run {
        Err(closed(
            "verification.autoRun is off",
            "run `proctor trust` in a terminal",
        ))
    } else if !contract.auto_run {
        Err(closed(
            "the contract's autoRun is off (`new --auto-run`)",
            &format!("run `{} auto-run`", job.context.command),
        ))
    } else if !settings.lists_workspace(root) {
        Err(closed(
            "this workspace is not in verification.workspaces",
            "run `proctor trust` in a terminal",
        ))
    } else if !allowed.is_empty() && !allowed.contains(&verifier) {
        let cause = format!(
            "{} is not in verification.allowedVerifierIds",
            text::harmless(&verifier)
        );
        Err(closed(&cause, "add it there"))
    } else if !root.starts_with('/') || job.workspace.stat(root).is_err() {
        Err(closed(
            "the workspace's root does not exist",
            "run `verify` in the project's folder",
        ))
    } else {
        Ok(())
    }
}

/// Runs one check, and records it as it would record an agent's.
fn run(
    job: Job,
    active: &ActiveContracts,
    commands: &dyn Commands,
    (line, writable): (&str, &[String]),
    folder: &WorkspacePath,
) -> Result<Result<ports::Ending, Refusal>> {
    let root = job.context.require_root()?;
    let analysis = with_context(job, active, |around| {
        CallAnalysis::of_line(line, &root.join(folder), || false, around)
    });
    let event = Event::live("verify", EventKind::Other);
    let start = Start::see(job, active, &event, &analysis)?;
    let start = LedgerTransaction::change(job, |ledger| start.enter(ledger, active))?;
    let ran = match commands.run(line, folder, writable) {
        Ok(ran) => ran,
        Err(error) => return Ok(Err(refusal(job, error, line, writable))),
    };
    let output = String::from_utf8_lossy(&ran.output).into_owned();
    let (exit_code, invalid) = match ran.ending {
        ports::Ending::Exited(code) if code == 0 || ran.sandbox == NO_SANDBOX => (Some(code), None),
        ports::Ending::Exited(code) => (
            Some(code),
            sandbox_denial::find(&output, root, &ran.write_refusals),
        ),
        ports::Ending::TimedOut => (None, Some(InvalidReason::TimedOut)),
        ports::Ending::Signalled(_) | ports::Ending::Cancelled => {
            (None, Some(InvalidReason::Interrupted))
        }
    };
    let result = CallResult {
        exit_code,
        output,
        truncated: ran.truncated,
        ..CallResult::default()
    };
    let mut ending = Ending::see(
        job,
        active,
        &event,
        (&ToolCall::default(), &result),
        analysis,
        Some(&start),
    )?;
    for run in &mut ending.runs {
        (run.source, run.sandbox) = (Source::Verifier, Some(ran.sandbox.clone()));
        run.invalid = invalid.clone().or(run.invalid.take());
    }
    LedgerTransaction::change(job, |ledger| ending.record(ledger, active, Some(&start)))?;
    Ok(Ok(ran.ending))
}

fn refusal(job: Job, error: CommandError, line: &str, writable: &[String]) -> Refusal {
    let (code, cause, remedy) = match error {
        CommandError::NotGranted => {
            let flags = writable.iter().flat_map(|path| ["--writable", path]);
            let arguments = shlex::try_join([line].into_iter().chain(flags)).unwrap_or_default();
            let remedy = format!(
                "run `{} criterion approve {}`",
                job.context.command,
                text::label(&arguments, 2 * MAX_LABEL_CHARS)
            );
            (
                Code::PermissionDenied,
                "no human has typed or approved its command line".to_owned(),
                remedy,
            )
        }
        CommandError::NoSandbox(cause) => {
            let remedy =
                "install bubblewrap, or waive the sandbox with verification.allowUnsandboxed"
                    .to_owned();
            (
                Code::PolicyDenied,
                format!("there is no sandbox ({cause})"),
                remedy,
            )
        }
        CommandError::NotStarted(cause) => (
            Code::VerificationCommandFailed,
            format!("it could not be started ({cause})"),
            "mend that".to_owned(),
        ),
    };
    Refusal {
        code,
        cause: text::label(&cause, MAX_CAUSE_CHARS),
        remedy,
    }
}
