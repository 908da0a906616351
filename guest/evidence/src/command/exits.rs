//! Which steps of a line ran, and how they ended.

use std::collections::BTreeSet;

use super::status::Status;
use super::step::Step;

/// What a call's end says of one step's exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ExitAttribution {
    /// The line returned it: `cd api && pytest`.
    Own(i32),
    /// The line printed it: `pytest; echo "exit: $?"`.
    Echoed(i32),
    /// It succeeded, going by the output of a step that depends on it: `tsc && echo OK; ls`.
    Witnessed,
    /// The line failed, and it may be why: `pytest && mypy`.
    Suspect,
    /// It ran: `pytest | tail`.
    Hidden,
    /// It may not have run: `./prepare && pytest; ls`.
    Gated,
    /// A step that it depends on failed.
    Skipped,
}

/// All that is known of the ends of a line's steps.
pub(super) struct Exits<'a> {
    steps: &'a [Step],
    /// Exit codes that were seen, and whether the line itself returned each. That one comes first.
    codes: Vec<(&'a Status, i32, bool)>,
    started: BTreeSet<usize>,
    /// By a code, or by a later step's start.
    succeeded: BTreeSet<usize>,
}

impl<'a> Exits<'a> {
    pub(super) fn new(steps: &'a [Step]) -> Self {
        Self {
            steps,
            codes: Vec::new(),
            started: BTreeSet::new(),
            succeeded: BTreeSet::new(),
        }
    }

    pub(super) fn note_code(&mut self, status: &'a Status, code: i32, is_returned: bool) {
        self.codes.push((status, code, is_returned));
        match (code, status.sources.as_slice()) {
            (0, _) => status
                .proves
                .iter()
                .for_each(|step| self.note_success(*step)),
            (_, [source]) => self.note_start(*source),
            _ => {}
        }
    }

    fn note_success(&mut self, step: usize) {
        if self.succeeded.insert(step) {
            self.note_start(step);
        }
    }

    pub(super) fn note_start(&mut self, step: usize) {
        self.started.insert(self.steps[step].flow.pipeline);
        for required in &self.steps[step].flow.requires {
            self.note_success(*required);
        }
    }

    pub(super) fn has_started(&self, index: usize) -> bool {
        let flow = &self.steps[index].flow;
        let is_passed = |step: &usize| !self.steps[*step].may_fail || self.succeeded.contains(step);
        self.started.contains(&flow.pipeline)
            || (!flow.branched && flow.requires.iter().all(is_passed))
    }

    pub(super) fn of(&self, index: usize) -> ExitAttribution {
        let mut requires = self.steps[index].flow.requires.iter();
        let may_be_source = |(status, code, _): &(&Status, i32, bool)| {
            *code != 0 && status.sources.contains(&index)
        };
        match self.code_of(index) {
            Some((code, true)) => ExitAttribution::Own(code),
            Some((code, false)) => ExitAttribution::Echoed(code),
            None if self.succeeded.contains(&index) => ExitAttribution::Witnessed,
            None if requires.any(|step| self.code_of(*step).is_some_and(|it| it.0 != 0)) => {
                ExitAttribution::Skipped
            }
            None if self.codes.iter().any(may_be_source) => ExitAttribution::Suspect,
            None if self.has_started(index) => ExitAttribution::Hidden,
            None => ExitAttribution::Gated,
        }
    }

    fn code_of(&self, index: usize) -> Option<(i32, bool)> {
        let is_its_own = |(status, code, _): &&(&Status, i32, bool)| {
            let mut others = status.sources.iter().filter(|step| **step != index);
            status.proves.contains(&index)
                && (*code == 0 || others.all(|it| self.succeeded.contains(it)))
        };
        let (_, code, is_returned) = self.codes.iter().find(is_its_own)?;
        // A status that no step can have given, such as a signal's, is nobody's.
        (*code == 0 || self.steps[index].may_fail).then_some((*code, *is_returned))
    }
}

impl ExitAttribution {
    pub(super) fn code(self) -> Option<i32> {
        match self {
            Self::Own(code) | Self::Echoed(code) => Some(code),
            _ => None,
        }
    }

    pub(super) fn is_success(self) -> bool {
        self.code() == Some(0) || self == Self::Witnessed
    }
}
