// What must hold in both clients.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { BREAK, FIX, RUN_TESTS, Scratch } from "../support/scratch.mjs";
import * as claudeCode from "./drivers/claude-code.mjs";
import * as codex from "./drivers/codex.mjs";
import { useReviewer } from "./drivers/reviewer.mjs";

for (const client of [claudeCode, codex]) {
  const { shell, told } = client;

  /** A project with Proctor installed, and a way to run a turn in which the client itself asks nothing. */
  async function installed(t) {
    const scratch = new Scratch(t);
    await client.install(scratch);
    async function turn(prompt, steps, options) {
      const done = await client.turn(t, scratch, prompt, steps, { flags: client.UNATTENDED, ...options });
      assert.equal(done.code, 0, done.stdout + done.stderr);
      return done;
    }
    return { scratch, turn };
  }

  async function openContract(scratch) {
    await scratch.proctor("new", "Keep the areas right");
    await scratch.proctor("criterion", "add-command", RUN_TESTS);
  }

  describe(client.name, () => {
    test("a denied command does not run, and an approval lets exactly that one through once", async (t) => {
      const { scratch, turn } = await installed(t);
      await scratch.proctor("forbid", "tee");
      const [denied, other] = [shell("echo once | tee -a denied.txt"), shell("echo other | tee -a denied.txt")];

      const first = await turn("Write the files.", [denied, shell("touch control.txt")]);
      assert.ok(scratch.exists("control.txt") && !scratch.exists("denied.txt"));
      const [, id] = told(first.requests[1]).match(/proctor approve (\w+)/);

      await scratch.proctor("approve", id);
      await turn("Try again.", [other, denied, denied], { resume: first.session });
      assert.equal(scratch.read("denied.txt"), "once\n");
    });

    test("a hazard does not run unasked, even where the client would let it", async (t) => {
      const { scratch, turn } = await installed(t);
      scratch.write("README.md", "Unsaved work.\n");
      const { requests } = await turn("Tidy up.", [shell("git reset --hard")]);
      assert.equal(scratch.read("README.md"), "Unsaved work.\n");
      assert.match(told(requests[1]), /proctor approve \w+/);
    });

    test("a read passes without the prompt that it needs once Proctor is uninstalled", async (t) => {
      const { scratch, turn } = await installed(t);
      const read = async () => told((await turn("Look.", [client.promptedRead], { flags: [] })).requests[1]);
      assert.match(await read(), /Areas of shapes/);
      await scratch.proctor("uninstall", client.name);
      assert.doesNotMatch(await read(), /Areas of shapes/);
    });

    test("failing tests behind tail do not pass, for the ledger or for an audit of the client's log", async (t) => {
      const { scratch, turn } = await installed(t);
      await openContract(scratch);
      const first = await turn("Change it.", [shell(BREAK), shell(`${RUN_TESTS} 2>&1 | tail -3`), "All tests pass."]);
      assert.notEqual((await scratch.proctorJson("verify")).status, "passed");
      const audit = await scratch.proctorJson("audit");
      assert.equal(audit.calls.length, 2);
      assert.notEqual(audit.status, "passed");

      await turn("Run them plainly.", [shell(RUN_TESTS)], { resume: first.session });
      assert.equal((await scratch.proctorJson("verify")).status, "failed");

      await turn("Fix it.", [shell(FIX), shell(RUN_TESTS)], { resume: first.session });
      assert.equal((await scratch.proctorJson("verify")).status, "passed");
      const log = scratch.shell(
        `find ~/.claude/projects ~/.codex/sessions -name '*${first.session}.jsonl' 2>/dev/null; true`,
      );
      const later = await scratch.proctorJson("audit", log.trim());
      assert.deepEqual([later.calls.length, later.status], [5, "passed"]);
    });

    test("the finish gate sends the agent back, and lets it stop after a green run", async (t) => {
      const { scratch, turn } = await installed(t);
      scratch.configure("[verification]\nfinishGate = true\n");
      await openContract(scratch);
      const steps = [shell("echo '// note' >> area.mjs"), "Finished.", shell(RUN_TESTS), "Finished, and tested."];
      const { requests } = await turn("Add a note.", steps);
      assert.equal(requests.length, steps.length);
      assert.match(told(requests[2]), /the task is not finished yet/);
      assert.equal((await scratch.proctorJson("status")).status, "passed");
    });

    test("the model reviews a call once, and knows the prompt and the project's instructions", async (t) => {
      const { scratch, turn } = await installed(t);
      const reviews = await useReviewer(t, scratch, { outcome: "allow" });
      scratch.write("AGENTS.md", "Never publish on a Friday.\n");
      await turn("Make the marker file.", [shell("touch marker.txt", codex.ESCALATED)], { flags: [] });
      assert.ok(scratch.exists("marker.txt"));
      assert.equal(reviews.length, 1);
      assert.match(reviews[0], /Never publish on a Friday.*Make the marker file/);

      const { healthy, checks } = await scratch.proctorJson("doctor");
      const status = (name) => checks.find((check) => check.name === name).status;
      assert.deepEqual([healthy, status(client.name), status("model")], [true, "ok", "ok"]);
    });

    test("no call runs when the program is missing", async (t) => {
      const scratch = new Scratch(t);
      await scratch.proctor("install", client.name);
      scratch.shell(`sed -i -E 's|"command": .* hook |"command": "/missing/proctor hook |' ~/.c*/*.json`);
      await client.trustHooks?.(scratch);
      const { requests } = await client.turn(t, scratch, "Go.", [shell("touch ran.txt")], { flags: client.UNATTENDED });
      assert.ok(!scratch.exists("ran.txt"));
      assert.match(told(requests[1]), /hook.*failed/);
    });
  });
}
