//! The whole session at a glance: one lane each for edits, checks and hazards, with calls from left to right.

use std::ops::Range;

use maud::{Markup, html};

use super::story::{Story, anchor};
use super::words::{day, time_of_day};
use super::{Look, PageEntry, Status, Step};

/// Longer sessions share columns between calls.
const MAX_COLUMNS: usize = 80;

/// The tone of a call in one lane, with its rank: a column shows its highest, and the newest among equals.
type Lane = fn(&PageEntry) -> Option<(u8, &'static str)>;

const LANES: [(&str, Lane); 3] = [
    ("Edits", |entry| {
        (entry.step == Step::Edit).then_some((0, "edit"))
    }),
    ("Checks", |entry| {
        if let Step::Check(status) = entry.step {
            Some((0, status.class()))
        } else {
            None
        }
    }),
    ("Hazards", |entry| match entry {
        PageEntry { denied: true, .. } => Some((1, Status::Failed.class())),
        _ => (!entry.hazards.is_empty()).then_some((0, Status::Inconclusive.class())),
    }),
];

pub(super) fn chart(story: &Story) -> Markup {
    // No column straddles the last green run, so the shading is exact.
    let cut = story.unchecked_from().unwrap_or(story.entries.len());
    let width = story.entries.len().div_ceil(MAX_COLUMNS).max(1);
    let columns = |calls: Range<usize>| {
        calls
            .clone()
            .step_by(width)
            .map(move |start| start..calls.end.min(start + width))
    };
    let mut times = story.entries.iter().filter_map(|entry| entry.at_ms);
    let (first, last) = (times.next(), times.next_back());
    html! {
        // The list below says the same, and is the one for screen readers and keyboards.
        figure .chart aria-hidden="true" {
            div .lanes { @for (name, _) in LANES { span { (name) } } }
            div .columns {
                @for calls in columns(0..cut) { div { (marks(story, calls)) } }
                @for calls in columns(cut..story.entries.len()) { div .unchecked { (marks(story, calls)) } }
            }
            figcaption {
                span { @if let Some(first) = first { (day(first)) " " (time_of_day(first)) } }
                span {
                    @if cut < story.entries.len() { b { "after the last green run" } }
                    @if let Some(last) = last { (time_of_day(last)) }
                }
            }
        }
    }
}

fn marks(story: &Story, calls: Range<usize>) -> Markup {
    html! {
        @for (_, lane) in LANES {
            @let toned = calls.clone().filter_map(|position| Some((lane(&story.entries[position])?, position)));
            @match toned.max_by_key(|((rank, _), _)| *rank) {
                Some(((_, tone), position)) => a .(tone) href={ "#" (anchor(position)) } tabindex="-1" {},
                None => i {},
            }
        }
    }
}
