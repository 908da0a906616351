//! The only way from untrusted text to the page. `maud` escapes what comes out.

use maud::{Markup, html};
use proctor_base::text;

/// One piece of text on the page.
const MAX_TEXT_CHARS: usize = 600;

pub(super) struct Words<'a> {
    home: &'a str,
}

impl<'a> Words<'a> {
    pub(super) fn new(home: &'a str) -> Self {
        Self { home }
    }

    pub(super) fn plain(&self, untrusted: &str) -> String {
        text::label(
            &proctor_redact::redact_personal(untrusted, self.home),
            MAX_TEXT_CHARS,
        )
    }

    /// Text in which pairs of backticks mark code, as in Proctor's own messages.
    pub(super) fn prose(&self, untrusted: &str) -> Markup {
        let plain = self.plain(untrusted);
        let paired = plain.matches('`').count().is_multiple_of(2);
        html! {
            @if paired {
                @for (position, part) in plain.split('`').enumerate() {
                    @if position % 2 == 1 { code { (part) } } @else { (part) }
                }
            } @else { (plain) }
        }
    }
}

/// `09:30:00`.
pub(super) fn time_of_day(epoch_ms: u64) -> String {
    text::timestamp(epoch_ms)
        .split(' ')
        .nth(1)
        .unwrap_or_default()
        .to_owned()
}

/// `2026-01-31`.
pub(super) fn day(epoch_ms: u64) -> String {
    text::timestamp(epoch_ms)
        .split(' ')
        .next()
        .unwrap_or_default()
        .to_owned()
}
