use std::cell::OnceCell;
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use proctor_base::grants::CommandGrant;
use proctor_base::ports::{CommandError, Commands, Run};
use proctor_base::records::Records;
use proctor_base::settings::Verification;
use proctor_base::text;

use super::Database;
use crate::sandbox::{Limits, Policy, Sandbox};
use crate::{Machine, Place};

const SHOWN_LINE_CHARS: usize = 60;
const SPINNER_TICK: Duration = Duration::from_millis(120);

/// Runs granted command lines in the sandbox.
pub struct SandboxedCommands {
    machine: Machine,
    root: PathBuf,
    workspace_id: String,
    settings: Verification,
    database: Database,
    /// Probed at the first check, since most runs of `verify` need none.
    sandbox: OnceCell<Result<Sandbox, String>>,
}

impl SandboxedCommands {
    /// The capability, if the settings trust this workspace.
    pub fn if_trusted(
        machine: &Machine,
        place: &Place,
        settings: &Verification,
        database: &Database,
    ) -> Option<Self> {
        let root = place.root.as_ref()?;
        settings.trusts(root.to_str()?).then(|| Self {
            machine: machine.clone(),
            root: root.clone(),
            workspace_id: place.workspace_id(),
            settings: settings.clone(),
            database: database.clone(),
            sandbox: OnceCell::new(),
        })
    }

    /// A grant that cannot be read is no grant.
    fn is_granted(&self, line: &str, writable: &[String]) -> bool {
        let key = CommandGrant::key(&self.workspace_id, line, writable);
        self.settings.lists_command(line, writable)
            || matches!(
                Records::new(&self.database).get::<CommandGrant>(&key),
                Ok(Some(_))
            )
    }

    fn sandbox(&self) -> Result<&Sandbox, CommandError> {
        match self
            .sandbox
            .get_or_init(|| Sandbox::probe(&self.machine, Some(&self.root)))
        {
            Ok(sandbox) => Ok(sandbox),
            Err(_) if self.settings.allow_unsandboxed => Ok(&Sandbox::WAIVED),
            Err(cause) => Err(CommandError::NoSandbox(cause.clone())),
        }
    }
}

impl Commands for SandboxedCommands {
    fn run(&self, line: &str, folder: &str, writable: &[String]) -> Result<Run, CommandError> {
        if !self.is_granted(line, writable) {
            return Err(CommandError::NotGranted);
        }
        let Some(argv) = shlex::split(line).filter(|argv| !argv.is_empty()) else {
            return Err(CommandError::NotStarted(
                "the line is empty, or has an unclosed quote".to_owned(),
            ));
        };
        let sandbox = self.sandbox()?;
        let policy = Policy::new(&self.machine, &self.root, writable)
            .and_then(|policy| policy.in_folder(folder))
            .map_err(|error| CommandError::NotStarted(error.to_string()))?;
        let limits = Limits {
            timeout: Duration::from_millis(self.settings.command_timeout_ms.get().into()),
            max_output_bytes: self.settings.max_command_output_bytes.get(),
        };
        let _progress = spinner(format!(
            "Running {} (sandbox: {})",
            text::label(line, SHOWN_LINE_CHARS),
            sandbox.name()
        ));
        sandbox
            .run(&policy, &argv, &limits)
            .map_err(|error| CommandError::NotStarted(format!("{}: {error}", argv[0])))
    }
}

/// It shows only on a terminal, and is gone when dropped.
fn spinner(message: String) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{spinner} {msg} {elapsed}").expect("the template is valid");
    let spinner = ProgressBar::new_spinner()
        .with_style(style)
        .with_message(message);
    spinner.enable_steady_tick(SPINNER_TICK);
    spinner.with_finish(ProgressFinish::AndClear)
}
