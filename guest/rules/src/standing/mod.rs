//! What the user has decided in advance, and whether a command or a path is meant by it.
//!
//! A grant is read as narrowly as its words allow, and a prohibition as widely.

pub(crate) mod commands;

use proctor_base::grants::Subject;
use proctor_base::paths::{absolute, below};
use proctor_session::Source;
use serde::{Deserialize, Serialize};

use crate::patterns::{List, matches_path};

/// Something that an instruction tells the agent to leave alone, such as the file in "Do not open customers.csv".
///
/// It is read from prose, so it denies nothing. It only keeps the rules from approving.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Restriction {
    /// With [`Subject::Read`], the path may not be changed either.
    pub subject: Subject,
    pub pattern: String,
    /// The clause that says so.
    pub clause: String,
    pub source: Source,
}

impl Restriction {
    /// The pattern for every command that runs tests.
    pub const ANY_TEST: &str = "the tests";
}

/// Why a standing rule with this text could never match, if it could not.
pub fn flaw(subject: Subject, text: &str) -> Option<&'static str> {
    const TOOL_NAMES: List =
        List("mcp__* [A-Z][a-z]*[A-Z]* Bash Read Write Edit Glob Grep Task Agent Skill Monitor");
    let is_tool =
        |words: &[String]| matches!(words, [name] if !name.contains('.') && TOOL_NAMES.has(name));
    match subject {
        Subject::Command => match commands::words_of(text) {
            None => Some(
                "a command is given by its plain first words, such as \"git push\": \
                 no operator, redirection, variable, wildcard or open quote",
            ),
            Some(words) if is_tool(&words) => {
                Some("that is the name of a tool, and no command: put --tool before it")
            }
            Some(words) if words[0].starts_with('-') => Some("a command starts with its program"),
            Some(_) => None,
        },
        Subject::Tool if text.is_empty() || text.contains([' ', '(', ',', '|']) => {
            Some("--tool takes one name, in which * stands for any text, such as \"mcp__db__*\"")
        }
        Subject::Read | Subject::Write
            if text.trim().is_empty()
                || text.contains(['{', '$'])
                || text.starts_with('!')
                || text.split('/').any(|name| name == "..") =>
        {
            Some(
                "a path is one glob from the repository's root, from ~ or from /, such as \"migrations/**\"",
            )
        }
        _ => None,
    }
}

/// Whether a glob names the path `real` or a folder above it. As in `.gitignore`, a bare name counts at any depth.
///
/// `relative` is the path within its tree of the repository.
pub(crate) fn names_path(glob: &str, real: &str, relative: Option<&str>, home: &str) -> bool {
    let glob = glob.trim_end_matches("/**").trim_end_matches('/');
    let fits = |glob: &str, path: &str| {
        let ends = path
            .match_indices('/')
            .map(|(end, _)| end)
            .chain([path.len()]);
        ends.into_iter().any(|end| matches_path(glob, &path[..end]))
    };
    match below("~", glob) {
        Some(rest) => fits(&absolute(home, rest), real),
        None if glob.is_empty() || glob.starts_with('/') => fits(glob, real),
        None if glob == "." => relative.is_some(),
        None if glob.contains('/') => {
            relative.is_some_and(|path| fits(glob.trim_start_matches("./"), path))
        }
        None => relative
            .unwrap_or(real)
            .split('/')
            .any(|name| matches_path(glob, name)),
    }
}
