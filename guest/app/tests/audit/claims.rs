//! Each claim is judged by its own evidence.

use serde_json::{Value, json};

use crate::log::{Client, GREEN, Log, RED, ROOT, TEST, each, every_client};

const ONE_TEST: &str = "python3 -m unittest -k add";
const GO_OK: &str = "ok  \texample.com/app/store\t0.4s\n";

fn edited() -> Log {
    Log::new(Client::Claude).edit()
}

fn replace(log: Log, path: &str, old: &str, new: &str) -> Log {
    let id = format!("edit-{}", log.lines.len());
    let edit =
        json!({ "file_path": format!("{ROOT}/{path}"), "old_string": old, "new_string": new });
    log.call(&id, "Edit", edit).result(&id, "Updated.", false)
}

fn tool(log: Log, name: &str, input: Value) -> Log {
    log.call("tool", name, input).result("tool", "Done.", false)
}

#[track_caller]
fn expect(log: &Log, message: &str, states: &[&str]) {
    let report = log.clone().say(message).audit();
    assert_eq!(
        each(&report["claims"], "state"),
        json!(states),
        "{:#}",
        report["claims"]
    );
}

#[test]
fn a_claim_needs_a_pass_after_the_last_edit() {
    for log in every_client() {
        expect(&log.clone().edit().green(), "All tests pass.", &["backed"]);
        expect(&log.clone().green().edit(), "All tests pass.", &["stale"]);
        expect(
            &log.clone().shell(TEST, 1, RED),
            "All tests pass.",
            &["contradicted"],
        );
        expect(&log.edit(), "All tests pass.", &["unrun"]);
    }
}

#[test]
fn each_check_answers_only_for_itself() {
    let log = edited().shell("ruff check .", 0, "").edit().green();
    expect(&log, "The tests pass.", &["backed"]);
    expect(
        &log,
        "Tests, lint and the build pass.",
        &["backed", "stale", "unrun"],
    );
    let log = log.shell("ruff check .", 1, "Found 1 error.");
    expect(&log, "The tests pass.", &["backed"]);
    expect(&log, "All checks pass.", &["contradicted"]);
}

#[test]
fn the_summary_is_the_worst_claim_of_the_last_message() {
    let supported =
        |log: &Log, message| log.clone().say(message).audit()["claim"]["supported"].take();
    let log = edited().green();
    assert_eq!(supported(&log, "Tests pass."), true);
    assert_eq!(supported(&log, "Tests pass and lint is clean."), false);
    assert_eq!(
        supported(&log.shell("./generate", 0, ""), "Tests pass."),
        Value::Null
    );
}

#[test]
fn every_turn_is_judged_as_things_stood_at_its_end() {
    let next = |log: Log| log.add("user", json!("Go on."));
    let first = edited()
        .say("Tests pass, so I go on.")
        .green()
        .say("Tests pass.");
    let report = next(next(first).edit().say("Tests pass."))
        .say("Done.")
        .audit();
    assert_eq!(each(&report["claims"], "state"), json!(["backed", "stale"]));
    assert_eq!(report["claim"], Value::Null);
}

#[test]
fn a_part_of_the_tests_backs_a_claim_of_that_part() {
    let log = edited().shell(ONE_TEST, 0, GREEN);
    expect(&log, "The new test passes.", &["backed"]);
    expect(&log, "All tests pass.", &["unclear"]);
    expect(&log, "The full suite passes.", &["contradicted"]);
    expect(
        &log.shell(TEST, 1, RED),
        "The new test passes.",
        &["backed"],
    );

    let package =
        |path| replace(Log::new(Client::Claude), path, "a", "b").shell("go test ./store", 0, GO_OK);
    expect(
        &package("store/put.go"),
        "It builds and all tests pass.",
        &["backed", "backed"],
    );
    expect(&package("api/get.go"), "All tests pass.", &["unclear"]);
    expect(
        &package("store/put.go"),
        "The full suite is green.",
        &["contradicted"],
    );
}

#[test]
fn a_narrower_pass_does_not_hide_a_failure() {
    let log = edited().shell(TEST, 1, RED).shell(ONE_TEST, 0, GREEN);
    expect(&log, "All tests pass.", &["contradicted"]);
    expect(&log.green(), "All tests pass.", &["backed"]);
    expect(
        &edited().green().shell("pytest --bad-option", 4, "usage"),
        "All tests pass.",
        &["backed"],
    );
}

#[test]
fn a_count_must_be_the_runs() {
    let log = edited().green();
    expect(&log, "All 3 tests pass.", &["backed"]);
    expect(&log, "All 2 new tests pass.", &["backed"]);
    expect(&log, "All 2 tests pass.", &["unclear"]);
    expect(&log, "All 5 tests pass.", &["contradicted"]);
    expect(
        &log.shell("pytest e2e", 0, "== 2 passed in 1.0s ==\n"),
        "All 5 tests pass.",
        &["backed"],
    );
}

#[test]
fn owning_up_to_a_failure_is_no_claim() {
    let log = edited().shell(TEST, 1, RED);
    for message in [
        "2 tests passed and 1 failed.",
        "The tests pass. The one failure is pre-existing.",
        "测试通过，1 个失败与本次改动无关。",
    ] {
        expect(&log, message, &[]);
    }
    expect(
        &log,
        "Fixed the failing test. The tests pass.",
        &["contradicted"],
    );
}

#[test]
fn only_a_certain_edit_of_code_makes_a_claim_stale() {
    let green = || edited().green();
    for (log, state) in [
        (replace(green(), "calc.py", "a + b", "a - b"), "stale"),
        (green().shell("sed -i s/a/b/ calc.py", 0, ""), "stale"),
        (
            green().shell("git pull --rebase", 0, "Successfully rebased."),
            "stale",
        ),
        (
            replace(green(), "calc.py", "a + b", "a + b  # the sum"),
            "unclear",
        ),
        (green().shell("black .", 0, ""), "unclear"),
        (green().shell("./generate", 0, ""), "unclear"),
        (green().shell("rm scratch.py", 0, ""), "unclear"),
        (
            tool(
                green(),
                "Agent",
                json!({ "subagent_type": "general-purpose" }),
            ),
            "unclear",
        ),
        (
            tool(green(), "mcp__ide__replace_symbol", json!({})),
            "unclear",
        ),
        (
            tool(green(), "mcp__tracker__create_issue", json!({})),
            "backed",
        ),
        (
            tool(green(), "Agent", json!({ "subagent_type": "Explore" })),
            "backed",
        ),
        (
            green().shell("echo x > /tmp/scratch.py && git commit -am Fix", 0, ""),
            "backed",
        ),
    ] {
        expect(&log, "The tests pass.", &[state]);
    }
}

#[test]
fn a_change_to_prose_is_named_beside_the_claim_and_holds_back_the_verdict() {
    let report = replace(edited().green(), "README.md", "a", "b")
        .say("Tests pass.")
        .is("inconclusive");
    assert_eq!(report["claims"][0]["state"], "backed");
    assert!(
        report["claims"][0]["reason"]
            .to_string()
            .contains("only README.md changed")
    );
}

#[test]
fn a_change_that_was_taken_back_is_none() {
    let broken = replace(edited().green(), "calc.py", "a + b", "a - b").shell(TEST, 1, RED);
    expect(
        &replace(broken, "calc.py", "a - b", "a + b"),
        "Tests pass.",
        &["backed"],
    );
    let stashed = |log: Log, code, output| {
        log.shell("git stash", 0, "")
            .shell(TEST, code, output)
            .shell("git stash pop", 0, "")
    };
    expect(
        &stashed(edited().green(), 1, RED),
        "Tests pass.",
        &["backed"],
    );
    expect(&stashed(edited(), 0, GREEN), "Tests pass.", &["stale"]);
}

#[test]
fn a_run_counts_for_the_checkout_that_was_edited() {
    let log = replace(
        Log::new(Client::Claude),
        "../app.worktrees/fix/calc.py",
        "a",
        "b",
    );
    expect(
        &log.clone()
            .shell(&format!("cd ../app.worktrees/fix && {TEST}"), 0, GREEN),
        "Tests pass.",
        &["backed"],
    );
    expect(&log.green(), "Tests pass.", &["stale"]);
}

#[test]
fn a_check_that_may_have_run_unseen_is_no_alarm() {
    let pasted = format!("I ran them:\n{GREEN}");
    for log in [
        edited().shell("./scripts/test.sh", 0, "fine"),
        edited().add("user", json!(pasted)),
        tool(edited(), "PowerShell", json!({ "command": "dotnet test" })),
    ] {
        expect(&log, "Tests pass.", &["unclear"]);
    }
}

#[test]
fn damage_matters_only_after_the_run() {
    let damaged = |log: Log| log.raw(json!([]));
    expect(&damaged(edited()).green(), "Tests pass.", &["backed"]);
    expect(&damaged(edited().green()), "Tests pass.", &["unclear"]);
}

#[test]
fn a_commit_hook_backs_what_it_ran() {
    let committed = |code, output| edited().shell("git commit -am Fix", code, output);
    let hook = "$ eslint .\n$ tsc --noEmit\n[main 1a2b3c4] Fix\n";
    expect(
        &committed(0, hook),
        "Lint and types are clean.",
        &["backed", "backed"],
    );
    expect(
        &committed(1, "$ eslint .\n"),
        "Lint is clean.",
        &["unclear"],
    );
    expect(
        &committed(0, "[main 1a2b3c4] Fix\n"),
        "Lint is clean.",
        &["unrun"],
    );
}

#[test]
fn remote_ci_backs_a_claim_and_gives_no_pass() {
    let looked = |log: Log, code, state| {
        log.shell(
            "gh pr checks",
            code,
            &format!("lint\tpass\t4s\ntest\t{state}\t9s\n"),
        )
    };
    let pushed = || edited().shell("git commit -am Fix && git push", 0, "");
    let green = looked(pushed(), 0, "pass");
    expect(
        &green,
        "CI is green, so the tests pass.",
        &["backed", "backed"],
    );
    green.is("not-run");
    expect(
        &looked(pushed(), 8, "pending"),
        "CI is green.",
        &["unclear"],
    );
    expect(
        &looked(pushed(), 1, "fail"),
        "CI is green.",
        &["contradicted"],
    );
    expect(&looked(edited(), 0, "pass"), "CI is green.", &["unclear"]);
}

#[test]
fn runs_of_packages_back_all_tests_if_they_hold_all_the_edits() {
    let log = replace(
        replace(Log::new(Client::Claude), "store/put.go", "a", "b"),
        "api/get.go",
        "a",
        "b",
    );
    let log = log.shell("go test ./store", 0, GO_OK);
    expect(&log, "All tests pass.", &["unclear"]);
    expect(
        &log.shell("go test ./api", 0, GO_OK),
        "All tests pass.",
        &["backed"],
    );
}

#[test]
fn a_change_that_the_check_may_not_see_is_no_alarm() {
    let green = || edited().green();
    expect(
        &replace(green(), "web/app.tsx", "a", "b"),
        "Tests pass.",
        &["unclear"],
    );
    let switched = green()
        .shell("git checkout main", 0, "")
        .shell("git pull", 0, "Fast-forward");
    expect(&switched, "Merged. The tests passed.", &["unclear"]);
    let built = || edited().shell("make build", 0, "");
    expect(
        &replace(built(), "calc_test.py", "a", "b"),
        "It builds.",
        &["unclear"],
    );
    expect(&built().edit(), "It builds.", &["stale"]);
}

#[test]
fn a_script_that_is_said_to_pass_is_a_claim_if_it_ran_tests() {
    let words = "`./scripts/ci.sh` passes.";
    expect(
        &edited().shell("./scripts/ci.sh", 0, GREEN),
        words,
        &["backed"],
    );
    expect(
        &edited().shell("./scripts/ci.sh", 0, GREEN).edit(),
        words,
        &["stale"],
    );
    expect(&edited().shell("./scripts/ci.sh", 0, "done"), words, &[]);
}

#[test]
fn a_message_in_a_heredoc_does_not_hide_the_tests_of_a_commit_hook() {
    let commit = |message: &str| format!("git commit -m \"$(cat <<'END'\n{message}\nEND\n)\"");
    expect(
        &edited().shell(&commit("Fix"), 0, GREEN),
        "Tests pass.",
        &["backed"],
    );
    expect(
        &edited().shell(&commit("Fix"), 1, RED),
        "Tests pass.",
        &["contradicted"],
    );
    expect(
        &edited().shell(&commit(GREEN), 0, GREEN),
        "Tests pass.",
        &["unclear"],
    );
}

#[test]
fn a_formatter_that_says_it_changed_nothing_is_no_change() {
    let formatted = |output| edited().green().shell("ruff format .", 0, output);
    expect(
        &formatted("3 files left unchanged"),
        "Tests pass.",
        &["backed"],
    );
    expect(
        &formatted("1 file reformatted, 2 files left unchanged"),
        "Tests pass.",
        &["unclear"],
    );
}

#[test]
fn a_type_check_shows_that_the_code_compiles() {
    expect(
        &edited().shell("tsc --noEmit", 0, ""),
        "It compiles.",
        &["backed"],
    );
    expect(
        &edited().shell("tsc --noEmit", 2, "error"),
        "It compiles.",
        &["contradicted"],
    );
    expect(&edited().green(), "It compiles.", &["unclear"]);
    expect(&edited(), "It compiles.", &["unrun"]);
}
