//! The report page: one file, with no script and nothing to fetch.

mod attention;
mod chart;
mod look;
mod model;
mod report;
mod status;
mod story;
mod timeline;
mod words;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use look::Look;
pub use model::*;
pub use report::render_report;
pub use status::of_status;
use words::Words;

const STYLE: &str = include_str!("style.css");
/// The page is static, so even markup that slipped through could neither run nor reach the network.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/// The whole HTML document.
pub fn render(page: &Page) -> String {
    let words = Words::new(&page.home);
    let story = story::Story::new(page);
    let body = html! {
        (verdict(page, &words))
        (attention::section(page, &story, &words))
        (criteria(&page.criteria, &words))
        (timeline::section(&story, page.omitted, &words))
    };
    document(
        &format!("{}: {}", page.status.word(), words.plain(&page.title)),
        body,
    )
}

fn document(title: &str, body: Markup) -> String {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                main { (body) }
                footer { "Proctor " (env!("CARGO_PKG_VERSION")) ". Secrets and personal data are masked. Times are UTC." }
            }
        }
    };
    document.into_string()
}

fn verdict(page: &Page, words: &Words) -> Markup {
    html! {
        header .verdict .(page.status.class()) {
            p .title { b { "Proctor" } (words.plain(&page.title)) }
            h1 { (page.status.icon()) (page.status.word()) }
            p .summary { (words.prose(&page.summary)) }
            dl {
                @for (name, value) in &page.facts {
                    div { dt { (words.plain(name)) } dd { (words.plain(value)) } }
                }
            }
        }
    }
}

fn criteria(criteria: &[Criterion], words: &Words) -> Markup {
    let passed = criteria
        .iter()
        .filter(|criterion| criterion.status == Status::Passed)
        .count();
    html! {
        @if !criteria.is_empty() {
            section #criteria {
                h2 { "Evidence" small { (passed) " of " (criteria.len()) " passed" } }
                ul .cards { @for criterion in criteria { (card(criterion, words)) } }
            }
        }
    }
}

fn card(criterion: &Criterion, words: &Words) -> Markup {
    html! {
        li .(criterion.status.class()) {
            (criterion.status.icon())
            div {
                h3 { (words.prose(&criterion.description)) }
                @if !criterion.reason.is_empty() { p { (words.prose(&criterion.reason)) } }
                @if !criterion.remedy.is_empty() { p { b { "To settle it: " } (words.prose(&criterion.remedy)) } }
                p .tags {
                    span .tag .toned { (criterion.status.word()) }
                    @match criterion.fresh {
                        Some(true) => span .tag { "fresh" },
                        Some(false) => span .tag .toned .warn { "stale" },
                        None => {}
                    }
                    @for detail in &criterion.details { span .tag { (words.plain(detail)) } }
                }
            }
        }
    }
}
