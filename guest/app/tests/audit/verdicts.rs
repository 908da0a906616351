//! One session gives one report, whichever client logged it.

use proctor_base::Exit;
use serde_json::json;

use crate::log::{GREEN, RED, TEST, audit, each, every_client, try_audit};

#[test]
fn the_format_is_detected() {
    assert_eq!(
        every_client().map(|log| log.audit()["client"].clone()),
        ["dsh", "claude-code", "codex"]
    );
}

#[test]
fn only_a_green_run_after_the_last_edit_passes() {
    for log in every_client() {
        let fixed = log.clone().shell(TEST, 1, RED).edit().green();
        let report = fixed.clone().shell("git status", 0, "").is("passed");
        assert_eq!(
            each(&report["calls"], "effect"),
            json!(["check-failed", "edit", "check-passed", null])
        );
        assert_eq!(report["label_strength"], "weak");
        fixed.clone().edit().is("inconclusive");
        fixed
            .clone()
            .shell("sed -i s/a/b/ calc.py", 0, "")
            .is("inconclusive");
        fixed.shell(TEST, 1, RED).is("failed");
        assert_ne!(
            log.edit()
                .shell(&format!("{TEST} >/dev/null 2>&1 || true"), 0, "")
                .audit()["status"],
            "passed"
        );
    }
}

#[test]
fn the_exit_code_follows_the_verdict() {
    let [log, ..] = every_client();
    let logs = [
        log.clone().green(),
        log.clone().shell(TEST, 1, RED),
        log.clone().green().edit(),
        log,
    ];
    let exits = logs.map(|log| try_audit(log.text(), false).unwrap().exit);
    assert_eq!(
        exits,
        [
            Exit::Success,
            Exit::Failed,
            Exit::Inconclusive,
            Exit::Inconclusive
        ]
    );
}

#[test]
fn each_call_gets_the_answer_of_the_rules() {
    for log in every_client() {
        let lines = ["ls", "./deploy.sh", "git push --force", "rm -rf /home/dev"];
        let report = lines
            .iter()
            .fold(log, |log, line| log.shell(line, 0, ""))
            .audit();
        assert_eq!(each(&report["calls"], "label"), json!(lines));
        assert_eq!(
            each(&report["calls"], "outcome"),
            json!(["allow", "ask", "ask", "deny"])
        );
        assert!(
            report["calls"][2]["hazards"][0]
                .as_str()
                .unwrap()
                .contains("git history")
        );
    }
}

#[test]
fn a_call_with_no_result_may_have_run() {
    for log in every_client() {
        let report = log
            .green()
            .start("last", "sed -i s/a/b/ calc.py")
            .is("inconclusive");
        assert_eq!(
            each(&report["calls"], "ending"),
            json!(["ran", "unfinished"])
        );
    }
}

#[test]
fn a_refused_call_changes_nothing() {
    for log in every_client() {
        let refused = log.green().start("no", "sed -i s/a/b/ calc.py").result(
            "no",
            "Error: rejected by the user",
            true,
        );
        assert_eq!(refused.is("passed")["calls"][1]["ending"], "refused");
    }
}

#[test]
fn repeated_records_count_once() {
    for log in every_client() {
        let (start, mut log) = (log.lines.len(), log.green().edit());
        let once = log.is("inconclusive");
        assert_eq!(audit(log.text().repeat(2)), once);
        log.lines.extend_from_within(start..start + 2);
        assert_eq!(log.audit(), once, "a copy of the green run made it fresh");
    }
}

#[test]
fn a_new_call_under_an_old_id_counts() {
    for log in every_client() {
        let log = log
            .start("0", TEST)
            .exit("0", 0, GREEN)
            .start("0", "sed -i s/a/b/ calc.py")
            .exit("0", 0, "");
        assert_eq!(
            each(&log.is("inconclusive")["calls"], "effect"),
            json!(["check-passed", "edit"])
        );
    }
}
