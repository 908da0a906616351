//! Makes room in trusted text by cutting what was pasted, and keeping what the user wrote.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::Write;

/// A longer line is data, or a paragraph that would crowd out the others.
const MAX_SENTENCE_BYTES: usize = 600;
/// Room for the mark that stands for one cut.
const MARK_BYTES: usize = 40;
const LIMITING_WORDS: [&str; 10] = [
    "never", "not ", "n't ", "only ", "must ", "avoid ", "不", "别", "禁止", "只",
];

/// `text` in about `max_bytes`: its start, its end, and between them the lines that read as sentences. Each cut is marked.
///
/// Of a stack trace with "Never touch billing." in its middle, the ends of the trace and that sentence remain.
pub(crate) fn shorten(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return Cow::Borrowed(text);
    }
    let head = text.floor_char_boundary(max_bytes / 4);
    let tail = text.ceil_char_boundary(text.len() - max_bytes / 4);

    let (mut sentences, mut shapes, mut start) = (Vec::new(), HashSet::new(), 0);
    for line in text.split_inclusive('\n') {
        let range = start..start + line.len();
        start = range.end;
        // The lines of a log differ only in their numbers.
        if range.end > head
            && range.start < tail
            && is_sentence(line)
            && shapes.insert(line.replace(char::is_numeric, ""))
        {
            sentences.push(range);
        }
    }
    sentences.sort_by_cached_key(|range| !sets_a_limit(&text[range.clone()]));
    let mut room = max_bytes / 2;
    sentences.retain(|range| {
        room.checked_sub(range.len() + MARK_BYTES)
            .inspect(|left| room = *left)
            .is_some()
    });
    sentences.sort_by_key(|range| range.start);

    let (mut short, mut kept_until) = (text[..head].to_owned(), head);
    for range in sentences
        .into_iter()
        .chain(std::iter::once(tail..text.len()))
    {
        if range.start > kept_until {
            let _ = write!(short, "\n[{} bytes omitted]\n", range.start - kept_until);
        }
        short += &text[range.start.max(kept_until)..range.end];
        kept_until = range.end;
    }
    Cow::Owned(short)
}

/// Whether the text may forbid or narrow something. Such text is the last to go.
pub(crate) fn sets_a_limit(text: &str) -> bool {
    let text = text.to_lowercase();
    LIMITING_WORDS.iter().any(|word| text.contains(word))
}

/// Mostly letters, in several words, and not indented like code or a trace.
fn is_sentence(line: &str) -> bool {
    let words = line.trim_start_matches(['-', '*', ' ']).trim_end();
    let is_indented = line.starts_with([' ', '\t']) && !line.trim_start().starts_with(['-', '*']);
    if is_indented || line.len() > MAX_SENTENCE_BYTES {
        return false;
    }
    let letters = words
        .chars()
        .filter(|letter| letter.is_alphabetic() || *letter == ' ')
        .count();
    (words.contains(' ') || !words.is_ascii()) && letters * 10 >= words.chars().count() * 8
}
