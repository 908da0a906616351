use serde::Serialize;

use crate::text;

/// How a process ends.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Exit {
    /// Success, or passed.
    #[default]
    Success = 0,
    /// Failed, or refused.
    Failed = 1,
    /// A usage or infrastructure error.
    Error = 2,
    /// Inconclusive, or not run.
    Inconclusive = 3,
}

/// What a subcommand or a hook prints, and how it ends.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    pub exit: Exit,
    /// Standard output. Untrusted text in it has been through [`text::harmless`].
    pub stdout: String,
    /// Standard error, likewise.
    pub stderr: String,
}

impl Reply {
    /// Text for a person, ended with one newline.
    pub fn text(text: impl AsRef<str>) -> Self {
        Self {
            stdout: format!("{}\n", text.as_ref().trim_end_matches('\n')),
            ..Self::default()
        }
    }

    /// One line of JSON.
    pub fn json(value: &impl Serialize) -> Self {
        Self::text(text::json(value))
    }

    /// `value` as JSON under `--json`, else as `show` writes it for a person.
    pub fn of<T: Serialize>(value: &T, json: bool, show: impl FnOnce(&T) -> String) -> Self {
        if json {
            Self::json(value)
        } else {
            Self::text(show(value))
        }
    }

    /// The same reply with another exit code.
    pub fn exiting(self, exit: Exit) -> Self {
        Self { exit, ..self }
    }
}
