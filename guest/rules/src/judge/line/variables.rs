//! What variables hold, and what it means to set one.

use proctor_base::paths::AbsPath;
use proctor_base::settings::Triage;
use proctor_base::{Context, profiles};
use proctor_shell::{Part, Word};

use super::state::{ShellState, Taint, Value};
use crate::HazardKind;
use crate::judge::Judge;
use crate::paths::{Zone, names};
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
/// These change how a check runs, and name no program.
const ROUTINE_SETTINGS: List = List(
    "NODE_OPTIONS=--max[-_]old[-_]space[-_]size=[0-9][0-9][0-9][0-9] NODE_OPTIONS=--experimental-vm-modules
     NODE_OPTIONS=--no-warnings NODE_ENV=production GOFLAGS=-mod=mod GOFLAGS=-mod=readonly GOFLAGS=-mod=vendor
     GOFLAGS=-buildvcs=false GOFLAGS=-count=1 GOWORK=off GOPROXY=off GOTOOLCHAIN=local GOEXPERIMENT=* GOMAXPROCS=*
     RUSTFLAGS=-D?warnings RUSTFLAGS=-Dwarnings RUSTDOCFLAGS=-D?warnings CARGO_BUILD_JOBS=* CARGO_NET_OFFLINE=*
     NODE_NO_WARNINGS=1 PYTHONUTF8=1 PYTHONWARNINGS=error PYTHONWARNINGS=ignore GIT_CONFIG_NOSYSTEM=1 GIT_EDITOR=true
     *_ENV=test *_ENV=testing DJANGO_SETTINGS_MODULE=*test* MPLBACKEND=[Aa]gg QT_QPA_PLATFORM=offscreen TZ=*",
);
/// Where a tool keeps its caches and logs, or finds the project's own modules.
const FOLDER_NAMES: List = List(
    "GOCACHE GOMODCACHE GOTMPDIR CARGO_TARGET_DIR TMPDIR COVERAGE_FILE PYTHONPYCACHEPREFIX COREPACK_HOME npm_config_cache
     NPM_CONFIG_CACHE *_CACHE *_CACHE_DIR *_CACHE_HOME *_CACHE_FOLDER *_LOG_PATH *_LOG_DIR",
);
/// Values that can switch something on or off, and name neither a program nor a place.
const SWITCHES: List = List(
    "[0-9] [0-9][0-9] [0-9][0-9][0-9] [0-9][0-9][0-9][0-9] true false on off yes no none trace debug info warn error",
);
/// Names that shells, git and the toolchains read, and those that turn off a safeguard.
const SYSTEM_NAMES: List = List(
    "*PATH *HOME *ROOT IFS ENV *SHELL* BASH* ZSH* ZDOTDIR PS[0-4] PROMPT* RPS* *PWD POSIX* GLOB* HIST* TMP* TEMP OPT* LINES
     COLUMNS RANDOM SECONDS SHLVL *UID *GID USER* LC_* LANG* TERM* MAIL* *NULLCMD KEYTIMEOUT LISTMAX LOGCHECK FUNCNEST
     PERIOD REPORT* SAVEHIST DIRSTACKSIZE BAUD ARGV0 STTY TRY_* ERRNO LD* DYLD_* GIT_* GH_* SSH* SSL* XDG_* *_PROXY
     CC CXX AR *FLAGS *OPTS *OPTIONS *CONFIG* *EDITOR *PAGER VISUAL BROWSER LESS* GREP_* GO[A-FH-Z]* CGO_* CARGO* RUST* NODE*
     NPM* PNPM* YARN* BUN* DENO* PYTHON* PIP* UV_* PERL* RUBY* GEM* JAVA* MAVEN* GRADLE* MAKE* DOCKER* KUBE* AWS* PG*
     PROCTOR* HUSKY* LEFTHOOK* *SKIP* *VERIFY* *TLS* *SECURE* *SAFE* *FORCE* *CONFIRM* *ALLOW* *DISABLE* *PROD* *LIVE*
     *DEPLOY* *PUBLISH* *DRY* *RESET* *DELETE* *DROP* *UPDATE* *_URL *_HOST *_ENV",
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
    pub(super) fn variable(&mut self, name: &str, state: &ShellState) -> Value {
        if let Some(value) = state.variables.get(name) {
            return Value::clone(value);
        }
        let context = self.rules.context;
        let in_home = |folder| Value::guess(&format!("{}/{folder}", context.home));
        match name {
            "HOME" => Value::exact(&context.home),
            "PWD" => Value {
                guessed: !state.folder.inside,
                ..Value::exact(&state.folder.real)
            },
            // Where it is not set, the temp folder is `/tmp`.
            "TMPDIR" => Value {
                guessed: List("/tmp /private/tmp").has(&context.temp),
                ..Value::exact(&context.temp)
            },
            "SHELL" | "BASH" | "0" => Value::guess("/bin/sh"),
            "IFS" => Value::guess(" "),
            "PROCTOR_HOME" => Value::guess(&context.state),
            "XDG_CONFIG_HOME" => in_home(".config"),
            "XDG_DATA_HOME" => in_home(".local/share"),
            "XDG_STATE_HOME" => in_home(".local/state"),
            _ if let Some(folder) = agents_folder(context, name) => Value::guess(&folder),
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
    pub(super) fn note_assignment(
        &mut self,
        name: &str,
        value: &Word,
        exported: bool,
        state: &ShellState,
    ) {
        let is_harmless = value.literal().is_some_and(|text| {
            !text.contains(['/', '[']) && HARMLESS_SETTINGS.has(&format!("{name}={text}"))
        });
        let is_own = !exported && SCRIPT_NAMES.has(name) && !RESERVED_NAMES.has(name);
        if !is_harmless && !is_own {
            self.found.require(Triage::Routine);
            if !self.is_routine_setting(name, value, exported, state) {
                self.found
                    .withhold(format_args!("setting {name} may change what programs do"));
            }
        }
        let loads_code = name == "NODE_OPTIONS"
            && identifiers(&value.to_string()).any(|word| List("require import").has(word));
        let only_sets_ssh_options = name == "GIT_SSH_COMMAND"
            && value.literal().is_some_and(|text| {
                text.starts_with("ssh -") && !List("; $ ` | & ommand").occurs_in(text)
            });
        if (NAMES_CODE.has(name) && !only_sets_ssh_options) || loads_code {
            self.found
                .hazard(HazardKind::RunsComputed, format_args!("{name}={value}"));
        }
    }

    /// Under `routine` the project's own code runs anyway, so its switches and its choice of cache folders may be set.
    fn is_routine_setting(
        &self,
        name: &str,
        value: &Word,
        exported: bool,
        state: &ShellState,
    ) -> bool {
        let is_projects = !name.contains(char::is_lowercase) && !SYSTEM_NAMES.has(name);
        let Some(text) = value.literal() else {
            return is_projects && !exported;
        };
        let is_in_project = |path: &str| {
            self.place_of(&path.into(), state).inside
                && !path.contains("/.")
                && !path.starts_with(".git")
        };
        let is_cache = || {
            let place = self.place_of(value, state);
            let is_own_folder = self
                .disk
                .relative(&place.real)
                .is_some_and(|path| !names::is_guarded(path));
            !text.is_empty() && (place.zone == Zone::Temp || (place.inside && is_own_folder))
        };
        (is_projects && (!exported || text.is_empty() || SWITCHES.has(text)))
            || (!text.contains([':', '['])
                && ROUTINE_SETTINGS.has(&format!("{name}={text}"))
                && (name == "TZ" || !text.contains('/')))
            || (FOLDER_NAMES.has(name) && is_cache())
            || (name == "PYTHONPATH" && text.split(':').all(is_in_project))
            || (name == "GOPATH" && self.rules.context.home.join("go") == text)
            || (name == "GIT_CONFIG_GLOBAL" && text == "/dev/null")
    }

    /// Expands and judges an assignment.
    pub(super) fn assigned(
        &mut self,
        name: &str,
        value: &Word,
        state: &ShellState,
        exported: bool,
    ) -> Value {
        let value = self.value(value, state);
        self.note_assignment(name, &value.word, exported, state);
        if exported && NAMES_COMMAND.has(name) && value.word.literal() != Some("cat") {
            self.guess_line(&value.word.to_string(), state);
        }
        value
    }
}

/// The likely value of a variable with which an agent names the project's folder or its own.
fn agents_folder(context: &Context, variable: &str) -> Option<AbsPath> {
    profiles::all().iter().find_map(|profile| {
        let hooks = profile.hooks.as_ref();
        if hooks.and_then(|it| it.project_variable.as_deref()) == Some(variable) {
            return Some(context.root.as_ref().unwrap_or(&context.cwd).clone());
        }
        let home = &profile.home;
        (home.variable == variable).then(|| {
            let told = context.agent_folders(profile).last().cloned();
            let folder = told.unwrap_or_else(|| context.home.join(&home.default));
            AbsPath::new(folder.strip_suffix(&home.below).unwrap_or(&folder))
        })
    })
}
