//! Holds tools and paths against what the user has allowed, forbidden or said. `line::consent` does so for commands.

use proctor_base::grants::{Effect, StandingRule, Subject};
use proctor_base::ports::Metadata;
use proctor_session::{Source, ToolCall};

use super::{Judge, Use};
use crate::findings::Cover;
use crate::paths::{Place, Search};
use crate::patterns::{has_wildcard, matches};
use crate::standing::{Restriction, names_path};
use crate::{Hazard, HazardKind};

/// A reason not to approve: a rule of `forbid` or `ask`, or the words of an instruction.
#[derive(Clone, Copy)]
pub(super) enum Prohibition<'a> {
    Rule(&'a StandingRule),
    Said(&'a Restriction),
}

impl<'a> Prohibition<'a> {
    fn effect(self) -> Option<Effect> {
        match self {
            Self::Rule(rule) => Some(rule.effect),
            Self::Said(_) => None,
        }
    }

    pub(super) fn pattern(self) -> &'a str {
        match self {
            Self::Rule(rule) => &rule.prefix,
            Self::Said(restriction) => &restriction.pattern,
        }
    }
}

impl<'a> Judge<'a> {
    pub(super) fn prohibitions(
        &self,
        subject: Subject,
    ) -> impl Iterator<Item = Prohibition<'a>> + use<'a> {
        let rules = self
            .rules
            .standing
            .iter()
            .filter(move |rule| rule.subject == subject && rule.effect != Effect::Allow);
        let is_about = move |said: &&Restriction| {
            said.subject == subject || (said.subject, subject) == (Subject::Read, Subject::Write)
        };
        rules.map(Prohibition::Rule).chain(
            self.rules
                .restrictions
                .iter()
                .filter(is_about)
                .map(Prohibition::Said),
        )
    }

    pub(super) fn grants(
        &self,
        subject: Subject,
    ) -> impl Iterator<Item = &'a StandingRule> + use<'a> {
        let leaves_sandbox = self.leaves_sandbox;
        self.rules.standing.iter().filter(move |rule| {
            rule.subject == subject
                && rule.effect == Effect::Allow
                && (rule.outside_sandbox || !leaves_sandbox)
        })
    }

    /// `is_sure` is false where the call may well leave the thing alone.
    pub(super) fn heed(&mut self, prohibition: Prohibition, is_sure: bool) {
        match prohibition {
            Prohibition::Rule(rule) if is_sure => self.found.stop_for(rule),
            Prohibition::Rule(rule) => {
                let target = format!("{} {}", rule.effect.verb(), rule.name());
                self.found.hazard(HazardKind::DefiesInstruction, target);
            }
            // A project's instruction files are full of "do not", so they force no prompt.
            Prohibition::Said(said) if is_sure && said.source != Source::Constraint => {
                self.found.hazard(
                    HazardKind::DefiesInstruction,
                    format_args!("\"{}\"", said.clause),
                );
            }
            Prohibition::Said(said) => self
                .found
                .object(format_args!("an instruction says \"{}\"", said.clause)),
        }
    }

    pub(super) fn consent_to_tool(&mut self, call: &ToolCall) {
        let names_tool = |pattern: &str| {
            let (pattern, tool) = (pattern.to_lowercase(), call.tool.to_lowercase());
            // `mcp__db` stands for all the tools of that server.
            matches(&pattern, &tool) || tool.starts_with(&format!("{pattern}__"))
        };
        for prohibition in self
            .prohibitions(Subject::Tool)
            .filter(|it| names_tool(it.pattern()))
        {
            self.heed(prohibition, true);
        }
        if let Some(grant) = self
            .grants(Subject::Tool)
            .find(|grant| names_tool(&grant.prefix))
        {
            let cover = self.trial(|judge| judge.unknown_tool(&grant.prefix));
            self.found.grant(Cover {
                name: grant.name(),
                ..cover
            });
        }
    }

    /// Stops a use that a prohibition names. If a grant names it, what follows is judged under that grant.
    pub(super) fn consent_to_path(&mut self, place: &Place, how: &Use) {
        if self.rules.standing.is_empty() && self.rules.restrictions.is_empty() {
            return;
        }
        // Each subject, and whether the use surely is of that kind.
        let subjects: &[(Subject, bool)] = match how {
            Use::List => &[],
            Use::Read | Use::Search(_) | Use::Check => &[(Subject::Read, true)],
            Use::Unknown => &[(Subject::Read, true), (Subject::Write, false)],
            Use::Edit | Use::Move => &[(Subject::Read, true), (Subject::Write, true)],
            Use::Write | Use::Replace | Use::Delete { .. } | Use::Mode { .. } => {
                &[(Subject::Write, true)]
            }
        };
        for &(subject, is_sure) in subjects {
            for prohibition in self.prohibitions(subject) {
                let names = |path: &str| self.is_named_by(prohibition.pattern(), path);
                if names(&place.real) || names(&place.named) {
                    self.heed(prohibition, is_sure && !self.found.mode.unlikely);
                }
            }
            // One walk for each strength of prohibition, however many there are.
            for effect in [Some(Effect::Forbid), Some(Effect::Ask), None] {
                let alike: Vec<_> = self
                    .prohibitions(subject)
                    .filter(|it| it.effect() == effect)
                    .collect();
                let naming =
                    |path: &str| alike.iter().find(|it| self.is_named_by(it.pattern(), path));
                if !alike.is_empty()
                    && let Some(file) =
                        self.taken_along(place, how, &|path, _| naming(path).is_some())
                    && let Some(&prohibition) = naming(&file)
                {
                    self.heed(prohibition, effect.is_some() || subject == Subject::Write);
                }
            }
        }
        let subject = match how {
            Use::List | Use::Read | Use::Search(_) => Subject::Read,
            Use::Write | Use::Edit | Use::Replace => Subject::Write,
            _ => return,
        };
        let Some(real) = self.disk.real_path(place) else {
            return;
        };
        if let Some(grant) = self
            .grants(subject)
            .find(|grant| self.is_named_by(&grant.prefix, &real))
        {
            let mut cover = self.trial(|judge| _ = judge.touch(place, how));
            // `--read "~/notes/**"` does not speak of the secrets there. `--read .env` does.
            let is_spelt_out = !has_wildcard(&grant.prefix)
                && real.ends_with(grant.prefix.trim_start_matches(['~', '.']));
            cover
                .hazards
                .retain(|Hazard { kind, .. }| is_spelt_out && *kind != HazardKind::OutOfScope);
            cover
                .objections
                .retain(|why| is_spelt_out || why.ends_with(super::uses::NOT_IN_WORKSPACE));
            self.found.grant(Cover {
                name: grant.name(),
                ..cover
            });
        }
    }

    fn is_named_by(&self, glob: &str, path: &str) -> bool {
        names_path(
            glob,
            path,
            self.disk.relative(path),
            &self.rules.context.home,
        )
    }

    /// The first `wanted` file that the use of a whole folder reaches.
    fn taken_along(
        &self,
        place: &Place,
        how: &Use,
        wanted: &dyn Fn(&str, &Metadata) -> bool,
    ) -> Option<String> {
        let search = match how {
            _ if !place.is_folder_of_a_tree() => return None,
            Use::Search(search) => search,
            Use::Delete { many: true } | Use::Move | Use::Mode { recursive: true } => {
                &Search::default()
            }
            _ => return None,
        };
        search.find(&self.disk, &place.real, wanted).ok()?
    }

    /// What a step would be found to do if the user had decided nothing. It leaves no trace.
    pub(super) fn trial(&mut self, step: impl FnOnce(&mut Self)) -> Cover {
        let (rules, found) = (self.rules, std::mem::take(&mut self.found));
        (self.rules.standing, self.rules.restrictions) = (&[], &[]);
        step(self);
        self.rules = rules;
        std::mem::replace(&mut self.found, found).into_cover()
    }
}
