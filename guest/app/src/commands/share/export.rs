//! Previews and manifests, for a person. Their text has already been scrubbed.

use std::collections::BTreeMap;

use proctor_base::text::{FAINT, GOOD, STRONG, count, paint, timestamp};
use proctor_share::{Manifest, Preview};

pub(crate) fn preview(preview: &Preview, command: &str) -> String {
    let Preview {
        contract_id,
        format,
        digest,
        ..
    } = preview;
    let size = count(preview.content.len(), "byte");
    let mut lines = vec![format!(
        "Preview of {contract_id} as {format}, {size}. Nothing has been written."
    )];
    let mut section = |heading: &str, body: Vec<String>| {
        lines.push(format!("\n{}", paint(STRONG, heading)));
        lines.extend(body.iter().map(|line| format!("  {line}")));
    };
    section("Fields", grouped(&preview.fields));
    if !preview.free_text.is_empty() {
        section("Free text that would leave", preview.free_text.clone());
    }
    section("Sensitivity", vec![counts(&preview.sensitivity_counts)]);
    section("Redactions", vec![counts(&preview.redactions)]);
    let flag = if *format == "jsonl" {
        String::new()
    } else {
        format!(" --format {format}")
    };
    section(
        "To write it",
        vec![format!(
            "{command} export {contract_id}{flag} --approve {digest} --out FILE"
        )],
    );
    lines.join("\n")
}

pub(crate) fn written(manifest: &Manifest, path: &str) -> String {
    format!(
        "{} {} to {path}. Nothing was uploaded.",
        paint(GOOD, "Wrote"),
        count(manifest.bytes, "byte")
    )
}

pub(crate) fn list(manifests: &[Manifest], command: &str) -> String {
    if manifests.is_empty() {
        return format!("Nothing has been exported. `{command} export` shows a preview.");
    }
    let line = |Manifest {
                    contract_id,
                    format,
                    digest,
                    created_at,
                    ..
                }: &Manifest| {
        format!(
            "{}  {contract_id}  {format:<7}  {}\n",
            timestamp(*created_at),
            paint(FAINT, digest)
        )
    };
    manifests.iter().map(line).collect()
}

/// One line for the fields of each object.
fn grouped(fields: &[String]) -> Vec<String> {
    let split: Vec<_> = fields
        .iter()
        .map(|field| field.rsplit_once('.').unwrap_or(("", field)))
        .collect();
    let line = |group: &[(&str, &str)]| {
        let names = group
            .iter()
            .map(|(_, name)| *name)
            .collect::<Vec<_>>()
            .join(", ");
        if group[0].0.is_empty() {
            names
        } else {
            format!("{}: {names}", group[0].0)
        }
    };
    split.chunk_by(|a, b| a.0 == b.0).map(line).collect()
}

fn counts(counts: &BTreeMap<String, usize>) -> String {
    let parts: Vec<_> = counts
        .iter()
        .map(|(name, number)| format!("{number} {name}"))
        .collect();
    if parts.is_empty() {
        "none".to_owned()
    } else {
        parts.join(", ")
    }
}
