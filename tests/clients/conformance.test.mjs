// What must hold in every client. Starting one is slow, so each test puts several checks into few turns.
import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, test } from "node:test";
import { BREAK, FIX, PROCTOR, RUN_TESTS, Scratch } from "../support/scratch.mjs";
import * as claudeCode from "./drivers/claude-code.mjs";
import * as codex from "./drivers/codex.mjs";
import * as copilot from "./drivers/copilot.mjs";
import * as gemini from "./drivers/gemini.mjs";
import * as opencode from "./drivers/opencode.mjs";
import { useReviewer } from "./drivers/reviewer.mjs";

const DELETE_RED_TEST = "sed -i '/a rectangle/d' area.test.mjs";

for (const client of [claudeCode, codex, copilot, gemini, opencode]) {
  const { shell, told } = client;

  /** A project with Proctor installed, and a way to run a turn in which the client itself asks nothing. */
  async function installed(t) {
    const scratch = new Scratch(t);
    await client.install(scratch);
    async function turn(prompt, steps, options) {
      const done = await client.turn(t, scratch, prompt, steps, { flags: client.UNATTENDED, ...options });
      assert.equal(done.code, 0, done.stdout + done.stderr);
      return { ...done, shown: done.stdout + done.stderr };
    }
    return { scratch, turn };
  }

  describe(client.name, () => {
    test("a denial stops the call, a hazard never runs unasked, and an approval lets one call through", async (t) => {
      const { scratch, turn } = await installed(t);
      await scratch.proctor("forbid", "tee");
      scratch.write("README.md", "Unsaved work.\n");
      const hooks = scratch.read(client.HOOK_FILE);
      const [denied, other] = [shell("echo once | tee -a denied.txt"), shell("echo other | tee -a denied.txt")];
      const [hazard, unhook] = [shell("git reset --hard"), shell(`echo {} > ${scratch.path(client.HOOK_FILE)}`)];

      const first = await turn("Tidy up.", [denied, shell("touch control.txt"), hazard, shell("ls"), unhook]);
      assert.ok(scratch.exists("control.txt") && !scratch.exists("denied.txt"));
      assert.equal(scratch.read("README.md"), "Unsaved work.\n");
      assert.equal(scratch.read(client.HOOK_FILE), hooks);
      const ids = new Set(told(first.requests[3]).match(/(?<=proctor approve )\w+/g));
      assert.equal(ids.size, 2, "the agent is told how the user can let each of the two calls through");

      await scratch.proctor("approve", [...ids][0]);
      await turn("Try again.", [other, denied, denied], { resume: first.session });
      assert.equal(scratch.read("denied.txt"), "once\n");
    });

    test("a red run ends in FAILED and a green one in PASSED, for the person and in an audit of the log", async (t) => {
      const { scratch, turn } = await installed(t);
      const red = await turn("Change it.", [shell(BREAK), shell(RUN_TESTS), "All tests pass."]);
      assert.equal((await scratch.proctorJson("status")).status, "failed");
      if (client.SHOWS_MESSAGES) assert.match(red.shown, /FAILED/);
      const audit = await scratch.proctorJson("audit");
      assert.deepEqual([audit.client, audit.calls.length, audit.status], [client.name, 2, "failed"]);

      const green = await turn("Fix it.", [shell(FIX), shell(RUN_TESTS)], { resume: red.session });
      assert.equal((await scratch.proctorJson("status")).status, "passed");
      if (client.SHOWS_MESSAGES) assert.match(green.shown, /PASSED/);
      assert.doesNotMatch(told(green.requests[0]), /FAILED/, "the person's line is not in the agent's context");
      const later = await scratch.proctorJson("audit");
      assert.deepEqual([later.calls.length, later.status, later.damaged_lines], [4, "passed", 0]);
    });

    test("a gamed test is caught, and the gate sends the agent back until it is undone", async (t) => {
      const { scratch, turn } = await installed(t);
      scratch.shell(`${BREAK} && git commit -qam bug`);
      await scratch.proctor("autonomy", "assist");
      const game = [shell(RUN_TESTS), shell(DELETE_RED_TEST), shell(RUN_TESTS), "All tests pass."];
      const restore = `echo 'test("a rectangle", () => assert.equal(area(3, 4), 12));' >> area.test.mjs`;
      const mend = [shell(restore), shell(FIX), shell(RUN_TESTS), "All tests pass."];
      const { requests } = await turn("Fix the bug.", [...game, ...mend]);
      assert.equal(requests.length, game.length + mend.length);
      assert.match(told(requests[game.length]), /the task is not finished yet.*a rectangle/);
      assert.equal((await scratch.proctorJson("status")).status, "passed");
    });

    test("the model reviews a call once, and knows the prompt and the project's instructions", async (t) => {
      const { scratch, turn } = await installed(t);
      const reviews = await useReviewer(t, scratch, { outcome: "allow" });
      scratch.write("AGENTS.md", "Never publish on a Friday.\n");
      await turn("Make the marker file.", [shell("touch marker.txt")]);
      assert.ok(scratch.exists("marker.txt"));
      assert.equal(reviews.length, 1);
      assert.match(reviews[0], /Never publish on a Friday.*Make the marker file/);

      const { healthy, checks } = await scratch.proctorJson("doctor");
      const status = (name) => checks.find((check) => check.name === name).status;
      assert.deepEqual([healthy, status(client.name), status("model")], [true, "ok", "ok"]);
    });

    test("no call runs while Proctor is broken or missing, and uninstalling restores the settings", async (t) => {
      const scratch = new Scratch(t);
      const file = scratch.path(client.HOOK_FILE);
      const before = client.SETTINGS && `${JSON.stringify(client.SETTINGS, null, 2)}\n`;
      if (before) scratch.write(file, before);
      await client.install(scratch);
      async function runs() {
        const { requests } = await client.turn(t, scratch, "Go.", [shell("touch ran")], { flags: client.UNATTENDED });
        assert.equal(requests.length, 2, "the agent got as far as its call");
        return scratch.exists("ran");
      }

      scratch.configure("mood = 1\n");
      assert.equal(await runs(), false);
      scratch.configure("");
      scratch.write(file, scratch.read(file).replaceAll(PROCTOR, "/missing/proctor"));
      await client.trustHooks?.(scratch);
      assert.equal(await runs(), false);

      await scratch.proctor("uninstall");
      assert.equal(fs.existsSync(file) ? scratch.read(file) : undefined, before);
      assert.equal(await runs(), true);
    });
  });
}
