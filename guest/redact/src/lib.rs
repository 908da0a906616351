//! Masks secrets and personal data in text, JSON and streams.
//!
//! One scanner serves every function here. It looks for keywords, lets the keyword's rule judge a bounded stretch of
//! the line, and replaces the value with `[REDACTED:kind]`. So time is linear, memory is constant, and nothing is
//! compiled at start-up. A second pass changes nothing, and valid JSON stays valid.

mod bytes;
mod extent;
mod keywords;
mod rules;
mod scanner;
mod shape;
mod site;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};

use rules::logins::{MAX_BEHIND_BYTES, may_be_behind};
use scanner::Scanner;
use site::{LOOKAHEAD_BYTES, Purpose};

/// Changes whenever some text would be masked differently.
pub const VERSION: &str = "proctor.redact.v2";

const CHUNK_BYTES: usize = 256 * 1024;

/// How many values of each kind were masked.
pub type Findings = BTreeMap<&'static str, usize>;

/// Masks secrets as `[REDACTED:kind]`.
pub fn redact(text: &str) -> Cow<'_, str> {
    mask(text, Purpose::Secrets, &mut Findings::new())
}

/// Masks secrets and personal data: email addresses, phone and id numbers, and the folder `home`.
pub fn redact_personal<'a>(text: &'a str, home: &str) -> Cow<'a, str> {
    mask(text, Purpose::Personal { home }, &mut Findings::new())
}

/// Masks secrets, and personal data too if given a home folder, and adds what it masked to `findings`.
pub fn redact_counting<'a>(
    text: &'a str,
    personal_home: Option<&str>,
    findings: &mut Findings,
) -> Cow<'a, str> {
    mask(text, Purpose::given(personal_home), findings)
}

/// Masks secrets in an action under review. It hides only inert token text, never anything that could run.
pub fn redact_action(text: &str) -> Cow<'_, str> {
    mask(text, Purpose::Action, &mut Findings::new())
}

/// Whether a kind in [`Findings`] is personal data, not a secret.
pub fn is_personal(kind: &str) -> bool {
    rules::personal::KINDS.contains(&kind)
}

/// Copies `input` to `output` with secrets masked. Given a home folder, it masks personal data too.
///
/// Each line is written as soon as it is complete. The result does not depend on how reads split the input.
pub fn redact_stream(
    personal_home: Option<&str>,
    mut input: impl Read,
    mut output: impl Write,
) -> io::Result<()> {
    let mut findings = Findings::new();
    let mut scanner = Scanner::new(Purpose::given(personal_home), &mut findings);
    let mut buffer = vec![0; CHUNK_BYTES];
    let mut filled = 0;
    loop {
        let read = match input.read(&mut buffer[filled..]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read?,
        };
        filled += read;
        let text = &buffer[..filled];
        scanner.scan(text, if read == 0 { filled } else { decidable(text) });
        output.write_all(&scanner.take_output(text))?;
        output.flush()?;
        if read == 0 {
            return Ok(());
        }
        let spent = scanner.forget_spent();
        buffer.copy_within(spent..filled, 0);
        filled -= spent;
    }
}

/// How much of `text` no later input can affect: rules see no further than the line's end or their lookahead.
fn decidable(text: &[u8]) -> usize {
    let whole_lines = memchr::memrchr(b'\n', text).map_or(0, |newline| newline + 1);
    let cut = text.len().saturating_sub(LOOKAHEAD_BYTES);
    // What is written cannot be masked any more, and some passwords are known only by what follows them.
    let word = text[..cut].iter().rev().take(MAX_BEHIND_BYTES + 1);
    let held_back = word.take_while(|&&byte| may_be_behind(byte)).count();
    whole_lines.max(cut - held_back)
}

fn mask<'a>(text: &'a str, purpose: Purpose, findings: &mut Findings) -> Cow<'a, str> {
    let mut scanner = Scanner::new(purpose, findings);
    scanner.scan(text.as_bytes(), text.len());
    if !scanner.has_masked() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(
        String::from_utf8(scanner.take_output(text.as_bytes()))
            .expect("masks start and end between characters"),
    )
}
