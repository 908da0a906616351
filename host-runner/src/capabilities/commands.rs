use proctor_base::ports::{CommandError, Commands, Run};
use proctor_base::settings::Verification;

use super::Database;
use crate::{Machine, Place};

/// Runs granted command lines in the sandbox.
pub struct SandboxedCommands;

impl SandboxedCommands {
    /// The capability, if the settings trust this workspace.
    pub fn if_trusted(
        _machine: &Machine,
        place: &Place,
        settings: &Verification,
        _database: &Database,
    ) -> Option<Self> {
        settings.trusts(place.root.as_ref()?.to_str()?).then_some(Self)
    }
}

impl Commands for SandboxedCommands {
    fn run(&self, _line: &str, _writable: &[String]) -> Result<Run, CommandError> {
        Err(CommandError::NoSandbox("not built yet".into()))
    }
}
