//! Reading a program's printed text.

use crate::Counts;

/// The text without colour codes or blank lines. A carriage return ends a line too.
pub(crate) fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len() + 1);
    for line in text.trim_start_matches('\u{feff}').split(['\n', '\r']) {
        let start = plain.len();
        // Line by line, so that an escape that never ends cannot swallow the summary.
        if line.bytes().all(|byte| matches!(byte, b'\t' | b' '..=b'~')) {
            plain.push_str(line);
        } else {
            plain.extend(anstream::adapter::strip_str(line));
        }
        plain.push('\n');
        if plain[start..].trim_start().is_empty() {
            plain.truncate(start);
        }
    }
    plain
}

/// Splits `3 passed` into its number and its label.
pub(crate) fn counted(item: &str) -> Option<(u64, &str)> {
    let item = item.trim_ascii();
    let digits = item.bytes().take_while(u8::is_ascii_digit).count();
    Some((
        whole_number(&item[..digits])?,
        item[digits..].strip_prefix(' ')?,
    ))
}

/// Splits `Failed: 3` or `failures=3` into its number and its label.
pub(crate) fn labelled(item: &str) -> Option<(u64, &str)> {
    let (label, number) = item.split_once([':', '='])?;
    Some((whole_number(number.trim())?, label.trim()))
}

/// Sums items such as `3 passed` and `1 failed`. `None` unless each is a number with a label, and one is about tests.
pub(crate) fn tally<'a>(items: impl Iterator<Item = &'a str>) -> Option<Counts> {
    let mut sum = None;
    for item in items {
        let (number, label) = counted(item)?;
        let counts = match label {
            "passed" | "xpassed" => Counts::passed(number),
            "failed" | "failure" | "failures" | "error" | "errors" | "timed out"
            | "exec failed" | "subtests failed" | "panicked" => Counts::failed(number),
            "skipped" | "skips" | "omissions" | "pendings" | "incomplete" | "ignored" | "todo"
            | "pending" | "xfailed" | "expected fail" => Counts::skipped(number),
            "deselected" | "total" | "warning" | "warnings" => Counts::NONE,
            _ => continue,
        };
        *sum.get_or_insert_default() += counts;
    }
    sum
}

/// The items of `2 passed (1 slow, 1 flaky), 1 failed`, without the remarks in brackets.
pub(crate) fn items_outside_brackets(text: &str) -> impl Iterator<Item = &str> {
    let outside = text.split(['(', ')']).step_by(2);
    outside
        .flat_map(|part| part.split([',', '|']))
        .filter(|item| !item.trim().is_empty())
}

/// Digits alone. A number too large to hold counts as the largest there is.
pub(crate) fn whole_number(text: &str) -> Option<u64> {
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| text.parse().unwrap_or(u64::MAX))
}

/// Such as `0.31s`.
pub(crate) fn is_seconds(text: &str) -> bool {
    text.strip_suffix('s')
        .is_some_and(|number| number.parse::<f64>().is_ok())
}

/// `adds tax` for `2) adds tax`.
pub(crate) fn numbered_heading(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    if rest.len() == line.len() {
        return None;
    }
    rest.strip_prefix(") ")
}

/// `adds tax` for `adds tax (12ms)` or `adds tax [0.3 s]`.
pub(crate) fn without_duration(name: &str) -> &str {
    match name.rsplit_once(['(', '[']) {
        Some((name, time))
            if time.starts_with(|letter: char| letter.is_ascii_digit() || letter == '<')
                && time.trim_end_matches([')', ']']).ends_with('s') =>
        {
            name.trim_end()
        }
        _ => name,
    }
}

pub(crate) fn starts_with_any(line: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| line.starts_with(start))
}

pub(crate) fn contains_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}
