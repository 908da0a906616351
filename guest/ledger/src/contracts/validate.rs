//! What a contract may hold, whoever wrote it: a person, a file or a plugin.

use proctor_base::{Error, Result};
use proctor_evidence::{Contract, Criterion, Goal, Specification, command};
use proctor_redact::redact;
use serde_json::Value;

use crate::workspace::files::compile_schema;

/// Criteria in one contract, and likewise constraints.
pub const MAX_CRITERIA: usize = 1000;
/// One goal, description, command line or path.
pub const MAX_TEXT_BYTES: usize = 64 * 1024;
/// One JSON Schema, or a custom verifier's parameters.
pub const MAX_SCHEMA_BYTES: usize = 1024 * 1024;

/// Well below the limit of a JSON document, so that the record around it can be read back.
const MAX_SCHEMA_DEPTH: usize = 100;
const SHA256_DIGITS: usize = 64;

/// Everything but the criteria themselves, which are checked as they join.
pub(super) fn contract(contract: &Contract) -> Result<()> {
    match &contract.goal {
        Goal::Explicit { text } => words("the goal", text)?,
        Goal::Reference { session_id, .. } => words("the goal's session", session_id)?,
    }
    let most = contract.criteria.len().max(contract.constraints.len());
    ensure(most <= MAX_CRITERIA, || {
        format!("a contract holds at most {MAX_CRITERIA} criteria, and as many constraints")
    })?;
    contract
        .constraints
        .iter()
        .try_for_each(|note| words("a constraint", &format!("{}{}", note.id, note.description)))
}

pub(super) fn criterion(criterion: &Criterion) -> Result<()> {
    if let Some(line) = criterion.specification.command() {
        words("the command", line)?;
        command::criterion::validate(line)?;
    }
    specification(&criterion.specification)?;
    writable(&criterion.writable)?;
    if !criterion.folder.is_empty() {
        inside(&criterion.folder)?;
    }
    ensure(criterion.freshness.max_age_ms != Some(0), || {
        "with a maximum age of 0, no evidence would count".into()
    })?;
    words("the description", &criterion.description)
}

fn specification(specification: &Specification) -> Result<()> {
    match specification {
        Specification::CommandExit {
            expect_exit_code: code,
            ..
        } => ensure(u8::try_from(*code).is_ok(), || {
            format!("an exit code is from 0 to 255, not {code}")
        }),
        Specification::TestReport { report_path, .. } => {
            report_path.as_deref().map_or(Ok(()), entry)
        }
        Specification::FileExists { path } | Specification::FileAbsent { path } => entry(path),
        Specification::FileDigest { path, digest, .. } => {
            let is_hex = digest.len() == SHA256_DIGITS
                && digest
                    .bytes()
                    .all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
            ensure(is_hex, || {
                format!("a SHA-256 digest is {SHA256_DIGITS} lower-case hex digits")
            })?;
            entry(path)
        }
        Specification::JsonSchema { path, schema } => {
            document("the schema", schema)?;
            ensure(!holds_secret(schema), || {
                "the schema holds what looks like a secret, which is never stored".into()
            })?;
            compile_schema(schema)
                .map_err(|cause| Error::invalid(format!("the schema cannot be used: {cause}")))?;
            entry(path)
        }
        Specification::GitScope(scope) => scope
            .allowed_prefixes
            .iter()
            .chain(&scope.forbidden_prefixes)
            .try_for_each(|it| prefix(it)),
        Specification::DiagnosticCount { .. } => Ok(()),
        Specification::Manual { prompt } => bounded("the prompt", prompt),
        Specification::Custom {
            provider_id,
            params,
        } => words("the verifier's name", provider_id).and_then(|()| document("params", params)),
    }
}

pub(super) fn writable(paths: &[String]) -> Result<()> {
    paths.iter().try_for_each(|path| {
        entry(path)?;
        ensure(
            !path
                .split('/')
                .any(|name| name.eq_ignore_ascii_case(".git")),
            || ".git is never writable".into(),
        )
    })
}

/// A pattern would match no file, so a forbidden one would forbid nothing.
fn prefix(path: &str) -> Result<()> {
    ensure(!path.contains(['*', '?']), || {
        format!("{path} is a pattern: a scope names whole folders or files")
    })?;
    inside(path)
}

/// A file or folder below the root.
fn entry(path: &str) -> Result<()> {
    inside(path)?;
    let is_root = path
        .split('/')
        .all(|name| matches!(name, "" | "." | "*" | "**"));
    ensure(!is_root, || {
        format!("{path} is the whole workspace: name a file or a folder in it")
    })
}

/// A path that stays inside the root.
pub fn inside(path: &str) -> Result<()> {
    words("a path", path)?;
    let escapes =
        path.starts_with('/') || path.starts_with("~/") || path.split('/').any(|name| name == "..");
    ensure(!escapes && !path.contains(['\\', '\0']), || {
        format!("{path} must be relative to the workspace's root, with no `..` and no backslash")
    })?;
    // Once masked it would name another file, and one that is sure to be absent.
    ensure(redact(path) == path, || {
        "a path holds what looks like a secret, which is never stored".into()
    })
}

fn holds_secret(value: &Value) -> bool {
    match value {
        Value::String(text) => redact(text) != *text,
        Value::Array(items) => items.iter().any(holds_secret),
        Value::Object(fields) => fields
            .iter()
            .any(|(name, field)| redact(name) != *name || holds_secret(field)),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}

fn document(what: &str, value: &Value) -> Result<()> {
    ensure(value.to_string().len() <= MAX_SCHEMA_BYTES, || {
        format!("{what} is larger than {MAX_SCHEMA_BYTES} bytes")
    })?;
    ensure(depth(value) <= MAX_SCHEMA_DEPTH, || {
        format!("{what} nests more than {MAX_SCHEMA_DEPTH} levels deep")
    })
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn words(what: &str, text: &str) -> Result<()> {
    ensure(!text.trim().is_empty(), || format!("{what} is empty"))
        .and_then(|()| bounded(what, text))
}

fn bounded(what: &str, text: &str) -> Result<()> {
    ensure(text.len() <= MAX_TEXT_BYTES, || {
        format!("{what} is longer than {MAX_TEXT_BYTES} bytes")
    })
}

fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::invalid(fault()))
    }
}
