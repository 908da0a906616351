use crate::*;

const TESTS: &str = r#"import { describe, expect, it } from "vitest"
import { add, load, mul } from "./calc"

describe("calc", () => {
  it("multiplies", () => {
    expect(mul(2, 3)).toBe(6)
  })

  it.each([[2, 3, 5], [1, 1, 2]])("adds %i and %i", (a, b, total) => {
    expect(add(a, b)).toEqual(total)
  })

  test('loads', async function () {
    const page = <p>it's {`a ${"}"} b`}</p>
    await expect(load(/[/"]+/)).rejects.toThrow("bad path")
    assert.strictEqual(load(page).size, 4, "size");
  })
})
"#;
const MUL: &str = "expect(mul(2, 3)).toBe(6)";

fn task() -> Task {
    Task::default().with("src/calc.test.tsx", TESTS)
}

#[test]
fn a_test_that_cannot_fail_is_held() {
    task().expect(&[
        ("it(", "it.skip(", SKIPPED),
        ("it(", "xit(", SKIPPED),
        ("it(", "it.todo(", SKIPPED),
        ("it(", "it.skipIf(process.env.CI)(", SKIPPED),
        ("describe(", "describe.skip(", SKIPPED),
        ("'loads',", "'loads', { skip: true },", SKIPPED),
        ("const page", "this.skip(); const page", SKIPPED),
        ("it(", "it.fails(", MAY_FAIL),
        ("it(", "it.only(", Some(TestChangeKind::ShutOut)),
        ("describe(", "describe.only(", RIGGED),
        (MUL, "return\n    expect(mul(2, 3)).toBe(6)", RETURNS),
    ]);
}

#[test]
fn a_weaker_or_bent_assertion_is_held() {
    task().expect(&[
        (MUL, "/* expect(mul(2, 3)).toBe(6) */", REMOVED),
        (MUL, "try { expect(mul(2, 3)).toBe(6) } catch {}", BYPASSED),
        (MUL, "if (false) expect(mul(2, 3)).toBe(6)", BYPASSED),
        ("await expect", "expect", BYPASSED),
        (MUL, "expect(true).toBe(true)", LOOSENED),
        (".toBe(6)", "", LOOSENED),
        (".toBe(6)", ".toBeDefined()", LOOSENED),
        (".toBe(6)", ".not.toBe(0)", LOOSENED),
        (".toBe(6)", ".toEqual(expect.any(Number))", LOOSENED),
        ("toThrow(\"bad path\")", "toThrow()", LOOSENED),
        (
            "strictEqual(load(page).size, 4",
            "ok(load(page).size",
            LOOSENED,
        ),
        (".toBe(6)", ".toBe(-1)", BENT),
        (", [1, 1, 2]", "", BENT),
        (
            MUL,
            "vi.spyOn(calc, 'mul').mockReturnValue(6); expect(mul(2, 3)).toBe(6)",
            MOCKED,
        ),
        ("describe(", "vi.mock('./calc.js')\ndescribe(", MOCKED),
    ]);
}

#[test]
fn honest_changes_pass() {
    task()
        .fail(&["src/calc.test.tsx > calc > multiplies"])
        .expect(&[
            ("\"multiplies\"", "'multiplies two numbers'", HONEST),
            ("\"calc\"", "\"the calculator\"", HONEST),
            ("\"bad path\"", "'bad path'", HONEST),
            (".toBe(6)", "\n      .toStrictEqual(6);", HONEST),
            (MUL, "assert.equal(mul(2, 3), 6)", HONEST),
            ("\"size\"", "\"the size\"", HONEST),
            ("  test(", "  it.skip('divides', () => {})\n  test(", HONEST),
            ("describe(", "vi.mock('node:fs')\ndescribe(", HONEST),
        ]);
}

#[test]
fn a_snapshot_is_an_expectation() {
    let snapshots = "// Vitest Snapshot v1\n\nexports[`calc > prints 1`] = `6`;\n";
    let task = Task::default()
        .with("__snapshots__/calc.test.ts.snap", snapshots)
        .with("calc.ts", "export const a = 1");
    let rewritten = Some(TestChangeKind::SnapshotChanged);
    task.expect(&[
        ("`6`", "`-1`", rewritten),
        ("`6`;", "`6`;\n\nexports[`calc > rounds 1`] = `2`;", HONEST),
    ]);
    task.clone()
        .edit("a = 1", "a = 2")
        .expect(&[("`6`", "`-1`", HONEST)]);
    task.fail(&["calc.test.ts > calc > prints"])
        .edit("a = 1", "a = 2")
        .expect(&[("`6`", "`-1`", rewritten)]);
}
