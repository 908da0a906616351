//! A value on the line after its name: YAML blocks, wrapped code, and lists of names and values.

use super::assignment::Assignment;
use super::values::{Secret, Setting};
use crate::bytes::{ends_line, run};
use crate::shape::{has_both_cases, is_random};
use crate::site::{Hit, Site};

const MAX_MARGIN_BYTES: usize = 96;
const MAX_TAIL_BYTES: usize = 12;
/// What may stand between a name and the end of its line, less blanks and quotes, for a value to follow.
const OPENERS: &[&[u8]] = &[
    b":", b"=", b"=(", b"(", b"\\", b"=\\", b":=", b"=>", b">", b",", b"", b"{", b"</key>",
    b"</name>",
];
const BLOCK_OPENERS: &[&[u8]] = &[b":|", b":|-", b":|+", b":>", b":>-", b":>+"];
const VALUE_LABELS: [&str; 4] = ["value", "Value", "default", "string"];

/// A name whose value is still to come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Awaited {
    secret: Secret,
    /// The next line is a YAML block, and so is data whatever it looks like.
    is_block: bool,
}

impl Awaited {
    /// `tail` is what follows a secret's name.
    pub(super) fn after(tail: &[u8], secret: Secret) -> Option<Self> {
        let length =
            (0..=MAX_TAIL_BYTES.min(tail.len())).find(|&length| ends_line(&tail[length..]))?;
        let (mut opener, mut filled) = ([0; MAX_TAIL_BYTES], 0);
        for (index, &byte) in tail[..length].iter().enumerate() {
            let escapes_quote = byte == b'\\' && tail.get(index + 1) == Some(&b'"');
            if !b" \t\"'".contains(&byte) && !escapes_quote {
                opener[filled] = byte;
                filled += 1;
            }
        }
        let is_block = BLOCK_OPENERS.contains(&&opener[..filled]);
        (is_block || OPENERS.contains(&&opener[..filled])).then_some(Self { secret, is_block })
    }

    /// Whether the site is the start of a line that is not empty. The first such line settles the matter.
    pub(crate) fn is_due(site: &Site) -> bool {
        matches!(site.before, [.., b'\n'] | [.., b'\\', b'n']) && !ends_line(site.ahead)
    }

    pub(super) fn value(self, site: &Site) -> Option<Hit> {
        let margin = margin(site.ahead);
        if let Some(assignment) = labelled_value(site.ahead, margin) {
            return self.secret.find(site, &assignment, Setting::Literal);
        }
        let setting = if self.is_block {
            Setting::Literal
        } else {
            Setting::Doubtful
        };
        let hit = self
            .secret
            .find(site, &Assignment::argument(site.ahead, margin), setting)?;
        // A word or a digest with more after it starts the next statement or sentence.
        let end = hit.start + hit.extent.head(&site.ahead[hit.start..]).len();
        let after = &site.ahead[end..];
        let closers = run(after, MAX_TAIL_BYTES, |byte| b"\"',;) \\".contains(&byte)).len();
        let is_alone = (0..=closers).any(|length| ends_line(&after[length..]));
        let value = &site.ahead[hit.start..end];
        let is_plainly_secret = is_random(value) && (self.is_block || has_both_cases(value));
        (is_alone || is_plainly_secret).then_some(Hit {
            judged: hit.judged.max(end + closers),
            ..hit
        })
    }
}

/// Indentation, with a diff's mark or a viewer's line number.
fn margin(line: &[u8]) -> usize {
    let blanks = |from: usize| {
        from + run(&line[from..], MAX_MARGIN_BYTES, |byte| {
            matches!(byte, b' ' | b'\t')
        })
        .len()
    };
    let indent = blanks(0);
    let number = indent + run(&line[indent..], 6, |byte| byte.is_ascii_digit()).len();
    match &line[number..] {
        [b'\t' | b':' | b'-', ..] if number > indent => blanks(number + 1),
        rest if rest.starts_with("→".as_bytes()) => blanks(number + "→".len()),
        [b'+' | b'-', b' ', ..] => blanks(number + 1),
        _ => indent,
    }
}

/// `value: …`, `"value": "…"`, `default = "…"` or `<string>…`.
fn labelled_value(line: &[u8], margin: usize) -> Option<Assignment> {
    let start = margin + run(&line[margin..], 2, |byte| b"\\\"<".contains(&byte)).len();
    let label = VALUE_LABELS
        .iter()
        .find(|label| line[start..].starts_with(label.as_bytes()))?;
    Assignment::read(line, start + label.len())
}
