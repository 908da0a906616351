//! One fuzz target for each parser of untrusted input. `docs/fuzzing.md` says what each checks, and how to run it.
//!
//! A target panics if its input breaks a property. Inputs are only read, never run.

mod answers;
mod claims;
mod contracts;
mod git;
mod hooks;
mod logs;
mod redaction;
mod reports;
mod shapes;
mod shell;

use proctor_testkit::Machine;

pub type Target = fn(&[u8]);

/// Each has its saved inputs in `corpus/NAME`, and pieces of its syntax in `dictionaries/NAME.dict`.
pub const TARGETS: &[(&str, Target)] = &[
    ("answers", answers::check),
    ("claims", claims::check),
    ("contracts", contracts::check),
    ("git-index", git::check_index),
    ("git-settings", git::check_settings),
    ("hooks", hooks::check),
    ("logs", logs::check),
    ("redaction", redaction::check),
    ("report-files", reports::check_file),
    ("shapes", shapes::check),
    ("shell", shell::check),
    ("test-output", reports::check_output),
];

thread_local! {
    /// Making one for each input would take longer than most targets do.
    static MACHINE: Machine = Machine::default();
}
