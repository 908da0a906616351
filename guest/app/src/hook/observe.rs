//! What each hook event means for the ledger and for the record of the user's words.

use proctor_agents::hook::{Directive, HookAnswer, HookEvent, HookEventKind, HookProtocol};
use proctor_base::heartbeat::Heartbeat;
use proctor_base::{Job, Reply, Result};
use proctor_review::record_instruction;
use proctor_session::{Event, EventKind, Source, TurnEnd};

use crate::hook::transcript::{self, GrantedFiles};
use crate::hook::{authority, constraints, turn};

/// Records an event. Only the start and the end of a turn have an answer.
pub fn observe(job: Job, agent: &str, event: &[u8]) -> Result<Reply> {
    let protocol = proctor_agents::hooks_of(agent)?;
    let event = protocol.parse(event, &GrantedFiles(job))?;
    let observer = Observer {
        job,
        agent,
        protocol,
        event: &event,
    };
    Ok(protocol.answer(&event, observer.observe()?))
}

struct Observer<'a> {
    job: Job<'a>,
    agent: &'a str,
    protocol: &'a dyn HookProtocol,
    event: &'a HookEvent,
}

impl Observer<'_> {
    fn observe(&self) -> Result<HookAnswer> {
        let (job, session) = (self.job, &self.event.session);
        match self.event.kind.clone() {
            HookEventKind::Prompt { text, from_user } => return self.prompt(&text, from_user),
            HookEventKind::CallProposed(proposed) if proposed.reports_end => {
                if let Some(prompt) = &proposed.scheduled_prompt {
                    authority::note_scheduled_prompt(job, prompt)?;
                }
                constraints::call_starts(job, session)?;
                self.beat()?;
                let call = proposed.call;
                self.tell_ledger(EventKind::CallStarted { call })?;
            }
            HookEventKind::CallEnded {
                call,
                result,
                user_answers,
            } => {
                for answer in user_answers {
                    record_instruction(job, session, Source::User, &answer)?;
                }
                self.tell_ledger(EventKind::CallEnded { call, result })?;
            }
            HookEventKind::Stopping {
                last_message,
                background_work,
            } => return self.stop(last_message.as_deref(), background_work),
            // A sub-agent has only a part of the task, so the gate waits for its root.
            HookEventKind::SubagentStopped => self.count_tokens()?,
            HookEventKind::TurnAborted => self.turn_ends(TurnEnd::Aborted)?,
            HookEventKind::SessionEnded => {
                self.session_ends()?;
                self.in_workspace(|| proctor_ledger::session_ended(job))?;
            }
            HookEventKind::CallProposed(_) | HookEventKind::Other => {}
        }
        Ok(HookAnswer::default())
    }

    fn prompt(&self, text: &str, from_user: bool) -> Result<HookAnswer> {
        let (job, session) = (self.job, &self.event.session);
        // Whoever wrote the prompt, an agent now works in the workspace.
        let constraints = constraints::turn_starts(job, session)?;
        if !from_user || !authority::is_from_the_user(job, text)? {
            return Ok(HookAnswer::default());
        }
        proctor_review::record_instruction_files(job, session, &constraints)?;
        record_instruction(job, session, Source::User, text)?;
        self.tell_ledger(EventKind::TurnStarted)?;
        self.in_workspace(|| turn::starts(job, session))
    }

    fn stop(&self, last_message: Option<&str>, background_work: bool) -> Result<HookAnswer> {
        let (job, session) = (self.job, &self.event.session);
        let answer = self.in_workspace(|| {
            Ok(turn::wants_to_end(
                job,
                session,
                last_message,
                background_work,
            ))
        })?;
        if !matches!(answer.directive, Some(Directive::KeepWorking(_))) {
            self.turn_ends(TurnEnd::Completed)?;
        }
        Ok(answer)
    }

    fn turn_ends(&self, reason: TurnEnd) -> Result<()> {
        self.tell_ledger(EventKind::TurnEnded { reason })?;
        self.session_ends()
    }

    fn session_ends(&self) -> Result<()> {
        constraints::turn_ends(self.job, &self.event.session)?;
        self.count_tokens()
    }

    fn count_tokens(&self) -> Result<()> {
        let Some(path) = &self.event.transcript else {
            return Ok(());
        };
        self.in_workspace(|| transcript::record_usage(self.job, self.protocol, path))
    }

    fn beat(&self) -> Result<()> {
        let (key, now) = (Heartbeat::key(self.agent), self.job.clock.now_ms());
        match self.job.records.get::<Heartbeat>(&key)? {
            Some(last) if now.abs_diff(last.value.at) < Heartbeat::INTERVAL_MS => Ok(()),
            _ => self.job.records.put(&key, &Heartbeat { at: now }),
        }
    }

    fn tell_ledger(&self, what: EventKind) -> Result<()> {
        let event = Event::live(&self.event.session, what);
        self.in_workspace(|| proctor_ledger::observe(self.job, std::slice::from_ref(&event)))?;
        proctor_review::observe(self.job, &event)
    }

    /// A session in the home folder has no workspace to keep a ledger for.
    fn in_workspace<T: Default>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        match self.job.context.root {
            Some(_) => work(),
            None => Ok(T::default()),
        }
    }
}
