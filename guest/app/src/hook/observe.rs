//! What each hook event means for the ledger and for the record of the user's words.

use proctor_base::heartbeat::Heartbeat;
use proctor_base::{Job, Reply, Result, digest};
use proctor_cli::Client;
use proctor_ledger::{Call, CallResult, EventKind, TurnEnd};
use proctor_review::{Source, record_instruction};
use serde_json::json;

use crate::hook::event::{Event, Kind};
use crate::hook::{authority, constraints, questions, transcript};
use proctor_agents::claude_code::results as claude_code;
use proctor_agents::codex::results as codex;

/// Enough of the workspace's decisions to find a session's last one among those of its neighbours.
const RECENT_DECISIONS: usize = 32;

/// Records an event. The reply is empty, unless the finish gate sends the agent back.
pub fn observe(job: Job, client: Client, event: &[u8]) -> Result<Reply> {
    let observer = Observer {
        job,
        client,
        event: Event::parse(event)?,
    };
    match observer.event.kind {
        Kind::UserPromptSubmit => observer.prompt()?,
        Kind::PreToolUse => observer.call_starts()?,
        Kind::PostToolUse | Kind::PostToolUseFailure => observer.call_ends()?,
        Kind::Stop => return observer.stop(),
        // A sub-agent has only a part of the task, so the gate waits for its root.
        Kind::SubagentStop => observer.count_tokens()?,
        Kind::Interrupt => observer.turn_ends(TurnEnd::Aborted)?,
        Kind::SessionEnd => observer.session_ends()?,
        Kind::PermissionRequest | Kind::Other => {}
    }
    Ok(Reply::default())
}

struct Observer<'a> {
    job: Job<'a>,
    client: Client,
    event: Event,
}

impl Observer<'_> {
    fn prompt(&self) -> Result<()> {
        let Self { job, event, .. } = self;
        // Whoever wrote the prompt, an agent now works in the workspace.
        let constraints = constraints::turn_starts(*job, &event.session_id)?;
        if !authority::is_from_the_user(*job, event)? {
            return Ok(());
        }
        if let Some(text) = constraints {
            record_instruction(*job, &event.session_id, Source::Constraint, &text)?;
        }
        record_instruction(*job, &event.session_id, Source::User, &event.prompt)?;
        self.tell_ledger(EventKind::TurnStarted)
    }

    fn call_starts(&self) -> Result<()> {
        if self.event.review_only {
            return Ok(());
        }
        authority::note_scheduled_prompt(self.job, &self.event)?;
        constraints::call_starts(self.job, &self.event.session_id)?;
        self.beat()?;
        self.tell_ledger(EventKind::CallStarted { call: self.call() })
    }

    fn call_ends(&self) -> Result<()> {
        for answer in questions::answers(&self.event) {
            record_instruction(self.job, &self.event.session_id, Source::User, &answer)?;
        }
        let (call, result) = match self.client {
            Client::Codex if self.event.kind == Kind::PostToolUse => self.codex_ending(),
            _ => (self.call(), self.claude_code_result()),
        };
        self.tell_ledger(EventKind::CallEnded { call, result })
    }

    fn call(&self) -> Call {
        Call {
            id: self.event.tool_use_id.clone(),
            tool: self.event.tool_name.clone(),
            arguments: self.event.tool_input.clone(),
            cwd: None,
            // Older releases send the session's folder whatever the command's own is.
            folder_uncertain: self.client == Client::Codex,
            ..Call::default()
        }
    }

    fn claude_code_result(&self) -> CallResult {
        let event = &self.event;
        let mut result = match event.kind {
            Kind::PostToolUse => claude_code::success(&event.tool_response),
            _ => claude_code::failure(event.error.as_str().unwrap_or_default()),
        };
        result.interrupted |= event.is_interrupt == Some(true);
        result.background |= event.tool_input["run_in_background"] == true;
        result.exit_code = result
            .exit_code
            .filter(|_| !result.interrupted && !result.background);
        result
    }

    fn codex_ending(&self) -> (Call, CallResult) {
        let Event {
            tool_name,
            tool_use_id,
            tool_input,
            tool_response,
            ..
        } = &self.event;
        let rollout = self.event.transcript().filter(|_| tool_name == "Bash");
        match rollout.and_then(|path| transcript::execution(self.job, path, tool_use_id)) {
            Some(recorded) => recorded,
            None => (
                self.call(),
                codex::result(
                    tool_input["command"].as_str().unwrap_or_default(),
                    tool_response,
                ),
            ),
        }
    }

    fn stop(&self) -> Result<Reply> {
        let Self { job, event, .. } = self;
        if job.settings.verification.finish_gate
            && job.context.root.is_some()
            && !self.breaker_tripped()?
            && let Some(reason) = proctor_ledger::gate(
                *job,
                &event.session_id,
                event.last_assistant_message.as_deref(),
            )?
        {
            return Ok(Reply::json(
                &json!({ "decision": "block", "reason": reason }),
            ));
        }
        self.turn_ends(TurnEnd::Completed)
            .map(|()| Reply::default())
    }

    /// No hook can end a turn of Codex: the agent is told to stop, and the gate must then let it.
    fn breaker_tripped(&self) -> Result<bool> {
        let session = digest::id(&[&self.event.session_id]);
        let recent = proctor_review::recent_decisions(self.job, RECENT_DECISIONS)?;
        Ok(recent
            .iter()
            .find(|decision| decision.session == session)
            .is_some_and(|decision| decision.stop_turn))
    }

    fn turn_ends(&self, reason: TurnEnd) -> Result<()> {
        self.tell_ledger(EventKind::TurnEnded { reason })?;
        self.session_ends()
    }

    fn session_ends(&self) -> Result<()> {
        constraints::turn_ends(self.job, &self.event.session_id)?;
        self.count_tokens()
    }

    fn count_tokens(&self) -> Result<()> {
        let log = self
            .event
            .transcript()
            .filter(|_| self.job.context.root.is_some());
        log.map_or(Ok(()), |path| {
            transcript::record_usage(self.job, self.client, path)
        })
    }

    fn beat(&self) -> Result<()> {
        let (key, now) = (Heartbeat::key(self.client.name()), self.job.clock.now_ms());
        match self.job.records.get::<Heartbeat>(&key)? {
            Some(last) if now.abs_diff(last.value.at) < Heartbeat::INTERVAL_MS => Ok(()),
            _ => self.job.records.put(&key, &Heartbeat { at: now }),
        }
    }

    /// A session in the home folder has no workspace to keep a ledger for.
    fn tell_ledger(&self, what: EventKind) -> Result<()> {
        let event = proctor_ledger::Event::live(&self.event.session_id, what);
        self.job
            .context
            .root
            .as_ref()
            .map_or(Ok(()), |_| proctor_ledger::observe(self.job, &[event]))
    }
}
