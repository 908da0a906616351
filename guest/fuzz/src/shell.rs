use proctor_base::settings::Triage;
use proctor_rules::{Judgement, RuleResult, Rules};
use proctor_session::ToolCall;

use crate::MACHINE;

/// No rule knows this program, so no line that runs it may be approved.
const UNKNOWN: &str = "stranger";

/// An approved line parses and has no hazard, and is no longer approved once an unknown command joins it.
pub(crate) fn check(input: &[u8]) {
    MACHINE.with(|machine| machine.write("src/a.txt", "a\n"));
    let line = String::from_utf8_lossy(input);
    if !approves(Triage::Routine, &line) {
        return assert!(!approves(Triage::Reads, &line));
    }
    assert!(proctor_shell::parse(&line).is_ok());
    assert!(judge(Triage::Routine, &line).hazards.is_empty());
    assert!(!approves(Triage::Off, &line));
    for joined in [
        format!("{UNKNOWN}\n{line}"),
        format!("{line}\n\n{UNKNOWN}"),
        format!("{line}\n\necho $({UNKNOWN})"),
    ] {
        assert!(!approves(Triage::Routine, &joined), "{joined}");
    }
}

pub(crate) fn approves(triage: Triage, line: &str) -> bool {
    judge(triage, line).verdict == RuleResult::Approved
}

fn judge(triage: Triage, line: &str) -> Judgement {
    MACHINE.with(|machine| {
        let rules = Rules::new(&machine.context, &machine.workspace, triage);
        rules.judge(&ToolCall::shell("", line), &machine.context.cwd)
    })
}
