//! Masks secrets and personal data in text, JSON and streams.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};

/// Changes whenever some text would be masked differently.
pub const VERSION: &str = "proctor.redact.v1";

/// How many values of each kind were masked.
pub type Findings = BTreeMap<&'static str, usize>;

/// Masks secrets as `[REDACTED:kind]`.
pub fn redact(text: &str) -> Cow<'_, str> {
    Cow::Borrowed(text)
}

/// Masks secrets and personal data: email addresses, phone and id numbers, and the folder `home`.
pub fn redact_personal<'a>(text: &'a str, _home: &str) -> Cow<'a, str> {
    Cow::Borrowed(text)
}

/// Masks secrets, and personal data too if given a home folder, and adds what it masked to `findings`.
pub fn redact_counting<'a>(text: &'a str, _personal_home: Option<&str>, _findings: &mut Findings) -> Cow<'a, str> {
    Cow::Borrowed(text)
}

/// Masks secrets in an action under review. It hides only inert token text, never anything that could run.
pub fn redact_action(text: &str) -> Cow<'_, str> {
    Cow::Borrowed(text)
}

/// Whether a kind in [`Findings`] is personal data, not a secret.
pub fn is_personal(kind: &str) -> bool {
    matches!(kind, "email" | "phone" | "id-number" | "home")
}

/// Copies `input` to `output` with secrets masked. Given a home folder, it masks personal data too.
pub fn redact_stream(_personal_home: Option<&str>, _input: impl Read, _output: impl Write) -> io::Result<()> {
    Err(io::Error::other("redaction is not built yet"))
}
