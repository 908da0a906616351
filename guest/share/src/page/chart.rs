//! The whole session at a glance: one lane each for edits, checks and hazards, with calls from left to right.

use std::ops::Range;

use maud::{Markup, html};

use super::story::{Story, anchor};
use super::words::{day, time_of_day};
use super::{Look, Moment, Status, Step};

/// Longer sessions share columns between calls.
const MAX_COLUMNS: usize = 80;

/// The tone of a call in one lane, with its rank: a column shows its highest, and the newest among equals.
type Lane = fn(&Moment) -> Option<(u8, &'static str)>;

const LANES: [(&str, Lane); 3] = [
    ("Edits", |moment| {
        (moment.step == Step::Edit).then_some((0, "edit"))
    }),
    ("Checks", |moment| {
        if let Step::Check(status) = moment.step {
            Some((0, status.class()))
        } else {
            None
        }
    }),
    ("Hazards", |moment| match moment {
        Moment { denied: true, .. } => Some((1, Status::Failed.class())),
        _ => (!moment.hazards.is_empty()).then_some((0, Status::Inconclusive.class())),
    }),
];

pub(super) fn chart(story: &Story) -> Markup {
    // No column straddles the last green run, so the shading is exact.
    let cut = story.unchecked_from().unwrap_or(story.moments.len());
    let width = story.moments.len().div_ceil(MAX_COLUMNS).max(1);
    let columns = |calls: Range<usize>| {
        calls
            .clone()
            .step_by(width)
            .map(move |start| start..calls.end.min(start + width))
    };
    let mut times = story.moments.iter().filter_map(|moment| moment.at_ms);
    let (first, last) = (times.next(), times.next_back());
    html! {
        // The list below says the same, and is the one for screen readers and keyboards.
        figure .chart aria-hidden="true" {
            div .lanes { @for (name, _) in LANES { span { (name) } } }
            div .columns {
                @for calls in columns(0..cut) { div { (marks(story, calls)) } }
                @for calls in columns(cut..story.moments.len()) { div .unchecked { (marks(story, calls)) } }
            }
            figcaption {
                span { @if let Some(first) = first { (day(first)) " " (time_of_day(first)) } }
                span {
                    @if cut < story.moments.len() { b { "after the last green run" } }
                    @if let Some(last) = last { (time_of_day(last)) }
                }
            }
        }
    }
}

fn marks(story: &Story, calls: Range<usize>) -> Markup {
    html! {
        @for (_, lane) in LANES {
            @let toned = calls.clone().filter_map(|position| Some((lane(&story.moments[position])?, position)));
            @match toned.max_by_key(|((rank, _), _)| *rank) {
                Some(((_, tone), position)) => a .(tone) href={ "#" (anchor(position)) } tabindex="-1" {},
                None => i {},
            }
        }
    }
}
