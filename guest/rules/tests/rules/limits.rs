//! Past a limit, a line is not understood.

use proctor_base::settings::Triage;
use proctor_rules::{HazardKind, MAX_HAZARDS, MAX_WORK};
use proctor_shell::{MAX_NESTING, MAX_SCRIPT_BYTES};

use crate::project::Project;

#[track_caller]
fn assert_limit(line: impl Fn(usize) -> String, within: usize, past: usize) {
    let project = Project::new(Triage::Reads);
    assert!(project.approves(&line(within)));
    assert!(
        project
            .hazards(&line(past))
            .contains(&HazardKind::NotUnderstood)
    );
}

#[test]
fn a_line_can_be_too_long() {
    assert_limit(
        |length| format!("#{}", "x".repeat(length - 1)),
        MAX_SCRIPT_BYTES,
        MAX_SCRIPT_BYTES + 1,
    );
}

#[test]
fn a_line_can_be_too_deep() {
    assert_limit(
        |depth| format!("{}ls{}", "( ".repeat(depth), " )".repeat(depth)),
        MAX_NESTING,
        MAX_NESTING + 1,
    );
    assert_limit(|depth| format!("{}ls", "env ".repeat(depth)), 8, 1000);
}

#[test]
fn a_short_line_cannot_cause_unbounded_work() {
    assert_limit(
        |times| format!("a=x; {}", "a=$a$a; ".repeat(times)),
        4,
        MAX_WORK.ilog2() as usize + 20,
    );
    let loops = |depth| {
        format!(
            "{}:{}",
            "for a in {0..9}; do ".repeat(depth),
            "; done".repeat(depth)
        )
    };
    assert_limit(loops, 1, 12);
}

#[test]
fn only_so_many_hazards_are_named() {
    assert_eq!(
        Project::new(Triage::Reads).hazards("rm -r a{1..40}").len(),
        MAX_HAZARDS
    );
}

#[test]
fn a_search_is_still_checked_in_a_large_tree() {
    let project = Project::new(Triage::Reads);
    for number in 0..20_100 {
        project
            .machine
            .write(&format!("src/{}/{number}.c", number % 50), "");
    }
    assert!(project.approves("rg x"));
    project.machine.write("src/9/z.pem", "");
    assert!(!project.approves("rg x"));
}
