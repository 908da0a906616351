// The ledger in real DSH's web profile.
import assert from "node:assert/strict";
import test from "node:test";
import { BREAK, FIX, RUN_TESTS } from "../../tests/support/scratch.mjs";
import { Dsh } from "./support/dsh.mjs";
import { ALLOW, bash, program } from "./support/model.mjs";

test("the ledger", async (t) => {
  const dsh = await Dsh.install(t, "web");
  const { model, scratch } = dsh;
  await dsh.serve();
  const scenario = (name, run, settings = "") =>
    t.test(name, async () => {
      scratch.configure(`[verification]\n${settings}`);
      scratch.shell("git checkout -q . && git clean -qfd");
      await run(await dsh.session());
    });
  const contract = async (session, ...lines) => {
    for (const line of lines) await session.outcome(line);
  };
  const TESTS_PASS = `criterion add-test --command "${RUN_TESTS}"`;
  const TRUSTED = `autoRun = true\nworkspaces = [${JSON.stringify(scratch.project)}]\n`;

  await scenario("a program's own test run is evidence, which a person's edit makes stale", async (session) => {
    await contract(session, "new 'Keep the area right'", TESTS_PASS);
    const run = program(`await tools.bash({ command: "${RUN_TESTS}", description: "tests" });`);
    await session.run(model.task("Test it", run), ALLOW, ALLOW);
    assert.equal((await session.status()).status, "passed");
    assert.deepEqual(await scratch.proctorJson("status"), await session.status());
    scratch.write("area.mjs", "");
    assert.equal((await session.status()).status, "inconclusive");
  });

  await scenario("tokens are counted, and a thumbs-up is no success", async (session) => {
    await contract(session, "new Count", TESTS_PASS);
    await session.run(model.task("Look", bash("cat README.md")));
    const messageId = (await session.events("assistant/message")).at(-1).data.message.id;
    const request = { sessionId: session.id, messageId, rating: "positive", ifVersion: null };
    await dsh.rpc("messageFeedback/put", { args: { request } });
    const { status, effort } = await session.status();
    assert.deepEqual([status, effort.rated_up], ["inconclusive", 1]);
    const [{ calls, input_tokens, cache_tokens, output_tokens }] = effort.routes;
    assert.deepEqual([calls, input_tokens, cache_tokens, output_tokens], [2, 200, 40, 30]);
  });

  await scenario(
    "the finish gate sends the agent back once, and then lets it stop",
    async (session) => {
      await contract(session, "new Finish", TESTS_PASS);
      const task = model.task("Edit", bash("echo More. >> README.md"), "All done.", bash(RUN_TESTS), "Now it is.");
      assert.equal((await session.run(task, ALLOW, ALLOW)).kind, "completed");
      assert.deepEqual([task.requests.length, task.heard().match(/not finished yet/g).length], [4, 1]);

      const stubborn = model.task("Edit again", bash(BREAK));
      await session.run(stubborn, ALLOW);
      assert.equal(stubborn.requests.length, 4, "it is sent back at most twice");
      const reading = model.task("Only read", bash("cat README.md"));
      await session.run(reading);
      assert.equal(reading.requests.length, 2, "and never when nothing changed");
    },
    "finishGate = true",
  );

  await scenario(
    "an active check is refused, as DSH's sandbox leaves the network open, until the settings waive that",
    async (session) => {
      await contract(session, "new --auto-run Verify", TESTS_PASS);
      assert.match(await session.outcome("verify"), /allowUnsandboxed/);
      assert.equal((await session.status()).status, "inconclusive");

      scratch.configure(`[verification]\n${TRUSTED}allowUnsandboxed = true`);
      scratch.shell(BREAK);
      assert.equal((await session.status("verify")).status, "failed");
      scratch.shell(FIX);
      const verified = await session.status("verify");
      assert.equal(verified.status, "passed");
      assert.match(JSON.stringify(verified), /"sandbox":"dsh"/);
    },
    TRUSTED,
  );

  await scenario(
    "a waived check stays in DSH's sandbox, and a timeout or a missing program is no failure",
    async (session) => {
      const lines = ["printenv DEEPSEEK_API_KEY", "no-such-program", "sleep 60", `touch ${scratch.home}/escaped`];
      await contract(session, "new --auto-run Confine", ...lines.map((line) => `criterion add-command "${line}"`));
      const { criteria } = await session.status("verify");
      assert.deepEqual(
        criteria.slice(0, 3).map(({ status }) => status),
        ["fail", "unknown", "unknown"],
      );
      assert.ok(!scratch.exists("../escaped"));
    },
    `${TRUSTED}allowUnsandboxed = true\ncommandTimeoutMs = 3000`,
  );

  await scenario(
    "/outcome exports to the typed path, explains mistakes, and stays out of telemetry",
    async (session) => {
      await contract(session, "new Share", "criterion add-file README.md");
      await session.run(model.task("Look", bash("cat README.md")));
      const { digest } = await session.status("export");
      await session.outcome(`export --approve ${digest} --out ../record.jsonl`);
      assert.equal(JSON.parse(scratch.read("../record.jsonl")).verification.status, "passed");

      const mistakes = { "new don't": /quote is not closed/, stauts: /status/, trust: /in a terminal/ };
      for (const [line, message] of Object.entries(mistakes)) {
        const { kind, text } = await session.command(`/outcome ${line}`);
        assert.deepEqual([kind, message.test(text)], ["error", true], text);
      }
      await session.command("/permission");
      const collected = JSON.stringify(await session.probe("telemetry"));
      assert.deepEqual([collected.includes("current preset"), collected.includes(digest)], [true, false]);
    },
  );

  await scenario(
    "ctx.outcomeLoop serves other plugins, and cannot grant a command",
    async (session) => {
      const api = (...request) => session.probe("api", ...request);
      const { value } = await api("createContract", { sessionId: session.id, goalText: "By a plugin", autoRun: true });
      await api("addCriterion", value.id, {
        description: "read me",
        specification: { kind: "file-exists", path: "README.md" },
      });
      assert.equal((await api("verify", { contractId: value.id })).value.status, "passed");

      await api("addCriterion", value.id, {
        description: "run me",
        specification: { kind: "command-exit", command: "touch ran" },
      });
      assert.equal((await api("verify", { contractId: value.id })).value.status, "inconclusive");
      assert.ok(!scratch.exists("ran"));
      assert.equal((await api("getOutcome", "olc-0000000000000000")).error.code, "contract-not-found");
    },
    `${TRUSTED}allowUnsandboxed = true`,
  );
});
