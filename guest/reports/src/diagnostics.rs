//! Counts the errors and warnings that compilers and linters print.
//!
//! A line counts by its form, not because it holds the word: `0 errors`, `error.rs` and quoted source do not.

use serde::{Deserialize, Serialize};

use crate::text::{plain, starts_with_any, whole_number};

/// Cargo's and rustc's closing remarks, which repeat what was already counted.
const REMARKS: &[&str] = &[
    "error: could not compile",
    "error: aborting due to",
    "warning: build failed",
];

/// Errors and warnings that a compiler or linter printed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostics {
    pub errors: u64,
    pub warnings: u64,
}

#[derive(Clone, Copy)]
enum Severity {
    Error,
    Warning,
    Note,
}

/// Counts the errors and warnings in a compiler's or linter's output.
///
/// Where the tool states a larger total than the lines show, the total counts.
pub fn count_diagnostics(output: &str) -> Diagnostics {
    let (mut listed, mut stated) = (Diagnostics::default(), Diagnostics::default());
    for line in plain(output).lines().map(str::trim) {
        if is_total(line) {
            let words = || {
                line.split([' ', ',', '(', ')', '.', ';'])
                    .filter(|word| *word != "previous")
            };
            for (number, noun) in words().zip(words().skip(1)) {
                if let Some((number, total)) =
                    whole_number(number).zip(stated.of(severity(noun.trim_end_matches('s'))))
                {
                    *total = number.max(*total);
                }
            }
            stated.errors = stated.errors.max(line.starts_with("error").into());
        } else if let Some(count) = listed.of(severity_of_line(line)) {
            *count += 1;
        }
    }
    Diagnostics {
        errors: listed.errors.max(stated.errors),
        warnings: listed.warnings.max(stated.warnings),
    }
}

impl Diagnostics {
    fn of(&mut self, severity: Option<Severity>) -> Option<&mut u64> {
        match severity? {
            Severity::Error => Some(&mut self.errors),
            Severity::Warning => Some(&mut self.warnings),
            Severity::Note => None,
        }
    }
}

fn is_total(line: &str) -> bool {
    let counts_first = |text: &str| {
        let mut words = text.split([' ', ',', '(', '.']);
        words.next().and_then(whole_number).is_some()
            && words.next().is_some_and(|noun| {
                noun.starts_with("problem") || severity(noun.trim_end_matches('s')).is_some()
            })
    };
    starts_with_any(line, REMARKS)
        || line.starts_with("warning: `") && line.contains(") generated ")
        || ["", "Found ", "✖ ", "warning: "]
            .iter()
            .any(|lead| line.strip_prefix(lead).is_some_and(counts_first))
}

fn severity_of_line(line: &str) -> Option<Severity> {
    let mut words = line
        .split_whitespace()
        .filter(|word| !matches!(*word, "-" | "fatal"));
    let (first, second) = (words.next()?, words.next().unwrap_or_default());
    let is_label =
        first.ends_with([':', ']']) || matches!(second, "in" | "|") || second.starts_with("TS");
    if is_label && let Some(severity) = severity(first) {
        return Some(severity);
    }
    let is_place = is_place(first);
    let may_name = is_place || first.ends_with(':') && second.ends_with(':');
    let named = if may_name { severity(second) } else { None };
    // Flake8, Pylint and `go vet` name no severity: the place is followed by a rule's code, or by the message.
    let is_finding = is_place && first.ends_with(':') && first.contains('.') && !second.is_empty();
    named.or_else(|| is_finding.then(|| severity_of_code(second)))
}

/// `src/a.c:3:7:`, `a.ts(3,7):` or ESLint's `3:7`.
fn is_place(word: &str) -> bool {
    let path = word.trim_end_matches([':', ')']);
    path.rsplit_once([':', ',', '('])
        .is_some_and(|(_, number)| whole_number(number).is_some())
}

fn severity(word: &str) -> Option<Severity> {
    let label = word.trim_start_matches('[').split([':', '[', ']']).next()?;
    let is = |name: &str| label.eq_ignore_ascii_case(name);
    if is("error") || label.ends_with("Error") {
        Some(Severity::Error)
    } else if is("warning") || is("warn") || label.ends_with("Warning") {
        Some(Severity::Warning)
    } else {
        ["note", "help", "info", "information", "hint"]
            .into_iter()
            .any(is)
            .then_some(Severity::Note)
    }
}

fn severity_of_code(code: &str) -> Severity {
    let is_mild = code
        .strip_prefix(['W', 'C', 'R'])
        .and_then(|rest| whole_number(rest.trim_end_matches(':')))
        .is_some();
    if is_mild {
        Severity::Warning
    } else {
        Severity::Error
    }
}
