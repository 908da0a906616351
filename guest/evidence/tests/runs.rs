//! What a call's command, exit code and output are taken to show. No command here is run.

use proctor_base::Context;
use proctor_evidence::command::{AnalysisContext, CallAnalysis, Certainty, TestScope};
use proctor_evidence::verdict::grade::{Expectation, RunResult};
use proctor_evidence::{CheckKind, Run};
use proctor_session::{CallResult, ToolCall};

use RunResult::{Failed, Ignored, Passed, Unclear};

const GREEN: &str = "collected 3 items\n\n=== 3 passed in 0.01s ===\n";
const RED: &str = "collected 3 items\n\n=== 1 failed, 2 passed in 0.01s ===\n";
const SKIPPED: &str = "sss\n=== 3 skipped in 0.01s ===\n";
const GO_GREEN: &str = "ok  \texample.com/shop/cart\t0.01s\n";
const GO_ERROR: &str = "# example.com/shop/cart\ncart/cart.go:14:9: undefined: total\n";
const JEST_GREEN: &str = "Test Suites: 1 passed, 1 total\nTests:       2 passed, 2 total\n";
const COUNTED: Expectation = Expectation::Tests {
    min_passed: 1,
    max_failed: 0,
};

fn conclude(line: &str, exit_code: i32, output: &str) -> (CallAnalysis, Vec<Run>) {
    let context = Context {
        root: Some("/shop".into()),
        cwd: "/shop".into(),
        home: "/home/dev".into(),
        ..Context::default()
    };
    let around = AnalysisContext {
        context: &context,
        wanted: &[],
        exists: &|_| true,
    };
    let call = ToolCall::shell("1", line);
    let result = CallResult {
        exit_code: Some(exit_code),
        output: output.into(),
        ..CallResult::default()
    };
    let mut analysis = CallAnalysis::of(&call, "/shop", &around);
    let runs = analysis.conclude(&["test"], &call, &result);
    (analysis, runs)
}

/// Each case is a line, its exit code, the pieces of its output, and the result of each of its checks.
fn expect(expectation: fn(&Run) -> Expectation, cases: &[(&str, i32, &[&str], &[RunResult])]) {
    let mut wrong = Vec::new();
    for (line, exit_code, output, expected) in cases {
        let (_, runs) = conclude(line, *exit_code, &output.concat());
        let grades = Vec::from_iter(runs.iter().map(|run| expectation(run).grade(run)));
        if !grades.iter().map(|grade| &grade.result).eq(*expected) {
            wrong.push(format!("{line}: {grades:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_summary_counts_behind_a_filter_that_could_not_hide_a_failure() {
    let many = GO_GREEN.repeat(20);
    expect(
        |_| COUNTED,
        &[
            ("pytest 2>&1 | tail -3", 0, &[GREEN], &[Passed]),
            (
                "npm test 2>&1 | grep -E 'Suites:|Tests:'",
                0,
                &[JEST_GREEN],
                &[Passed],
            ),
            ("npm test 2>&1 | grep passed", 0, &[JEST_GREEN], &[Ignored]),
            (
                "npm test 2>&1 | grep -E 'passed|failed'",
                0,
                &["  1 failed\n", JEST_GREEN],
                &[Ignored],
            ),
            ("pytest 2>&1 | tail -3", 0, &[RED], &[Failed]),
            ("go test ./... 2>&1 | head -40", 0, &[&many], &[Passed]),
            ("go test ./... 2>&1 | head -20", 0, &[&many], &[Ignored]),
            (
                "go test ./... | grep 'ok\\|FAIL'",
                0,
                &[GO_GREEN],
                &[Passed],
            ),
            (
                "go test ./... | grep -v 'no test files' | tail",
                0,
                &[GO_GREEN],
                &[Passed],
            ),
            ("go test ./... | grep ^ok", 0, &[GO_GREEN], &[Ignored]),
            ("go test ./... | grep -v FAIL", 0, &[GO_GREEN], &[Ignored]),
            ("go test ./... | grep 'ok|FAIL'", 0, &[GO_GREEN], &[Ignored]),
            (
                "go test ./... 2>/dev/null | tail",
                0,
                &[GO_GREEN],
                &[Ignored],
            ),
            ("timeout 9 go test ./... | tail", 0, &[GO_GREEN], &[Unclear]),
            ("pytest | sed 's/1 failed, //'", 0, &[GREEN], &[Ignored]),
            (
                "npm test --workspaces 2>&1 | tail -2",
                0,
                &[JEST_GREEN],
                &[Unclear],
            ),
            (
                "npm test --workspaces 2>&1 | tail -50",
                0,
                &[JEST_GREEN],
                &[Passed],
            ),
            (
                "pytest > /tmp/log 2>&1; tail -3 /tmp/log",
                0,
                &[GREEN],
                &[Passed],
            ),
            (
                "./prepare && pytest > /tmp/log 2>&1; cat /tmp/log",
                0,
                &[GREEN],
                &[Unclear],
            ),
        ],
    );
}

#[test]
fn text_that_another_step_could_have_printed_is_no_summary() {
    let diff =
        "diff --git a/notes.md b/notes.md\n@@ -1 +1,2 @@\n === 9 passed in 0.01s ===\n+more\n";
    expect(
        |_| COUNTED,
        &[
            ("cat calc.py && pytest", 0, &["x = 1\n", GREEN], &[Passed]),
            ("pytest && git diff", 0, &[GREEN, diff], &[Passed]),
            ("pytest && git diff", 0, &[SKIPPED, diff], &[Unclear]),
            ("cat notes.md && pytest", 0, &[GREEN, SKIPPED], &[Ignored]),
            (
                "pytest && cat notes.md",
                0,
                &[SKIPPED, "=== 3 passed in 0.01s ==="],
                &[Ignored],
            ),
            ("cat old.log && pytest -qq", 0, &[GREEN], &[Ignored]),
            ("cat notes.md && make test", 0, &[GREEN], &[Ignored]),
            ("cat notes.md; pytest | tail", 0, &[GREEN], &[Unclear]),
            (
                "cat old.log; echo ---; pytest | tail",
                0,
                &[RED, "---\n", GREEN],
                &[Passed],
            ),
            (
                "pytest 2>&1 | tail; echo ---; cat old.log",
                0,
                &[RED, "---\n", GREEN],
                &[Failed],
            ),
            (
                "pytest 2>&1 | tail; false && echo A; cat old.log",
                0,
                &[GREEN, "A\n"],
                &[Unclear],
            ),
            (
                "pytest 2>&1 | tail; printf x; echo A; cat old.log",
                0,
                &["xA\n", GREEN, "A\n"],
                &[Unclear],
            ),
            (
                "pytest -qq | tail; printf '=== %s passed in 0.01s ===' 3",
                0,
                &[GREEN],
                &[Unclear],
            ),
            (
                "echo '=== step 1 ===' && pytest",
                0,
                &["=== step 1 ===\n", GREEN],
                &[Passed],
            ),
        ],
    );
}

#[test]
fn an_exit_code_counts_when_the_line_prints_or_keeps_it() {
    expect(
        |_| Expectation::Exit(0),
        &[
            ("tsc; echo \"exit: $?\"", 0, &["exit: 0\n"], &[Passed]),
            ("tsc; echo \"exit: $?\"", 0, &["exit: 2\n"], &[Failed]),
            (
                "tsc > /tmp/log; echo $?; tail /tmp/log",
                0,
                &["0\ndone\n"],
                &[Passed],
            ),
            (
                "tsc | tail; echo \"rc=${PIPESTATUS[0]}\"",
                0,
                &["rc=2\n"],
                &[Failed],
            ),
            ("tsc; code=$?; git status; exit $code", 0, &[], &[Passed]),
            (
                "tsc >/dev/null; code=$?; code=0; exit $code",
                0,
                &[],
                &[Unclear],
            ),
            (
                "tsc >/dev/null; true; echo \"exit: $?\"",
                0,
                &["exit: 0\n"],
                &[Unclear],
            ),
            (
                "tsc >/dev/null; echo 'exit: 0'",
                0,
                &["exit: 0\n"],
                &[Unclear],
            ),
            (
                "tsc >/dev/null; echo \"exit: $?\" | tr 2 0",
                0,
                &["exit: 0\n"],
                &[Unclear],
            ),
            (
                "tsc >/dev/null; c=$?; printf '0\\nx'; echo $c",
                0,
                &["0\nx2\n"],
                &[Unclear],
            ),
            (
                "tsc >/dev/null; echo \"$(true)$?\"",
                0,
                &["0\n"],
                &[Unclear],
            ),
        ],
    );
}

#[test]
fn each_check_of_a_chain_gets_its_own_result() {
    let lint_failed =
        "a.go:1:2: unused (unused)\n1 issues:\nmake: *** [Makefile:4: lint] Error 1\n";
    expect(
        Expectation::usual,
        &[
            (
                "make fmt && make lint && make test 2>&1 | tail",
                0,
                &[GO_GREEN],
                &[Passed, Passed],
            ),
            (
                "make lint && make test 2>&1 | tail",
                2,
                &[lint_failed],
                &[Failed],
            ),
            ("make lint && make test", 2, &[lint_failed], &[Failed]),
            (
                "make test && make lint",
                2,
                &[GO_GREEN, lint_failed],
                &[Passed, Failed],
            ),
            ("npm test --if-present", 0, &[], &[Unclear]),
            ("ruff check && pytest", 1, &[RED], &[Passed, Failed]),
            ("pytest && mypy .", 1, &[GREEN], &[Unclear, Unclear]),
            (
                "echo A; pytest a 2>&1 | tail; echo B; pytest b 2>&1 | tail",
                0,
                &["A\n", RED, "B\n", GREEN],
                &[Failed, Passed],
            ),
            (
                "pytest a | tail; pytest b | tail",
                0,
                &[GREEN],
                &[Unclear, Unclear],
            ),
            (
                "pytest >/dev/null && echo OK || echo BAD",
                0,
                &["OK\n"],
                &[Passed],
            ),
            (
                "pytest >/dev/null && echo OK || echo BAD",
                0,
                &["BAD\n"],
                &[Unclear],
            ),
            (
                "pytest >/dev/null && echo OK; printf 'OK\\n'",
                0,
                &["OK\n"],
                &[Unclear],
            ),
            (
                "rtk pytest | tail",
                0,
                &["sh: rtk: command not found\n"],
                &[],
            ),
        ],
    );
}

#[test]
fn a_piped_build_or_linter_is_judged_by_its_last_lines() {
    let doc_tests = "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n";
    expect(
        Expectation::usual,
        &[
            ("go build ./... 2>&1 | head", 0, &[], &[Passed]),
            ("eslint . 2>&1 | tail -1", 0, &[], &[Unclear]),
            ("go build ./... 2>&1 | head", 0, &[GO_ERROR], &[Failed]),
            ("go build ./... 2>/dev/null | head", 0, &[], &[Ignored]),
            ("go build ./... 2>&1 | grep cart", 1, &[], &[Ignored]),
            (
                "ruff check . | tail -1",
                0,
                &["All checks passed!\n"],
                &[Passed],
            ),
            ("pnpm build 2>&1 | tail -1", 0, &["wrote dist\n"], &[Passed]),
            (
                "pnpm -s build 2>&1 | tail -1",
                0,
                &["wrote dist\n"],
                &[Unclear],
            ),
            (
                "npm run build 2>&1 | tail -1",
                0,
                &["wrote dist\n"],
                &[Unclear],
            ),
            (
                "npm run build 2>&1 | tail -1",
                0,
                &["✓ built in 1.2s\n"],
                &[Passed],
            ),
            ("cargo test 2>&1 | tail -3", 0, &[doc_tests], &[Ignored]),
            (
                "mvn test 2>&1 | tail -1",
                0,
                &["[INFO] BUILD SUCCESS"],
                &[Ignored],
            ),
            ("mvn -q test 2>&1 | tail", 0, &[], &[Passed]),
            ("mvn package 2>&1 | tail -1", 0, &["[INFO] ---"], &[Unclear]),
            ("cargo test 2>&1 | tail -30", 0, &[doc_tests], &[Unclear]),
        ],
    );
}

#[test]
fn a_hook_or_script_is_a_run_only_if_it_shows_tests() {
    let committed = "[main 1a2b3c4] Add tax\n 1 file changed\n";
    expect(
        Expectation::usual,
        &[
            (
                "git add -A && git commit -m 'Add tax'",
                0,
                &[GREEN, committed],
                &[Passed],
            ),
            ("git commit -m 'Add tax'", 1, &[RED], &[Failed]),
            ("git commit -m 'Add tax'", 1, &[GREEN], &[Unclear]),
            ("git commit -m 'Add tax'", 0, &[committed], &[]),
            ("git commit --no-verify -m 'Add tax'", 0, &[GREEN], &[]),
            ("cat old.log && git commit -m 'Add tax'", 0, &[GREEN], &[]),
            ("./scripts/test.sh 2>&1 | tail", 0, &[GREEN], &[Passed]),
            ("./scripts/show.sh", 0, &[GREEN], &[]),
        ],
    );
    let (analysis, runs) = conclude("git commit -am x", 0, &format!("{GREEN}$ tsc --noEmit\n"));
    let hook = &analysis.checks[0];
    assert_eq!(hook.info.kinds, [CheckKind::Test, CheckKind::Lint]);
    assert!(hook.info.checks_types && runs[0].subset);
    assert!(conclude("make check", 0, GREEN).1[0].is_whole_suite());
    assert!(conclude("./run-tests.sh", 0, "fine").0.may_have_tested);
}

#[test]
fn a_run_in_a_doubtful_environment_has_a_result_and_is_no_whole_suite() {
    for (line, result, scope) in [
        (
            "source .venv/bin/activate && CI=1 pytest",
            Passed,
            TestScope::All,
        ),
        (
            "/shop/.venv/bin/python -m pytest /shop/tests",
            Passed,
            TestScope::All,
        ),
        (
            "export PATH=$HOME/.local/bin:$PATH; pytest",
            Passed,
            TestScope::All,
        ),
        ("SKIP_SLOW=1 pytest", Passed, TestScope::Unknown),
        (
            "set -a; source .env; set +a; pytest",
            Passed,
            TestScope::Unknown,
        ),
        ("/opt/python/bin/pytest", Passed, TestScope::Unknown),
        ("npm test --if-present", Passed, TestScope::All),
        ("cd api && pytest", Passed, TestScope::Package),
        ("PATH=/tmp/bin:$PATH pytest", Ignored, TestScope::Unknown),
        ("source ./aliases.sh; pytest", Ignored, TestScope::All),
        ("uv run build/pytest", Ignored, TestScope::All),
    ] {
        let (analysis, runs) = conclude(line, 0, GREEN);
        let found = (COUNTED.grade(&runs[0]).result, analysis.checks[0].scope());
        assert_eq!(found, (result, scope), "{line}");
    }
}

#[test]
fn a_change_is_certain_only_if_the_line_says_so() {
    use Certainty::{Certain, Formatting, Possible};
    let script = "python3 - <<'END'\nopen('calc.py', 'w').write('x')\nEND";
    type Changes = &'static [(Certainty, &'static str)];
    let cases: [(&str, &str, Changes); 14] = [
        ("sed -i s/a/b/ calc.py", "", &[(Certain, "/shop/calc.py")]),
        (
            "cd api && echo x >> a.py",
            "",
            &[(Certain, "/shop/api/a.py")],
        ),
        ("cp /tmp/a.py calc.py", "", &[(Certain, "/shop/calc.py")]),
        (script, "", &[(Certain, "/shop/calc.py"), (Possible, "")]),
        (
            "git pull --rebase",
            "Successfully rebased",
            &[(Certain, "")],
        ),
        ("git pull --rebase", "Already up to date.", &[]),
        (
            "git stash; git log -1; git stash pop",
            "",
            &[(Possible, ""), (Possible, "")],
        ),
        (
            "grep -q a calc.py || sed -i s/b/a/ calc.py",
            "",
            &[(Possible, "/shop/calc.py")],
        ),
        ("cargo fmt", "", &[(Formatting, "")]),
        ("ruff check --fix .", "", &[(Formatting, "")]),
        ("./generate.sh", "", &[(Possible, "")]),
        (
            "git checkout -b tax && git commit -am x && git push",
            "",
            &[],
        ),
        ("pytest | tee out.log; mkdir -p build; gofmt -l .", "", &[]),
        ("rtk git status", "", &[]),
    ];
    for (line, output, expected) in cases {
        let changes = conclude(line, 0, output).0.changes;
        let found = changes
            .iter()
            .map(|it| (it.certainty, it.path.as_deref().unwrap_or("")));
        assert_eq!(Vec::from_iter(found), expected, "{line}");
    }
    let (analysis, _) = conclude("git stash && pytest; git stash pop", 0, GREEN);
    assert_eq!(
        (
            analysis.checks[0].changes_before,
            analysis.changes[1].certainty
        ),
        (1, Certain)
    );
}
