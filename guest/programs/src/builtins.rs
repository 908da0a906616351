//! Facts about the shell's own commands, for both of the walks through a line.

use proctor_shell::{Script, Word, program_name};

use crate::patterns::List;

pub const CHANGES_FOLDER: List = List("cd pushd popd");
pub const PRINTS_ARGUMENTS: List = List("echo printf");
const NEVER_FAILS: List = List(": true echo printf export set pwd");
const PRINTS_NOTHING: List =
    List(": true false cd pushd popd export set unset exit pwd source . test [ wait");
/// After these, a name may mean another program, or the shell may be gone.
const CHANGES_THE_SHELL: List = List(
    "eval trap alias hash enable shopt exec exit return logout declare typeset readonly local read let mapfile
     readarray getopts builtin",
);
/// Scripts that only put a toolchain on the path.
const ACTIVATION_SCRIPTS: List =
    List("*bin/activate */.cargo/env */nvm.sh */sdkman-init.sh */asdf.sh */conda.sh");

const ENVIRONMENT_FILES: List = List(".env* */.env* *.env ~/.*rc ~/.*profile");
const TOOLCHAIN_MANAGERS: List =
    List("mise rbenv pyenv fnm nodenv direnv brew opam conda micromamba");

/// The program's name, unless it is computed or lies outside the system's folders.
pub fn name(words: &[Word]) -> &str {
    words.first().and_then(program_name).unwrap_or_default()
}

pub fn is_builtin(words: &[Word]) -> bool {
    [PRINTS_ARGUMENTS, PRINTS_NOTHING, CHANGES_THE_SHELL]
        .iter()
        .any(|names| names.has(name(words)))
}

pub fn never_fails(words: &[Word]) -> bool {
    NEVER_FAILS.has(name(words))
}

pub fn prints_nothing(words: &[Word]) -> bool {
    PRINTS_NOTHING.has(name(words))
}

/// Whether it sets variables that the line does not show, and leaves programs what they are: `source .env`.
pub fn loads_environment(words: &[Word]) -> bool {
    let argument = words.get(1).map(Word::to_string).unwrap_or_default();
    let starts_a_toolchain = |script: &Script| {
        let words = script.as_simple().map_or(&[][..], |simple| &simple.words);
        TOOLCHAIN_MANAGERS.has(name(words))
    };
    match name(words) {
        "source" | "." => ENVIRONMENT_FILES.has(&argument),
        "eval" => {
            words.len() == 2 && argument == "$(…)" && words[1].scripts().all(starts_a_toolchain)
        }
        "export" => argument == "$(…)",
        "set" => words.len() == 2 && List("-a +a").has(&argument),
        "unset" => !words.iter().any(|word| word.literal() == Some("PATH")),
        _ => false,
    }
}

/// Whether later commands may no longer be what they seem.
pub fn changes_the_shell(words: &[Word]) -> bool {
    let argument = words.get(1).map(Word::to_string).unwrap_or_default();
    let mentions =
        |texts: &'static str| words.iter().any(|word| List(texts).has(&word.to_string()));
    match name(words) {
        "source" | "." => !ACTIVATION_SCRIPTS.has(&argument),
        "printf" => argument.starts_with("-v"),
        "unset" => mentions("PATH"),
        "kill" => mentions("0 ${$} ${BASHPID}"),
        name => {
            let is_computed =
                |program: &Word| program.literal().is_none() && !program.to_string().contains('/');
            CHANGES_THE_SHELL.has(name) || words.first().is_some_and(is_computed)
        }
    }
}

/// Whether a command prints the root of the repository.
pub fn prints_root(words: &[Word]) -> bool {
    let expected = ["git", "rev-parse", "--show-toplevel"].map(Some);
    words.iter().map(Word::literal).eq(expected)
}

/// An option of `set` that runs nothing, and changes no command's meaning.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ShellOption {
    Errexit,
    Pipefail,
    /// `nounset` and `xtrace`.
    Other,
}

/// The options that `set` turns on or off with these arguments. `None` if it does anything else.
pub fn set_options(arguments: &[Word]) -> Option<Vec<(ShellOption, bool)>> {
    let mut options = Vec::new();
    let mut arguments = arguments.iter().map(Word::literal);
    while let Some(argument) = arguments.next() {
        let on = argument?.starts_with('-');
        for letter in argument?.strip_prefix(['-', '+'])?.chars() {
            let name = if letter == 'o' {
                arguments.next()??
            } else {
                ""
            };
            let option = match (letter, name) {
                ('e', _) | ('o', "errexit") => ShellOption::Errexit,
                ('o', "pipefail") => ShellOption::Pipefail,
                ('u' | 'x' | 'E', _) | ('o', "nounset" | "xtrace") => ShellOption::Other,
                _ => return None,
            };
            options.push((option, on));
        }
    }
    (!options.is_empty()).then_some(options)
}
