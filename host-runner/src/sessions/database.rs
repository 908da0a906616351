//! Sessions that an agent keeps in SQLite. Its profile has the queries that turn one into JSON lines.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result};
use proctor_base::profiles::{self, LogDatabase, Logs};
use rusqlite::{Connection, OpenFlags};

use super::Session;

const HEADER: &[u8; 16] = b"SQLite format 3\0";

struct Row {
    id: String,
    cwd: String,
    updated_ms: i64,
}

/// A pipe is no database, and must not lose its first bytes to the question.
pub(super) fn is_database(path: &Path) -> bool {
    let mut start = [0; HEADER.len()];
    path.is_file()
        && File::open(path).is_ok_and(|mut file| file.read_exact(&mut start).is_ok())
        && start == *HEADER
}

pub(super) fn latest(
    path: &Path,
    logs: &LogDatabase,
    is_here: &dyn Fn(&Path) -> bool,
) -> Option<Session> {
    let sessions = sessions(&connect(path).ok()?, logs).ok()?;
    let latest = sessions.iter().find(|it| is_here(it.cwd.as_ref()))?;
    Some(Session {
        last_written: UNIX_EPOCH + Duration::from_millis(latest.updated_ms.try_into().ok()?),
        log: path.to_owned(),
    })
}

pub(super) fn export(path: &Path, is_here: &dyn Fn(&Path) -> bool, out: impl Write) -> Result<()> {
    let database = connect(path)?;
    let known = profiles::all()
        .iter()
        .find_map(|profile| match &profile.logs {
            Logs::Database(logs) => Some((logs, sessions(&database, logs).ok()?)),
            Logs::Files(_) => None,
        });
    let (logs, sessions) = known.context("it is the database of no agent that Proctor knows")?;
    let here = sessions.iter().find(|it| is_here(it.cwd.as_ref()));
    let session = here.or(sessions.first()).context("it holds no session")?;
    let mut out = BufWriter::new(out);
    let mut records = database.prepare(&logs.records.join(" "))?;
    for record in records.query_map([&session.id], |row| row.get::<_, String>(0))? {
        writeln!(out, "{}", record?)?;
    }
    Ok(out.flush()?)
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    // The file may come from anyone.
    database.pragma_update(None, "trusted_schema", false)?;
    Ok(database)
}

fn sessions(database: &Connection, logs: &LogDatabase) -> rusqlite::Result<Vec<Row>> {
    let mut query = database.prepare(&logs.sessions)?;
    let rows = query.query_map([], |row| {
        let (id, cwd, updated_ms) = row.try_into()?;
        Ok(Row {
            id,
            cwd,
            updated_ms,
        })
    })?;
    rows.collect()
}
