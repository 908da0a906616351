//! What has been learnt about an action so far, and the verdict that follows.

use std::fmt::Display;

use proctor_base::settings::Triage;

use crate::{Hazard, HazardKind, Judgement, RuleResult};

/// Hazards named for one action.
pub const MAX_HAZARDS: usize = 16;

/// How the command being judged was reached.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mode {
    /// A standing grant covers it.
    pub(crate) granted: bool,
    /// It is only text that looks like a command, so it may not run at all, or run on another machine.
    pub(crate) guessed: bool,
    /// Its paths are merely possible, such as after a `cd` that fails. They stop an approval, and raise no alarm.
    pub(crate) unlikely: bool,
}

pub(crate) struct Findings {
    pub(crate) mode: Mode,
    /// Whether a file of the workspace may change.
    pub(crate) writes: bool,
    denial: Option<(RuleResult, String)>,
    obstacle: Option<String>,
    grant: Option<String>,
    needs: Triage,
    hazards: Vec<Hazard>,
}

impl Findings {
    pub(crate) fn new() -> Self {
        let (denial, obstacle, grant) = (None, None, None);
        Self {
            mode: Mode::default(),
            writes: false,
            denial,
            obstacle,
            grant,
            needs: Triage::Off,
            hazards: Vec::new(),
        }
    }

    /// This part is approved at `level` and above.
    pub(crate) fn require(&mut self, level: Triage) {
        if !self.mode.granted {
            self.needs = self.needs.max(level);
        }
    }

    /// No rule approves this part.
    pub(crate) fn withhold(&mut self, why: impl Display) {
        if !self.mode.granted && self.obstacle.is_none() {
            self.obstacle = Some(why.to_string());
        }
    }

    /// No rule approves this part, and it may do anything.
    pub(crate) fn unknown(&mut self, why: impl Display) {
        self.writes = true;
        self.withhold(why);
    }

    pub(crate) fn grant(&mut self, prefix: &str) {
        self.grant.get_or_insert_with(|| prefix.to_owned());
        self.mode.granted = true;
    }

    pub(crate) fn forbid(&mut self, prefix: &str) {
        self.deny(
            RuleResult::Forbidden,
            format!("the user has forbidden `{prefix}` in this workspace"),
        );
    }

    pub(crate) fn hazard(&mut self, kind: HazardKind, target: impl Display) {
        let is_noise = matches!(kind, HazardKind::NotUnderstood | HazardKind::RunsComputed)
            && self.mode.guessed;
        let hazard = Hazard {
            kind,
            target: target.to_string(),
        };
        self.withhold(format_args!("it has a hazard ({hazard})"));
        if kind == HazardKind::TouchesProctor {
            let reason = format!(
                "only the user may control Proctor, and this reaches {}",
                hazard.target
            );
            self.deny(RuleResult::SelfProtection, reason);
        }
        if !is_noise && self.hazards.len() < MAX_HAZARDS && !self.hazards.contains(&hazard) {
            self.hazards.push(hazard);
        }
    }

    /// A hazard that follows from where a path leads.
    pub(crate) fn path_hazard(&mut self, kind: HazardKind, path: &str) {
        if self.mode.unlikely {
            self.withhold(format_args!("it may have a hazard ({kind}: {path})"));
        } else {
            self.hazard(kind, path);
        }
    }

    pub(crate) fn catastrophe(&mut self, kind: HazardKind, path: &str) {
        self.path_hazard(kind, path);
        if !self.mode.guessed && !self.mode.unlikely {
            self.deny(RuleResult::Catastrophe, format!("it would wipe {path}"));
        }
    }

    fn deny(&mut self, verdict: RuleResult, reason: String) {
        if self
            .denial
            .as_ref()
            .is_none_or(|(earlier, _)| verdict < *earlier)
        {
            self.denial = Some((verdict, reason));
        }
    }

    pub(crate) fn conclude(self, triage: Triage) -> Judgement {
        let undecided = |reason: &str| (RuleResult::Undecided, reason.to_owned());
        let approved = |reason: &str| (RuleResult::Approved, reason.to_owned());
        let (verdict, reason) = match (self.denial, self.obstacle, self.grant) {
            (Some(denial), ..) => denial,
            (_, Some(obstacle), _) => (RuleResult::Undecided, obstacle),
            (.., Some(prefix)) if self.needs <= triage => (
                RuleResult::Granted,
                format!("the user has allowed `{prefix}`"),
            ),
            _ if triage == Triage::Off => {
                undecided("rules approve nothing while review.triage is \"off\"")
            }
            _ if self.needs > triage => {
                undecided("it is routine work, which needs review.triage = \"routine\"")
            }
            _ if self.needs == Triage::Routine => approved("it is routine work in the workspace"),
            _ => approved("it changes nothing, and reads only in the workspace"),
        };
        Judgement {
            verdict,
            reason,
            hazards: self.hazards,
        }
    }
}
