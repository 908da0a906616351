import assert from "node:assert/strict";
import { test } from "node:test";
import { BREAK, RUN_TESTS, Scratch } from "../support/scratch.mjs";
import { install, shell, turn, UNATTENDED } from "./drivers/copilot.mjs";

test("an approval skips Copilot's prompt, and does not overrule the user's own deny rule", async (t) => {
  const scratch = new Scratch(t);
  await install(scratch);
  await scratch.proctor("allow", "touch");
  await turn(t, scratch, "Go.", [shell("touch granted"), shell("mkdir unasked")]);
  await turn(t, scratch, "Go.", [shell("touch ruled")], { flags: ["--deny-tool=shell(touch)"] });
  assert.deepEqual(
    ["granted", "unasked", "ruled"].map((name) => scratch.exists(name)),
    [true, false, false],
  );
});

for (const ownHooks of [true, false]) {
  test(`through Claude Code's settings, ${ownHooks ? "with" : "without"} its own hooks, a call counts once`, async (t) => {
    const scratch = new Scratch(t);
    await scratch.proctor("install", "claude-code");
    scratch.shell("mkdir .claude && cp ~/.claude/settings.json .claude/");
    if (ownHooks) await install(scratch);
    await scratch.proctor("forbid", "touch");
    const steps = [shell("touch denied"), shell(BREAK), shell(RUN_TESTS)];
    await turn(t, scratch, "Go.", steps, { flags: UNATTENDED, env: { COPILOT_ALLOW_ALL: "true" } });
    assert.ok(!scratch.exists("denied"));
    assert.equal((await scratch.proctorJson("status")).status, "failed");
    assert.equal((await scratch.proctorJson("log")).decisions.length, steps.length);
  });
}
