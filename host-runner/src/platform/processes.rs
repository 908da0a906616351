//! Process groups, exit statuses and the shell.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};

use proctor_base::ports::Ending;
use rustix::io::Errno;
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process_group, setsid, test_kill_process, waitid,
};

/// What clients start their hook commands with, followed by `-c`.
pub(crate) const SHELL: &str = "/bin/sh";

/// Starts a child in a session of its own, where it cannot type into the user's terminal.
#[expect(unsafe_code, reason = "std has no other way to start a session")]
pub(crate) fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    // SAFETY: the closure makes one system call, which is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
    command.spawn()
}

/// Does not reap the child, so the id of its group stays its own.
pub(crate) fn has_ended(child: &Child) -> io::Result<bool> {
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    Ok(waitid(WaitId::Pid(Pid::from_child(child)), peek)?.is_some())
}

/// Kills a detached child that is not reaped yet, and all that stayed in its group.
pub(crate) fn kill_group(child: &Child) {
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
}

pub(crate) fn ending(status: ExitStatus) -> Ending {
    status.code().map_or_else(
        || Ending::Signalled(status.signal().unwrap_or_default()),
        Ending::Exited,
    )
}

/// The exit code that a shell reports: 128 plus the number of a signal.
pub(crate) fn shell_exit_code(status: ExitStatus) -> u8 {
    status.code().unwrap_or(128 + status.signal().unwrap_or(0)) as u8
}

/// Whether a process has not ended. One that nobody has reaped yet has ended, where the system tells.
pub(crate) fn is_running(id: u32) -> bool {
    let exists = i32::try_from(id)
        .ok()
        .and_then(Pid::from_raw)
        .is_some_and(|pid| test_kill_process(pid) != Err(Errno::SRCH));
    let status = || std::fs::read_to_string(format!("/proc/{id}/status")).unwrap_or_default();
    exists && !status().contains("\nState:\tZ")
}
