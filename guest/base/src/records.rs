//! Typed, versioned records: the only way into the store, and every string on it is redacted.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::limits::MAX_SCAN_ROWS;
use crate::store::{Cell, Range, RawBatch, Span, Store};
use crate::{Code, Error, Result};

/// A lost compare-and-set means that another writer won, so many losses in a row are still progress.
const MAX_ATTEMPTS: usize = 1000;

/// The store's tables. `wit/store-access.json` says which job may change which.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Table {
    /// What sessions did: cursors, turns, usage and the timeline.
    Activity,
    /// The human's one-time approvals.
    Approvals,
    /// Derived data, which can always be rebuilt.
    Cache,
    /// Contracts, their baselines and the human's dispositions.
    Contracts,
    /// The reviewer's recent decisions.
    Decisions,
    /// Evidence and verdicts.
    Evidence,
    /// Manifests of past exports.
    Exports,
    /// Command lines that a human granted.
    Grants,
    /// Trusted text, where the host keeps no record of it.
    Instructions,
    /// The reviewer's working state: breakers, queue slots and recent facts.
    Reviews,
    /// The human's standing rules.
    Rules,
}

impl Table {
    /// The table's name in the store.
    pub fn name(self) -> &'static str {
        match self {
            Self::Activity => "activity",
            Self::Approvals => "approvals",
            Self::Cache => "cache",
            Self::Contracts => "contracts",
            Self::Decisions => "decisions",
            Self::Evidence => "evidence",
            Self::Exports => "exports",
            Self::Grants => "grants",
            Self::Instructions => "instructions",
            Self::Reviews => "reviews",
            Self::Rules => "rules",
        }
    }

    fn cell(self, key: &str, value: Option<String>) -> Cell {
        Cell {
            table: self.name().to_owned(),
            key: key.to_owned(),
            value,
        }
    }
}

/// A type that is stored as `{"v":VERSION,"data":...}`. Keys are made of ids and digests, never of users' text.
pub trait Record: Serialize + DeserializeOwned {
    /// Where it is stored.
    const TABLE: Table;
    /// A record with a higher version is refused.
    const VERSION: u32 = 1;
}

/// A record as it was read. A batch can expect it to be unchanged.
#[derive(Debug, Clone)]
pub struct Stored<R> {
    /// Its key.
    pub key: String,
    /// Its content.
    pub value: R,
    text: String,
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    v: u32,
    data: T,
}

/// Changes that are applied whole or not at all.
#[derive(Debug, Default)]
pub struct Batch(RawBatch);

impl Batch {
    /// Applies the batch only if `key` still holds what was read, or is still absent.
    pub fn expect<R: Record>(&mut self, key: &str, read: Option<&Stored<R>>) -> &mut Self {
        self.0
            .expects
            .push(R::TABLE.cell(key, read.map(|stored| stored.text.clone())));
        self
    }

    /// Writes a record, redacted.
    pub fn put<R: Record>(&mut self, key: &str, record: &R) -> &mut Self {
        self.0.writes.push(R::TABLE.cell(key, Some(encode(record))));
        self
    }

    /// Deletes one key.
    pub fn delete(&mut self, table: Table, key: &str) -> &mut Self {
        self.0.writes.push(table.cell(key, None));
        self
    }

    /// Deletes every key that starts with `prefix`, before any write of this batch.
    pub fn clear(&mut self, table: Table, prefix: &str) -> &mut Self {
        self.0.clears.push(Span {
            table: table.name().to_owned(),
            prefix: prefix.to_owned(),
        });
        self
    }
}

/// The store, in records.
#[derive(Clone, Copy)]
pub struct Records<'a>(&'a dyn Store);

impl<'a> Records<'a> {
    /// Hides the raw store from the core.
    pub fn new(store: &'a dyn Store) -> Self {
        Self(store)
    }

    /// One record.
    pub fn get<R: Record>(&self, key: &str) -> Result<Option<Stored<R>>> {
        self.0
            .get(R::TABLE.name(), key)?
            .map(|text| decode(key.to_owned(), text))
            .transpose()
    }

    /// Every record under `prefix`, in key order.
    pub fn all<R: Record>(&self, prefix: &str) -> Result<Vec<Stored<R>>> {
        self.first(prefix, usize::MAX)
    }

    /// The `limit` records with the lowest keys under `prefix`, in key order.
    pub fn first<R: Record>(&self, prefix: &str, limit: usize) -> Result<Vec<Stored<R>>> {
        self.scan(prefix, None, false, limit)
    }

    /// The `limit` records with the highest keys under `prefix`, highest first.
    pub fn last<R: Record>(&self, prefix: &str, limit: usize) -> Result<Vec<Stored<R>>> {
        self.scan(prefix, None, true, limit)
    }

    /// Up to `limit` records under `prefix`, past the key `after` in the direction of the scan.
    pub fn scan<R: Record>(
        &self,
        prefix: &str,
        after: Option<&str>,
        reverse: bool,
        limit: usize,
    ) -> Result<Vec<Stored<R>>> {
        let (table, prefix) = (R::TABLE.name().to_owned(), prefix.to_owned());
        let mut range = Range {
            table,
            prefix,
            after: after.map(str::to_owned),
            reverse,
            limit: 0,
        };
        let mut found = Vec::new();
        loop {
            range.limit = (limit - found.len()).min(MAX_SCAN_ROWS as usize) as u32;
            let rows = self.0.scan(&range)?;
            let exhausted = rows.len() < range.limit as usize;
            range.after = rows.last().map(|row| row.key.clone());
            for row in rows {
                found.push(decode(row.key, row.value)?);
            }
            if exhausted || found.len() >= limit {
                return Ok(found);
            }
        }
    }

    /// Applies a batch. False if one of its expectations did not hold.
    pub fn commit(&self, batch: &Batch) -> Result<bool> {
        let RawBatch {
            clears,
            writes,
            expects,
        } = &batch.0;
        if writes
            .iter()
            .any(|cell| cell.value.is_some() && proctor_redact::redact(&cell.key) != cell.key)
        {
            return Err(Error::invalid(
                "an id that looks like a secret cannot be stored",
            ));
        }
        if clears.is_empty() && writes.is_empty() && expects.is_empty() {
            return Ok(true);
        }
        Ok(self.0.commit(&batch.0)?)
    }

    /// Writes one record, whatever its key held.
    pub fn put<R: Record>(&self, key: &str, record: &R) -> Result<()> {
        self.commit(Batch::default().put(key, record)).map(drop)
    }

    /// Runs `plan`, which reads and fills a batch, again and again until the batch's expectations hold.
    pub fn transact<T>(&self, mut plan: impl FnMut(&mut Batch) -> Result<T>) -> Result<T> {
        for _ in 0..MAX_ATTEMPTS {
            let mut batch = Batch::default();
            let planned = plan(&mut batch)?;
            if self.commit(&batch)? {
                return Ok(planned);
            }
        }
        Err(Error::new(
            Code::StorageError,
            "ledger.db is too busy: other writers kept changing the same record",
        ))
    }

    /// Replaces one record with what `change` makes of it, and loses no concurrent change.
    pub fn update<R: Record>(
        &self,
        key: &str,
        mut change: impl FnMut(Option<R>) -> Result<R>,
    ) -> Result<R> {
        self.transact(|batch| {
            let before = self.get::<R>(key)?;
            batch.expect(key, before.as_ref());
            let after = change(before.map(|stored| stored.value))?;
            batch.put(key, &after);
            Ok(after)
        })
    }

    /// Removes every trace of deleted records from the store's files.
    pub fn purge(&self) -> Result<()> {
        Ok(self.0.purge()?)
    }
}

fn encode<R: Record>(record: &R) -> String {
    let mut data = serde_json::to_value(record).expect("records serialize");
    redact_strings(&mut data);
    serde_json::json!(Envelope {
        v: R::VERSION,
        data
    })
    .to_string()
}

fn redact_strings(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(masked) = proctor_redact::redact(text) {
                *text = masked;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(redact_strings),
        Value::Object(fields) => {
            for (name, mut field) in std::mem::take(fields) {
                redact_strings(&mut field);
                fields.insert(proctor_redact::redact(&name).into_owned(), field);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn decode<R: Record>(key: String, text: String) -> Result<Stored<R>> {
    let refuse = |code, cause: &str| {
        Error::new(
            code,
            format!("ledger.db: the record {}/{key} {cause}", R::TABLE.name()),
        )
    };
    let damaged =
        |error: serde_json::Error| refuse(Code::StorageError, &format!("is damaged: {error}"));
    let envelope: Envelope<&RawValue> = serde_json::from_str(&text).map_err(damaged)?;
    if envelope.v > R::VERSION {
        return Err(refuse(
            Code::SchemaVersionUnsupported,
            "is from a later release: upgrade Proctor",
        ));
    }
    let value = serde_json::from_str(envelope.data.get()).map_err(damaged)?;
    Ok(Stored { key, value, text })
}
