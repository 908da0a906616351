//! What has been learnt about an action so far, and the verdict that follows.

use std::fmt::Display;

use proctor_base::grants::{Effect, StandingRule};
use proctor_base::paths::AbsPath;
use proctor_base::settings::Triage;

use crate::judgement::{Hazard, HazardKind, Judgement, RuleResult};

/// Hazards named for one action.
pub const MAX_HAZARDS: usize = 16;

/// How the command being judged was reached.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mode {
    /// The standing grant that it runs under, as an index into the grants met so far.
    grant: Option<usize>,
    /// It is only text that looks like a command, so it may not run at all, or run on another machine.
    pub(crate) guessed: bool,
    /// Its paths are merely possible, such as after a `cd` that fails. They stop an approval, and raise no alarm.
    pub(crate) unlikely: bool,
    /// It stands in a committed script. Only self-protection and the user's own rules apply there.
    pub(crate) in_project_script: bool,
}

/// What a grant's own words do, and so all that it covers.
///
/// `rm -rf data` carries the loss of `data`, and no other. `git push` carries no hazard, so it does not cover `--force`.
#[derive(Default)]
pub(crate) struct Cover {
    pub(crate) name: String,
    pub(crate) hazards: Vec<Hazard>,
    pub(crate) objections: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) mode: Mode,
    /// Whether a file of the workspace may change.
    pub(crate) writes: bool,
    /// See [`Judgement::own_files`].
    pub(crate) own_files: Vec<AbsPath>,
    /// The worktrees that it adds.
    pub(crate) new_trees: Vec<AbsPath>,
    stop: Option<(RuleResult, String)>,
    obstacle: Option<String>,
    objections: Vec<String>,
    grants: Vec<Cover>,
    needs: Option<Triage>,
    hazards: Vec<Hazard>,
}

impl Findings {
    /// This part is approved at `level` and above.
    pub(crate) fn require(&mut self, level: Triage) {
        if self.mode.grant.is_none() {
            self.needs = self.needs.max(Some(level));
        }
    }

    /// No rule approves this part. A grant for its command does.
    pub(crate) fn withhold(&mut self, why: impl Display) {
        if self.mode.grant.is_none() && self.obstacle.is_none() {
            self.obstacle = Some(why.to_string());
        }
    }

    /// No rule approves this part, and it may do anything.
    pub(crate) fn unknown(&mut self, why: impl Display) {
        self.writes = true;
        self.withhold(why);
    }

    /// No rule approves this target, and a grant does only if its own words meet the same objection.
    pub(crate) fn object(&mut self, why: impl Display) {
        let why = why.to_string();
        if self
            .cover()
            .is_none_or(|cover| !cover.objections.contains(&why))
        {
            self.obstacle.get_or_insert_with(|| why.clone());
        }
        if self.objections.len() < MAX_HAZARDS {
            self.objections.push(why);
        }
    }

    fn cover(&self) -> Option<&Cover> {
        self.grants.get(self.mode.grant?)
    }

    /// What follows runs under a grant, until the mode is restored.
    pub(crate) fn grant(&mut self, cover: Cover) {
        self.mode.grant = Some(self.grants.len());
        self.grants.push(cover);
    }

    /// What a grant with the words just judged would cover.
    pub(crate) fn into_cover(self) -> Cover {
        Cover {
            name: String::new(),
            hazards: self.hazards,
            objections: self.objections,
        }
    }

    /// A rule of `forbid` or `ask` matches.
    pub(crate) fn stop_for(&mut self, rule: &StandingRule) {
        let (verdict, wish) = match rule.effect {
            Effect::Ask => (RuleResult::AlwaysAsk, "needs the user's approval each time"),
            _ => (RuleResult::Forbidden, "is forbidden by the user"),
        };
        let colon = if rule.because.is_empty() { "" } else { ": " };
        self.stop(
            verdict,
            format!("`{}` {wish}{colon}{}", rule.name(), rule.because),
        );
    }

    /// A hazard of the command as a whole. A grant that has this kind of hazard itself covers it.
    pub(crate) fn hazard(&mut self, kind: HazardKind, target: impl Display) {
        let is_command = |hazard: &Hazard| hazard.kind == kind && !hazard.target.starts_with('/');
        let is_covered = self
            .cover()
            .is_some_and(|cover| cover.hazards.iter().any(is_command));
        self.name(
            Hazard {
                kind,
                target: target.to_string(),
            },
            is_covered,
        );
    }

    /// A hazard that follows from where a path leads.
    pub(crate) fn path_hazard(&mut self, kind: HazardKind, path: &str) {
        let hazard = Hazard {
            kind,
            target: path.to_owned(),
        };
        if self.mode.unlikely {
            return self.object(format_args!("it may have a hazard ({hazard})"));
        }
        let is_covered = self
            .cover()
            .is_some_and(|cover| cover.hazards.contains(&hazard));
        self.name(hazard, is_covered);
    }

    fn name(&mut self, hazard: Hazard, is_covered: bool) {
        use HazardKind::{DefiesInstruction, NotUnderstood, RunsComputed, TouchesProctor};
        if self.mode.in_project_script && !matches!(hazard.kind, TouchesProctor | DefiesInstruction)
        {
            return;
        }
        if hazard.kind == TouchesProctor {
            let reason = format!(
                "only the user may control Proctor, and this reaches {}",
                hazard.target
            );
            self.stop(RuleResult::SelfProtection, reason);
        }
        if matches!(hazard.kind, NotUnderstood | RunsComputed) && self.mode.guessed {
            return self.withhold("a part of it is not understood");
        }
        if !is_covered {
            self.obstacle
                .get_or_insert_with(|| "no rule approves a call with a hazard".into());
        }
        if self.hazards.len() < MAX_HAZARDS && !self.hazards.contains(&hazard) {
            self.hazards.push(hazard);
        }
    }

    pub(crate) fn catastrophe(&mut self, kind: HazardKind, path: &str) {
        self.path_hazard(kind, path);
        if !self.mode.guessed && !self.mode.unlikely {
            self.stop(RuleResult::Catastrophe, format!("it would wipe {path}"));
        }
    }

    fn stop(&mut self, verdict: RuleResult, reason: String) {
        if self
            .stop
            .as_ref()
            .is_none_or(|(earlier, _)| verdict < *earlier)
        {
            self.stop = Some((verdict, reason));
        }
    }

    pub(crate) fn conclude(self, triage: Triage, leaves_sandbox: bool) -> Judgement {
        let undecided = |reason: &str| (RuleResult::Undecided, reason.to_owned());
        let approved = |reason: &str| (RuleResult::Approved, reason.to_owned());
        let needs = self.needs.unwrap_or(Triage::Off);
        // Routine work runs the project's code, so it may not leave the sandbox beside a granted command.
        let beside_a_grant = if leaves_sandbox {
            triage.min(Triage::Reads)
        } else {
            triage
        };
        let (verdict, reason) = match (self.stop, self.obstacle, self.grants.first()) {
            (Some(stop), ..) => stop,
            (_, Some(obstacle), _) => (RuleResult::Undecided, obstacle),
            (.., Some(grant)) if needs <= beside_a_grant => (
                RuleResult::Granted,
                format!("the user has allowed `{}`", grant.name),
            ),
            _ if leaves_sandbox => undecided("no rule lets a call leave the sandbox"),
            _ if triage == Triage::Off => {
                undecided("rules approve nothing while review.triage is \"off\"")
            }
            _ if needs > triage => {
                undecided("it is routine work, which needs review.triage = \"routine\"")
            }
            _ if needs == Triage::Routine => approved("it is routine work in the workspace"),
            _ => approved("it changes nothing, and reads only in the workspace"),
        };
        Judgement {
            verdict,
            reason,
            hazards: self.hazards,
            own_files: self.own_files,
        }
    }
}
