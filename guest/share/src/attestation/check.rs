//! `verify --attestation`: is this statement about the content that is here?

use proctor_base::ports::UserCommandLine;
use proctor_base::{Error, Job, Result, paths};
use proctor_evidence::Status;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{PREDICATE_TYPE, STATEMENT_TYPE, SUBJECT_NAME, portable_snapshot};
use crate::shown;

/// Each is compared with every path of the workspace.
const MAX_LEFT_OUT: usize = 1000;

#[derive(Deserialize)]
struct Statement {
    subject: Vec<Subject>,
    predicate: Predicate,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Subject {
    name: String,
    digest: Digests,
    annotations: Annotations,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Digests {
    sha256: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Annotations {
    left_out: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Predicate {
    result: Claimed,
    #[serde(default)]
    passed_tests: Vec<String>,
    #[serde(default)]
    warned_tests: Vec<String>,
    #[serde(default)]
    failed_tests: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Claimed {
    Passed,
    Warned,
    Failed,
}

#[derive(Serialize)]
pub struct Answer {
    /// What the statement's author claims of this content: inconclusive if it is about other content.
    pub status: Status,
    pub matches: bool,
    pub signed: bool,
    pub result: Claimed,
    pub fingerprint: String,
    pub files: usize,
    pub left_out: Vec<String>,
    pub passed: Vec<String>,
    pub warned: Vec<String>,
    pub failed: Vec<String>,
}

/// Tells whether a statement is about the present content. It runs nothing, and records no evidence.
pub fn check(job: Job, typed: &dyn UserCommandLine, path: &str) -> Result<Answer> {
    let unusable =
        |cause: String| Error::invalid(format!("{}: {}", shown(job, path), shown(job, &cause)));
    let (subject, predicate) = parse(&typed.read_file(path)?).map_err(unusable)?;
    // A statement that travels with the content cannot be part of what it is about.
    let itself = paths::absolute(&job.context.cwd, path);
    let mut left_out = subject.annotations.left_out;
    left_out.extend(paths::below(job.context.require_root()?, &itself).map(str::to_owned));
    let snapshot = portable_snapshot(job, &left_out)?;
    let matches = snapshot.fingerprint == subject.digest.sha256;
    let all_shown = |names: &[String]| names.iter().map(|name| shown(job, name)).collect();
    Ok(Answer {
        status: match predicate.result {
            _ if !matches => Status::Inconclusive,
            Claimed::Passed | Claimed::Warned if predicate.failed_tests.is_empty() => {
                Status::Passed
            }
            _ => Status::Failed,
        },
        matches,
        signed: false,
        result: predicate.result,
        fingerprint: snapshot.fingerprint,
        files: snapshot.files,
        left_out: all_shown(&left_out),
        passed: all_shown(&predicate.passed_tests),
        warned: all_shown(&predicate.warned_tests),
        failed: all_shown(&predicate.failed_tests),
    })
}

fn parse(file: &[u8]) -> Result<(Subject, Predicate), String> {
    let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
    let document: Value =
        serde_json::from_slice(file).map_err(|error| format!("not JSON in UTF-8: {error}"))?;
    if document.get("payload").is_some() {
        return Err("this is a signed envelope: check it with the tool that signed it, then pass its payload".into());
    }
    if document["_type"] != STATEMENT_TYPE || document["predicateType"] != PREDICATE_TYPE {
        return Err(
            "not an in-toto test-result statement: `export --format in-toto` makes one".into(),
        );
    }
    let Statement { subject, predicate } =
        serde_json::from_value(document).map_err(|error| error.to_string())?;
    match subject
        .into_iter()
        .find(|subject| subject.name == SUBJECT_NAME && !subject.digest.sha256.is_empty())
    {
        None => Err(format!(
            "no subject is named {SUBJECT_NAME} and has a sha256 digest"
        )),
        Some(subject) if subject.annotations.left_out.len() > MAX_LEFT_OUT => Err(format!(
            "the subject leaves out more than {MAX_LEFT_OUT} paths"
        )),
        Some(subject) => Ok((subject, predicate)),
    }
}
