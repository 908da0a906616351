//! What the text of an edit says about its effect.

use proctor_programs::patterns::List;
use proctor_session::TextEdit;

/// Languages in which `#` starts a comment, and indentation may have a meaning.
const HASH_COMMENTS: List =
    List("py pyi rb sh bash zsh pl pm r ex exs yaml yml toml cfg ini mk cmake tf nix");
const DASH_COMMENTS: List = List("sql lua hs");

/// Whether an edit changes nothing but comments and white space. Even so, it can change what a check does.
pub(super) fn is_cosmetic(edit: &TextEdit) -> bool {
    let extension = edit.path.rsplit('.').next().unwrap_or_default();
    let marks: &[&str] = match extension {
        _ if HASH_COMMENTS.has(extension) => &["#"],
        _ if DASH_COMMENTS.has(extension) => &["--"],
        _ => &["//", "/*", "*/", "* ", "{/*", "<!--"],
    };
    edit.old
        .as_ref()
        .is_some_and(|old| code(old, marks).eq(code(&edit.new, marks)))
}

/// Whether `edit` puts back what `earlier` replaced.
pub(super) fn undoes(edit: &TextEdit, earlier: &TextEdit) -> bool {
    edit.path == earlier.path
        && edit.old.as_ref() == Some(&earlier.new)
        && earlier.old.as_ref() == Some(&edit.new)
}

fn code<'a>(text: &'a str, marks: &'a [&str]) -> impl Iterator<Item = char> + 'a {
    let without_comment = move |line: &'a str| {
        let line = line.trim();
        if line == "*" || marks.iter().any(|mark| line.starts_with(mark)) {
            return "";
        }
        let starts_comment = |&at: &usize| {
            line[..at].ends_with([' ', '\t'])
                && line[..at]
                    .matches(['"', '\'', '`'])
                    .count()
                    .is_multiple_of(2)
        };
        let comment = line
            .match_indices(marks[0])
            .map(|(at, _)| at)
            .find(starts_comment);
        &line[..comment.unwrap_or(line.len())]
    };
    text.lines()
        .map(without_comment)
        .flat_map(str::chars)
        .filter(|letter| !letter.is_whitespace())
}
