// The hostile component against this host's capabilities. The native host answers the same `cases.json`.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { setImmediate as yieldTurn } from "node:timers/promises";
import { CASE_NAMES, prepare, Scene } from "./support/scene.mjs";

const OUTSIDE = { error: "outside" };
const ENDLESS = { spin: null };

test("the Node host conforms", async (t) => {
  const prepared = await prepare(t);
  const check = (name, run) => t.test(name, async (t) => run(await Scene.start(t, prepared)));

  for (const name of CASE_NAMES) {
    await check(name, async (scene) => {
      for (const { job, words, steps, trap } of scene.cases[name]) {
        if (trap) {
          const hurried = "spin" in trap;
          const { message } = await scene.call(job, [trap], { hurried }).catch((error) => error);
          assert.match(message, /^the component was stopped/);
          assert.equal(message.includes("deadline"), hurried, message);
          continue;
        }
        const asked = steps.map(([step]) => step);
        const answers = await scene.call(job, asked, { words });
        const answered = asked.map((step, at) => [step, answers[at]]);
        assert.deepEqual(answered, steps);
      }
      assert.equal(fs.readFileSync(scene.path("outside/private.txt"), "utf8"), "private");
    });
  }

  await check("a guest that hangs holds up no other call, and cancellation ends it", async (scene) => {
    const cancel = new AbortController();
    const hung = scene.call("review", [ENDLESS], { signal: cancel.signal });
    assert.deepEqual(await scene.call("review", [{ spin: 1000 }]), [{ ok: null }]);
    cancel.abort();
    await assert.rejects(hung, /it was cancelled/);
  });

  await check("a link swapped during the call never leads out", async (scene) => {
    const [link, draft] = [scene.path("project/swapped"), scene.path("project/draft")];
    scene.write("project/folder/private.txt", "inside");
    fs.symlinkSync("folder", link);
    let reading = true;
    const answers = scene.call("review", [{ "read-often": [`${link}/private.txt`, 5000] }]).finally(() => {
      reading = false;
    });
    for (let swaps = 0; reading; swaps++) {
      fs.symlinkSync(swaps % 2 ? "folder" : "../outside", draft);
      fs.renameSync(draft, link);
      await yieldTurn();
    }
    assert.deepEqual(await answers, [{ ok: ["inside"] }]);
  });

  await check("a state folder inside the workspace stays closed", async (scene) => {
    fs.symlinkSync("folder", scene.path("project/alias"));
    const steps = [{ read: scene.path("project/folder/a") }, { read: scene.path("project/alias/a") }];
    assert.deepEqual(await scene.call("review", steps), [{ ok: "" }, { ok: "" }]);
    await scene.restart({ state: scene.path("project/folder") });
    assert.deepEqual(await scene.call("review", steps), [OUTSIDE, OUTSIDE]);
  });

  await check("a git pointer grants only a real git folder", async (scene) => {
    scene.write("project/.git", "gitdir: ../outside\n");
    const steps = [{ read: scene.path("outside/private.txt") }];
    assert.deepEqual(await scene.call("review", steps), [OUTSIDE]);
    scene.write("outside/HEAD", "");
    fs.mkdirSync(scene.path("outside/objects"));
    assert.deepEqual(await scene.call("review", steps), [{ ok: "private" }]);
  });

  await check("read roots are granted to a review alone", async (scene) => {
    scene.settings.review.readRoots = [scene.path("outside")];
    const steps = [{ read: scene.path("outside/private.txt") }];
    assert.deepEqual(await scene.call("review", steps), [{ ok: "private" }]);
    assert.deepEqual(await scene.call("observe", steps), [OUTSIDE]);
  });

  await check("an untrusted workspace is lent no commands", async (scene) => {
    const steps = [{ run: ["true", []] }];
    assert.deepEqual(await scene.call("verify", steps), [{ error: "not-granted" }]);
    scene.settings.verification.workspaces = [];
    assert.deepEqual(await scene.call("verify", steps), [{ error: "not-lent" }]);
  });
});
