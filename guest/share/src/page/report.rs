//! The page of `proctor report`: one card for each session.

use maud::{Markup, html};
use proctor_base::text::timestamp;

use super::{Look, Status, Words, document};
use crate::report::{CallState, Report, Session};

pub fn render_report(report: &Report, home: &str) -> String {
    let words = Words::new(home);
    let needs_you = report.sessions.iter().any(|session| session.needs_you);
    let tone = if needs_you {
        Status::Inconclusive
    } else {
        Status::Passed
    };
    let body = html! {
        header .verdict .(tone.class()) {
            p .title { b { "Proctor" } "Since " (timestamp(report.since)) }
            h1 { (tone.icon()) (report.headline()) }
        }
        @if report.waiting().next().is_some() {
            section #waiting {
                h2 { "Waiting for you" small { "Approve a call, then tell its agent to try again." } }
                ul .cards {
                    @for (session, call) in report.waiting() {
                        li .warn { (Status::Inconclusive.icon()) div {
                            h3 { code { (words.plain(&call.label)) } }
                            p { (words.plain(&session.tree)) ": " (words.prose(&call.why())) }
                            p { code .approve { "proctor approve " (call.id) } }
                        } }
                    }
                }
            }
        }
        @if !report.sessions.is_empty() {
            section #sessions {
                h2 { "Sessions" @if report.quiet_sessions > 0 { small { (report.quiet_sessions) " more changed nothing" } } }
                ul .cards { @for session in &report.sessions { (card(report, session, &words)) } }
            }
        }
    };
    document(&report.headline(), body)
}

fn card(report: &Report, session: &Session, words: &Words) -> Markup {
    let status = session.status.unwrap_or(Status::NotRun);
    html! {
        li .(status.class()) { (status.icon()) div {
            h3 { (words.plain(&session.tree)) }
            p .tags {
                span .tag .toned { (session.status.map_or("No verdict", Look::word)) }
                span .tag { (report.ago(session.last_active_at)) }
                span .tag { (words.plain(&session.id)) }
            }
            @if !session.summary.is_empty() { p { (words.prose(&session.summary)) } }
            @for reason in &session.reasons { p { (words.prose(reason)) } }
            @for change in &session.test_changes { p { b { "Changed test: " } (words.prose(change)) } }
            @for call in session.calls.iter().filter(|call| call.state != CallState::Waiting) {
                p .listed {
                    span .tag .toned .(if call.state == CallState::Ran { "bad" } else { "none" }) { (call.state.words()) }
                    code { (words.plain(&call.label)) }
                    @if call.times > 1 { span .tag { (call.times) " times" } }
                    span { (words.prose(&call.why())) }
                }
            }
        } }
    }
}
