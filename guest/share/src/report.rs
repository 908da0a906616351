//! What the agents did in every repository since a time, with what needs the person first.

use std::cmp::Reverse;

use proctor_base::text::count;
use proctor_base::{Job, Result, digest};
use proctor_evidence::Status;
use proctor_ledger::{SessionReport, SessionVerdict};
use proctor_review::{Permission, Reported};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Report {
    /// Epoch milliseconds, as all times here.
    pub since: u64,
    pub until: u64,
    /// The most urgent first.
    pub sessions: Vec<Session>,
    /// Sessions that changed nothing, and had nothing stopped.
    pub quiet_sessions: usize,
}

/// One session's work in one tree.
#[derive(Debug, Default, Serialize)]
pub struct Session {
    pub id: String,
    /// With `~` for the home folder. It may have been removed since.
    pub tree: String,
    pub last_active_at: u64,
    pub needs_you: bool,
    /// `None` if the work was never judged, as when the session was killed.
    pub status: Option<Status>,
    pub summary: String,
    pub reasons: Vec<String>,
    pub test_changes: Vec<String>,
    /// What was stopped or was dangerous, the most urgent first.
    pub calls: Vec<Call>,
}

/// A call, or the last of several equal ones.
#[derive(Debug, Serialize)]
pub struct Call {
    /// What `approve` takes.
    pub id: String,
    pub at: u64,
    pub label: String,
    pub state: CallState,
    pub times: usize,
    pub hazards: Vec<String>,
    pub reason: String,
}

/// In order of urgency.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CallState {
    /// It was denied, and `approve` would let it through.
    Waiting,
    Ran,
    /// It was allowed or left to a prompt, and the client reported no result.
    Unknown,
    Stopped,
}

impl CallState {
    pub fn words(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Ran => "ran",
            Self::Unknown => "not seen to run",
            Self::Stopped => "stopped",
        }
    }
}

impl Call {
    /// Its hazards or, with none, why it was stopped.
    pub fn why(&self) -> String {
        if self.hazards.is_empty() {
            self.reason.clone()
        } else {
            // A hazard ends with its target, which is often the whole command.
            let repeated = format!(": {}", self.label);
            let hazards = self
                .hazards
                .iter()
                .map(|it| it.strip_suffix(&repeated).unwrap_or(it));
            Vec::from_iter(hazards).join("; ")
        }
    }
}

impl Session {
    fn judged(report: SessionReport) -> Self {
        let mut session = Self {
            id: report.session,
            tree: report.tree,
            last_active_at: report.last_active_at,
            ..Self::default()
        };
        if let Some(SessionVerdict {
            status,
            summary,
            reasons,
            test_changes,
            ..
        }) = report.verdict
        {
            session.status = Some(status);
            (session.summary, session.reasons, session.test_changes) =
                (summary, reasons, test_changes);
        }
        if report.has_unjudged_work {
            // An earlier pass says nothing of what came after it.
            (session.status, session.reasons) = (None, Vec::new());
            session.summary = "Its last turn is still running, or was cut off. `proctor status` in its folder judges the work.".into();
        }
        session
    }

    fn add(
        &mut self,
        Reported {
            logged,
            ran,
            waiting,
        }: Reported,
    ) {
        let state = match logged.outcome {
            _ if ran => CallState::Ran,
            _ if waiting => CallState::Waiting,
            Permission::Deny => CallState::Stopped,
            Permission::Allow | Permission::Ask => CallState::Unknown,
        };
        // Each waiting call has an id of its own to approve. Earlier tries of it add nothing.
        let repeats = |earlier: &mut Call| {
            earlier.label == logged.label
                && match state {
                    CallState::Waiting => earlier.state == CallState::Stopped,
                    _ => earlier.state == state,
                }
        };
        let earlier: usize = self
            .calls
            .extract_if(.., repeats)
            .map(|call| call.times)
            .sum();
        self.last_active_at = self.last_active_at.max(logged.at);
        self.calls.push(Call {
            id: logged.id,
            at: logged.at,
            label: logged.label,
            state,
            times: earlier + 1,
            hazards: logged.hazards,
            reason: logged.reason,
        });
    }

    /// Lower is more urgent. `None` needs nobody.
    fn urgency(&self) -> Option<usize> {
        let has = |state| self.calls.iter().any(|call| call.state == state);
        let is_unproven = self.status != Some(Status::Passed) && !self.summary.is_empty();
        let causes = [
            has(CallState::Waiting),
            self.status == Some(Status::Failed),
            self.calls
                .iter()
                .any(|call| call.state == CallState::Ran && !call.hazards.is_empty()),
            is_unproven,
        ];
        causes.into_iter().position(|holds| holds)
    }
}

impl Report {
    pub fn since(job: Job, since: u64) -> Result<Self> {
        // Each under its session's digest and its workspace's id, as the reviewer's log names them.
        let mut sessions: Vec<((String, String), Session)> =
            proctor_ledger::sessions_since(job, since)?
                .into_iter()
                .map(|it| {
                    (
                        (it.session_id.clone(), it.workspace_id.clone()),
                        Session::judged(it),
                    )
                })
                .collect();
        for decision in proctor_review::decisions_since(job, since)? {
            let logged = &decision.logged;
            let key = (logged.session.clone(), digest::id(&[&logged.tree]));
            let position = sessions
                .iter()
                .position(|(known, _)| *known == key)
                .unwrap_or_else(|| {
                    let (id, tree) = (
                        logged.session.clone(),
                        logged.tree.abbreviated(&job.context.home),
                    );
                    sessions.push((
                        key,
                        Session {
                            id,
                            tree,
                            ..Session::default()
                        },
                    ));
                    sessions.len() - 1
                });
            sessions[position].1.add(decision);
        }
        let (quiet, mut sessions): (Vec<_>, Vec<_>) =
            (sessions.into_iter().map(|(_, session)| session))
                .partition(|session| session.summary.is_empty() && session.calls.is_empty());
        for session in &mut sessions {
            session.needs_you = session.urgency().is_some();
            session.calls.sort_by_key(|call| call.state);
        }
        sessions.sort_by_key(|it| (!it.needs_you, it.urgency(), Reverse(it.last_active_at)));
        Ok(Self {
            since,
            until: job.clock.now_ms(),
            sessions,
            quiet_sessions: quiet.len(),
        })
    }

    pub fn waiting(&self) -> impl Iterator<Item = (&Session, &Call)> {
        let calls = self
            .sessions
            .iter()
            .flat_map(|session| session.calls.iter().map(move |call| (session, call)));
        calls.filter(|(_, call)| call.state == CallState::Waiting)
    }

    /// Such as "2 of 5 sessions need you".
    pub fn headline(&self) -> String {
        let all = self.sessions.len() + self.quiet_sessions;
        match (self.sessions.iter().filter(|it| it.needs_you).count(), all) {
            (_, 0) => "No agent has worked".to_owned(),
            (0, 1) => "1 session, and it does not need you".to_owned(),
            (0, _) => format!("{all} sessions, and none needs you"),
            (1, 1) => "1 session needs you".to_owned(),
            (1, _) => format!("1 of {all} sessions needs you"),
            (urgent, _) => format!("{urgent} of {all} sessions need you"),
        }
    }

    /// Such as "3 hours ago". The guest knows no time zone.
    pub fn ago(&self, time: u64) -> String {
        match (self.until.saturating_sub(time) / 60_000) as usize {
            0 => "just now".to_owned(),
            minutes @ ..120 => format!("{} ago", count(minutes, "minute")),
            minutes @ ..2880 => format!("{} ago", count(minutes / 60, "hour")),
            minutes => format!("{} ago", count(minutes / 1440, "day")),
        }
    }
}
