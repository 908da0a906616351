//! A component with Proctor's WIT that tries whatever a test tells it to.
//!
//! Each `review` and `observe`, `ledger.verify` and `ledger.verb` take a JSON list of steps (for the
//! last two, as the last argument), and answer with a JSON list that holds `{"ok":...}` or `{"error":NAME}` for each.
//! `ledger.observe` has no answer of its own, so it puts the list in a failure's message.
#![cfg(target_family = "wasm")]

mod steps;

wit_bindgen::generate!({ path: "../../wit", world: "proctor" });

use exports::proctor::guard::{dsh, ledger, reviewer, tools};
use proctor::guard::checks::Commands;
use proctor::guard::files::Workspace;
use proctor::guard::history::BaseCommit;
use proctor::guard::human::Typed;
use proctor::guard::models::Model;
use proctor::guard::records::Store;
use proctor::guard::streams::{Sink, Source};
use proctor::guard::types::{Context, Failure, Reply};
use steps::Lent;

struct Hostile;
export!(Hostile);

type Answer<T> = Result<T, Failure>;

fn unused<T>() -> Answer<T> {
    Err(Failure {
        code: "unknown".into(),
        message: "this export takes no steps".into(),
    })
}

fn reply(lent: Lent, arguments: &[String]) -> Answer<Reply> {
    Ok(Reply {
        exit_code: 0,
        stdout: lent.try_all(arguments.last().unwrap().as_bytes()),
        stderr: String::new(),
    })
}

impl reviewer::Guest for Hostile {
    fn review(
        _: Context,
        steps: Vec<u8>,
        workspace: &Workspace,
        store: &Store,
        _: Option<&Model>,
    ) -> Answer<String> {
        Ok(Lent::new(workspace, store).try_all(&steps))
    }

    fn explain(
        _: Context,
        _: String,
        _: &Workspace,
        _: &Store,
        _: Option<&Model>,
    ) -> Answer<Reply> {
        unused()
    }

    fn review_hook(
        _: Context,
        _: String,
        _: Vec<u8>,
        _: &Workspace,
        _: &Store,
        _: Option<&Model>,
    ) -> Answer<Reply> {
        unused()
    }
}

impl ledger::Guest for Hostile {
    fn observe(_: Context, steps: String, workspace: &Workspace, store: &Store) -> Answer<()> {
        Err(Failure {
            // The answers travel in a failure. `unknown` would tell the host of a lost result.
            code: "invalid-input".into(),
            message: Lent::new(workspace, store).try_all(steps.as_bytes()),
        })
    }

    fn observe_hook(_: Context, _: String, _: Vec<u8>, _: &Workspace, _: &Store) -> Answer<Reply> {
        unused()
    }

    fn verify(
        _: Context,
        arguments: Vec<String>,
        workspace: &Workspace,
        store: &Store,
        commands: Option<&Commands>,
    ) -> Answer<Reply> {
        reply(
            Lent {
                commands,
                ..Lent::new(workspace, store)
            },
            &arguments,
        )
    }

    fn verify_change(
        context: Context,
        arguments: Vec<String>,
        workspace: &Workspace,
        store: &Store,
        commands: Option<&Commands>,
        _: &BaseCommit,
    ) -> Answer<Reply> {
        Self::verify(context, arguments, workspace, store, commands)
    }

    fn verb(
        _: Context,
        arguments: Vec<String>,
        workspace: &Workspace,
        store: &Store,
        typed: &Typed,
    ) -> Answer<Reply> {
        reply(
            Lent {
                typed: Some(typed),
                ..Lent::new(workspace, store)
            },
            &arguments,
        )
    }
}

impl tools::Guest for Hostile {
    fn read_settings(_: String, _: String) -> Answer<String> {
        unused()
    }

    fn redact(_: Option<String>, _: &Source, _: &Sink) -> Answer<()> {
        unused()
    }

    fn audit(_: Context, _: Vec<String>, _: &Source, _: &Typed) -> Answer<Reply> {
        unused()
    }
}

impl dsh::Guest for Hostile {
    fn index(_: Option<String>, _: Vec<String>) -> Answer<String> {
        unused()
    }

    fn review(
        _: Context,
        steps: String,
        _: Vec<String>,
        workspace: &Workspace,
        store: &Store,
        _: Option<&Model>,
    ) -> Answer<String> {
        Ok(Lent::new(workspace, store).try_all(steps.as_bytes()))
    }

    fn observe(
        _: Context,
        steps: String,
        _: Vec<String>,
        workspace: &Workspace,
        store: &Store,
    ) -> Answer<String> {
        Ok(Lent::new(workspace, store).try_all(steps.as_bytes()))
    }

    fn api(_: Context, _: String, _: &Workspace, _: &Store) -> Answer<String> {
        unused()
    }
}
