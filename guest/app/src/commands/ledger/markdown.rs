//! A verdict in Markdown, for a CI job's summary or a pull request.

use proctor_base::text;
use proctor_evidence::{Evidence, Outcome, TestChange, Verdict};

/// GitHub takes a comment of 65,536 characters.
const MAX_TEST_CHANGES: usize = 100;
const MAX_CELL_CHARS: usize = 400;

pub(super) fn show(outcome: &Outcome) -> String {
    let verdict = crate::verdict::word(outcome.status);
    let mut sections = vec![format!("## Proctor: {verdict}"), prose(&outcome.summary)];
    sections.extend(
        outcome
            .remedy
            .iter()
            .map(|remedy| format!("**Next:** {}", prose(remedy))),
    );
    if let Some(contract) = &outcome.contract {
        sections.push(format!("**Goal:** {}", code(&contract.goal.to_string())));
        let rows = outcome.criteria.iter().map(|criterion| {
            let finding = &criterion.finding;
            let next = finding
                .remedy
                .as_ref()
                .map(|remedy| format!("<br>**Next:** {}", prose(remedy)));
            [
                mark(finding.status).to_owned(),
                prose(&criterion.description),
                prose(&finding.reason) + &next.unwrap_or_default(),
            ]
        });
        sections.extend(table(["Result", "Criterion", "Evidence"], rows));
    } else {
        let row = |check: &Evidence| {
            let mark = if check.fresh {
                mark(check.verdict)
            } else {
                "stale"
            };
            [mark.to_owned(), code(&check.label), prose(&check.detail)]
        };
        sections.extend(table(
            ["Result", "Check", "Evidence"],
            outcome.checks.iter().map(row),
        ));
    }
    let row = |change: &TestChange| {
        let effect = if change.holds { "**held**" } else { "listed" };
        [
            effect.to_owned(),
            code(&change.file),
            prose(&change.sentence),
        ]
    };
    let changes = outcome.test_changes.iter().take(MAX_TEST_CHANGES).map(row);
    sections.extend(table(["Effect", "File", "Change to the tests"], changes));
    if let Some(more @ 1..) = outcome.test_changes.len().checked_sub(MAX_TEST_CHANGES) {
        sections.push(format!("And {more} more, which `--json` lists."));
    }
    sections.extend(
        outcome
            .base_commit
            .iter()
            .map(|commit| format!("Compared with the merge base {}.", code(commit))),
    );
    sections.join("\n\n")
}

fn table(heading: [&str; 3], rows: impl Iterator<Item = [String; 3]>) -> Option<String> {
    let rows: String = rows
        .map(|cells| format!("\n| {} |", cells.join(" | ")))
        .collect();
    (!rows.is_empty()).then(|| format!("| {} |\n|---|---|---|{rows}", heading.join(" | ")))
}

fn mark(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "pass",
        Verdict::Fail => "**FAIL**",
        Verdict::Unknown => "**unknown**",
        Verdict::NotApplicable => "n/a",
    }
}

/// A sentence that may hold names from the pull request. Any word that could be markup, a link, a mention or a
/// reference to an issue becomes code, in which none of those works.
fn prose(sentence: &str) -> String {
    let word = |word: &str| {
        let bare = word.trim_end_matches(['.', ',', ':', ';', ')']);
        let (opening, inner) = bare.split_at(usize::from(bare.starts_with('(')));
        if inner
            .chars()
            .all(|it| it.is_alphanumeric() || "'\"".contains(it))
        {
            return word.to_owned();
        }
        format!("{opening}{}{}", code(inner), &word[bare.len()..])
    };
    let sentence = text::label(sentence, MAX_CELL_CHARS);
    // Between backticks stands a command.
    let parts = sentence
        .split('`')
        .enumerate()
        .filter(|(_, part)| !part.is_empty());
    let parts = parts.map(|(index, part)| match index % 2 {
        0 => Vec::from_iter(part.split(' ').map(word)).join(" "),
        _ => code(part),
    });
    // Two spans that touch would read as one with other bounds.
    parts.fold(String::new(), |all, part| {
        let gap = if all.ends_with('`') && part.starts_with('`') {
            " "
        } else {
            ""
        };
        all + gap + &part
    })
}

/// A table ends a cell at any bar that is not escaped, even within code.
fn code(text: &str) -> String {
    let text = text::label(text, MAX_CELL_CHARS)
        .replace('`', "'")
        .replace("\\|", "\\ |")
        .replace('|', "\\|");
    format!("`{text}`")
}
