//! The criteria that reading the workspace decides.

use boon::{Compiler, Draft, SchemaIndex, Schemas, SchemeUrlLoader};
use proctor_base::limits::MAX_REPORT_BYTES;
use proctor_base::ports::{FileError, FileKind};
use proctor_base::{Code, Job, Result, paths, text};
use proctor_evidence::{
    Evidence, Finding, MAX_LABEL_CHARS, Run, Sensitivity, Source, Specification, Strength, Verdict,
};
use serde_json::Value;

use super::{CurrentContent, scope};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const SCHEMA_ADDRESS: &str = "https://proctor.invalid/schema.json";

/// `None` for a criterion that files alone do not decide.
pub(crate) fn find(now: &CurrentContent, specification: &Specification) -> Result<Option<Finding>> {
    let job = now.job;
    Ok(Some(match specification {
        Specification::FileExists { path } => presence(job, path, true),
        Specification::FileAbsent { path } => presence(job, path, false),
        Specification::FileDigest {
            path,
            digest: wanted,
            ..
        } => digest(job, path, wanted),
        Specification::JsonSchema {
            path,
            schema: wanted,
        } => schema(job, path, wanted),
        Specification::GitScope(wanted) => with_evidence(
            scope::find(now, wanted)?,
            "the changes since the contract's start",
        ),
        _ => return Ok(None),
    }))
}

fn presence(job: Job, path: &str, wanted: bool) -> Finding {
    examine(job, path, |file, shown| {
        let found = job.workspace.stat(file).and_then(|found| match found.kind {
            // A link stands for its target, which must be in the workspace too.
            FileKind::Link if wanted => job
                .workspace
                .list(file, 1)
                .map(drop)
                .or_else(|_| job.workspace.read(file, 0, 1).map(drop)),
            _ => Ok(()),
        });
        match found {
            Ok(()) if wanted => Ok(holds(format!("{shown} exists"))),
            Ok(()) => Ok(fails(format!("{shown} exists"), format!("remove {shown}"))),
            Err(FileError::NotFound) if !wanted => Ok(holds(format!("{shown} does not exist"))),
            Err(error) => Err(error),
        }
    })
}

fn digest(job: Job, path: &str, wanted: &str) -> Finding {
    examine(job, path, |file, shown| {
        Ok(
            match job.workspace.digest(file)?.eq_ignore_ascii_case(wanted) {
                true => holds(format!("{shown} has the expected digest")),
                false => fails(
                    format!("{shown} has another digest"),
                    format!("restore the expected content of {shown}"),
                ),
            },
        )
    })
}

fn schema(job: Job, path: &str, schema: &Value) -> Finding {
    let (schemas, index) = match compile_schema(schema) {
        Ok(compiled) => compiled,
        Err(cause) => {
            let reason = format!(
                "the schema cannot be used: {}",
                text::label(&cause, MAX_LABEL_CHARS)
            );
            return Finding::unknown(Code::InvalidInput, reason, "replace the criterion")
                .for_human();
        }
    };
    examine(job, path, |file, shown| {
        let bytes = job.workspace.read_all(file, MAX_REPORT_BYTES)?;
        let remedy = format!("make {shown} match the schema");
        let document =
            match serde_json::from_slice(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes)) {
                Ok(document) => document,
                Err(error) => return Ok(fails(format!("{shown} is not JSON: {error}"), remedy)),
            };
        let Err(error) = schemas.validate(&document, index) else {
            return Ok(holds(format!("{shown} matches the schema")));
        };
        // The validator's own messages quote the file's values, which must not reach an export.
        let first = std::iter::successors(Some(&error), |error| error.causes.first())
            .last()
            .unwrap_or(&error);
        let keyword = first
            .kind
            .keyword_path()
            .map_or("schema".to_owned(), |keyword| {
                format!("schema's `{keyword}`")
            });
        let place = Some(first.instance_location.to_string()).filter(|place| !place.is_empty());
        let breach = format!("{keyword} at {}", place.as_deref().unwrap_or("its top"));
        Ok(fails(
            format!(
                "{shown} breaks the {}",
                text::label(&breach, MAX_LABEL_CHARS)
            ),
            remedy,
        ))
    })
}

/// Draft 7 unless the schema names another. A `$ref` can load no file and no address.
pub(crate) fn compile_schema(schema: &Value) -> Result<(Schemas, SchemaIndex), String> {
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    compiler.set_default_draft(Draft::V7);
    compiler.use_loader(Box::new(SchemeUrlLoader::new()));
    let explain = |cause| format!("{cause:#}").replace(SCHEMA_ADDRESS, "schema");
    compiler
        .add_resource(SCHEMA_ADDRESS, schema.clone())
        .map_err(explain)?;
    let index = compiler
        .compile(SCHEMA_ADDRESS, &mut schemas)
        .map_err(explain)?;
    Ok((schemas, index))
}

/// Judges one file, given its absolute path and its label.
fn examine(
    job: Job,
    path: &str,
    judge: impl FnOnce(&str, &str) -> Result<Finding, FileError>,
) -> Finding {
    let (root, shown) = (
        job.context.root.as_deref().unwrap_or_default(),
        text::label(path, MAX_LABEL_CHARS),
    );
    let file = Some(paths::absolute(root, path)).filter(|file| paths::is_within(root, file));
    let finding = match file.map_or(Err(FileError::Outside), |file| judge(&file, &shown)) {
        Ok(finding) => finding,
        Err(FileError::NotFound) => {
            fails(format!("{shown} does not exist"), format!("create {shown}"))
        }
        Err(FileError::Outside) => {
            let reason = format!("{shown} leads outside the workspace");
            Finding::unknown(
                Code::PermissionDenied,
                reason,
                "replace the link on its path with a real file or folder",
            )
        }
        Err(FileError::Other(cause)) => {
            let reason = format!(
                "{shown} cannot be read: {}",
                text::label(&cause, MAX_LABEL_CHARS)
            );
            Finding::unknown(
                Code::EvidenceMissing,
                reason,
                format!("make {shown} a readable file"),
            )
        }
    };
    with_evidence(finding, &shown)
}

fn with_evidence(finding: Finding, label: &str) -> Finding {
    let evidence = Evidence {
        id: Run::blank(&[label, &finding.reason]).id,
        source: Source::File,
        label: label.to_owned(),
        verdict: finding.status,
        detail: finding.reason.clone(),
        fresh: true,
        strength: finding.strength,
        sensitivity: Sensitivity::Internal,
        ..Evidence::default()
    };
    Finding {
        evidence: Vec::from_iter((finding.status != Verdict::Unknown).then_some(evidence)),
        ..finding
    }
}

fn holds(reason: String) -> Finding {
    Finding::pass(reason, Strength::Strong)
}

fn fails(reason: String, remedy: String) -> Finding {
    Finding::fail(reason, remedy, Strength::Strong)
}
