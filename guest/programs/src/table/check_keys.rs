//! The `check.*` keys of an entry: what a check's options do to its tests, and what it prints and leaves behind.

use crate::patterns::{List, matches};

/// In the lists of options, a final `=` marks one that takes a value: `--tb=`. An option that is in none of them
/// may leave tests out. The keys of a program's `global` entry hold for all its entries.
#[derive(Debug)]
pub struct CheckKeys {
    /// Each is `"OTHER = PLAIN"`: a way to start the command, and the way that its identity is taken from.
    pub spellings: &'static [&'static str],
    /// Options and operands that change how results are shown or scheduled, and not which tests run.
    pub neutral: List,
    /// Neutral options with which it stops at the first failure.
    pub fail_fast: List,
    /// It stops at the first failure unless it is given `--no-fail-fast`.
    pub stops_early: bool,
    /// Options that make another command of it, but leave no test out.
    pub keeps_all: List,
    /// Options whose value is a file or folder of tests.
    pub paths: List,
    /// Options whose value is a package of the workspace.
    pub packages: List,
    /// Options that pick tests by name, tag or history.
    pub filters: List,
    /// Options with which it compiles the tests and runs none.
    pub only_builds: List,
    /// Options with which it checks nothing.
    pub only_lists: List,
    /// Options with which it goes on after a red package and does not say so at its end. `*` for always.
    pub keeps_going: List,
    /// Options with which it succeeds if it finds nothing to run.
    pub may_run_nothing: List,
    pub operands: Operands,
    /// Its verbs select a part of the workspace, as in `yarn workspace api test`.
    pub selects: bool,
    /// It checks types, or compiles, which does so too.
    pub checks_types: bool,
    /// It is a formatter, so it is no check when it rewrites files.
    pub formats: bool,
    /// It may run a hook of the project, and so its tests.
    pub runs_hooks: bool,
    /// Whenever it fails, one of its last lines fits one of these patterns.
    pub failure_lines: &'static [&'static str],
    /// Options with which it may print no such line.
    pub silent: List,
    /// Lines that it prints only if it fails, but not each time.
    pub error_lines: &'static [&'static str],
    /// Lines that it prints only if it succeeds.
    pub success_lines: &'static [&'static str],
    /// Lines that it may print after a test runner's summary, when all went well.
    pub trailer_lines: &'static [&'static str],
    /// Files in which a change can remove tests.
    pub config_files: List,
    /// Files and folders that it writes as it runs. With a leading `/`, only at the top of the workspace.
    pub leaves_behind: List,
}

/// What a check's operands select.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operands {
    /// Files, and folders with all that is below them.
    Paths,
    /// Folders without their subfolders, unless they end in `/...`. With none, the working folder.
    Folders,
    Packages,
    /// Tests, by name.
    Filters,
}

impl CheckKeys {
    pub const EMPTY: Self = Self {
        spellings: &[],
        neutral: List(""),
        fail_fast: List(""),
        stops_early: false,
        keeps_all: List(""),
        paths: List(""),
        packages: List(""),
        filters: List(""),
        only_builds: List(""),
        only_lists: List(""),
        keeps_going: List(""),
        may_run_nothing: List(""),
        operands: Operands::Paths,
        selects: false,
        checks_types: false,
        formats: false,
        runs_hooks: false,
        failure_lines: &[],
        silent: List(""),
        error_lines: &[],
        success_lines: &[],
        trailer_lines: &[],
        config_files: List(""),
        leaves_behind: List(""),
    };

    /// Every option that these keys name.
    pub(crate) fn options(&self) -> [List; 8] {
        [
            self.neutral,
            self.fail_fast,
            self.keeps_all,
            self.paths,
            self.packages,
            self.filters,
            self.only_builds,
            self.only_lists,
        ]
    }
}

/// Whether a trimmed line of output fits any of the patterns.
pub(crate) fn any_fits(patterns: &[&str], line: &str) -> bool {
    // Every line of an output is tried, and nearly all differ in their first letter.
    let may_fit = |pattern: &str| {
        pattern.starts_with(['*', '[', '\\']) || pattern.bytes().next() == line.bytes().next()
    };
    patterns
        .iter()
        .any(|pattern| may_fit(pattern) && matches(pattern, line))
}

/// Whether a trimmed line is how some task runner or build tool reports a failure, such as `make: *** [test] Error 1`.
pub fn is_failure_line(line: &str) -> bool {
    any_fits(super::FAILURE_LINES, line) || any_fits(super::ERROR_LINES, line)
}

/// Whether some build tool or linter prints this trimmed line only when it succeeds.
pub fn is_success_line(line: &str) -> bool {
    any_fits(super::SUCCESS_LINES, line)
}

/// Whether some task runner prints this trimmed line after a run that went well, such as `Done in 1.2s`.
pub fn is_trailer_line(line: &str) -> bool {
    any_fits(super::TRAILER_LINES, line)
}
