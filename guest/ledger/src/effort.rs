//! What is kept of sessions and of the work on each contract: marks, turns, tokens and ratings.

use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result, text};
use serde::{Deserialize, Serialize};

use crate::book::{self, LedgerTransaction, RecordKind};
use crate::{Contract, Effort, Event, EventKind, Execution, RouteTotal, TurnEnd, Usage};
use proctor_evidence::model::run::ContentVersion;

/// Routes in one total. Further ones are summed under an empty name.
pub(crate) const MAX_ROUTES: usize = 64;
const MAX_NAME_CHARS: usize = 128;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Session {
    /// The highest `seq` that was applied.
    pub mark: Option<u64>,
    /// Its `seq`s count a log's entries, so a jump is a gap. Those of tokens and ratings only need to rise.
    dense: bool,
    /// How many runs the workspace had when the session's first turn started.
    pub runs_before: Option<u64>,
    pub turn: Turn,
}

impl Record for Session {
    const TABLE: Table = Table::Activity;
}

/// What the finish gate needs to know of the present turn.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Turn {
    /// The content at its start, if the gate was on.
    pub start: ContentVersion,
    /// The agent did something that may have changed files.
    pub acted: bool,
    pub times_sent_back: u32,
}

/// Where an event stands in its session.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arrival {
    Next,
    Repeat,
    AfterGap,
}

impl Session {
    pub(crate) fn key(job: Job, session: &str) -> String {
        RecordKind::Sessions.named(job, &[session])
    }

    /// Moves the high-water mark.
    pub(crate) fn admit(&mut self, event: &Event) -> Arrival {
        let Some(seq) = event.seq else {
            return Arrival::Next;
        };
        if self.mark.is_some_and(|mark| seq <= mark) {
            return Arrival::Repeat;
        }
        self.dense |= !matches!(event.what, EventKind::Usage(_) | EventKind::Rating { .. });
        match self.mark.replace(seq) {
            Some(mark) if self.dense && seq - mark > 1 => Arrival::AfterGap,
            _ => Arrival::Next,
        }
    }
}

/// The work on one contract, or on the whole workspace.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Work {
    pub effort: Effort,
    pub execution: Execution,
    /// The revision whose export a human approved.
    pub exported: Option<u64>,
}

impl Record for Work {
    const TABLE: Table = Table::Activity;
}

impl Work {
    pub(crate) fn key(job: Job, contract: Option<&Contract>) -> String {
        RecordKind::Efforts.named(job, &[contract.map_or("", |contract| &contract.id)])
    }

    pub(crate) fn read(job: Job, contract: Option<&Contract>) -> Result<Self> {
        book::read(job, &Self::key(job, contract)).map(Option::unwrap_or_default)
    }

    /// Counts an event for the workspace, and for the contract unless it is older than that.
    pub(crate) fn count(
        book: &mut LedgerTransaction,
        contract: Option<&Contract>,
        event: &Event,
    ) -> Result<()> {
        let contract =
            contract.filter(|contract| event.time.is_none_or(|time| time >= contract.created_at));
        [None]
            .into_iter()
            .chain(contract.map(Some))
            .try_for_each(|owner| {
                book.edit(&Self::key(book.job, owner), |work: &mut Self| {
                    work.apply(event)
                })
            })
    }

    pub(crate) fn apply(&mut self, event: &Event) {
        let session = Some(text::label(&event.session, MAX_NAME_CHARS));
        let takes_over = match &event.what {
            EventKind::TurnStarted | EventKind::TurnEnded { .. } => true,
            EventKind::CallEnded { .. } => self.effort.session.is_none(),
            _ => false,
        };
        if takes_over && self.effort.session != session {
            (self.effort.session, self.effort.seq_range) = (session.clone(), None);
        }
        // A client may log the human's own verbs. If they counted, previewing an export would change its digest.
        if let Some(seq) = event
            .seq
            .filter(|_| self.effort.session == session && event.what != EventKind::Other)
        {
            self.effort.seq_range =
                Some((self.effort.seq_range.map_or(seq, |(first, _)| first), seq));
        }
        match &event.what {
            EventKind::TurnStarted => self.execution = Execution::Active,
            EventKind::TurnEnded {
                reason: TurnEnd::Completed,
            } => self.execution = Execution::Ended,
            EventKind::TurnEnded {
                reason: TurnEnd::Aborted,
            } => self.execution = Execution::Aborted,
            EventKind::TurnEnded {
                reason: TurnEnd::Blocked,
            } => self.execution = Execution::Blocked,
            EventKind::Usage(usage) => self.spend(usage),
            EventKind::Rating { positive: true } => self.effort.rated_up += 1,
            EventKind::Rating { positive: false } => self.effort.rated_down += 1,
            _ => {}
        }
    }

    fn spend(&mut self, spent: &Usage) {
        let routes = &mut self.effort.routes;
        let find = |routes: &[RouteTotal], route: &Usage| {
            let name =
                |usage: &Usage| (usage.provider.clone(), usage.model.clone(), usage.estimated);
            routes
                .iter()
                .position(|total| name(&total.usage) == name(route))
        };
        let unnamed = Usage {
            estimated: spent.estimated,
            ..Usage::default()
        };
        let [provider, model] =
            [&spent.provider, &spent.model].map(|name| text::label(name, MAX_NAME_CHARS));
        let named = Usage {
            provider,
            model,
            ..unnamed.clone()
        };
        let route = if routes.len() < MAX_ROUTES || find(routes, &named).is_some() {
            named
        } else {
            unnamed
        };
        let index = find(routes, &route).unwrap_or_else(|| {
            routes.push(RouteTotal {
                calls: 0,
                usage: route,
            });
            routes.len() - 1
        });
        let RouteTotal { calls, usage } = &mut routes[index];
        *calls += 1;
        usage.input_tokens = usage.input_tokens.saturating_add(spent.input_tokens);
        usage.output_tokens = usage.output_tokens.saturating_add(spent.output_tokens);
        usage.cache_tokens = usage.cache_tokens.saturating_add(spent.cache_tokens);
    }
}

/// The highest `seq` that was recorded for a session.
pub fn high_water_mark(job: Job, session: &str) -> Result<Option<u64>> {
    Ok(book::read::<Session>(job, &Session::key(job, session))?.and_then(|session| session.mark))
}

/// What agents spent in this workspace, under any contract or none.
pub fn total_usage(job: Job) -> Result<Vec<RouteTotal>> {
    Ok(Work::read(job, None)?.effort.routes)
}

/// Notes that a human approved an export of this contract.
pub fn mark_exported(job: Job, id: &str) -> Result<()> {
    let contract = crate::contracts::get(job, Some(id))?;
    let key = Work::key(job, Some(&contract));
    LedgerTransaction::change(job, |book| {
        book.edit(&key, |work: &mut Work| {
            work.exported = Some(contract.revision)
        })
    })
}
