//! Export in two steps: a preview with a digest, then an approval that holds only for those very bytes.

mod record;

use std::collections::BTreeMap;

use proctor_base::records::{Record, Table};
use proctor_base::{Code, Error, Job, Result, digest, text};
use proctor_evidence::Outcome;
use proctor_ledger::contracts;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::scrub::{self, Scrubber};
use crate::{attestation, word};

/// Every class is listed, so that a reader sees a zero.
const CLASSES: [&str; 5] = [
    "internal",
    "confidential",
    "secret",
    "personal-data",
    "unknown-sensitive",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExportFormat {
    Jsonl,
    InToto,
}

/// What an export would hold. Making one changes nothing.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Preview {
    pub contract_id: String,
    /// `jsonl` or `in-toto`.
    pub format: &'static str,
    /// The SHA-256 of `content`, which an approval must repeat.
    pub digest: String,
    /// The path of each field, in order.
    pub fields: Vec<String>,
    /// The evidence and the free text behind the export, counted by class.
    pub sensitivity_counts: BTreeMap<String, usize>,
    /// The masks in `content`, counted by kind. Those made before the text was stored are among them.
    pub redactions: BTreeMap<String, usize>,
    /// What a person or an agent wrote, as it would leave.
    pub free_text: Vec<String>,
    /// The file's bytes: one line of JSON.
    pub content: String,
}

/// The record of one approved export. It does not say where the file went.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// `olx-` and 16 hex digits.
    pub id: String,
    pub contract_id: String,
    /// `jsonl` or `in-toto`.
    pub format: String,
    /// The SHA-256 of the file.
    pub digest: String,
    /// Its length.
    pub bytes: usize,
    /// When it was approved, in epoch milliseconds.
    pub created_at: u64,
}

impl Record for Manifest {
    const TABLE: Table = Table::Exports;
}

/// Previews the export of a contract, by default the newest. The same state always gives the same bytes.
pub fn preview_export(job: Job, id: Option<&str>, format: ExportFormat) -> Result<Preview> {
    let contract_id = contracts::get(job, id)?.id;
    let outcome = proctor_ledger::outcome(job, Some(&contract_id))?;
    let contract = outcome
        .contract
        .as_ref()
        .ok_or_else(|| Error::new(Code::ContractNotFound, "the contract is gone"))?;
    let mut scrubber = Scrubber::new(&job.context.home);
    let (format, document) = match format {
        ExportFormat::Jsonl => (
            "jsonl",
            record::line(job.settings, contract, &outcome, &mut scrubber),
        ),
        ExportFormat::InToto => (
            "in-toto",
            attestation::statement(job, contract, &outcome, &mut scrubber)?,
        ),
    };
    let content = text::json(&document) + "\n";
    let mut fields = Vec::new();
    list_fields(&document, "", &mut fields);
    Ok(Preview {
        contract_id,
        format,
        digest: digest::sha256(&content),
        fields,
        sensitivity_counts: sensitivity_counts(&outcome, &scrubber.released),
        redactions: tally(scrub::masks(&content)),
        free_text: scrubber.released,
        content,
    })
}

/// Hands the content to `deliver` and records a manifest, but only if it still has the approved digest.
pub fn approve_export(
    job: Job,
    id: Option<&str>,
    format: ExportFormat,
    approved_digest: &str,
    deliver: impl FnOnce(&str) -> Result<()>,
) -> Result<Manifest> {
    let Preview {
        contract_id,
        format,
        digest,
        content,
        ..
    } = preview_export(job, id, format)?;
    if digest != approved_digest {
        // The present digest stays out of the message, so that nobody approves it unseen.
        let message =
            "that is not the digest of what would be exported now: preview it again with `export`";
        return Err(Error::new(Code::ExportApprovalInvalid, message));
    }
    deliver(&content)?;
    let created_at = job.clock.now_ms();
    let id = format!("olx-{}", digest::id(&[&digest, &created_at.to_string()]));
    let manifest = Manifest {
        id,
        contract_id,
        format: format.to_owned(),
        digest,
        bytes: content.len(),
        created_at,
    };
    job.records.put(
        &format!(
            "{}/{}/{}",
            job.context.workspace_id(),
            manifest.contract_id,
            manifest.id
        ),
        &manifest,
    )?;
    proctor_ledger::mark_exported(job, &manifest.contract_id)?;
    Ok(manifest)
}

/// The manifests of one contract or of the whole workspace, newest first.
pub fn list_exports(job: Job, id: Option<&str>) -> Result<Vec<Manifest>> {
    let contract = if id.is_some() {
        contracts::get(job, id)?.id + "/"
    } else {
        String::new()
    };
    let stored = job
        .records
        .all::<Manifest>(&format!("{}/{contract}", job.context.workspace_id()))?;
    let mut manifests: Vec<_> = stored.into_iter().map(|stored| stored.value).collect();
    manifests.sort_by_key(|manifest| std::cmp::Reverse(manifest.created_at));
    Ok(manifests)
}

fn sensitivity_counts(outcome: &Outcome, free_text: &[String]) -> BTreeMap<String, usize> {
    let evidence = outcome
        .criteria
        .iter()
        .flat_map(|criterion| &criterion.finding.evidence);
    let classes = evidence.map(|evidence| word(evidence.sensitivity));
    let mut counts =
        tally(classes.chain(free_text.iter().map(|text| scrub::class(text).to_owned())));
    for class in CLASSES {
        counts.entry(class.to_owned()).or_default();
    }
    counts
}

fn tally(names: impl Iterator<Item = impl Into<String>>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    names.for_each(|name| *counts.entry(name.into()).or_default() += 1);
    counts
}

fn list_fields(value: &Value, path: &str, fields: &mut Vec<String>) {
    match value {
        Value::Object(members) => {
            let dot = if path.is_empty() { "" } else { "." };
            members.iter().for_each(|(name, member)| {
                list_fields(member, &format!("{path}{dot}{name}"), fields)
            });
        }
        // The items of a list all have one shape.
        Value::Array(items) => list_fields(
            items.first().unwrap_or(&Value::Null),
            &format!("{path}[]"),
            fields,
        ),
        _ => fields.push(path.to_owned()),
    }
}
