//! `proctor criterion ...`: from typed words to a criterion, and to the grant of its command.

use proctor_base::paths::WorkspacePath;
use proctor_base::ports::UserCommandLine;
use proctor_base::{Error, Job, Result, paths, text};
use proctor_cli::{Common, CriterionCommand, NewCriterion};
use proctor_redact::redact;
use serde_json::Value;

use super::{Answer, show};
use proctor_evidence::{Criterion, Expiry, Specification};
use proctor_ledger::contracts::{self, outcome_loop};
use proctor_session::Scope;

pub(super) fn run(
    job: Job,
    typed: &dyn UserCommandLine,
    id: Option<&str>,
    subcommand: CriterionCommand,
) -> Result<Answer> {
    match subcommand {
        CriterionCommand::Add(new) => add(job, typed, id, read(job, typed, new)?),
        CriterionCommand::Approve { command, sandbox } => {
            let contract = contracts::set_writable(job, id, &command, &sandbox.writable)?;
            typed.grant_command(&command, &sandbox.writable)?;
            let words = show::approved(&command, &sandbox.writable);
            Ok(Answer::new(&contract, words)
                .noting(contract.auto_run.then(|| shell_note(&command)).flatten()))
        }
        CriterionCommand::Remove { criterion } => {
            let contract = contracts::remove_criterion(job, id, &criterion)?;
            Ok(Answer::new(&contract, show::removed(&criterion, &contract)))
        }
    }
}

fn add(
    job: Job,
    typed: &dyn UserCommandLine,
    id: Option<&str>,
    criterion: Criterion,
) -> Result<Answer> {
    let contract = contracts::add_criterion(job, id, criterion.clone())?;
    let note = match &criterion.specification {
        Specification::Custom { provider_id, .. }
            if !job
                .settings
                .verification
                .verifiers
                .contains_key(provider_id) =>
        {
            Some(format!(
                "config.toml has no [verification.verifiers.{provider_id}] yet"
            ))
        }
        specification => match specification.command() {
            Some(line) if redact(line) != line => Some(
                "the command holds a secret, so it is stored masked and `verify` cannot run it"
                    .to_owned(),
            ),
            Some(line) => {
                typed.grant_command(line, &criterion.writable)?;
                if contract.auto_run {
                    shell_note(line)
                } else {
                    None
                }
            }
            None => None,
        },
    };
    Ok(Answer::new(&contract, show::added(&criterion, &contract))
        .noting(note)
        .noting(folder_note(job, &criterion)))
}

/// Typed in a subfolder, a path seems to name one file and names another.
fn folder_note(job: Job, criterion: &Criterion) -> Option<String> {
    let root = job
        .context
        .root
        .as_ref()
        .filter(|root| **root != job.context.cwd)?;
    let has_a_place = !matches!(criterion.specification, Specification::Manual { .. });
    has_a_place.then(|| {
        format!(
            "paths and commands start from the workspace's root, {root}, and not from this folder"
        )
    })
}

fn shell_note(line: &str) -> Option<String> {
    let note = "`verify` runs this without a shell: nothing is expanded, and a variable is set with `env NAME=value`";
    proctor_evidence::command::criterion::needs_shell(line).then(|| note.to_owned())
}

fn read(job: Job, typed: &dyn UserCommandLine, new: NewCriterion) -> Result<Criterion> {
    let (specification, place, common) = match new {
        NewCriterion::Add { text, common } => (
            Specification::Manual {
                prompt: text.join(" "),
            },
            None,
            common,
        ),
        NewCriterion::AddCommand {
            command,
            expect,
            place,
            common,
        } => (
            Specification::CommandExit {
                command,
                expect_exit_code: expect.into(),
            },
            Some(place),
            common,
        ),
        NewCriterion::AddTest {
            command,
            report: report_path,
            min_passed,
            max_failed,
            place,
            common,
        } => {
            if command.is_none() && !place.sandbox.writable.is_empty() {
                return Err(Error::invalid(
                    "--writable says what a command may write to: name one with --command",
                ));
            }
            (
                Specification::TestReport {
                    framework: Default::default(),
                    min_passed,
                    max_failed,
                    command,
                    report_path,
                },
                Some(place),
                common,
            )
        }
        NewCriterion::AddFile {
            path,
            absent: false,
            common,
        } => (Specification::FileExists { path }, None, common),
        NewCriterion::AddFile {
            path,
            absent: true,
            common,
        } => (Specification::FileAbsent { path }, None, common),
        NewCriterion::AddDigest {
            path,
            digest,
            common,
        } => {
            let digest = digest.map_or_else(
                || present_digest(job, &path),
                |hex| Ok(hex.to_ascii_lowercase()),
            )?;
            (
                Specification::FileDigest {
                    path,
                    algorithm: Default::default(),
                    digest,
                },
                None,
                common,
            )
        }
        NewCriterion::AddSchema {
            path,
            schema: source,
            common,
        } => {
            let schema = outcome_loop::read_json(&typed.read_file(&source)?);
            let schema = schema.map_err(|error| Error::invalid(format!("{source}: {error}")))?;
            (Specification::JsonSchema { path, schema }, None, common)
        }
        NewCriterion::AddScope {
            allow,
            forbid,
            common,
        } => (
            Specification::GitScope(Scope {
                allowed_prefixes: allow,
                forbidden_prefixes: forbid,
            }),
            None,
            common,
        ),
        NewCriterion::AddDiagnostics {
            command,
            max_errors,
            max_warnings,
            place,
            common,
        } => (
            Specification::DiagnosticCount {
                command,
                max_errors,
                max_warnings,
            },
            Some(place),
            common,
        ),
        NewCriterion::AddCustom { verifier, common } => (
            Specification::Custom {
                provider_id: verifier,
                params: Value::Object(Default::default()),
            },
            None,
            common,
        ),
    };
    let Common {
        description,
        optional,
        max_age_ms,
    } = common;
    let (folder, writable) = place
        .map(|it| (it.folder, it.sandbox.writable))
        .unwrap_or_default();
    folder
        .iter()
        .try_for_each(|it| contracts::validate_path(it))?;
    let folder = WorkspacePath::new(&folder.unwrap_or_default());
    let description = description.unwrap_or_else(|| match folder.as_str() {
        "" => describe(&specification),
        folder => format!("In {folder}: {}", describe(&specification)),
    });
    Ok(Criterion {
        required: !optional,
        freshness: Expiry {
            max_age_ms,
            ..Expiry::default()
        },
        folder,
        writable,
        ..Criterion::new(description, specification)
    })
}

fn present_digest(job: Job, path: &str) -> Result<String> {
    let file = paths::absolute(job.context.require_root()?, path);
    job.workspace
        .digest(&file)
        .map_err(|cause| Error::invalid(format!("cannot read {path}: {cause}")))
}

fn describe(specification: &Specification) -> String {
    match specification {
        Specification::CommandExit {
            command,
            expect_exit_code,
        } => {
            format!("`{command}` exits with {expect_exit_code}")
        }
        Specification::TestReport {
            min_passed,
            max_failed,
            command,
            report_path,
            ..
        } => {
            let tests = if *min_passed > 1 {
                format!("At least {min_passed} tests")
            } else {
                "The tests".to_owned()
            };
            let by = command
                .as_ref()
                .map(|command| format!(" of `{command}`"))
                .unwrap_or_default();
            let report = report_path
                .as_ref()
                .map(|path| format!(" in {path}"))
                .unwrap_or_default();
            let failures = if *max_failed > 0 {
                format!(", with at most {max_failed} failing")
            } else {
                String::new()
            };
            format!("{tests}{by}{report} pass{failures}")
        }
        Specification::FileExists { path } => format!("{path} exists"),
        Specification::FileAbsent { path } => format!("{path} does not exist"),
        Specification::FileDigest { path, .. } => format!("{path} has the agreed content"),
        Specification::JsonSchema { path, .. } => format!("{path} matches its schema"),
        Specification::GitScope(Scope {
            allowed_prefixes,
            forbidden_prefixes,
        }) => {
            let limits = [("in", allowed_prefixes), ("out of", forbidden_prefixes)].into_iter();
            let limits = limits
                .filter(|(_, paths)| !paths.is_empty())
                .map(|(side, paths)| format!("{side} {}", paths.join(", ")));
            format!("Changes stay {}", limits.collect::<Vec<_>>().join(" and "))
        }
        Specification::DiagnosticCount {
            command,
            max_errors,
            max_warnings,
        } => {
            let most = |limit: u64, noun| match limit {
                0 => format!("no {noun}s"),
                _ => format!("at most {}", text::count(limit as usize, noun)),
            };
            format!(
                "`{command}` prints {} and {}",
                most(*max_errors, "error"),
                most(*max_warnings, "warning")
            )
        }
        Specification::Manual { prompt } => prompt.clone(),
        Specification::Custom { provider_id, .. } => format!("The verifier {provider_id} passes"),
    }
}
