//! Runs one program under the operating system's confinement. `docs/sandbox.md` says what that guarantees.

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod system;

mod policy;
mod private;
mod process;
mod writable;

use std::io;
use std::path::Path;

use proctor_base::ports::Run;

use crate::Machine;
pub(crate) use policy::Policy;
pub(crate) use process::Limits;
use system::Confinement;

/// The way in which this machine confines a check.
pub(crate) struct Sandbox(Option<Confinement>);

impl Sandbox {
    /// No confinement, for the settings' waiver. The environment and the limits still apply.
    pub(crate) const WAIVED: Self = Self(None);

    /// The strongest sandbox that works here, or why none does. No program in `workspace` is trusted to be one.
    pub(crate) fn probe(machine: &Machine, workspace: Option<&Path>) -> Result<Self, String> {
        Confinement::probe(machine, workspace).map(|confinement| Self(Some(confinement)))
    }

    /// What the evidence records: `bubblewrap`, `landlock` or `none`.
    pub(crate) fn name(&self) -> &'static str {
        self.0.as_ref().map_or("none", Confinement::name)
    }

    /// Runs `argv` to its end, and leaves none of its processes behind. An error means that it never started.
    pub(crate) fn run(&self, policy: &Policy, argv: &[String], limits: &Limits) -> io::Result<Run> {
        let finished = match &self.0 {
            Some(confinement) => confinement.run(policy, argv, limits)?,
            None => process::run(policy.command(&argv[0], &argv[1..]), limits)?,
        };
        let process::Finished {
            ending,
            output,
            truncated,
        } = finished;
        let refusals = self.0.iter().flat_map(Confinement::write_refusals);
        Ok(Run {
            ending,
            output,
            truncated,
            sandbox: self.name().to_owned(),
            write_refusals: refusals.map(|text| (*text).to_owned()).collect(),
        })
    }
}
