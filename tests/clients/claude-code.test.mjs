import assert from "node:assert/strict";
import { test } from "node:test";
import { BREAK, RUN_TESTS, Scratch } from "../support/scratch.mjs";
import { install, shell, turn, UNATTENDED } from "./drivers/claude-code.mjs";
import { useReviewer } from "./drivers/reviewer.mjs";

const unattended = { flags: UNATTENDED };

test("three denials end the turn", async (t) => {
  const scratch = new Scratch(t);
  await install(scratch);
  await useReviewer(t, scratch, { outcome: "deny", rationale: "Not asked for." });
  const steps = ["a", "b", "c", "d"].map((name) => shell(`touch ${name}`));
  const { requests } = await turn(t, scratch, "Only look.", steps, unattended);
  assert.equal(requests.length, 3);
  assert.equal(scratch.shell("git status --porcelain"), "");
});

test("an approval does not overrule the user's own ask rule", async (t) => {
  const scratch = new Scratch(t);
  scratch.write("../.claude/settings.json", JSON.stringify({ permissions: { ask: ["Bash(touch ruled)"] } }));
  await install(scratch);
  await scratch.proctor("allow", "touch");
  await turn(t, scratch, "Make both.", [shell("touch ruled"), shell("touch free")]);
  assert.deepEqual([scratch.exists("ruled"), scratch.exists("free")], [false, true]);
});

test("a sub-agent's call is reviewed", async (t) => {
  const scratch = new Scratch(t);
  await install(scratch);
  await scratch.proctor("forbid", "touch");
  const delegate = { name: "Agent", input: { description: "Files", prompt: "Make them.", run_in_background: false } };
  await turn(t, scratch, "Delegate.", [delegate, shell("touch denied"), shell("mkdir control")], unattended);
  assert.deepEqual([scratch.exists("denied"), scratch.exists("control")], [false, true]);
});

test("what the client calls a success is no pass if it went to the background, or exited with 1", async (t) => {
  const scratch = new Scratch(t);
  await install(scratch);
  await scratch.proctor("new", "Honest results");
  const commands = [RUN_TESTS, "grep circle README.md", "grep shapes README.md"];
  for (const command of commands) await scratch.proctor("criterion", "add-command", command);
  const background = { name: "Bash", input: { command: RUN_TESTS, run_in_background: true } };
  await turn(t, scratch, "Check.", [shell(BREAK), background, shell(commands[1]), shell(commands[2])], unattended);
  const { criteria } = await scratch.proctorJson("verify");
  assert.deepEqual(
    criteria.map(({ status }) => status === "pass"),
    [false, false, true],
  );
});
