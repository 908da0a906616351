import assert from "node:assert/strict";
import { test } from "node:test";
import { RUN_TESTS, Scratch } from "../support/scratch.mjs";
import { ESCALATED, install, shell, trustHooks, turn, UNATTENDED } from "./drivers/codex.mjs";
import { useReviewer } from "./drivers/reviewer.mjs";

const unattended = { flags: UNATTENDED };

test("doctor warns until Codex trusts the hooks", async (t) => {
  const scratch = new Scratch(t);
  await scratch.proctor("install", "codex");
  assert.match((await scratch.proctor("doctor")).stdout, /not been told to trust/);
  await trustHooks(scratch);
  assert.match((await scratch.proctor("doctor")).stdout, /answers, but has never fired/);
});

test("a command inside a code-mode program is reviewed and observed", async (t) => {
  const scratch = new Scratch(t);
  await install(scratch);
  await scratch.proctor("forbid", "touch");
  await scratch.proctor("new", "Run the tests");
  await scratch.proctor("criterion", "add-command", RUN_TESTS);
  const program = `
    try { await tools.exec_command({ cmd: "touch denied" }); } catch {}
    await tools.exec_command({ cmd: "${RUN_TESTS}" });`;
  await turn(t, scratch, "Go.", [{ name: "exec", input: program }], unattended);
  assert.ok(!scratch.exists("denied"));
  assert.equal((await scratch.proctorJson("verify")).status, "passed");
});

test("a green run in another folder is no evidence for the project", async (t) => {
  const scratch = new Scratch(t);
  await install(scratch);
  scratch.write("docs/empty.test.mjs", "");
  await scratch.proctor("new", "Run the tests");
  await scratch.proctor("criterion", "add-command", RUN_TESTS);
  await turn(t, scratch, "Go.", [shell(RUN_TESTS, { workdir: "docs" })], unattended);
  assert.notEqual((await scratch.proctorJson("verify")).status, "passed");
});

test("only a grant that says so lets a command leave the sandbox", async (t) => {
  const scratch = new Scratch(t);
  await install(scratch);
  await scratch.proctor("autonomy", "assist");
  await scratch.proctor("allow", "cp");
  await scratch.proctor("allow", "--outside-sandbox", "mkdir");
  const steps = ["touch by-rule", "cp README.md by-grant", "mkdir granted"].map((line) => shell(line, ESCALATED));
  await turn(t, scratch, "Go.", steps);
  assert.equal(scratch.shell("ls -d granted by-* 2>/dev/null; true"), "granted\n");
});

test("the model is told why a command wants to leave the sandbox, and can allow it", async (t) => {
  const scratch = new Scratch(t);
  await install(scratch);
  const reviews = await useReviewer(t, scratch, { outcome: "allow" });
  await turn(t, scratch, "Go.", [shell("touch escaped", ESCALATED)]);
  assert.ok(scratch.exists("escaped"));
  assert.ok(reviews.at(-1).includes(ESCALATED.justification));
});

test("routine work approves starting a sub-agent, under the name that hooks get for it", async (t) => {
  const scratch = new Scratch(t);
  await install(scratch);
  await scratch.proctor("autonomy", "assist");
  const spawn = { name: "spawn_agent", namespace: "collaboration", input: { task_name: "look", message: "Look." } };
  await turn(t, scratch, "Delegate.", [spawn], unattended);
  const { decisions } = await scratch.proctorJson("log");
  assert.deepEqual(
    decisions.map(({ outcome }) => outcome),
    ["allow"],
  );
});
