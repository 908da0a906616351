//! Asks a model through the user's own `claude` program, which holds the sign-in. Proctor touches no token.

use std::fs;
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use proctor_base::limits::MAX_ANSWER_BYTES;
use proctor_base::ports::{ModelError, Protocol, Response, Route};
use proctor_base::text;
use serde::Deserialize;
use serde_json::Value;

use super::CANCEL_POLL;
use crate::Machine;
use crate::platform::processes;
use crate::platform::signals::Interrupts;

const PROGRAM: &str = "claude";
/// Set for the program. Hooks that an organisation manages run even in safe mode, and Proctor may be one of them.
const INSIDE_REVIEWER: &str = "PROCTOR_INSIDE_REVIEWER";
/// No tools, hooks, plugins, MCP servers, skills, instruction files or saved transcript.
const FLAGS: [&str; 9] = [
    "--print",
    "--safe-mode",
    "--tools",
    "",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
    "--output-format",
    "json",
];
/// They tie a process to the session that is under review.
const SESSION_VARIABLES: [&str; 5] = [
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PROJECT_DIR",
];
const MAX_ERROR_CHARS: usize = 200;

pub(super) struct ClaudeProgram {
    machine: Machine,
    model: String,
}

/// All that the guest decides about a run.
#[derive(Deserialize)]
struct Request {
    system: String,
    input: String,
    schema: Value,
}

impl ClaudeProgram {
    pub(super) fn new(machine: &Machine, model: &str) -> Option<Self> {
        machine.variable(INSIDE_REVIEWER).is_none().then(|| Self {
            machine: machine.clone(),
            model: model.to_owned(),
        })
    }

    pub(super) fn route(&self) -> Route {
        Route {
            protocol: Protocol::ClaudeCode,
            provider: "claude-code".into(),
            name: self.model.clone(),
        }
    }

    pub(super) fn chat(&self, body: &str, timeout: Duration) -> Result<Response, ModelError> {
        let program = self.find().ok_or_else(|| {
            ModelError::Refused(format!("model.protocol is claude-code, and no `{PROGRAM}` outside the workspace is on the PATH"))
        })?;
        self.run(program, body, timeout).unwrap_or_else(|error| {
            Err(ModelError::Refused(format!(
                "cannot run `{PROGRAM}`: {error}"
            )))
        })
    }

    /// A program in the workspace is the agent's to write, and could give any verdict.
    fn find(&self) -> Option<PathBuf> {
        let workspace = self.machine.here().root;
        let is_outside = |path: &PathBuf| {
            workspace
                .as_ref()
                .is_none_or(|root| !path.starts_with(root))
        };
        std::env::split_paths(self.machine.variable("PATH")?)
            .filter(|folder| folder.is_absolute() && is_outside(folder))
            .map(|folder| folder.join(PROGRAM))
            .find(|program| {
                program
                    .canonicalize()
                    .is_ok_and(|real| real.is_file() && is_outside(&real))
            })
    }

    fn run(
        &self,
        program: PathBuf,
        body: &str,
        timeout: Duration,
    ) -> io::Result<Result<Response, ModelError>> {
        let request: Request = serde_json::from_str(body)?;
        // An empty folder holds no project's settings, and tells the model nothing of one.
        let folder = tempfile::tempdir()?;
        let policy = folder.path().join("policy.md");
        fs::write(&policy, request.system)?;
        let [mut input, output, errors] = [
            tempfile::tempfile()?,
            tempfile::tempfile()?,
            tempfile::tempfile()?,
        ];
        input.write_all(request.input.as_bytes())?;
        input.rewind()?;

        let mut command = Command::new(program);
        for name in SESSION_VARIABLES {
            command.env_remove(name);
        }
        command
            .args(FLAGS)
            .args([
                "--model",
                &self.model,
                "--json-schema",
                &request.schema.to_string(),
            ])
            .arg("--system-prompt-file")
            .arg(policy)
            .env(INSIDE_REVIEWER, "1")
            // Otherwise `curl -d @/etc/passwd` in the reviewed text has that file read and sent, unredacted.
            .env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1")
            .current_dir(folder.path())
            .stdin(input)
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?);

        let (interrupts, deadline) = (Interrupts::catch()?, Instant::now() + timeout);
        let mut child = processes::spawn_detached(&mut command)?;
        let stopped = loop {
            match processes::has_ended(&child) {
                _ if interrupts.came() => break Some(ModelError::Cancelled),
                Ok(false) if Instant::now() >= deadline => break Some(ModelError::TimedOut),
                Ok(false) => std::thread::sleep(CANCEL_POLL),
                _ => break None,
            }
        };
        processes::kill_group(&child);
        let status = child.wait()?;
        let body = contents(output)?;
        Ok(match stopped {
            Some(error) => Err(error),
            // A failure that it reports as JSON is the guest's to read.
            None if status.success() || body.contains("\"is_error\":true") => Ok(Response {
                status: 200,
                retry_after: None,
                body,
            }),
            None => {
                let cause = text::label(contents(errors)?.trim(), MAX_ERROR_CHARS);
                Err(ModelError::Refused(format!(
                    "`{PROGRAM}` ended with {status}: {cause}"
                )))
            }
        })
    }
}

fn contents(mut file: fs::File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_ANSWER_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
