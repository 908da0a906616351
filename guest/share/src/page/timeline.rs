//! The calls, newest first. Routine calls and older stretches are folded, so a long session stays quick to open.

use std::ops::Range;

use maud::{Markup, html};
use proctor_base::text::count;

use super::story::{Story, anchor};
use super::words::{day, time_of_day};
use super::{PageEntry, Status, Step, Words, chart};

/// Rows that are open at first, and rows in each folded stretch.
const FIRST_ROWS: usize = 40;
const ROWS_PER_STRETCH: usize = 250;

impl PageEntry {
    /// Its word, and the class that colours it.
    fn badge(&self) -> (&'static str, &'static str) {
        match self.step {
            _ if self.denied => ("Deny", "bad"),
            Step::Check(Status::Passed) => ("Green", "good"),
            Step::Check(Status::Failed) => ("Red", "bad"),
            Step::Check(_) => ("Unproven", "warn"),
            Step::Edit => ("Edit", "edit"),
            Step::Claim => ("Claim", "none"),
            Step::Call if self.hazards.is_empty() => ("Call", "quiet"),
            Step::Call => ("Hazard", "warn"),
        }
    }
}

pub(super) fn section(story: &Story, omitted: usize, words: &Words) -> Markup {
    let total = story.entries.len();
    let cut = story.unchecked_from().unwrap_or(total);
    html! {
        section #timeline {
            h2 { "Timeline" @if total > 0 { small { (tally(story.entries)) ". Newest first." } } }
            @if total == 0 {
                p .empty { "No calls were recorded." }
            } @else {
                div .panel {
                    (chart::chart(story))
                    @if cut < total {
                        div .unchecked {
                            h3 { (count(story.unchecked_edits.len(), "edit")) " that no green run has seen" }
                            (stretches(story, cut..total, words))
                        }
                    }
                    (stretches(story, 0..cut, words))
                }
            }
            @if omitted > 0 { p .empty { "Not shown: " (count(omitted, "more call")) "." } }
        }
    }
}

fn stretches(story: &Story, calls: Range<usize>, words: &Words) -> Markup {
    let rows = story.rows(calls);
    let (first, older) = rows.split_at(rows.len().min(FIRST_ROWS));
    let list = |rows: &[Range<usize>]| html! { ol { @for calls in rows { (row(story, calls.clone(), words)) } } };
    html! {
        (list(first))
        @for stretch in older.chunks(ROWS_PER_STRETCH) {
            @let entries = &story.entries[stretch[stretch.len() - 1].start..stretch[0].end];
            details .stretch {
                summary {
                    @if let Some(start) = entries[0].at_ms { "From " (day(start)) " " (time_of_day(start)) ": " }
                    (tally(entries))
                }
                (list(stretch))
            }
        }
    }
}

fn row(story: &Story, calls: Range<usize>, words: &Words) -> Markup {
    html! {
        @if calls.len() == 1 {
            (call(story, calls.start, words))
        } @else {
            li .folded {
                details {
                    summary { (count(calls.len(), "routine call")) }
                    ol { @for position in calls.rev() { (call(story, position, words)) } }
                }
            }
        }
    }
}

fn call(story: &Story, position: usize, words: &Words) -> Markup {
    let entry = &story.entries[position];
    let (badge, tone) = entry.badge();
    let is_last_green = story.last_green == Some(position);
    html! {
        li .(tone) .last-green[is_last_green] id=(anchor(position)) {
            time { @if let Some(at_ms) = entry.at_ms { (time_of_day(at_ms)) } }
            b { (badge) }
            div {
                @if entry.step == Step::Claim { q { (words.plain(&entry.label)) } }
                @else { code { (words.plain(&entry.label)) } }
                @if is_last_green { span .tag .toned { "last green run" } }
                @for hazard in &entry.hazards { p .hazard { (words.prose(hazard)) } }
                @if !entry.note.is_empty() { p { (words.prose(&entry.note)) } }
            }
        }
    }
}

/// Such as `120 calls, 14 edits, 3 checks, 1 denial`.
fn tally(entries: &[PageEntry]) -> String {
    let number =
        |wanted: fn(&PageEntry) -> bool| entries.iter().filter(|entry| wanted(entry)).count();
    let numbers = [
        (number(|entry| entry.step != Step::Claim), "call"),
        (number(|entry| entry.step == Step::Edit), "edit"),
        (
            number(|entry| matches!(entry.step, Step::Check(_))),
            "check",
        ),
        (number(|entry| entry.denied), "denial"),
        (
            number(|entry| !entry.denied && !entry.hazards.is_empty()),
            "hazard",
        ),
    ];
    let parts: Vec<_> = numbers
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|&(n, noun)| count(n, noun))
        .collect();
    parts.join(", ")
}
