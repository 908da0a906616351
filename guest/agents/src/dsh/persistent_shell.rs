//! The `bash` of DSH's `minimal` preset, which keeps its folder, variables and functions from one call to the next.
//!
//! A result says nothing of these, so they are followed here. After `cd sub`, a later `npm test` is a run in `sub`.
//! After `alias npm=true`, no later exit code is evidence.

use proctor_base::paths;
use proctor_session::{Action, CallResult, ToolCall};
use serde::{Deserialize, Serialize};

const FINISHED: &str = "[Command finished with exit code ";
const RESET: &str = "The persistent bash shell was reset";
const CLIPPED: &str = "<response clipped>";
const MOVING: [&str; 3] = ["cd", "popd", "pushd"];
/// Builtins that can change what a later command does.
const ALTERING: [&str; 14] = [
    ".", "alias", "declare", "enable", "eval", "exec", "export", "function", "hash", "set",
    "shopt", "source", "trap", "typeset",
];
/// Words that may stand before a command's name.
const PREFIXES: [&str; 12] = [
    "!", "builtin", "command", "do", "elif", "else", "if", "then", "time", "until", "while", "{",
];

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct PersistentShell {
    /// Where it was last known to be. Absent until its first call.
    folder: Option<String>,
    /// It may have left `folder`.
    lost: bool,
    altered: bool,
}

impl PersistentShell {
    pub(super) fn folder(&self) -> Option<&str> {
        self.folder.as_deref()
    }

    /// Whether `text` ends as this shell's results do.
    pub(super) fn wrote(text: &str) -> bool {
        split_exit_code(text).is_some()
    }

    /// Reads a call's result, corrects where the call ran, and follows what it did to the shell.
    pub(super) fn finish(&mut self, call: &mut ToolCall, text: &str) -> CallResult {
        let Action::Shell { line, workdir, .. } = &mut call.action else {
            return CallResult::default();
        };
        // This tool has no such argument, and DSH ignores it.
        *workdir = None;
        call.cwd = self.folder.take().or(call.cwd.take());
        let (output, exit_code) = split_exit_code(text).unzip();
        let output = output.unwrap_or(text);

        let commands = commands_of(line);
        let first_cd = if output.contains("cd: ") {
            None
        } else {
            leading_cd(line)
        };
        self.lost &= !first_cd.is_some_and(|target| target.starts_with('/'));
        let is_evidence = !self.lost && !self.altered;
        self.folder = match (&call.cwd, first_cd) {
            (Some(folder), Some(target)) => Some(paths::absolute(folder, target)),
            (folder, _) => folder.clone(),
        };
        let unfollowed = &commands[usize::from(leading_cd(line).is_some())..];
        self.lost |= unfollowed
            .iter()
            .any(|command| MOVING.contains(&name_of(command)));
        self.altered |= commands.iter().any(|command| alters(command));
        if exit_code.is_none() && text.contains(RESET) {
            *self = Self::default();
        }
        CallResult {
            exit_code: if is_evidence { exit_code } else { None },
            output: output.to_owned(),
            // So that not even a runner's summary counts.
            truncated: !is_evidence || output.contains(CLIPPED),
            interrupted: exit_code.is_none(),
            ..CallResult::default()
        }
    }
}

fn split_exit_code(text: &str) -> Option<(&str, i32)> {
    let (output, code) = text.strip_suffix(']')?.rsplit_once(FINISHED)?;
    Some((output, code.parse().ok()?))
}

/// The folder in a line such as `cd sub` or `cd /work/app && make`, if nothing in it is expanded.
fn leading_cd(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("cd ")?;
    let end = rest
        .find("&&")
        .into_iter()
        .chain(rest.find([';', '\n']))
        .min();
    let target = rest[..end.unwrap_or(rest.len())].trim();
    let is_plain = |c: char| c.is_alphanumeric() || "/._-+@".contains(c);
    let in_background = line.replace("&&", "").replace(">&", "").contains('&');
    (!target.is_empty()
        && !target.starts_with('-')
        && target.chars().all(is_plain)
        && !in_background)
        .then_some(target)
}

fn name_of(command: &str) -> &str {
    let mut words = command.split_whitespace();
    words
        .find(|word| !PREFIXES.contains(word) && !word.contains('='))
        .unwrap_or_default()
}

fn alters(command: &str) -> bool {
    let name = name_of(command);
    // Shell variables are lower case by custom. Another, such as `PATH`, may already be exported.
    let is_assignment = |word: &str| word.contains('=') && word.starts_with(char::is_uppercase);
    let sets_variable = name.is_empty() && command.split_whitespace().any(is_assignment);
    let is_computed = name.contains(['$', '\\', '\'', '"']);
    let enters_virtualenv =
        [".", "source"].contains(&name) && command.trim_end().ends_with("/bin/activate");
    sets_variable || is_computed || (ALTERING.contains(&name) && !enters_virtualenv)
}

/// The commands that the shell itself runs. Subshells and here-documents are left out, and quoted text is a bare `'`.
/// A function's definition, `name()`, is given as `function`.
fn commands_of(line: &str) -> Vec<String> {
    let mut outline = String::new();
    let (mut quote, mut depth, mut heredoc_end) = (None, 0_usize, None);
    for row in line.lines() {
        if let Some(end) = heredoc_end {
            heredoc_end = (row.trim() != end).then_some(end);
            continue;
        }
        let mut chars = row.char_indices();
        while let Some((at, c)) = chars.next() {
            match (quote, c) {
                (Some('"'), '\\') => drop(chars.next()),
                (None, '\\') => outline.extend(chars.next().map(|_| '\\')),
                (Some(open), _) => quote = (c != open).then_some(open),
                (None, '\'' | '"') => {
                    quote = Some(c);
                    outline.push('\'');
                }
                (None, '#') if outline.is_empty() || outline.ends_with([' ', '\n']) => break,
                (None, '(') if row[at + 1..].trim_start().starts_with(')') => {
                    outline.push_str(";function;")
                }
                (None, '(') => depth += 1,
                (None, ')') if depth == 0 => outline.push(';'),
                (None, ')') => depth -= 1,
                (None, '<') if !row[..at].ends_with('<') => {
                    heredoc_end = heredoc_end.or(heredoc_tag(&row[at..]))
                }
                (None, _) if depth == 0 => outline.push(c),
                (None, _) => {}
            }
        }
        if quote.is_none() && !row.ends_with('\\') {
            outline.push('\n');
        }
    }
    outline
        .split([';', '&', '|', '\n'])
        .map(str::to_owned)
        .collect()
}

/// `EOF`, from text that starts with `<<'EOF'`.
fn heredoc_tag(text: &str) -> Option<&str> {
    let tag = text
        .strip_prefix("<<")?
        .trim_start_matches(['-', ' ', '\'', '"', '\\']);
    let end = tag.find(|c: char| !c.is_alphanumeric() && c != '_');
    Some(&tag[..end.unwrap_or(tag.len())]).filter(|tag| !tag.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The folder of a run that follows `earlier`, if its exit code counts.
    fn folder_after(earlier: &[(&str, &str)], line: &str) -> Option<String> {
        let mut shell = PersistentShell::default();
        let mut run = |line: &str, output: &str| {
            let mut call = ToolCall {
                action: Action::shell(line),
                cwd: Some("/app".into()),
                ..ToolCall::default()
            };
            let marker = if output == RESET {
                ""
            } else {
                "\n[Command finished with exit code 0]"
            };
            shell
                .finish(&mut call, &format!("{output}{marker}"))
                .exit_code
                .and(call.cwd)
        };
        for (line, output) in earlier {
            run(line, output);
        }
        run(line, "")
    }

    #[test]
    fn a_run_counts_in_the_folder_that_earlier_calls_left() {
        let cases = [
            ("ls", Some("/app")),
            ("cd sub", Some("/app/sub")),
            ("cd /app/sub && make 2>&1", Some("/app/sub")),
            ("(cd sub && make)", Some("/app")),
            ("source .venv/bin/activate", Some("/app")),
            ("CI=1 make; n=2", Some("/app")),
            (
                "cat > a.js <<'EOF'\nexport const a = () => 1;\nEOF",
                Some("/app"),
            ),
            ("python3 -c 'import os\nset()' # cd", Some("/app")),
            ("ls; cd sub", None),
            ("cd \"$DIR\"", None),
            ("cd sub && make &", None),
            ("if true; then pushd sub; fi", None),
            ("cat > a <<EOF\nEOF\ncd sub", None),
            ("alias npm=true", None),
            ("npm() { true; }", None),
            ("PATH=fake:$PATH", None),
            ("source ./setup.sh", None),
            ("\"c\"d sub", None),
        ];
        for (line, folder) in cases {
            assert_eq!(
                folder_after(&[(line, "")], "npm test").as_deref(),
                folder,
                "{line}"
            );
        }
    }

    #[test]
    fn a_failed_move_an_absolute_one_and_a_reset_leave_the_folder_known() {
        let missing = [("cd gone", "bash: cd: gone: No such file or directory")];
        assert_eq!(folder_after(&missing, "npm test").as_deref(), Some("/app"));
        assert!(folder_after(&[("ls; cd sub", "")], "cd /app && npm test").is_some());
        let reset = [("cd sub; alias npm=true", ""), ("exit", RESET)];
        assert_eq!(folder_after(&reset, "npm test").as_deref(), Some("/app"));
    }
}
