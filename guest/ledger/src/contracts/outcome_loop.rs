//! Contracts as `outcome-loop.contract.v1` files.

use proctor_base::settings::CriterionKind;
use proctor_base::{Code, Error, Result};
use proctor_evidence::{
    Constraint, Contract, Criterion, Draft, Expiry, Goal, Severity, Specification,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// What a file's `schema_version` must be.
pub const SCHEMA_VERSION: &str = "outcome-loop.contract.v1";

/// A file names the session and the folder that it came from. A contract belongs to the workspace that imports it.
const ORIGIN_KEYS: [&str; 2] = ["session_id", "workspace_root"];

#[derive(Serialize, Deserialize)]
struct Document {
    schema_version: String,
    goal: Goal,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    constraints: Vec<Constraint>,
    #[serde(default)]
    criteria: Vec<Entry>,
}

/// It has no id and no writable path: a file grants nothing.
#[derive(Serialize, Deserialize)]
struct Entry {
    description: String,
    /// The specification's own kind wins.
    #[serde(skip_deserializing)]
    kind: Option<CriterionKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    required: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    severity: Option<Severity>,
    specification: Specification,
    /// Proctor's own addition to the format.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    folder: String,
    #[serde(default)]
    freshness: Expiry,
}

/// What a file holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Imported {
    /// The contract to make.
    pub draft: Draft,
    /// Keys that the format does not have, such as a misspelt `criteria[0].specification.minPased`.
    pub unknown_keys: Vec<String>,
}

/// Reads a file. An error names the key at fault.
pub fn read(bytes: &[u8]) -> Result<Imported> {
    let mut tree = read_json(bytes)?;
    match tree["schema_version"].as_str() {
        Some(SCHEMA_VERSION) => {}
        Some(other) => {
            let message =
                format!("schema_version is {other}, and Proctor reads only {SCHEMA_VERSION}");
            return Err(Error::new(Code::SchemaVersionUnsupported, message));
        }
        None => {
            return Err(Error::invalid(format!(
                "it is no contract: schema_version must be {SCHEMA_VERSION}"
            )));
        }
    }
    let entries = tree.get_mut("criteria").and_then(Value::as_array_mut);
    entries.into_iter().flatten().for_each(inherit_kind);
    let document: Document = serde_path_to_error::deserialize(&tree)
        .map_err(|error| Error::invalid(error.to_string()))?;

    let mut unknown_keys = Vec::new();
    find_unknown_keys(&tree, &json!(document), "", &mut unknown_keys);
    unknown_keys.retain(|key| !ORIGIN_KEYS.contains(&key.as_str()));
    for entry in document.criteria.iter().filter(|it| !it.folder.is_empty()) {
        super::validate::inside(&entry.folder)?;
    }
    let criteria = document.criteria.into_iter().map(Criterion::from).collect();
    let draft = Draft {
        constraints: document.constraints,
        criteria,
        ..Draft::new(document.goal)
    };
    Ok(Imported {
        draft,
        unknown_keys,
    })
}

/// The content of a file. It names no session and no folder, so that it can be imported anywhere.
pub fn document(contract: &Contract) -> Value {
    json!(Document {
        schema_version: SCHEMA_VERSION.to_owned(),
        goal: contract.goal.clone(),
        constraints: contract.constraints.clone(),
        criteria: contract.criteria.iter().map(Entry::from).collect(),
    })
}

/// A JSON file that a person named, with or without a byte order mark.
pub fn read_json(bytes: &[u8]) -> Result<Value> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    if damaged {
        return Err(Error::invalid("it is not UTF-8 text: save it as UTF-8"));
    }
    serde_json::from_str(&text)
        .map_err(|error| Error::invalid(format!("it is not valid JSON: {error}")))
}

fn inherit_kind(entry: &mut Value) {
    let kind = entry["kind"].clone();
    if let Some(specification) = entry
        .get_mut("specification")
        .and_then(Value::as_object_mut)
        && !kind.is_null()
    {
        specification.entry("kind").or_insert(kind);
    }
}

/// A key was not read if it is gone once the document is written again.
fn find_unknown_keys(given: &Value, kept: &Value, path: &str, unknown: &mut Vec<String>) {
    match given {
        Value::Object(fields) => {
            for (name, field) in fields {
                let path = if path.is_empty() {
                    name.clone()
                } else {
                    format!("{path}.{name}")
                };
                match kept.get(name) {
                    Some(kept) => find_unknown_keys(field, kept, &path, unknown),
                    None if field.is_null() || *field == json!([]) => {}
                    None => unknown.push(path),
                }
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                find_unknown_keys(item, &kept[index], &format!("{path}[{index}]"), unknown);
            }
        }
        _ => {}
    }
}

impl From<Entry> for Criterion {
    fn from(entry: Entry) -> Self {
        Self {
            required: entry.required.unwrap_or(true),
            severity: entry.severity.unwrap_or_default(),
            freshness: entry.freshness,
            folder: entry.folder.into(),
            ..Self::new(entry.description, entry.specification)
        }
    }
}

impl From<&Criterion> for Entry {
    fn from(criterion: &Criterion) -> Self {
        Self {
            description: criterion.description.clone(),
            kind: Some(criterion.specification.kind()),
            required: (!criterion.required).then_some(false),
            severity: Some(criterion.severity).filter(|severity| *severity != Severity::default()),
            specification: criterion.specification.clone(),
            folder: criterion.folder.to_string(),
            freshness: criterion.freshness,
        }
    }
}
