use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use proctor_base::ports::{Range, RawBatch, Row, Store, StoreError};
use serde_json::Value;

/// A store in memory, with the hosts' own table of who may write what.
#[derive(Default)]
pub struct MemoryStore {
    /// Values by table and key.
    pub rows: RefCell<BTreeMap<(String, String), String>>,
    /// The job in `wit/store-access.json` whose limits apply, if any.
    pub job: Cell<Option<&'static str>>,
    /// When set, every call fails as it would on a damaged file.
    pub damaged: Cell<bool>,
}

impl MemoryStore {
    /// Everything stored, as one text to search.
    pub fn dump(&self) -> String {
        self.rows
            .borrow()
            .iter()
            .map(|((table, key), value)| format!("{table} {key} {value}\n"))
            .collect()
    }

    fn open(&self) -> Result<(), StoreError> {
        if self.damaged.get() {
            Err(StoreError::Unavailable("ledger.db is damaged".into()))
        } else {
            Ok(())
        }
    }

    fn check_access(&self, batch: &RawBatch) -> Result<(), StoreError> {
        let Some(job) = self.job.get() else {
            return Ok(());
        };
        let access: Value =
            serde_json::from_str(include_str!("../../../wit/store-access.json")).unwrap();
        let may = |right: &str, table: &str| {
            access[job][right]
                .as_array()
                .unwrap()
                .contains(&table.into())
        };
        let writes = batch
            .writes
            .iter()
            .map(|cell| (&cell.table, cell.value.is_none()));
        let mut changes = writes.chain(batch.clears.iter().map(|span| (&span.table, true)));
        match changes
            .find(|&(table, deletes)| !(may("write", table) || deletes && may("delete", table)))
        {
            Some((table, _)) => Err(StoreError::Denied(format!(
                "the {job} job may not write the table {table}"
            ))),
            None => Ok(()),
        }
    }
}

impl Store for MemoryStore {
    fn get(&self, table: &str, key: &str) -> Result<Option<String>, StoreError> {
        self.open()?;
        Ok(self
            .rows
            .borrow()
            .get(&(table.to_owned(), key.to_owned()))
            .cloned())
    }

    fn scan(&self, range: &Range) -> Result<Vec<Row>, StoreError> {
        self.open()?;
        let rows = self.rows.borrow();
        let bound = |suffix: &str| (range.table.clone(), format!("{}{suffix}", range.prefix));
        let past = |key: &String| {
            range.after.as_ref().is_none_or(|after| {
                if range.reverse {
                    key < after
                } else {
                    key > after
                }
            })
        };
        let found = rows
            .range(bound("")..bound("\u{10ffff}"))
            .filter(|((_, key), _)| past(key))
            .map(|((_, key), value)| Row {
                key: key.clone(),
                value: value.clone(),
            });
        let limit = range.limit as usize;
        Ok(if range.reverse {
            found.rev().take(limit).collect()
        } else {
            found.take(limit).collect()
        })
    }

    fn commit(&self, batch: &RawBatch) -> Result<bool, StoreError> {
        self.open()?;
        self.check_access(batch)?;
        for cell in &batch.expects {
            if self.get(&cell.table, &cell.key)? != cell.value {
                return Ok(false);
            }
        }
        let mut rows = self.rows.borrow_mut();
        for span in &batch.clears {
            rows.retain(|(table, key), _| *table != span.table || !key.starts_with(&span.prefix));
        }
        for cell in &batch.writes {
            let place = (cell.table.clone(), cell.key.clone());
            match &cell.value {
                Some(value) => rows.insert(place, value.clone()),
                None => rows.remove(&place),
            };
        }
        Ok(true)
    }

    fn purge(&self) -> Result<(), StoreError> {
        self.open()
    }
}
