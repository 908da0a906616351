// The ledger in real DSH's web profile.
import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import test from "node:test";
import { BREAK, FIX, RUN_TESTS } from "../../tests/support/scratch.mjs";
import { Dsh, until } from "./support/dsh.mjs";
import { ALLOW, bash, call, program } from "./support/model.mjs";

test("the ledger", async (t) => {
  const dsh = await new Dsh().install(t, "web");
  const { model, scratch } = dsh;
  await dsh.serve();
  const scenario = (name, run, { settings = "", agentPreset } = {}) =>
    t.test(name, async () => {
      scratch.configure(`[verification]\n${settings}`);
      scratch.shell("git checkout -q . && git clean -qfd");
      await run(await dsh.session(agentPreset));
    });
  const contract = async (session, ...lines) => {
    for (const line of lines) await session.outcome(line);
  };
  const TESTS_PASS = `criterion add-test --command "${RUN_TESTS}"`;
  const TRUSTED = `autoRun = true\nworkspaces = [${JSON.stringify(scratch.project)}]\n`;

  await scenario(
    "a program's own test run is evidence, which a person's edit makes stale",
    async (session) => {
      await contract(session, "new 'Keep the area right'", TESTS_PASS);
      const run = program(`await tools.bash({ command: "${RUN_TESTS}", description: "tests" });`);
      await session.run(model.task("Test it", run), ALLOW, ALLOW);
      assert.equal((await session.status()).status, "passed");
      assert.deepEqual(await scratch.proctorJson("status"), await session.status());
      scratch.write("area.mjs", "");
      assert.equal((await session.status()).status, "inconclusive");
    },
    { agentPreset: "ptc" },
  );

  /** The root's tests fail, and those of `sub` pass. */
  const plantSubproject = () => {
    scratch.shell(`mkdir sub && cp area*.mjs sub && ${BREAK}`);
  };

  await scenario("a run in the folder that a session or a sub-agent moved to is not the root's", async (session) => {
    plantSubproject();
    await contract(session, "new Test the root", TESTS_PASS);
    const child = model.task("Test as a child", bash(RUN_TESTS));
    const delegate = call("subagent", { description: "a child", prompt: child.prompt, cwd: "sub" });
    await session.run(model.task("Delegate", delegate), ALLOW, ALLOW);
    await until(() => child.requests.length === 2);
    assert.match(child.heard(), /pass 2/);
    assert.equal((await session.status()).status, "inconclusive");

    const mover = await dsh.session();
    const moveAndTest = (cd) =>
      mover.run(model.task("Test", call("working_directory", { cd }), bash(RUN_TESTS)), ALLOW, ALLOW);
    await moveAndTest("sub");
    assert.equal((await session.status()).status, "inconclusive");
    await moveAndTest("..");
    assert.equal((await session.status()).status, "failed");
  });

  await scenario(
    "a persistent shell's runs count, in the folder that it is in",
    async (session) => {
      plantSubproject();
      await contract(session, "new Test in one shell", TESTS_PASS);
      const run = async (...lines) => {
        const steps = lines.map((command) => call("bash", { command }));
        await session.run(model.task("Work", ...steps), ...lines.map(() => ALLOW));
        return (await session.status()).status;
      };
      assert.equal(await run("cd sub", RUN_TESTS), "inconclusive");
      assert.equal(await run("cd ..", RUN_TESTS), "failed");
      assert.equal(await run(FIX, RUN_TESTS), "passed");
    },
    { agentPreset: "minimal" },
  );

  await scenario("a run that times out and becomes a job has its real end, or none", async (session) => {
    scratch.shell(BREAK);
    await contract(session, "new Wait for it", `criterion add-command ${RUN_TESTS}`);
    scratch.write(
      "wait.test.mjs",
      'import fs from "node:fs";\nwhile (!fs.existsSync(".git/go")) await new Promise((done) => setTimeout(done, 100));',
    );
    await session.run(model.task("Test", bash(RUN_TESTS, { timeoutMs: 3000 })), ALLOW);
    assert.equal((await session.status()).status, "inconclusive");
    scratch.write(".git/go", "");
    await until(async () => (await session.events("job/settled")).length > 0);
    assert.notEqual((await session.status()).status, "passed");
    const audit = await scratch.proctorJson("audit", await session.logFile());
    assert.deepEqual([audit.status, audit.damaged_lines], ["failed", 0]);
  });

  await scenario("`proctor audit` reads the session's own log whole", async (session) => {
    const steps = [BREAK, RUN_TESTS, FIX, `${RUN_TESTS} && printf '[exit code: 1]'`].map((line) => bash(line));
    await session.run(model.task("Break and fix", ...steps), ...steps.map(() => ALLOW));
    const { calls, damaged_lines } = await scratch.proctorJson("audit", await session.logFile());
    assert.deepEqual([calls[1].effect, calls[3].effect, damaged_lines], ["check-failed", "check-passed", 0]);
  });

  await scenario("a fork's inherited events count once", async (session) => {
    await contract(session, "new Fork", TESTS_PASS);
    await session.run(model.task("Break, fix and test", bash(BREAK), bash(FIX), bash(RUN_TESTS)), ALLOW, ALLOW, ALLOW);
    const before = await session.status();
    const after = await (await session.fork()).status();
    assert.deepEqual([after.status, after.effort], ["passed", before.effort]);
  });

  await scenario("work in another worktree is judged by that tree", async (session) => {
    scratch.shell("git worktree add -q --detach trees/one && echo trees >> .git/info/exclude");
    await contract(session, "new Work in a worktree", TESTS_PASS);
    const steps = [bash(RUN_TESTS), call("working_directory", { cd: "trees/one" }), bash(BREAK), bash(RUN_TESTS)];
    await session.run(model.task("Break it there", ...steps), ...steps.map(() => ALLOW));
    assert.equal((await session.status()).status, "failed");
    assert.equal((await scratch.proctorJson("status")).status, "passed");
    scratch.shell("git worktree remove --force trees/one");
  });

  await scenario("a turn that changed files ends with a line that only the person gets", async (session) => {
    const lines = async () => (await session.events("command/done")).map(({ data }) => data.text);
    await session.run(model.task("Only read", bash("cat README.md")));
    assert.deepEqual(await lines(), []);
    await session.run(model.task("Break it", bash(BREAK), bash(RUN_TESTS), "All tests pass."), ALLOW, ALLOW);
    const [line, ...others] = await lines();
    assert.match(line, /False claim/);
    assert.deepEqual(others, []);

    const next = model.task("Go on");
    await session.run(next);
    assert.doesNotMatch(JSON.stringify([next.requests, model.uploaded]), /False claim/);
  });

  await scenario("tokens are counted, and a thumbs-up is no success", async (session) => {
    await contract(session, "new Count", TESTS_PASS);
    await session.run(model.task("Look", bash("cat README.md")));
    const messageId = (await session.events("assistant/message")).at(-1).data.message.id;
    const request = { sessionId: session.id, messageId, rating: "positive", ifVersion: null };
    await dsh.request("messageFeedback/put", request);
    const { status, effort } = await session.status();
    assert.deepEqual([status, effort.rated_up], ["inconclusive", 1]);
    const [{ calls, input_tokens, cache_tokens, output_tokens }] = effort.routes;
    assert.deepEqual([calls, input_tokens, cache_tokens, output_tokens], [2, 200, 40, 30]);
  });

  await scenario(
    "the finish gate sends the agent back once, and then lets it stop",
    async (session) => {
      await contract(session, "new Finish", TESTS_PASS);
      const task = model.task("Edit", bash("echo // More. >> area.mjs"), "All done.", bash(RUN_TESTS), "Now it is.");
      assert.equal((await session.run(task, ALLOW, ALLOW)).kind, "completed");
      assert.deepEqual([task.requests.length, task.heard().match(/not finished yet/g).length], [4, 1]);
      assert.match(task.heard(), /Goal: Finish/);

      const stubborn = model.task("Edit again", bash(BREAK));
      await session.run(stubborn, ALLOW);
      assert.equal(stubborn.requests.length, 4, "it is sent back at most twice");
      const reading = model.task("Only read", bash("cat README.md"));
      await session.run(reading);
      assert.equal(reading.requests.length, 2, "and never when nothing changed");
    },
    { settings: "finishGate = true" },
  );

  await scenario(
    "`verify` runs a check in DSH's sandbox with no waiver",
    async (session) => {
      await contract(session, "new --auto-run Verify", TESTS_PASS);
      scratch.shell(BREAK);
      assert.equal((await session.status("verify")).status, "failed");
      scratch.shell(FIX);
      const verified = await session.status("verify");
      assert.equal(verified.status, "passed");
      assert.match(JSON.stringify(verified), /"sandbox":"dsh"/);
    },
    { settings: TRUSTED },
  );

  await scenario(
    "a check reaches no network, socket, credential or state, and writes only where it may",
    async (session) => {
      scratch.write("../.aws/credentials", "made up for this test");
      scratch.write(
        "reach.mjs",
        'import net from "node:net";\nnet.connect(process.argv[2]).on("connect", () => process.exit());',
      );
      const listeners = [0, scratch.path("../socket")].map((address) =>
        net.createServer().listen(address, ...(address ? [] : ["127.0.0.1"])),
      );
      t.after(() => listeners.map((listener) => listener.close()));
      await Promise.all(listeners.map((listener) => once(listener, "listening")));
      const denied = [
        `node reach.mjs ${listeners[0].address().port}`,
        "node reach.mjs ../socket",
        "cat ../.aws/credentials",
        "cat ../.proctor/config.toml",
        "touch unlisted",
      ];
      const allowed = ["cat README.md", "mktemp", "touch build/made --writable build"];
      await contract(
        session,
        "new --auto-run Confine",
        ...[...denied, ...allowed].map((line) => `criterion add-command ${line}`),
      );
      const passed = (await session.status("verify")).criteria.map(({ status }) => status === "pass");
      assert.deepEqual(
        passed.slice(0, denied.length),
        denied.map(() => false),
      );
      assert.deepEqual([scratch.exists("build/made"), scratch.exists("unlisted")], [true, false]);
      assert.deepEqual(
        passed.slice(denied.length),
        allowed.map(() => true),
      );
      for (const line of denied) assert.equal((await scratch.run("bash", ["-c", line])).code, 0, `unconfined: ${line}`);
    },
    { settings: TRUSTED },
  );

  await scenario(
    "a waived check stays in DSH's sandbox, and a timeout or a missing program is no failure",
    async (session) => {
      const lines = ["printenv DEEPSEEK_API_KEY", "no-such-program", "sleep 60", `touch ${scratch.home}/escaped`];
      await contract(session, "new --auto-run Waive", ...lines.map((line) => `criterion add-command "${line}"`));
      const { criteria } = await session.status("verify");
      assert.deepEqual(
        criteria.slice(0, 3).map(({ status }) => status),
        ["fail", "unknown", "unknown"],
      );
      assert.ok(!scratch.exists("../escaped"));
    },
    { settings: `${TRUSTED}allowUnsandboxed = true\ncommandTimeoutMs = 5000` },
  );

  await scenario(
    "/outcome exports to the typed path, explains mistakes, and stays out of telemetry and the provider's log",
    async (session) => {
      await contract(session, "new Share a private goal", "criterion add-file README.md");
      await session.run(model.task("Look", bash("cat README.md")));
      const { digest } = await session.status("export");
      await session.outcome(`export --approve ${digest} --out ../record.jsonl`);
      assert.equal(JSON.parse(scratch.read("../record.jsonl")).verification.status, "passed");

      const mistakes = { "allow don't": /quote is not closed/, stauts: /status/, trust: /in a terminal/ };
      for (const [line, message] of Object.entries(mistakes)) {
        const { kind, text } = await session.command(`/outcome ${line}`);
        assert.deepEqual([kind, message.test(text)], ["error", true], text);
      }
      await session.command("/permission");
      const collected = JSON.stringify(await session.probe("telemetry"));
      assert.deepEqual([collected.includes("current preset"), collected.includes(digest)], [true, false]);

      model.uploaded = [];
      await session.run(model.task("Look again"));
      await (await session.fork()).run(model.task("Look from a fork"));
      const uploaded = JSON.stringify(model.uploaded);
      assert.match(uploaded, /current preset/);
      assert.doesNotMatch(uploaded, new RegExp(`${digest}|private goal|Preview of|PASSED`));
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

      const about = { contractId: value.id };
      const decision = { source: "a plugin", decisionId: "d1", strategy: "reuse", predictedMatch: 0.75 };
      assert.equal((await api("recordDecisionEvidence", { ...about, ...decision })).value.fact.strategy, "reuse");
      const { previewDigest } = (await api("previewExport", about)).value;
      assert.match((await api("exportJsonl", { ...about, previewDigest })).value.content, /outcome-loop.export.v1/);
    },
    { settings: TRUSTED },
  );

  await scenario("another plugin's verifier runs only when the gates are open", async (session) => {
    await session.probe("addVerifier", "has-file", {});
    await session.probe("addVerifier", "uses-network", { networkAccess: true });
    const criteria = ["has-file", "uses-network"].map((providerId) => ({
      description: providerId,
      specification: { kind: "custom", providerId, params: { file: "wanted" } },
    }));
    await session.probe("api", "createContract", { sessionId: session.id, goalText: "Ask", autoRun: true, criteria });
    const verify = async () => (await session.status("verify")).criteria.map(({ status }) => status);
    assert.deepEqual(await verify(), ["unknown", "unknown"]);
    assert.match(await session.outcome("verify"), /has-file gave no result: verification.autoRun is off/);

    scratch.configure(`[verification]\n${TRUSTED}`);
    assert.deepEqual(await verify(), ["fail", "unknown"]);
    scratch.write("wanted", "");
    assert.deepEqual(await verify(), ["pass", "unknown"]);
    scratch.configure(`[verification]\n${TRUSTED}allowUnsandboxed = true`);
    assert.deepEqual(await verify(), ["pass", "pass"]);
  });

  await scenario("/outcome takes lines as people type them, and its advice names /outcome", async (session) => {
    assert.match(await session.outcome("new Don't round twice"), /\/outcome criterion/);
    await session.outcome("criterion add-command pnpm test --run --expect 1");
    await session.outcome("criterion add It's Bob's call");
    const text = await session.outcome("status");
    assert.match(text, /Don't round twice.*pnpm test --run.*It's Bob's call.*`\/outcome accept`/s);
    assert.doesNotMatch(text, /proctor /);
    assert.match(await session.outcome("cost --summary"), /tokens/);
  });
});
