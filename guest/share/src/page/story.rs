//! What follows from the order of a timeline.

use std::ops::Range;

use super::{Moment, Page, Status, Step};

/// A timeline, with what follows from its order.
pub(super) struct Story<'a> {
    pub(super) moments: &'a [Moment],
    pub(super) last_green: Option<usize>,
    /// The positions of the edits that no green run has seen.
    pub(super) unchecked_edits: Vec<usize>,
}

impl<'a> Story<'a> {
    pub(super) fn new(page: &'a Page) -> Self {
        let moments = &page.timeline;
        let last_green = moments
            .iter()
            .rposition(|moment| moment.step == Step::Check(Status::Passed));
        // A pass stands on the content itself, so later edits were undone or touched nothing that counts.
        let later = last_green
            .filter(|_| page.status != Status::Passed)
            .map_or(0..0, |green| green..moments.len());
        let unchecked_edits = later
            .filter(|&position| moments[position].step == Step::Edit)
            .collect();
        Self {
            moments,
            last_green,
            unchecked_edits,
        }
    }

    pub(super) fn positions(&self, wanted: impl Fn(&Moment) -> bool) -> Vec<usize> {
        (0..self.moments.len())
            .filter(|&position| wanted(&self.moments[position]))
            .collect()
    }

    /// Where the calls after the last green run start, if there is an edit among them.
    pub(super) fn unchecked_from(&self) -> Option<usize> {
        self.last_green
            .filter(|_| !self.unchecked_edits.is_empty())
            .map(|green| green + 1)
    }

    /// Newest first. A row is one notable call, or a run of routine ones.
    pub(super) fn rows(&self, calls: Range<usize>) -> Vec<Range<usize>> {
        let mut end = calls.end;
        let runs = self.moments[calls]
            .chunk_by(|a, b| a.is_routine() && b.is_routine())
            .rev();
        runs.map(|run| {
            end -= run.len();
            end..end + run.len()
        })
        .collect()
    }
}

impl Moment {
    pub(super) fn is_routine(&self) -> bool {
        self.step == Step::Call && !self.denied && self.hazards.is_empty()
    }
}

pub(super) fn anchor(position: usize) -> String {
    format!("call-{}", position + 1)
}
