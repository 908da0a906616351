//! Confinement by the kernel alone, where namespaces are not to be had.

use std::fs;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
    RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError, Scope,
};
use rustix::process::{Signal, set_parent_process_death_signal};
use seccompiler::BpfProgram;

use super::seccomp::{self, Sockets};
use crate::sandbox::Policy;
use crate::sandbox::process::{self, Finished, Limits};

/// The first that can stop a file from being truncated.
const OLDEST: ABI = ABI::V3;
/// What a kernel lacks of this one is left out.
const WANTED: ABI = ABI::V6;
/// The rest of `/dev` stays closed: through a disk's device, root could read any file.
const DEVICES: [&str; 5] = [
    "/dev/full",
    "/dev/null",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
];

pub(super) fn probe() -> io::Result<()> {
    seccomp::filter(Sockets::None)?;
    closed()
        .map(drop)
        .map_err(|_| io::Error::other("it needs Linux 6.2 or later, with Landlock switched on"))
}

#[expect(
    unsafe_code,
    reason = "the child confines itself between fork and exec"
)]
pub(super) fn run(policy: &Policy, argv: &[String], limits: &Limits) -> io::Result<Finished> {
    let rules = Option::<OwnedFd>::from(rules(policy).map_err(io::Error::other)?)
        .ok_or(io::ErrorKind::Unsupported)?;
    let filter = seccomp::filter(Sockets::None)?;
    let mut command = policy.command(&argv[0], &argv[1..]);
    // SAFETY: `confine_self` makes system calls and allocates nothing, which is safe between fork and exec.
    unsafe { command.pre_exec(move || confine_self(&rules, &filter)) };
    process::run(command, limits)
}

/// A rule set that allows nothing yet.
fn closed() -> Result<RulesetCreated, RulesetError> {
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(OLDEST))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(WANTED))?
        .scope(Scope::from_all(WANTED))?
        .create()
}

fn rules(policy: &Policy) -> Result<RulesetCreated, RulesetError> {
    let mut rules = closed()?;
    let hidden: Vec<&Path> = policy
        .hidden
        .iter()
        .map(AsRef::as_ref)
        .chain([Path::new("/dev")])
        .collect();
    // Tools list the folders above their own, and a rule on a folder covers all below it: names cannot be hidden.
    allow(&mut rules, Path::new("/"), AccessFs::ReadDir.into())?;
    allow_reading(&mut rules, Path::new("/"), &hidden)?;
    allow_reading(&mut rules, &policy.root, &hidden)?;
    for device in DEVICES {
        allow(
            &mut rules,
            Path::new(device),
            AccessFs::ReadFile | AccessFs::WriteFile,
        )?;
    }
    for writable in &policy.writable {
        (&mut rules).add_rule(PathBeneath::new(
            writable.handle.as_fd(),
            AccessFs::from_all(WANTED),
        ))?;
    }
    Ok(rules)
}

/// Landlock has no rule that denies, so a folder with something to hide is allowed entry by entry.
fn allow_reading(
    rules: &mut RulesetCreated,
    path: &Path,
    hidden: &[&Path],
) -> Result<(), RulesetError> {
    if hidden.contains(&path) {
        return Ok(());
    }
    if !hidden.iter().any(|private| private.starts_with(path)) {
        return allow(rules, path, AccessFs::ReadFile | AccessFs::Execute);
    }
    // A link needs no rule, since its target is judged, and a rule on it would open that target.
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()))
        .try_for_each(|entry| allow_reading(rules, &entry.path(), hidden))
}

/// What cannot be opened stays closed.
fn allow(
    rules: &mut RulesetCreated,
    path: &Path,
    access: BitFlags<AccessFs>,
) -> Result<(), RulesetError> {
    PathFd::new(path).map_or(Ok(()), |handle| {
        rules.add_rule(PathBeneath::new(handle, access)).map(drop)
    })
}

#[expect(
    unsafe_code,
    reason = "the wrappers of these two calls are not made for a forked child"
)]
fn confine_self(rules: &OwnedFd, filter: &BpfProgram) -> io::Result<()> {
    const CAPABILITY_VERSION_3: u32 = 0x2008_0522;
    let (this_process, no_capabilities) = ([CAPABILITY_VERSION_3, 0], [0_u32; 6]);
    let succeeded = |result| {
        if result == 0 {
            Ok(())
        } else {
            Err(io::Error::last_os_error())
        }
    };

    super::close_inherited_files();
    set_parent_process_death_signal(Some(Signal::KILL))?;
    // This also sets `no_new_privs`, so that `exec` does not give root its capabilities back.
    seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())?;
    // SAFETY: the arrays have the layout of the kernel's header and of its two sets, and outlive the call.
    succeeded(unsafe {
        libc::syscall(
            libc::SYS_capset,
            this_process.as_ptr(),
            no_capabilities.as_ptr(),
        )
    })?;
    // SAFETY: the call takes an open descriptor and no pointer.
    succeeded(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0) })
}
