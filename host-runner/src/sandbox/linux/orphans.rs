//! Finds the processes that a check left behind, however they detached themselves.

use std::{fs, io};

use rustix::process::{
    Pid, Signal, WaitOptions, getpid, getsid, kill_process, set_child_subreaper, waitpid,
};

/// While this lives, a descendant whose parent ends becomes Proctor's own child, and not init's.
pub(crate) struct Orphans {
    /// Children that Proctor inherited, which are not the check's.
    earlier: Vec<Pid>,
}

impl Orphans {
    pub(crate) fn adopt() -> io::Result<Self> {
        set_child_subreaper(Some(getpid()))?;
        Ok(Self {
            earlier: children(),
        })
    }

    /// Kills one generation after another, each of which is adopted as its parents die.
    pub(crate) fn kill(&self) {
        loop {
            let mut generation = children();
            generation.retain(|child| {
                !self.earlier.contains(child) && kill_process(*child, Signal::KILL).is_ok()
            });
            if generation.is_empty() {
                return;
            }
            for child in generation {
                let _ = waitpid(Some(child), WaitOptions::empty());
            }
        }
    }
}

impl Drop for Orphans {
    fn drop(&mut self) {
        let _ = set_child_subreaper(None);
    }
}

/// Proctor's children in other sessions. Each keeps its id until it is reaped, so none can come to mean another process.
fn children() -> Vec<Pid> {
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    processes
        .filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
        .filter(|&process| {
            parent(process) == Some(getpid()) && getsid(Some(process)) != getsid(None)
        })
        .collect()
}

fn parent(process: Pid) -> Option<Pid> {
    // "ID (NAME) STATE PARENT ...", where the process chooses NAME, brackets and all.
    let stat = fs::read(format!("/proc/{}/stat", process.as_raw_nonzero())).ok()?;
    Pid::from_raw(
        String::from_utf8_lossy(&stat)
            .rsplit(')')
            .next()?
            .split_whitespace()
            .nth(1)?
            .parse()
            .ok()?,
    )
}
