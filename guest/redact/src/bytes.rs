//! Small searches in bytes.

/// The start of `text` that is all `wanted`, at most `limit` bytes of it.
pub(crate) fn run(text: &[u8], limit: usize, wanted: impl Fn(u8) -> bool) -> &[u8] {
    &text[..text
        .iter()
        .take(limit)
        .take_while(|&&byte| wanted(byte))
        .count()]
}

/// `text` without the `unwanted` bytes at its end.
pub(crate) fn trim_end(text: &[u8], unwanted: impl Fn(u8) -> bool) -> &[u8] {
    &text[..text
        .iter()
        .rposition(|&byte| !unwanted(byte))
        .map_or(0, |last| last + 1)]
}

pub(crate) fn contains(text: &[u8], part: &str) -> bool {
    text.windows(part.len())
        .any(|window| window[0] == part.as_bytes()[0] && window == part.as_bytes())
}

/// Whether `word` is in the space-separated `list`, in any letter case.
pub(crate) fn is_listed(word: &[u8], list: &str) -> bool {
    list.as_bytes()
        .split(|&byte| byte == b' ')
        .any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether `rest` is at the end of a line, real or escaped.
pub(crate) fn ends_line(rest: &[u8]) -> bool {
    matches!(rest, [] | [b'\n' | b'\r', ..] | [b'\\', b'n' | b'r', ..])
}
