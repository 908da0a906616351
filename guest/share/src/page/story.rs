//! What follows from the order of a timeline.

use std::ops::Range;

use super::{Page, PageEntry, Status, Step};

/// A timeline, with what follows from its order.
pub(super) struct Story<'a> {
    pub(super) entries: &'a [PageEntry],
    pub(super) last_green: Option<usize>,
    /// The positions of the edits that no green run has seen.
    pub(super) unchecked_edits: Vec<usize>,
}

impl<'a> Story<'a> {
    pub(super) fn new(page: &'a Page) -> Self {
        let entries = &page.timeline;
        let last_green = entries
            .iter()
            .rposition(|entry| entry.step == Step::Check(Status::Passed));
        // A pass stands on the content itself, so later edits were undone or touched nothing that counts.
        let later = match last_green {
            Some(green) if page.status != Status::Passed => green..entries.len(),
            _ => 0..0,
        };
        let unchecked_edits = later
            .filter(|&position| entries[position].step == Step::Edit)
            .collect();
        Self {
            entries,
            last_green,
            unchecked_edits,
        }
    }

    pub(super) fn positions(&self, wanted: impl Fn(&PageEntry) -> bool) -> Vec<usize> {
        (0..self.entries.len())
            .filter(|&position| wanted(&self.entries[position]))
            .collect()
    }

    /// Where the calls after the last green run start, if there is an edit among them.
    pub(super) fn unchecked_from(&self) -> Option<usize> {
        (!self.unchecked_edits.is_empty()).then_some(self.last_green? + 1)
    }

    /// Newest first. A row is one notable call, or a run of routine ones.
    pub(super) fn rows(&self, calls: Range<usize>) -> Vec<Range<usize>> {
        let mut end = calls.end;
        let runs = self.entries[calls]
            .chunk_by(|a, b| a.is_routine() && b.is_routine())
            .rev();
        runs.map(|run| {
            end -= run.len();
            end..end + run.len()
        })
        .collect()
    }
}

impl PageEntry {
    pub(super) fn is_routine(&self) -> bool {
        self.step == Step::Call && !self.denied && self.hazards.is_empty()
    }
}

pub(super) fn anchor(position: usize) -> String {
    format!("call-{}", position + 1)
}
