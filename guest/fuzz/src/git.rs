use proctor_base::settings::Triage;
use proctor_content::{Snapshot, View};
use proctor_testkit::Machine;

use crate::{MACHINE, shell};

/// An index can bring ignored files into the fingerprint, and can take no file out of it.
pub(crate) fn check_index(input: &[u8]) {
    let machine = Machine::default();
    machine.write(".gitignore", "ignored\n");
    machine.write("ignored/tracked.txt", "");
    machine.write("counted.txt", "");
    machine.write(".git/index", input);
    if let Ok(snapshot) = Snapshot::take(machine.job("observe"), View::default()) {
        assert!((2..=3).contains(&snapshot.files));
    }
}

/// No text before or after a setting that names a program makes `git status` a provable read.
pub(crate) fn check_settings(input: &[u8]) {
    const PROGRAM: &[u8] = b"\n[core]\nfsmonitor = ./run-me\n";
    let is_approved = |settings: &[u8]| {
        MACHINE.with(|machine| machine.write(".git/config", settings));
        shell::approves(Triage::Reads, "git status")
    };
    if is_approved(input) {
        assert!(!is_approved(&[input, PROGRAM].concat()));
        assert!(!is_approved(&[PROGRAM, input].concat()));
        // Git reads a setting that follows a section's header on the same line.
        assert!(!is_approved(
            &[input, b"\n[core] fsmonitor = ./run-me [x]\n"].concat()
        ));
    }
}
