//! The lines that a call's own `echo`s add to its output.

use proctor_programs::builtins;
use proctor_shell::{Part, Word};

use super::status::Status;

/// One line of known text, such as `=== lint ===`, perhaps around an exit code, as in `exit: $?`.
#[derive(Debug, Clone)]
pub(super) struct EchoedLine {
    before: String,
    /// Whose code it prints, and the text after that.
    code: Option<(Status, String)>,
}

impl EchoedLine {
    /// `status_in` gives the status that a variable holds, if it holds one.
    pub(super) fn of(words: &[Word], status_in: impl Fn(&str) -> Option<Status>) -> Option<Self> {
        let arguments = match (builtins::name(words), words.get(1).and_then(Word::literal)) {
            ("echo", Some("-e")) => &words[2..],
            ("echo", Some("-n" | "-en" | "-ne" | "-E")) => return None,
            ("echo", _) => &words[1..],
            _ => return None,
        };
        let mut line = Self {
            before: String::new(),
            code: None,
        };
        for part in Word::join(arguments).parts {
            match (part, &mut line.code) {
                (Part::Literal(text), Some((_, after))) => after.push_str(&text),
                (Part::Literal(text), None) => line.before.push_str(&text),
                (Part::Variable { name, .. }, None) => {
                    line.code = Some((status_in(&name)?, String::new()));
                }
                _ => return None,
            }
        }
        line.before = line.before.trim_start_matches("\\n").trim_start().into();
        (!line.text().contains(['\\', '\n'])).then_some(line)
    }

    /// What it prints, with 0 for an exit code.
    pub(super) fn text(&self) -> String {
        match &self.code {
            Some((_, after)) => format!("{}0{}", self.before, after.trim_end()),
            None => self.before.trim_end().to_owned(),
        }
    }

    pub(super) fn fits(&self, line: &str) -> bool {
        match self.code {
            Some(_) => self.code_text(line).is_some(),
            None => line.trim() == self.before.trim_end(),
        }
    }

    /// Whether it may be the end of this line, after text that had no line break.
    pub(super) fn may_end(&self, line: &str) -> bool {
        match &self.code {
            Some((_, after)) if self.before.is_empty() && after.is_empty() => {
                line.ends_with(|letter: char| letter.is_ascii_digit())
            }
            Some((_, after)) => line.contains(self.before.trim()) && line.contains(after.trim()),
            None => line.trim_end().ends_with(self.before.trim_end()),
        }
    }

    /// The exit code in a line that fits, and whose it is.
    pub(super) fn code_in(&self, line: &str) -> Option<(&Status, i32)> {
        Some((&self.code.as_ref()?.0, self.code_text(line)?.parse().ok()?))
    }

    /// zsh has no `PIPESTATUS`, so the code may be missing.
    fn code_text<'a>(&self, line: &'a str) -> Option<&'a str> {
        let after = self.code.as_ref()?.1.trim();
        let code = line.trim().strip_prefix(self.before.trim_end())?;
        let code = code.strip_suffix(after)?.trim();
        let is_code = code.len() <= 3 && code.bytes().all(|byte| byte.is_ascii_digit());
        (is_code && !line.trim().is_empty()).then_some(code)
    }
}
