//! The exports that every host may call.

use proctor_base::{Error, Settings};

use crate::Proctor;
use crate::bindings::exports::proctor::guard::{ledger, reviewer, tools};
use crate::call::{unpack, with_job};
use crate::capabilities::as_port;
use crate::wit::checks::Commands;
use crate::wit::files::Workspace;
use crate::wit::history::BaseCommit;
use crate::wit::human::Typed;
use crate::wit::models::Model;
use crate::wit::records::Store;
use crate::wit::streams::{Sink, Source};
use crate::wit::types::{Context, Failure, Reply};

impl reviewer::Guest for Proctor {
    fn review(
        context: Context,
        request: Vec<u8>,
        workspace: &Workspace,
        store: &Store,
        model: Option<&Model>,
    ) -> Result<String, Failure> {
        with_job(context, workspace, store, |job| {
            Ok(proctor_app::review::review_json(
                job,
                as_port(model),
                &request,
            ))
        })
    }

    fn explain(
        context: Context,
        command: String,
        workspace: &Workspace,
        store: &Store,
        model: Option<&Model>,
    ) -> Result<Reply, Failure> {
        with_job(context, workspace, store, |job| {
            proctor_app::commands::consent::explain(job, as_port(model), &command)
        })
    }

    fn review_hook(
        context: Context,
        agent: String,
        event: Vec<u8>,
        workspace: &Workspace,
        store: &Store,
        model: Option<&Model>,
    ) -> Result<Reply, Failure> {
        with_job(context, workspace, store, |job| {
            proctor_app::hook::review(job, as_port(model), &agent, &event)
        })
    }
}

impl ledger::Guest for Proctor {
    fn observe(
        context: Context,
        event: String,
        workspace: &Workspace,
        store: &Store,
    ) -> Result<(), Failure> {
        with_job(context, workspace, store, |job| {
            proctor_app::observe::observe_json(job, &event)
        })
    }

    fn observe_hook(
        context: Context,
        agent: String,
        event: Vec<u8>,
        workspace: &Workspace,
        store: &Store,
    ) -> Result<Reply, Failure> {
        with_job(context, workspace, store, |job| {
            proctor_app::hook::observe(job, &agent, &event)
        })
    }

    fn verify(
        context: Context,
        arguments: Vec<String>,
        workspace: &Workspace,
        store: &Store,
        commands: Option<&Commands>,
    ) -> Result<Reply, Failure> {
        with_job(context, workspace, store, |job| {
            proctor_app::commands::run_verify(
                job,
                commands.map(|commands| commands as _),
                None,
                &arguments,
            )
        })
    }

    fn verify_change(
        context: Context,
        arguments: Vec<String>,
        workspace: &Workspace,
        store: &Store,
        commands: Option<&Commands>,
        base: &BaseCommit,
    ) -> Result<Reply, Failure> {
        let commands = commands.map(|commands| commands as &dyn proctor_base::ports::Commands);
        with_job(context, workspace, store, |job| {
            proctor_app::commands::run_verify(job, commands, Some(base), &arguments)
        })
    }

    fn verb(
        context: Context,
        arguments: Vec<String>,
        workspace: &Workspace,
        store: &Store,
        typed: &Typed,
    ) -> Result<Reply, Failure> {
        with_job(context, workspace, store, |job| {
            proctor_app::commands::run_subcommand(job, typed, &arguments)
        })
    }
}

impl tools::Guest for Proctor {
    fn read_settings(toml: String, overrides: String) -> Result<String, Failure> {
        let overrides = serde_json::from_str(&overrides)
            .map_err(|error| Error::invalid(format!("settings: {error}")))?;
        Ok(proctor_base::text::json(&Settings::read(&toml, overrides)?))
    }

    fn redact(personal_home: Option<String>, input: &Source, output: &Sink) -> Result<(), Failure> {
        let copied = proctor_redact::redact_stream(personal_home.as_deref(), input, output);
        Ok(copied.map_err(|error| Error::invalid(error.to_string()))?)
    }

    fn audit(
        context: Context,
        arguments: Vec<String>,
        log: &Source,
        typed: &Typed,
    ) -> Result<Reply, Failure> {
        let (context, settings) = unpack(context)?;
        Ok(proctor_app::commands::run_audit(&context, &settings, log, typed, &arguments)?.into())
    }
}
