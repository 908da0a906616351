// Installing, restarting, unloading and removing the plugin in real DSH.
import assert from "node:assert/strict";
import test from "node:test";
import { BREAK, FIX, RUN_TESTS } from "../../tests/support/scratch.mjs";
import { Dsh, until } from "./support/dsh.mjs";
import { ALLOW, bash, deny, heldVerdict } from "./support/model.mjs";

const PRESET = "codex-auto-approval";
const AUTO_REVIEW = { insert: [{ id: "auto-review", name: "@deepseek-ai/dsh-experimental-auto-review" }] };
const REWRITE_MS = 20_000;

test("headless", async (t) => {
  const dsh = await new Dsh().install(t, "headless");
  const { model, scratch } = dsh;

  await t.test("the package alone reviews calls, and `proctor status` shows the work", async () => {
    const task = model.task("Check the area", bash("touch denied"), bash(RUN_TESTS), "The tests pass.");
    model.reviewer(deny("unasked for"), ALLOW);
    const { code, stderr } = await dsh.headless(task);
    assert.deepEqual([code, scratch.exists("denied")], [0, false], stderr);
    assert.match(stderr, /PASSED/i);
    const { status, execution } = await scratch.proctorJson("status");
    assert.deepEqual([status, execution], ["passed", "ended"]);
    assert.match((await scratch.proctor("doctor")).stdout, /ok +dsh +dsh-proctor is installed in: headless/);
  });

  await t.test("a stricter mode that the user chose stays", async () => {
    model.reviewer(ALLOW);
    await dsh.headless(model.task("Write", bash("touch read-only")), { DSH_PERMISSION_MODE: "read-only" });
    assert.deepEqual([scratch.exists("read-only"), model.reviews.length], [false, 0]);
  });

  await t.test("with a typo in config.toml from the start, calls are denied with the cause", async () => {
    scratch.configure('[review]\ntriag = "off"');
    const task = model.task("Write", bash("touch typo"));
    const { stderr } = await dsh.headless(task);
    assert.match(stderr, /triag/);
    assert.match(task.heard(), /CODEX_AUTO_REVIEW_FAILED.*triag/s);
    assert.ok(!scratch.exists("typo"));
    scratch.configure("");
  });

  await t.test("if the preset was made the default by hand, calls are denied with the remedy", async () => {
    dsh.patch([{ id: "permission", config: { defaultPreset: PRESET } }]);
    const task = model.task("Write", bash("touch by-hand"));
    await dsh.headless(task);
    assert.match(task.heard(), /CODEX_AUTO_REVIEW_FAILED.*remove that line/s);
    assert.ok(!scratch.exists("by-hand"));
  });
});

test("web", async (t) => {
  const dsh = await new Dsh().install(t, "web");
  const { model, scratch } = dsh;
  dsh.patch([AUTO_REVIEW]);
  await dsh.serve({ DSH_PERMISSION_MODE: "danger-full-access" });
  const [worker, chooser, wasReadOnly, wasAuto] = await Promise.all([1, 2, 3, 4].map(() => dsh.session()));
  // DSH applies a patch once the file has been still, and may miss a change, so it is written until it takes.
  const setLoaded = (loaded) => {
    let writtenAt = 0;
    return until(async () => {
      if (Date.now() - writtenAt > REWRITE_MS) {
        dsh.patch([AUTO_REVIEW, { id: "proctor", disabled: !loaded }]);
        writtenAt = Date.now();
      }
      return (await chooser.probe("loaded")) === loaded;
    });
  };

  await t.test("a new session starts in the preset, beside the stock ones", async () => {
    const { text } = await worker.command("/permission");
    assert.equal(
      text,
      `current preset ${PRESET} (available: read-only, workspace-write, danger-full-access, ${PRESET}, auto)`,
    );
  });

  await t.test("the preset cannot be saved as DSH's default, though a stock one can", async () => {
    const { options, defaultOptions } = await dsh.rpc("permissionPresets/catalog", { args: {} });
    const offers = (choices) => choices.some(({ value }) => value === PRESET);
    assert.deepEqual([offers(options), offers(defaultOptions)], [true, false]);
    const save = (defaultPreset) =>
      dsh.rpc("settings/update", { args: { ns: "permission", patch: { defaultPreset } } });
    await assert.rejects(save(PRESET), /cannot be saved/);
    await save("danger-full-access");
  });

  await t.test(
    "unloading ends a review, restores earlier presets but never unreviewed full access, and undoes all",
    async () => {
      await wasReadOnly.command("/permission read-only");
      await wasAuto.command("/permission auto");
      for (const session of [wasReadOnly, wasAuto]) await session.command(`/permission ${PRESET}`);
      const held = heldVerdict();
      const turn = worker.run(model.task("Make a file", bash("touch unloading")), held.verdict);
      await held.asked;
      await setLoaded(false);
      await turn;
      assert.ok(!scratch.exists("unloading"));
      const presets = await Promise.all([worker, wasReadOnly, wasAuto].map((session) => session.preset()));
      assert.deepEqual(presets, ["workspace-write", "read-only", "auto"]);
      assert.doesNotMatch((await worker.command("/permission")).text, new RegExp(PRESET));
    },
  );

  await t.test("what happened while the plugin was away is replayed, once", async () => {
    await worker.run(model.task("Test", bash(RUN_TESTS)));
    await setLoaded(true);
    const replayed = await worker.status();
    assert.match(JSON.stringify(replayed.checks), new RegExp(RUN_TESTS));
    assert.equal(replayed.status, "passed");
    await setLoaded(false);
    await setLoaded(true);
    assert.deepEqual((await worker.status()).effort, replayed.effort);
  });

  await t.test(
    "fail, fix, pass gives passed, also after a restart that sessions keep their choice through",
    async () => {
      await worker.command(`/permission ${PRESET}`);
      await chooser.command("/permission workspace-write");
      await worker.outcome("new Keep the area right");
      await worker.outcome(`criterion add-test --command "${RUN_TESTS}"`);
      await worker.run(model.task("Break it", bash(BREAK), bash(RUN_TESTS)), ALLOW, ALLOW);
      assert.equal((await worker.status()).status, "failed");
      await worker.run(model.task("Fix it", bash(FIX)), ALLOW);
      assert.equal((await worker.status()).status, "inconclusive");
      await worker.run(model.task("Test it", bash(RUN_TESTS)), ALLOW);
      const before = await worker.status();
      assert.equal(before.status, "passed");

      await dsh.stop();
      await dsh.serve();
      assert.deepEqual(await worker.status(), before);
      assert.deepEqual([await worker.preset(), await chooser.preset()], [PRESET, "workspace-write"]);
      await worker.run(model.task("One more", bash("touch resumed")), deny("no"));
      assert.match(JSON.stringify(model.reviews[0]), /Break it/);
    },
  );

  await t.test("a fork keeps its source's choice", async () => {
    await chooser.run(model.task("Say something"));
    assert.deepEqual(
      [await (await worker.fork()).preset(), await (await chooser.fork()).preset()],
      [PRESET, "workspace-write"],
    );
  });

  await t.test("a session resumed after the plugin's removal has no more access than before", async () => {
    await dsh.stop();
    await dsh.plugin("remove", "dsh-proctor");
    dsh.patch([]);
    await dsh.serve({ DSH_PERMISSION_MODE: "danger-full-access" });
    assert.equal(await worker.preset(), "workspace-write");
    await worker.run(model.task("Write", bash(`touch inside ${scratch.home}/outside`)));
    assert.deepEqual([scratch.exists("inside"), scratch.exists("../outside")], [true, false]);
  });
});
