//! What the agent spent on a task, and how its turns ended.

use proctor_base::records::{Record, Table};
use proctor_base::text;
pub use proctor_session::Usage;
use proctor_session::{Event, EventKind, TurnEnd};
use serde::{Deserialize, Serialize};

/// Routes in one total. Further ones are summed under an empty name.
const MAX_ROUTES: usize = 64;
const MAX_NAME_CHARS: usize = 128;

/// How the agent's last turn ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Execution {
    /// It has not.
    #[default]
    Active,
    /// The agent chose to stop.
    Ended,
    /// It was interrupted.
    Aborted,
    /// It could not go on.
    Blocked,
}

/// What the agent spent on a task, and how it was rated.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effort {
    /// The session that last worked on it.
    pub session: Option<String>,
    /// The first and last `seq` seen of that session.
    pub seq_range: Option<(u64, u64)>,
    /// Totals by route, with exact and estimated numbers apart.
    pub routes: Vec<RouteTotal>,
    /// Messages rated up.
    pub rated_up: u64,
    /// Messages rated down.
    pub rated_down: u64,
}

/// The sum of one route's model calls.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RouteTotal {
    /// How many calls.
    pub calls: u64,
    /// Their route and tokens.
    #[serde(flatten)]
    pub usage: Usage,
}

/// The work on one contract, or on the whole workspace.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub effort: Effort,
    pub execution: Execution,
    /// The revision whose export a human approved.
    pub exported: Option<u64>,
    /// The revision that a turn left passed, and the digest of that turn's session.
    pub passed: Option<(u64, String)>,
}

impl Record for Work {
    const TABLE: Table = Table::Activity;
}

impl Work {
    pub fn apply(&mut self, event: &Event) {
        let session = Some(text::label(&event.session, MAX_NAME_CHARS));
        let takes_over = match &event.what {
            EventKind::TurnStarted | EventKind::TurnEnded { .. } => true,
            EventKind::CallEnded { .. } => self.effort.session.is_none(),
            _ => false,
        };
        if takes_over && self.effort.session != session {
            (self.effort.session, self.effort.seq_range) = (session.clone(), None);
        }
        // A client may log the person's own subcommands. If they counted, previewing an export would change its digest.
        if let Some(seq) = event.seq
            && self.effort.session == session
            && event.what != EventKind::Other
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
