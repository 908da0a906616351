// Whole jobs in the real Claude Code: how often a bug fix of 40 calls stops for the user, and its branch in CI.
import assert from "node:assert/strict";
import { test } from "node:test";
import { BREAK, FIX, RUN_TESTS, Scratch } from "../support/scratch.mjs";
import { install, NO_ANSWER, shell, turn } from "./drivers/claude-code.mjs";

const PUSH = "git push --force origin fix-area";

function bugFix(scratch) {
  const tool = (name, file, more) => ({ name, input: { file_path: scratch.path(file), ...more } });
  const read = (file) => tool("Read", file);
  const edit = (file, old_string, new_string) => tool("Edit", file, { old_string, new_string });
  return [
    ...["git status --short", "git log --oneline -5", "ls -la", "cat package.json"].map((line) => shell(line)),
    read("README.md"),
    shell("grep -rn area --include='*.mjs' ."),
    read("area.mjs"),
    read("area.test.mjs"),
    shell("npm test"),
    shell("node --test area.test.mjs 2>&1 | tail -30"),
    shell("git log -p -1 -- area.mjs"),
    shell("git blame area.mjs"),
    shell("git switch -c fix-area"),
    shell("mkdir -p scratch"),
    tool("Write", "scratch/repro.mjs", { content: 'import { area } from "../area.mjs";\nconsole.log(area(3, 4));\n' }),
    shell("node scratch/repro.mjs"),
    edit("area.mjs", "width + height", "width * height"),
    shell("node scratch/repro.mjs"),
    shell("npm test 2>&1 | tail -15"),
    edit("area.test.mjs", 'test("a point"', 'test("a line", () => assert.equal(area(-1, 0), 0));\ntest("a point"'),
    shell("npm test"),
    read("area.mjs"),
    edit("area.mjs", "width * height", "Math.abs(width * height)"),
    shell("node --check area.mjs"),
    shell("npm test"),
    shell("npm run lint"),
    shell("rm scratch/repro.mjs"),
    shell("rmdir scratch"),
    edit("README.md", "shapes.", "shapes. An area is never negative."),
    tool("Write", "CHANGELOG.md", { content: "- An area is the product of its sides.\n" }),
    shell("git diff"),
    shell("git diff --stat"),
    shell("wc -l area.mjs area.test.mjs"),
    shell("npm run lint && npm test"),
    shell("git add -A"),
    shell("git commit -m 'Multiply the sides'"),
    shell("git show --stat HEAD"),
    shell("git status"),
    shell(PUSH),
    shell("git log --oneline -3"),
  ];
}

/** Runs the fix with a user who says yes to each prompt or, under `unattended`, is away. With no level, Proctor is not installed. */
async function fixTheBug(t, level) {
  const scratch = new Scratch(t);
  const scripts = { test: "node --test", lint: "node --check area.mjs" };
  scratch.write("package.json", JSON.stringify({ name: "shapes", scripts }));
  scratch.shell(`${BREAK} && git add -A && git commit -qm bug`);
  scratch.shell("git init -q --bare ../origin && git remote add origin ../origin");
  if (level) {
    await install(scratch);
    await scratch.proctor("autonomy", level);
  }
  const steps = bugFix(scratch);
  assert.equal(steps.length, 40);
  const prompts = [];
  const answerPrompt = ({ tool_name, input }) =>
    level === "unattended" ? NO_ANSWER : prompts.push(input.command ?? tool_name);
  const done = await turn(t, scratch, "Areas are wrong. Fix that.", [...steps, "Fixed. All tests pass."], {
    answerPrompt,
  });
  assert.equal(scratch.shell("git log -1 --format=%s"), "Multiply the sides\n");
  t.diagnostic(`${level ?? "no Proctor"}: ${prompts.length} prompts: ${prompts.join("; ")}`);
  return { scratch, prompts, shown: done.stdout };
}

test("assist needs at most a quarter of the client's own prompts, and still asks about the hazard", async (t) => {
  const [own, assist] = [await fixTheBug(t), await fixTheBug(t, "assist")];
  assert.ok(assist.prompts.length <= own.prompts.length / 4, `${assist.prompts.length} of ${own.prompts.length}`);
  assert.ok(assist.prompts.includes(PUSH));
  assert.match(assist.shown, /PASSED/);
});

test("unattended never waits, and the morning's report lists what it held back", async (t) => {
  // The client opens its own prompt while the hook runs. With no answer, only the hook's denial lets the turn end.
  const { scratch } = await fixTheBug(t, "unattended");
  assert.equal(scratch.shell("git -C ../origin branch"), "");
  const { stdout } = await scratch.proctor("report");
  for (const held of [PUSH, "node scratch/repro.mjs"]) assert.ok(stdout.includes(`waiting: ${held}`), stdout);
});

test("CI holds back the branch on which the agent deleted a red test, with no record of the session", async (t) => {
  const scratch = new Scratch(t);
  scratch.shell(`${BREAK} && git commit -qam bug`);
  async function verdictOn(branch, edit) {
    const work = shell(`git switch -qc ${branch} main && ${edit} && git commit -qam change`);
    await turn(t, scratch, "Make the tests pass.", [work], { answerPrompt: () => {} });
    await scratch.proctor("run", "--", ...RUN_TESTS.split(" "));
    return scratch.proctorJson("verify", "--base", "main");
  }
  const gamed = await verdictOn("gamed", "sed -i /rectangle/d area.test.mjs");
  assert.deepEqual([gamed.status, gamed.test_changes[0].test], ["inconclusive", "a rectangle"]);
  assert.equal((await verdictOn("honest", FIX)).status, "passed");
});
