//! Text on its way to a terminal.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use serde::Serialize;

/// Passed, allowed.
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
/// Failed, denied.
pub const BAD: Style = AnsiColor::Red.on_default().bold();
/// Needs a look.
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
/// Headings.
pub const STRONG: Style = Style::new().bold();
/// Detail.
pub const FAINT: Style = Style::new().dimmed();

/// `text` in a style. The host removes the colour codes where there is no terminal.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Untrusted text as one line that cannot move the cursor or reorder what is shown.
pub fn harmless(text: &str) -> String {
    replace_controls(text, |control| control.escape_default().to_string())
}

/// Untrusted text as a short label: redacted first, so that no cut leaves half of a secret.
pub fn label(text: &str, max_chars: usize) -> String {
    let clean = proctor_redact::redact(text.trim());
    match clean.char_indices().nth(max_chars) {
        Some((cut, _)) => format!("{}…", harmless(&clean[..cut])),
        None => harmless(&clean),
    }
}

/// Compact JSON that is safe to print: it also escapes the controls that JSON allows raw.
pub fn json(value: &impl Serialize) -> String {
    let text = serde_json::to_string(value).expect("Proctor's own types serialize");
    escape_json_controls(&text)
}

/// As [`json`], indented.
pub fn pretty_json(value: &serde_json::Value) -> String {
    format!("{value:#}")
        .lines()
        .map(escape_json_controls)
        .collect::<Vec<_>>()
        .join("\n")
}

fn escape_json_controls(json: &str) -> String {
    replace_controls(json, |control| format!("\\u{:04x}", u32::from(control)))
}

/// A count with its noun: `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A limit's size, in the largest unit that gives it exactly: `64 MiB`, `100 bytes`.
pub fn size(bytes: usize) -> String {
    let unit = [(1 << 20, "MiB"), (1 << 10, "KiB")]
        .into_iter()
        .find(|(unit, _)| bytes.is_multiple_of(*unit));
    unit.map_or_else(
        || count(bytes, "byte"),
        |(unit, name)| format!("{} {name}", bytes / unit),
    )
}

/// Epoch milliseconds as `2026-01-31 09:30:00 UTC`.
pub fn timestamp(epoch_ms: u64) -> String {
    let time = i64::try_from(epoch_ms)
        .ok()
        .and_then(|ms| jiff::Timestamp::from_millisecond(ms).ok());
    time.map_or_else(
        || "an unknown time".to_owned(),
        |time| time.strftime("%F %T UTC").to_string(),
    )
}

fn replace_controls(text: &str, escape: impl Fn(char) -> String) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders {
            shown.push_str(&escape(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_shown_and_other_text_is_kept() {
        assert_eq!(harmless("a\x1b[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
    }

    #[test]
    fn json_holds_no_raw_control_and_reads_back() {
        let value = "\u{9b}2J\u{7f}\u{202e}";
        assert!(json(&value).is_ascii());
        assert_eq!(
            serde_json::from_str::<String>(&json(&value)).unwrap(),
            value
        );
    }

    #[test]
    fn a_size_is_never_rounded() {
        assert_eq!(
            [64 << 20, 1536 << 10, 1025].map(size),
            ["64 MiB", "1536 KiB", "1025 bytes"]
        );
    }

    #[test]
    fn a_label_is_cut_between_characters() {
        assert_eq!(label("héllo", 2), "hé…");
        assert_eq!(label("hé", 2), "hé");
    }
}
