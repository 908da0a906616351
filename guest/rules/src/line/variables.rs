//! What variables hold, and what it means to set one.

use proctor_shell::{Part, Word};

use super::world::{ShellState, Taint, Value};
use crate::HazardKind;
use crate::judge::Judge;
use crate::patterns::{List, identifiers};

/// Settings of the environment that change no program and no path.
const HARMLESS_SETTINGS: List = List(
    "CI=* NO_COLOR=* FORCE_COLOR=* CLICOLOR=* CLICOLOR_FORCE=* COLUMNS=[0-9][0-9] COLUMNS=[0-9][0-9][0-9]
     TERM=dumb LANG=C LANG=*.UTF-8 LC_ALL=C
     LC_ALL=*.UTF-8 TZ=UTC DEBUG=* PAGER=cat GIT_PAGER=cat GH_PAGER=cat GIT_OPTIONAL_LOCKS=0 GIT_TERMINAL_PROMPT=0
     RUST_BACKTRACE=* RUST_LOG=* RUST_TEST_THREADS=* CARGO_TERM_COLOR=* CARGO_INCREMENTAL=* CGO_ENABLED=* GOOS=*
     GOARCH=* NODE_ENV=test NODE_ENV=development RAILS_ENV=test MIX_ENV=test PYTHONUNBUFFERED=*
     PYTHONDONTWRITEBYTECODE=* PYTHONHASHSEED=*",
);
/// Names that a script may use for itself: no shell or program gives them a meaning.
const SCRIPT_NAMES: List = List("[a-z]* [A-Z] FILE FILES DIR SRC OUT BASE BRANCH NAME PATTERN");
/// Names in lower case that zsh or a common program does give one.
const RESERVED_NAMES: List = List(
    "path *path *_proxy npm_* pnpm_* yarn_* argv prompt psvar watch fignore histchars options commands functions
     aliases *aliases builtins nameddirs userdirs dirstack status auto_resume",
);
/// Variables that make another program load or run something.
const NAMES_CODE: List = List(
    "LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES BASH_ENV PROMPT_COMMAND GIT_SSH* GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND
     GIT_EXEC_PATH GIT_ASKPASS SSH_ASKPASS GIT_CONFIG_PARAMETERS GIT_CONFIG_KEY_*
     GIT_TEMPLATE_DIR LESSOPEN PERL5OPT",
);
/// Variables whose value is a command line.
const NAMES_COMMAND: List = List("*EDITOR VISUAL *PAGER *_COMMAND");
/// What may be printed without its value being known.
const PUBLIC_NAMES: List =
    List("[?$#!-] PATH USER LOGNAME LANG TERM HOSTNAME OSTYPE UID RANDOM SECONDS PIPESTATUS*");
const SECRET_WORDS: List =
    List("TOKEN SECRET SECRETS PASSWORD PASSWD PASS PASSPHRASE KEY APIKEY CREDENTIALS PAT");

pub(super) fn is_secret_name(name: &str) -> bool {
    name == "DATABASE_URL" || (name != "KEY" && name.split('_').any(|word| SECRET_WORDS.has(word)))
}

/// The first secret variable that is still in an expanded word.
pub(super) fn secret_in(word: &Word) -> Option<&str> {
    word.parts.iter().find_map(|part| match part {
        Part::Variable { name, .. } if is_secret_name(name) => Some(name.as_str()),
        _ => None,
    })
}

impl Judge<'_> {
    pub(super) fn variable(&mut self, name: &str, world: &ShellState) -> Value {
        if let Some(value) = world.variables.get(name) {
            return Value::clone(value);
        }
        let context = self.rules.context;
        let in_home = |folder| Value::guess(&format!("{}/{folder}", context.home));
        match name {
            "HOME" => Value::exact(&context.home),
            "PWD" => Value {
                guessed: !world.folder.inside,
                ..Value::exact(&world.folder.real)
            },
            "TMPDIR" => Value::guess(&context.temp),
            "SHELL" | "BASH" | "0" => Value::guess("/bin/sh"),
            "IFS" => Value::guess(" "),
            "PROCTOR_HOME" => Value::guess(&context.state),
            "CLAUDE_PROJECT_DIR" => Value::guess(context.root.as_ref().unwrap_or(&context.cwd)),
            "CLAUDE_CONFIG_DIR" => in_home(".claude"),
            "CODEX_HOME" => in_home(".codex"),
            "DSH_HOME" => in_home(".dsh"),
            "XDG_CONFIG_HOME" => in_home(".config"),
            "XDG_DATA_HOME" => in_home(".local/share"),
            "XDG_STATE_HOME" => in_home(".local/state"),
            // A tool's shell is started without arguments.
            _ if List("[1-9@*]").has(name) => Value::guess(""),
            _ => {
                if !PUBLIC_NAMES.has(name) {
                    self.found
                        .withhold(format_args!("the value of ${name} is not known"));
                }
                let word = Part::Variable {
                    name: name.to_owned(),
                    quoted: true,
                }
                .into();
                Value::of(word, Taint::default())
            }
        }
    }

    /// Judges the setting of a variable, for the script itself or `exported` to the programs that it starts.
    pub(super) fn note_assignment(&mut self, name: &str, value: &Word, exported: bool) {
        let is_harmless = value.literal().is_some_and(|text| {
            !text.contains(['/', '[']) && HARMLESS_SETTINGS.has(&format!("{name}={text}"))
        });
        let is_own = !exported && SCRIPT_NAMES.has(name) && !RESERVED_NAMES.has(name);
        if !is_harmless && !is_own {
            self.found
                .withhold(format_args!("setting {name} may change what programs do"));
        }
        let loads_code = name == "NODE_OPTIONS"
            && identifiers(&value.to_string()).any(|word| List("require import").has(word));
        if NAMES_CODE.has(name) || loads_code {
            self.found
                .hazard(HazardKind::RunsComputed, format_args!("{name}={value}"));
        }
    }

    /// Expands and judges an assignment.
    pub(super) fn assigned(
        &mut self,
        name: &str,
        value: &Word,
        world: &ShellState,
        exported: bool,
    ) -> Value {
        let value = self.value(value, world);
        self.note_assignment(name, &value.word, exported);
        if exported && NAMES_COMMAND.has(name) && value.word.literal() != Some("cat") {
            self.guess_line(&value.word.to_string(), world);
        }
        value
    }
}
