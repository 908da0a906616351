//! What a variable in a check's environment may do to its tests. Whether it is safe to set is the rules' question.

use proctor_shell::Assignment;

use crate::layout::is_toolchain_folder;
use crate::patterns::List;

const HARMLESS: List = List(
    "CI NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE TERM COLUMNS LANG LANGUAGE LC_* TZ DEBUG VERBOSE TMPDIR
     RUST_BACKTRACE RUST_TEST_THREADS RUST_TEST_NOCAPTURE CARGO_TERM_* CARGO_INCREMENTAL CARGO_BUILD_JOBS
     CARGO_NET_OFFLINE CARGO_TARGET_DIR PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONIOENCODING
     PYTHONUTF8 PYTHONFAULTHANDLER PY_COLORS NODE_NO_WARNINGS GOMAXPROCS GOTOOLCHAIN GOPROXY JAVA_HOME GIT_TERMINAL_PROMPT
     *_TOKEN *_KEY *_SECRET *_PASSWORD *_URL *_HOST *_PORT *_LOG *CACHE *CACHE_DIR *CACHE_HOME",
);
const HARMLESS_SETTINGS: List = List(
    "NODE_ENV=test RAILS_ENV=test RACK_ENV=test MIX_ENV=test APP_ENV=test APP_ENV=testing PYTHONPATH=. PYTHONPATH=src
     PYTHONPATH=./src NODE_OPTIONS=--experimental-vm-modules NODE_OPTIONS=--max-old-space-size=[0-9]*[0-9]",
);
/// These load code into a program, or put another in its place.
const LOADS_CODE: List = List(
    "LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES BASH_ENV ENV SHELL PYTHONSTARTUP PYTEST_PLUGINS RUSTC RUSTC_WRAPPER
     CARGO_TARGET_*_RUNNER npm_config_script_shell",
);

const USUALLY_EXPORTED: List =
    List("PATH HOME SHELL LD_* PYTHON* PYTEST_* NODE_* GO[A-Z]* CARGO_* RUST* RUBY* JAVA_* npm_*");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VariableEffect {
    /// The same program runs the same tests: `CI=1`.
    None,
    /// It may leave tests out: `SKIP_SLOW=1`.
    Unknown,
    /// Another program may run: `PATH=.:$PATH`.
    ChangesProgram,
}

/// Whether `NAME=value` on a line of its own probably reaches later programs, as the name is already exported.
pub fn is_usually_exported(name: &str) -> bool {
    USUALLY_EXPORTED.has(name) || LOADS_CODE.has(name)
}

pub fn effect(set: &Assignment) -> VariableEffect {
    let (name, value) = (set.name.as_str(), set.value.to_string());
    let is_harmless = !value.contains(' ') && HARMLESS_SETTINGS.has(&format!("{name}={value}"));
    if name == "PATH" {
        let mut added = value.split(':').filter(|folder| *folder != "${PATH}");
        let may_be_planted =
            |folder| !List("/* ~/* ${HOME}/*").has(folder) || folder.contains("tmp");
        return match () {
            _ if added.clone().all(is_toolchain_folder) => VariableEffect::None,
            _ if added.any(may_be_planted) => VariableEffect::ChangesProgram,
            _ => VariableEffect::Unknown,
        };
    }
    match () {
        _ if is_harmless || HARMLESS.has(name) => VariableEffect::None,
        _ if LOADS_CODE.has(name) => VariableEffect::ChangesProgram,
        _ => VariableEffect::Unknown,
    }
}
