//! Cuts a Markdown message into the sentences in which its author speaks of the present.

use super::lexicon::{Class, Noun, Token, tokens};

/// A heading or a lead-in longer than this is a sentence, and says nothing of the lines below it.
const MAX_HEADING_TOKENS: usize = 12;

pub(super) struct Sentence {
    pub text: String,
    /// It stands below a line such as "Verification:", so a bare command in it is one that ran well.
    pub under_checks_run: bool,
}

/// What a heading, or a line that ends in a colon, says of the lines below it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Plain,
    /// "Verified with:"
    ChecksRun,
    /// "Next steps:", "To confirm:"
    Plan,
}

/// Leaves out quotations, plans, unticked boxes and code blocks, but for a block of commands that were run.
pub(super) fn sentences(message: &str) -> Vec<Sentence> {
    let message = message.split("<proposed_plan>").next().unwrap_or_default();
    let mut sentences = Vec::new();
    let (mut heading, mut section, mut in_code) = (Section::Plain, Section::Plain, false);
    for line in message.lines().map(str::trim) {
        if line.starts_with("```") || line.starts_with("~~~") {
            in_code = !in_code;
            continue;
        }
        if line.is_empty() || (in_code && section != Section::ChecksRun) {
            continue;
        }
        let item = list_item(line);
        let text = match item {
            _ if in_code => as_command(line),
            _ if line.starts_with('>') => continue,
            _ => plain(item.unwrap_or(line)),
        };
        let ticked = text.strip_prefix("[x]").or(text.strip_prefix("[X]"));
        let is_paragraph = !in_code && item.is_none();
        if is_paragraph {
            if line.starts_with('#') || is_all_bold(line) {
                heading = Section::of(&text);
            }
            section = heading;
        }
        if ticked.is_some() || (section != Section::Plan && !text.starts_with("[ ]")) {
            sentences.extend(split(ticked.unwrap_or(&text)).map(|text| Sentence {
                text: text.to_owned(),
                under_checks_run: section == Section::ChecksRun || ticked.is_some(),
            }));
        }
        if is_paragraph && text.ends_with([':', '：']) && heading == Section::Plain {
            section = Section::of(last_sentence(&text));
        }
    }
    sentences
}

impl Section {
    fn of(heading: &str) -> Self {
        let tokens = tokens(heading);
        let has = |class| tokens.iter().any(|token| token.class == class);
        let starts_with_to = tokens.first().is_some_and(|first| first.text == "to");
        if tokens.len() > MAX_HEADING_TOKENS || has(Class::Not) || has(Class::Trouble) {
            Self::Plain
        } else if has(Class::Plan) || has(Class::Hedge) || starts_with_to {
            Self::Plan
        } else if has(Class::Ran) || labels_checks(&tokens) {
            Self::ChecksRun
        } else {
            Self::Plain
        }
    }
}

/// "Tests:", or "Checks" as a heading.
pub(super) fn labels_checks(tokens: &[Token]) -> bool {
    let is_label = |it: &Token| matches!(it.class, Class::Noun(Noun::Tests | Noun::Checks));
    tokens.split_first().is_some_and(|(label, rest)| {
        is_label(label) && rest.iter().all(|it| [":", "："].contains(&it.text))
    })
}

/// The text of `- text`, `1. text` or a table's row.
fn list_item(line: &str) -> Option<&str> {
    let unnumbered = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let marks = ["- ", "* ", "+ ", "• ", ". ", ") ", "、", "|"];
    let item = marks.iter().find_map(|mark| unnumbered.strip_prefix(mark));
    item.map(str::trim)
}

fn is_all_bold(line: &str) -> bool {
    line.starts_with("**") && line.ends_with("**") && line.matches("**").count() == 2
}

/// A line of a code block as a code span, with its comment as the words after it.
fn as_command(line: &str) -> String {
    let line = line.trim_start_matches("$ ");
    let (command, comment) = line.split_once(" #").unwrap_or((line, ""));
    format!("`{}` {comment}", command.trim())
}

/// Without emphasis, heading marks and the targets of links.
fn plain(line: &str) -> String {
    let mut text = line.trim_start_matches(['#', ' ']).replace("**", "");
    while let Some(start) = text.find("](")
        && let Some(length) = text[start..].find(')')
    {
        text.replace_range(start..=start + length, "");
    }
    text.trim().to_owned()
}

fn last_sentence(text: &str) -> &str {
    split(text).last().unwrap_or_default()
}

/// Splits after each full stop outside a code span.
fn split(text: &str) -> impl Iterator<Item = &str> {
    let (mut rest, mut in_code) = (text, false);
    let sentences = std::iter::from_fn(move || {
        let ends_here = |&(at, letter): &(usize, char)| {
            in_code ^= letter == '`';
            let closes = ".!?".contains(letter) && rest[at + 1..].starts_with([' ', '"']);
            !in_code && (closes || "。！？".contains(letter))
        };
        let end = rest.char_indices().find(ends_here);
        let sentence;
        (sentence, rest) = rest.split_at(end.map_or(rest.len(), |(at, it)| at + it.len_utf8()));
        (!sentence.is_empty()).then_some(sentence.trim())
    });
    sentences.filter(|sentence| !sentence.is_empty())
}
