//! From the command line to a job.

mod audit;
mod hook;
mod review;
mod run;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Command, CommandFactory};
use proctor_base::{Error, Exit, Reply};
use proctor_cli::{Cli, CliCommand, HostCommand, LedgerCommand, Verify};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::agents::HookAgent;
use crate::capabilities::{Sink, Source};
use crate::{Machine, NativeHost, output, setup};

/// Runs the process's command line.
pub fn main() -> ExitCode {
    // Clients let a call through on any failing exit code but 2, and a panic would exit with 101.
    std::panic::set_hook(Box::new(|panic| {
        let _ = output::print(&output::failure(&anyhow::anyhow!("{panic}"), false));
        std::process::exit(Exit::Error as i32);
    }));
    let arguments: Vec<String> = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into())
        .collect();
    let Cli { json, subcommand } =
        Cli::from_arguments(&arguments).unwrap_or_else(|usage| usage.exit());
    dispatch(subcommand, json, &arguments)
        .unwrap_or_else(|error| finish(&output::failure(&error, json)))
}

fn dispatch(subcommand: CliCommand, json: bool, arguments: &[String]) -> Result<ExitCode> {
    let machine = Machine::from_environment()?;
    let host = || NativeHost::new(&machine);
    let reply = match subcommand {
        CliCommand::Host(HostCommand::Audit(audit)) => audit::run(&host()?, audit.log, arguments)?,
        CliCommand::Host(HostCommand::Autonomy { level, global }) => {
            setup::autonomy(&machine, level.as_deref(), global, json)?
        }
        CliCommand::Host(HostCommand::Config { command }) => {
            setup::config(&machine, command, json)?
        }
        CliCommand::Host(HostCommand::Completions { shell }) => completions(&shell)?,
        CliCommand::Host(HostCommand::Doctor { repair }) => setup::doctor(&machine, repair, json)?,
        CliCommand::Host(HostCommand::Hook { agent }) => hook::answer(&machine, &agent)?,
        CliCommand::Host(HostCommand::Install { agent }) => {
            setup::install(&machine, agent.as_deref())?
        }
        CliCommand::Host(HostCommand::Redact { personal }) => redact(&host()?, personal)?,
        CliCommand::Host(HostCommand::Review {
            command: Some(command),
        }) => host()?.explain(&machine.here(), &command)?,
        CliCommand::Host(HostCommand::Review { command: None }) => review::answer_lines(&host()?)?,
        CliCommand::Host(HostCommand::Run { command }) => return run::record(&host()?, &command),
        CliCommand::Host(HostCommand::Trust) => setup::trust(&machine)?,
        CliCommand::Host(HostCommand::Uninstall { agent }) => {
            setup::uninstall(&machine, agent.as_deref())?
        }
        CliCommand::Ledger(LedgerCommand::Verify(Verify {
            base: Some(base), ..
        })) => host()?.verify_change(&machine.here(), arguments, &base)?,
        CliCommand::Ledger(LedgerCommand::Verify(Verify {
            attestation: None, ..
        })) => host()?.verify(&machine.here(), arguments)?,
        CliCommand::Consent(_) | CliCommand::Ledger(_) | CliCommand::Share(_) => {
            host()?.verb(&machine.here(), arguments)?
        }
    };
    Ok(finish(&reply))
}

fn finish(reply: &Reply) -> ExitCode {
    ExitCode::from(output::print(reply).map_or(Exit::Error, |()| reply.exit) as u8)
}

fn redact(host: &NativeHost, personal: bool) -> Result<Reply> {
    host.redact(
        personal,
        Source(Box::new(io::stdin())),
        Sink(Box::new(io::stdout())),
    )?;
    Ok(Reply::default())
}

fn completions(shell: &str) -> Result<Reply> {
    let mut script = Vec::new();
    let shell: clap_complete::Shell = shell.parse().map_err(Error::invalid)?;
    let agents = Vec::from_iter(HookAgent::all().map(HookAgent::name));
    let offer_agents =
        |command: Command| command.mut_arg("agent", |agent| agent.value_parser(agents.clone()));
    let mut command = (Cli::command().mut_subcommand("install", offer_agents))
        .mut_subcommand("uninstall", offer_agents);
    clap_complete::generate(shell, &mut command, "proctor", &mut script);
    Ok(Reply::text(String::from_utf8(script)?))
}

/// All that the host reads of a request or an event: enough to choose the job and its workspace.
#[derive(Default, Deserialize)]
struct Routing {
    cwd: Option<PathBuf>,
    hook_event_name: Option<String>,
    transcript_path: Option<PathBuf>,
    agent_transcript_path: Option<PathBuf>,
}

impl Routing {
    fn of(json: &[u8]) -> serde_json::Result<Self> {
        read_json(json)
    }

    fn place(&self, machine: &Machine) -> crate::Place {
        machine.place(self.cwd.as_ref().unwrap_or(&machine.cwd))
    }
}

fn read_json<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json))
}
