//! What to look at first: the caller's notices, and what stands out in the timeline.

use maud::{Markup, html};
use proctor_base::text::count;

use super::timeline::{Story, anchor};
use super::{Look, Moment, Page, Status, Words};

/// Calls listed under one notice. The timeline has the rest.
const MAX_LISTED_CALLS: usize = 5;

pub(super) fn section(page: &Page, story: &Story, words: &Words) -> Markup {
    let denied = story.positions(|moment| moment.denied);
    let hazardous = story.positions(|moment| !moment.denied && !moment.hazards.is_empty());
    // A pass stands on the content itself, so later edits were undone or touched nothing that counts.
    let unchecked = if page.status == Status::Passed { &[][..] } else { &story.unchecked_edits };
    let groups = [
        (Status::Inconclusive, format!("{} after the last green run", count(unchecked.len(), "edit")), unchecked),
        (Status::Failed, format!("{} judged too dangerous to run", count(denied.len(), "call")), &denied),
        (Status::Inconclusive, format!("{} with a hazard", count(hazardous.len(), "call")), &hazardous),
    ];
    let notices = page.attention.iter().map(|notice| {
        let detail = html! { @if !notice.detail.is_empty() { p { (words.prose(&notice.detail)) } } };
        (notice.status, words.prose(&notice.headline), detail)
    });
    let groups = groups.into_iter().filter(|(.., calls)| !calls.is_empty());
    let groups = groups.map(|(status, headline, calls)| (status, html! { (headline) }, list(story, calls, words)));
    let mut cards: Vec<_> = notices.chain(groups).collect();
    cards.sort_by_key(|(status, ..)| *status != Status::Failed);
    html! {
        @if !cards.is_empty() {
            section #attention {
                h2 { "Needs your attention" }
                ul .cards {
                    @for (status, headline, body) in cards {
                        li .(status.class()) { (status.icon()) div { h3 { (headline) } (body) } }
                    }
                }
            }
        }
    }
}

fn list(story: &Story, calls: &[usize], words: &Words) -> Markup {
    html! {
        @for &position in calls.iter().rev().take(MAX_LISTED_CALLS) {
            @let Moment { label, hazards, .. } = &story.moments[position];
            p .listed {
                a href={ "#" (anchor(position)) } { code { (words.plain(label)) } }
                @if !hazards.is_empty() { span { (words.prose(&hazards.join("; "))) } }
            }
        }
        @if calls.len() > MAX_LISTED_CALLS { p { "and " (calls.len() - MAX_LISTED_CALLS) " earlier, in the timeline" } }
    }
}
