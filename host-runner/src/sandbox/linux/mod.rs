//! Linux: bubblewrap where it works and Landlock otherwise, each with a seccomp filter.

mod bubblewrap;
mod landlock;
mod orphans;
mod seccomp;

use std::io;
use std::path::Path;

use super::Policy;
use super::process::{Finished, Limits};
use crate::Machine;
use bubblewrap::Bubblewrap;
pub(super) use orphans::Orphans;

pub(super) enum Confinement {
    Bubblewrap(Bubblewrap),
    Landlock,
}

impl Confinement {
    pub(super) fn probe(machine: &Machine, workspace: Option<&Path>) -> Result<Self, String> {
        Bubblewrap::probe(machine, workspace)
            .map(Self::Bubblewrap)
            .or_else(|no_bubblewrap| match landlock::probe() {
                Ok(()) => Ok(Self::Landlock),
                Err(no_landlock) => Err(format!(
                    "bubblewrap: {no_bubblewrap}; Landlock: {no_landlock}"
                )),
            })
    }

    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Bubblewrap(_) => "bubblewrap",
            Self::Landlock => "landlock",
        }
    }

    /// What a program says, in lower case, when it is refused a write.
    pub(super) fn write_refusals(&self) -> &'static [&'static str] {
        match self {
            Self::Bubblewrap(_) => &["read-only file system", "erofs"],
            // Landlock answers as it would for a file of another user.
            Self::Landlock => &["permission denied", "eacces"],
        }
    }

    pub(super) fn run(
        &self,
        policy: &Policy,
        argv: &[String],
        limits: &Limits,
    ) -> io::Result<Finished> {
        match self {
            Self::Bubblewrap(bubblewrap) => bubblewrap.run(policy, argv, limits),
            Self::Landlock => landlock::run(policy, argv, limits),
        }
    }
}

/// Has `exec` close what Proctor itself inherited: an open file or socket is past any sandbox.
///
/// Safe between fork and exec. Linux before 5.11 lacks the call, and there the descriptors stay open.
#[expect(unsafe_code, reason = "no wrapper exists")]
fn close_inherited_files() {
    // SAFETY: the call takes no pointer, and only sets a flag on each descriptor.
    unsafe {
        libc::syscall(
            libc::SYS_close_range,
            3,
            libc::c_uint::MAX,
            libc::CLOSE_RANGE_CLOEXEC,
        )
    };
}
