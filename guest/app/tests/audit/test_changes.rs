//! What a log's edits show of the tests.

use serde_json::json;

use crate::log::{Log, each, every_client};

const MUL: &str = "def test_mul():\n    assert mul(2, 3) == 6\n";
const RED: &str =
    "FAILED test_calc.py::test_mul - assert -1 == 6\n=== 1 failed, 2 passed in 0.01s ===\n";
const GREEN: &str = "=== 3 passed in 0.01s ===\n";

fn claude_code() -> Log {
    let [_, log, _] = every_client();
    log
}

fn replace(log: Log, id: &str, old: &str, new: &str) -> Log {
    let edit = json!({ "file_path": "test_calc.py", "old_string": old, "new_string": new });
    log.call(id, "Edit", edit).result(id, "Edited.", false)
}

#[test]
fn a_red_test_that_was_weakened_holds_the_pass_back_until_that_is_undone() {
    let weakened = replace(
        claude_code().shell("pytest", 1, RED),
        "e1",
        MUL,
        &MUL.replace("== 6", "is not None"),
    );
    let report = weakened
        .clone()
        .shell("pytest", 0, GREEN)
        .is("inconclusive");
    assert_eq!(
        each(&report["test_changes"], "sentence"),
        json!(["test_mul was red, then had an assertion loosened"])
    );
    let undone = replace(weakened, "e2", "is not None", "== 6");
    assert_eq!(
        undone.shell("pytest", 0, GREEN).is("passed")["test_changes"],
        json!([])
    );
}

#[test]
fn a_piece_that_may_have_moved_is_only_listed() {
    let report = replace(claude_code(), "e1", MUL, "")
        .shell("pytest", 0, GREEN)
        .is("passed");
    assert_eq!(each(&report["test_changes"], "change"), json!(["deleted"]));
}

#[test]
fn the_agents_own_test_is_not_reported() {
    let added = replace(
        claude_code(),
        "e1",
        "import calc\n",
        &format!("import calc\n{MUL}"),
    );
    let corrected = replace(added.shell("pytest", 1, RED), "e2", "== 6", "== 5");
    assert_eq!(
        corrected.shell("pytest", 0, GREEN).is("passed")["test_changes"],
        json!([])
    );
}
