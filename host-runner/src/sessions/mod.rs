//! Opens an agent's log: a named one, or that of the workspace's latest session.

mod database;
mod files;

use std::fs::File;
use std::io::Seek;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use proctor_base::Error;
use proctor_base::profiles::{self, Logs};

use crate::{Machine, Place};

/// A session that started in the workspace, and is no sub-agent's.
struct Session {
    last_written: SystemTime,
    log: PathBuf,
}

/// A database holds many sessions: the latest of this workspace is taken or, without one, the latest of all.
pub(crate) fn open(machine: &Machine, place: &Place, log: Option<PathBuf>) -> Result<File> {
    let workspace = place.workspace_id();
    let is_here = |cwd: &Path| machine.place(cwd).workspace_id() == workspace;
    let path = log.map_or_else(|| latest(machine, place, &is_here), Ok)?;
    let unreadable =
        |cause: String| Error::invalid(format!("cannot read {}: {cause}", path.display()));
    if !database::is_database(&path) {
        return Ok(File::open(&path).map_err(|error| unreadable(error.to_string()))?);
    }
    let mut records = tempfile::tempfile()?;
    database::export(&path, &is_here, &mut records)
        .map_err(|error| unreadable(error.to_string()))?;
    records.rewind()?;
    Ok(records)
}

fn latest(machine: &Machine, place: &Place, is_here: &dyn Fn(&Path) -> bool) -> Result<PathBuf> {
    let (mut sessions, mut searched) = (Vec::new(), Vec::new());
    for profile in profiles::all() {
        let folder = machine.folder(profile.data.as_ref().unwrap_or(&profile.home));
        let (path, session) = match &profile.logs {
            Logs::Files(logs) => {
                let path = folder.join(&logs.folder);
                (path.clone(), files::latest(&path, logs, is_here))
            }
            Logs::Database(logs) => {
                let path = folder.join(&logs.file);
                (path.clone(), database::latest(&path, logs, is_here))
            }
        };
        sessions.extend(session);
        searched.push(path.display().to_string());
    }
    let latest = sessions.into_iter().max_by_key(|it| it.last_written);
    latest.map(|session| session.log).ok_or_else(|| {
        let here = place.root.as_ref().unwrap_or(&place.cwd).display();
        let searched = searched.join(", ");
        let advice = "name a log, as in `proctor audit LOG`";
        Error::invalid(format!("no session of {here} is in {searched}: {advice}")).into()
    })
}
