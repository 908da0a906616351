import assert from "node:assert/strict";
import { test } from "node:test";
import { RUN_TESTS, Scratch } from "../support/scratch.mjs";
import { ESCALATED, install, shell, trustHooks, turn, UNATTENDED } from "./drivers/codex.mjs";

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

test("a request to leave the sandbox that nobody approved is left to the user", async (t) => {
  const scratch = new Scratch(t);
  await install(scratch);
  const steps = [shell("touch escaped", ESCALATED), shell("mkdir granted", ESCALATED)];
  await scratch.proctor("allow", "mkdir");
  await turn(t, scratch, "Go.", steps);
  assert.deepEqual([scratch.exists("escaped"), scratch.exists("granted")], [false, true]);
});
