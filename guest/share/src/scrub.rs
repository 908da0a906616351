//! The only way for free text into an export.

use proctor_base::text;

const MASK_START: &str = "[REDACTED:";
const HOME_MASK: &str = "[REDACTED:home]";
const PATH_MASK: &str = "[REDACTED:path]";

/// Cleans free text, and remembers what it let through for the preview.
pub(crate) struct Scrubber<'a> {
    home: &'a str,
    pub(crate) released: Vec<String>,
}

impl<'a> Scrubber<'a> {
    pub(crate) fn new(home: &'a str) -> Self {
        Self {
            home,
            released: Vec::new(),
        }
    }

    /// Masks secrets, personal data and absolute paths, and spells out control characters.
    pub(crate) fn clean(&mut self, untrusted: &str) -> String {
        let clean = text::harmless(&mask_paths(&proctor_redact::redact_personal(
            untrusted, self.home,
        )));
        if !clean.is_empty() {
            self.released.push(clean.clone());
        }
        clean
    }
}

/// The kind of each mask in `text`.
pub(crate) fn masks(text: &str) -> impl Iterator<Item = &str> {
    let is_kind = |kind: &&str| {
        kind.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    text.split(MASK_START)
        .skip(1)
        .filter_map(move |rest| rest.split_once(']').map(|(kind, _)| kind).filter(is_kind))
}

/// The sensitivity class of cleaned text. What matched no rule is not thereby safe.
pub(crate) fn class(clean: &str) -> &'static str {
    match masks(clean)
        .map(|kind| kind == "path" || proctor_redact::is_personal(kind))
        .min()
    {
        Some(false) => "secret",
        Some(true) => "personal-data",
        None => "unknown-sensitive",
    }
}

fn mask_paths(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for (start, _) in text.char_indices() {
        if start < copied || !starts_path(&text[..start], &text[start..]) {
            continue;
        }
        let quote = text[..start]
            .chars()
            .next_back()
            .filter(|before| "\"'".contains(*before));
        let ends = |next: char| {
            quote.map_or(
                next.is_whitespace() || "\"'`,;)<>|".contains(next),
                |quote| next == quote,
            )
        };
        let end = text[start..]
            .find(ends)
            .map_or(text.len(), |length| start + length);
        // A secret that was part of the path stays counted.
        let secret = masks(&text[start..end])
            .find(|kind| !proctor_redact::is_personal(kind) && *kind != "path");
        masked.push_str(&text[copied..start]);
        masked
            .push_str(&secret.map_or(PATH_MASK.to_owned(), |kind| format!("{MASK_START}{kind}]")));
        copied = end;
    }
    masked + &text[copied..]
}

fn starts_path(before: &str, rest: &str) -> bool {
    let inside_word =
        before.ends_with(|last: char| last.is_ascii_alphanumeric() || "._-*/<)]}".contains(last));
    let after_short_flag = matches!(before.as_bytes(), [b'-', _] | [.., b' ', b'-', _]);
    match rest.as_bytes() {
        [b'/', next, ..] if *next != b'/' && !next.is_ascii_whitespace() => {
            let is_prose = !next.is_ascii() && before.ends_with(char::is_alphabetic);
            (!inside_word && !is_prose) || after_short_flag || before.ends_with("file://")
        }
        [drive, b':', b'\\', ..] => drive.is_ascii_alphabetic() && !inside_word,
        _ => rest.starts_with(HOME_MASK),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn absolute_paths_are_masked_whole() {
        for (text, masked) in [
            ("/opt/acme/run --all", "# --all"),
            ("cat '/srv/big client/a' >/var/x", "cat '#' >#"),
            ("cc -I/opt/inc --out=/a/b", "cc -I# --out=#"),
            ("see file:///etc/x, (/srv/y)", "see file://#, (#)"),
            ("`[REDACTED:home]/client/plan.md` is gone", "`#` is gone"),
            ("见/opt/说明 C:\\Users\\kim", "见# #"),
        ] {
            assert_eq!(mask_paths(text), masked.replace('#', PATH_MASK));
        }
    }

    #[test]
    fn other_slashes_are_kept() {
        let text =
            "src/a.rs ./b ../c **/d and/or 1 / 2 https://example.com/e </p> 登录/注册 $(pwd)/f";
        assert_eq!(mask_paths(text), text);
    }

    #[test]
    fn the_most_sensitive_mask_gives_the_class() {
        assert_eq!(
            class(&mask_paths("[REDACTED:email] /a/[REDACTED:jwt]")),
            "secret"
        );
        assert_eq!(class("[REDACTED:path]"), "personal-data");
        assert_eq!(class("plain words"), "unknown-sensitive");
    }
}
