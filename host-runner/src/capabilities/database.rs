//! `ledger.db`: opened on first use, and never repaired or replaced.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{fs, io};

use proctor_base::limits::{MAX_BATCH_BYTES, MAX_SCAN_ROWS, STORE_BUSY_TIMEOUT_MS};
use proctor_base::ports::{Range, RawBatch, Row, Store, StoreError};
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as NO_CHECKPOINT_ON_CLOSE;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, TransactionBehavior, params};

use crate::Machine;
use crate::platform::files::create_private_folder;

const SCHEMA: &str = include_str!("../../../wit/store.sql");
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"PRCT");
const VERSION: i32 = 1;
const BUSY_TIMEOUT: Duration = Duration::from_millis(STORE_BUSY_TIMEOUT_MS);
/// Each process reads the whole log as it opens the store.
const MAX_DEFERRED_LOG_BYTES: u64 = 512 << 10;
/// Sorts after every character of a key.
const PAST_ANY_KEY: char = char::MAX;

/// The whole store, with no limit on what may be written. A guest gets only a [`super::JobStore`].
#[derive(Clone)]
pub struct Database {
    machine: Arc<Machine>,
    connection: Arc<Mutex<Option<Connection>>>,
    checkpoints_on_close: bool,
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is not a Proctor store")]
    Foreign,
    #[error("it has format version {0}, and this release reads version {VERSION}: upgrade Proctor")]
    TooNew(i32),
    #[error("another process is reading it, so deleted data may remain in its log: try again")]
    StillInUse,
    #[error("the answer is larger than {MAX_BATCH_BYTES} bytes")]
    TooLarge,
}

impl Database {
    /// The machine's store. Nothing is opened yet.
    pub fn new(machine: &Machine) -> Self {
        Self {
            machine: Arc::new(machine.clone()),
            connection: Arc::default(),
            checkpoints_on_close: true,
        }
    }

    /// Leaves commits in SQLite's log while that is short. Copying them into the file takes four syncs,
    /// which is most of a hook's time on a real disk. A commit in the log survives a killed process too.
    pub(crate) fn defer_checkpoint(&mut self) {
        let log = fs::metadata(self.path().with_extension("db-wal"));
        self.checkpoints_on_close = log.is_ok_and(|log| log.len() > MAX_DEFERRED_LOG_BYTES);
    }

    /// The database file.
    pub fn path(&self) -> PathBuf {
        self.machine.state.join("ledger.db")
    }

    /// Reads every page, and fails if one is damaged.
    pub fn check_integrity(&self) -> Result<(), StoreError> {
        let finding: String =
            self.with(|db| Ok(db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?))?;
        if finding == "ok" {
            Ok(())
        } else {
            Err(StoreError::Unavailable(self.damaged(&finding)))
        }
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, Fault>,
    ) -> Result<T, StoreError> {
        let mut slot = self
            .connection
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let mut connection = slot
            .take()
            .map_or_else(|| self.open(), Ok)
            .map_err(|fault| self.explain(&fault))?;
        let result = work(&mut connection);
        // Closing copies the log into the file, which must not happen to a file that may be damaged.
        let _ = connection.set_db_config(
            NO_CHECKPOINT_ON_CLOSE,
            result.is_err() || !self.checkpoints_on_close,
        );
        if result.is_ok() {
            *slot = Some(connection);
        }
        result.map_err(|fault| self.explain(&fault))
    }

    fn open(&self) -> Result<Connection, Fault> {
        let path = self.path();
        if !path.try_exists()? {
            create_private_folder(&self.machine.state)?;
            create(&path)?;
        }
        // SQLite would take an emptied file for a new database, and delete the log that may hold its data.
        if fs::metadata(&path)?.len() == 0 {
            return Err(Fault::Foreign);
        }
        let connection = Connection::open_with_flags(
            &path,
            OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        )?;
        connection.set_db_config(NO_CHECKPOINT_ON_CLOSE, true)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        let header = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        match (header("application_id")?, header("user_version")?) {
            (APPLICATION_ID, VERSION) => {}
            (APPLICATION_ID, later) if later > VERSION => return Err(Fault::TooNew(later)),
            _ => return Err(Fault::Foreign),
        }
        // A first baseline writes some 16 MB, which the default cache of 2 MB would spill again and again.
        connection.pragma_update(None, "cache_size", -32 * 1024)?;
        connection.execute_batch(
            "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF",
        )?;
        Ok(connection)
    }

    fn explain(&self, fault: &Fault) -> StoreError {
        let unusable = format!("cannot use {}: {fault}", self.path().display());
        let is_damage = |error: &rusqlite::Error| {
            matches!(
                error.sqlite_error_code(),
                Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
            )
        };
        match fault {
            Fault::TooNew(_) => StoreError::TooNew(unusable),
            Fault::Foreign => StoreError::Unavailable(self.damaged(fault)),
            Fault::Sqlite(error) if is_damage(error) => {
                StoreError::Unavailable(self.damaged(fault))
            }
            _ => StoreError::Unavailable(unusable),
        }
    }

    fn damaged(&self, cause: &impl std::fmt::Display) -> String {
        format!(
            "{} is damaged ({cause}). It is untouched: restore it, or move it away to start afresh",
            self.path().display()
        )
    }
}

/// Builds the file aside and links it into place, so that no process ever opens half a store.
fn create(path: &Path) -> Result<(), Fault> {
    let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?.into_temp_path();
    let connection = Connection::open(&draft)?;
    connection.execute_batch(&format!(
        "BEGIN; {SCHEMA} COMMIT; PRAGMA journal_mode = WAL;"
    ))?;
    connection.close().map_err(|(_, error)| error)?;
    match draft.persist_noclobber(path) {
        Err(lost) if lost.error.kind() != io::ErrorKind::AlreadyExists => Err(lost.error.into()),
        _ => Ok(()),
    }
}

fn get(connection: &Connection, table: &str, key: &str) -> rusqlite::Result<Option<String>> {
    let mut query =
        connection.prepare_cached("SELECT value FROM records WHERE tbl = ? AND key = ?")?;
    query.query_row([table, key], |row| row.get(0)).optional()
}

impl Store for Database {
    fn get(&self, table: &str, key: &str) -> Result<Option<String>, StoreError> {
        self.with(|connection| Ok(get(connection, table, key)?))
    }

    fn scan(&self, range: &Range) -> Result<Vec<Row>, StoreError> {
        let (mut from, mut until) = (
            range.prefix.clone(),
            format!("{}{PAST_ANY_KEY}", range.prefix),
        );
        match &range.after {
            Some(after) if range.reverse => until = until.min(after.clone()),
            Some(after) => from = from.max(format!("{after}\0")),
            None => {}
        }
        let order = if range.reverse { "DESC" } else { "ASC" };
        let sql = format!(
            "SELECT key, value FROM records WHERE tbl = ? AND key >= ? AND key < ? ORDER BY key {order} LIMIT ?"
        );
        self.with(|connection| {
            let mut query = connection.prepare_cached(&sql)?;
            let mut rows = query.query(params![
                range.table,
                from,
                until,
                range.limit.min(MAX_SCAN_ROWS)
            ])?;
            let (mut found, mut bytes) = (Vec::new(), 0);
            while let Some(row) = rows.next()? {
                let row = Row {
                    key: row.get(0)?,
                    value: row.get(1)?,
                };
                bytes += row.key.len() + row.value.len();
                if bytes > MAX_BATCH_BYTES {
                    return Err(Fault::TooLarge);
                }
                found.push(row);
            }
            Ok(found)
        })
    }

    fn commit(&self, batch: &RawBatch) -> Result<bool, StoreError> {
        self.with(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for cell in &batch.expects {
                if get(&transaction, &cell.table, &cell.key)? != cell.value {
                    return Ok(false);
                }
            }
            let execute = |sql, values: &[&dyn rusqlite::ToSql]| {
                transaction.prepare_cached(sql)?.execute(values)
            };
            for span in &batch.clears {
                let until = format!("{}{PAST_ANY_KEY}", span.prefix);
                execute(
                    "DELETE FROM records WHERE tbl = ? AND key >= ? AND key < ?",
                    params![span.table, span.prefix, until],
                )?;
            }
            for cell in &batch.writes {
                match &cell.value {
                    Some(value) => execute(
                        "REPLACE INTO records VALUES (?, ?, ?)",
                        params![cell.table, cell.key, value],
                    )?,
                    None => execute(
                        "DELETE FROM records WHERE tbl = ? AND key = ?",
                        params![cell.table, cell.key],
                    )?,
                };
            }
            transaction.commit()?;
            Ok(true)
        })
    }

    fn purge(&self) -> Result<(), StoreError> {
        self.with(|connection| {
            connection.execute_batch("VACUUM")?;
            let blocked: bool =
                connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
            if blocked {
                Err(Fault::StillInUse)
            } else {
                Ok(())
            }
        })
    }
}
