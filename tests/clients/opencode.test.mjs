import assert from "node:assert/strict";
import { test } from "node:test";
import { BREAK, FIX, RUN_TESTS, Scratch } from "../support/scratch.mjs";
import { install, shell, told, turn } from "./drivers/opencode.mjs";

test("in a session that stays open, the gate holds the main agent to what its sub-agent did", async (t) => {
  const scratch = new Scratch(t);
  await install(scratch);
  await scratch.proctor("autonomy", "assist");
  await scratch.proctor("forbid", "touch");
  const delegate = { name: "task", input: { subagent_type: "general", description: "Work", prompt: "Change it." } };
  const first = [delegate, shell("touch denied"), shell(BREAK), shell(RUN_TESTS), "Changed.", "All tests pass."];
  const steps = [...first, shell(FIX), shell(RUN_TESTS), "All tests pass."];
  const { requests } = await turn(t, scratch, "Delegate.", steps, { interactive: true });
  assert.ok(!scratch.exists("denied"));
  assert.match(told(requests[first.length]), /the task is not finished yet/);
  const audit = await scratch.proctorJson("audit");
  assert.deepEqual([audit.calls.length, audit.status], [6, "passed"]);
});
