//! What to look at first: the caller's notices, and what stands out in the timeline.

use std::cmp::Reverse;
use std::collections::HashMap;

use maud::{Markup, html};
use proctor_base::text::count;

use super::story::{Story, anchor};
use super::{Look, Page, PageEntry, Status, Words};

/// Calls in plain view under one notice. The rest are folded.
const OPEN_CALLS: usize = 5;

pub(super) fn section(page: &Page, story: &Story, words: &Words) -> Markup {
    let denied = story.positions(|entry| entry.denied);
    let hazardous = story.positions(|entry| !entry.denied && !entry.hazards.is_empty());
    let unchecked = &story.unchecked_edits;
    let groups = [
        (
            Status::Inconclusive,
            format!(
                "{} after the last green run",
                count(unchecked.len(), "edit")
            ),
            unchecked,
        ),
        (
            Status::Failed,
            format!(
                "{} judged too dangerous to run",
                count(denied.len(), "call")
            ),
            &denied,
        ),
        (
            Status::Inconclusive,
            format!("{} with a hazard", count(hazardous.len(), "call")),
            &hazardous,
        ),
    ];
    let notices = page.attention.iter().map(|notice| {
        let detail =
            html! { @if !notice.detail.is_empty() { p { (words.prose(&notice.detail)) } } };
        (notice.status, words.prose(&notice.headline), detail)
    });
    let groups = groups.into_iter().filter(|(.., calls)| !calls.is_empty());
    let groups = groups
        .map(|(status, headline, calls)| (status, html! { (headline) }, list(story, calls, words)));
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

/// Newest first, and a call that was repeated only once.
fn list(story: &Story, calls: &[usize], words: &Words) -> Markup {
    let mut repeats: HashMap<&str, Vec<usize>> = HashMap::new();
    for &position in calls {
        repeats
            .entry(&story.entries[position].label)
            .or_default()
            .push(position);
    }
    let mut distinct: Vec<_> = repeats
        .values()
        .filter_map(|all| Some((Reverse(*all.last()?), all.len())))
        .collect();
    distinct.sort_unstable();
    let lines = |calls: &[(Reverse<usize>, usize)]| {
        html! {
            @for &(Reverse(position), times) in calls {
                @let PageEntry { label, hazards, .. } = &story.entries[position];
                p .listed {
                    a href={ "#" (anchor(position)) } { code { (words.plain(label)) } }
                    @if times > 1 { span .tag { (times) " times" } }
                    @if !hazards.is_empty() { span { (words.prose(&hazards.join("; "))) } }
                }
            }
        }
    };
    let (open, folded) = distinct.split_at(distinct.len().min(OPEN_CALLS));
    html! {
        (lines(open))
        @if !folded.is_empty() { details { summary { (folded.len()) " more" } (lines(folded)) } }
    }
}
