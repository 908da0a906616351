//! Confinement by namespaces: a read-only view of the disk, a private network and private processes.

use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use proctor_base::ports::Ending;
use rustix::io::{FdFlags, fcntl_setfd};

use super::seccomp::{self, Sockets};
use crate::Machine;
use crate::sandbox::Policy;
use crate::sandbox::process::{self, Finished, Limits};

/// Without `--cap-drop`, a check that root started could mount the disk again, writable.
const ISOLATION: &str =
    "--unshare-all --die-with-parent --cap-drop ALL --ro-bind / / --dev /dev --proc /proc";
const PROBE_TIMEOUT: Duration = Duration::from_secs(10);
const PROBE_OUTPUT_BYTES: usize = 1024;
/// Like a shell, bubblewrap reports signal N as exit code 128 + N.
const SIGNAL_BASE: i32 = 128;

/// A `bwrap` that has been seen to work.
pub(crate) struct Bubblewrap(PathBuf);

impl Bubblewrap {
    /// Finds `bwrap` and tries it, since containers and AppArmor often deny it the namespaces.
    pub(super) fn probe(machine: &Machine, workspace: Option<&Path>) -> io::Result<Self> {
        let bubblewrap = Self(
            find(machine, workspace).ok_or_else(|| io::Error::other("bwrap is not on the PATH"))?,
        );
        let limits = Limits {
            timeout: PROBE_TIMEOUT,
            max_output_bytes: PROBE_OUTPUT_BYTES,
        };
        let argv = [bubblewrap.0.display().to_string(), "--version".to_owned()];
        match bubblewrap.run(&Policy::read_only(machine, Path::new("/"))?, &argv, &limits)? {
            Finished {
                ending: Ending::Exited(0) | Ending::Cancelled,
                ..
            } => Ok(bubblewrap),
            failed => Err(complaint(&failed)),
        }
    }

    pub(super) fn run(
        &self,
        policy: &Policy,
        argv: &[String],
        limits: &Limits,
    ) -> io::Result<Finished> {
        let (filter, mut filter_writer) = io::pipe()?;
        filter_writer.write_all(&seccomp::bytes(&seccomp::filter(Sockets::Internet)?))?;
        drop(filter_writer);
        let (mut status, status_writer) = io::pipe()?;

        let mut command = policy.command(&self.0, &[]);
        command.args(ISOLATION.split(' '));
        mount(&mut command, policy);
        command.arg("--seccomp").arg(filter.as_raw_fd().to_string());
        command
            .arg("--json-status-fd")
            .arg(status_writer.as_raw_fd().to_string());
        command
            .arg("--chdir")
            .arg(&policy.folder)
            .arg("--")
            .args(argv);
        let handles = policy
            .writable
            .iter()
            .map(|writable| writable.handle.as_raw_fd());
        pass_only(
            &mut command,
            handles
                .chain([filter.as_raw_fd(), status_writer.as_raw_fd()])
                .collect(),
        );

        let finished = process::run(command, limits)?;
        let Ending::Exited(code) = finished.ending else {
            return Ok(finished);
        };
        // bubblewrap exits with 1 when it fails itself, but reports an exit code only for a program that it started.
        drop(status_writer);
        let mut report = String::new();
        status.read_to_string(&mut report)?;
        match code - SIGNAL_BASE {
            _ if !report.contains("\"exit-code\"") => Err(complaint(&finished)),
            signal @ 1..32 => Ok(Finished {
                ending: Ending::Signalled(signal),
                ..finished
            }),
            _ => Ok(finished),
        }
    }
}

/// The first `bwrap` on the PATH that the workspace, and so the agent, does not control.
fn find(machine: &Machine, workspace: Option<&Path>) -> Option<PathBuf> {
    let outside = |path: &PathBuf| workspace.is_none_or(|root| !path.starts_with(root));
    std::env::split_paths(machine.variable("PATH")?)
        .filter(|folder| folder.is_absolute() && outside(folder))
        .filter_map(|folder| folder.canonicalize().ok().filter(outside))
        .filter_map(|folder| folder.join("bwrap").canonicalize().ok().filter(outside))
        .find(|program| program.is_file())
}

/// A later mount covers an earlier one, so these go from the outside in.
fn mount(command: &mut Command, policy: &Policy) {
    let (around, others): (Vec<_>, Vec<_>) = policy
        .hidden
        .iter()
        .partition(|path| policy.root.starts_with(path));
    for folder in &around {
        command.arg("--tmpfs").arg(folder);
    }
    if !around.is_empty() || policy.root.starts_with("/dev") {
        command.arg("--ro-bind").args([&policy.root; 2]);
    }
    let (folders, files): (Vec<_>, Vec<_>) = others.into_iter().partition(|path| path.is_dir());
    for file in files {
        // Empty and not forbidden, because package managers give up on a settings file that they cannot open.
        command.args(["--dev-bind", "/dev/null"]).arg(file);
    }
    for folder in &folders {
        command.arg("--tmpfs").arg(folder);
    }
    for writable in &policy.writable {
        command
            .arg("--bind-fd")
            .arg(writable.handle.as_raw_fd().to_string())
            .arg(&writable.path);
    }
    for folder in around.iter().chain(&folders) {
        command.arg("--remount-ro").arg(folder);
    }
}

/// Hands these descriptors, and no others, to bubblewrap, which closes them before it starts the check.
#[expect(unsafe_code, reason = "std cannot pass a descriptor to a child")]
fn pass_only(command: &mut Command, descriptors: Vec<RawFd>) {
    let pass = move || {
        super::close_inherited_files();
        for &descriptor in &descriptors {
            // SAFETY: `run` keeps each of them open until the child has ended.
            let descriptor = unsafe { BorrowedFd::borrow_raw(descriptor) };
            fcntl_setfd(descriptor, FdFlags::empty())?;
        }
        Ok(())
    };
    // SAFETY: the closure makes system calls and allocates nothing, which is safe between fork and exec.
    unsafe { command.pre_exec(pass) };
}

fn complaint(finished: &Finished) -> io::Error {
    let output = String::from_utf8_lossy(&finished.output);
    let line = output.lines().last().unwrap_or("it gave no reason");
    let cause = line
        .strip_prefix("bwrap: execvp ")
        .and_then(|rest| rest.rsplit(": ").next());
    io::Error::other(cause.unwrap_or(line))
}
