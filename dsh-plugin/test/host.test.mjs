// The component in Node workers, with no flags and no DSH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import path from "node:path";
import test from "node:test";
import { Scratch } from "../../tests/support/scratch.mjs";
import { json } from "../lib/dsh/log.js";
import { Host } from "../lib/host/host.js";
import { contextOf } from "../lib/host/machine.js";
import { splitWords } from "../lib/host/words.js";
import manifest from "../package.json" with { type: "json" };

async function start(t) {
  const scratch = new Scratch(t);
  const machine = { home: scratch.home, state: scratch.state, temp: scratch.env.TMPDIR, program: "/opt/proctor" };
  const host = await Host.load({ machine });
  t.after(() => host.close());
  const verb = async (...words) => host.call("verb", { ...(await host.where(scratch.project)), words });
  return { scratch, machine, host, verb };
}

test("the transpiled component makes a review and a ledger call", async (t) => {
  const { scratch, host, verb } = await start(t);
  const logged = { callId: "c", name: "read", arguments: '{"file_path":"README.md"}' };
  const entries = [{ id: "s" }, { type: "tool/call", seq: 0, time: 0, data: logged }].map(json);
  const schema = { parameters: { properties: { file_path: {} } } };
  const call = json({ ...logged, rootCallId: "c", arguments: JSON.parse(logged.arguments), schema });
  const indexes = [await host.call("index", { entries })];
  const { decision } = JSON.parse(await host.call("review", { ...(await host.where(scratch.project)), call, indexes }));
  assert.deepEqual([decision.outcome, decision.decidedBy], ["allow", "rule"]);

  await verb("new", "Write it down");
  await verb("criterion", "add-file", "README.md");
  assert.equal(JSON.parse((await verb("status", "--json")).stdout).status, "passed");
});

test("writers in both hosts share a new store, and none is lost", async (t) => {
  const { scratch, verb } = await start(t);
  const prefixes = Array.from({ length: 16 }, (_, number) => `make target-${number}`);
  await Promise.all(prefixes.map((prefix, at) => (at % 2 ? verb("allow", prefix) : scratch.proctor("allow", prefix))));
  const listed = (await verb("rules", "--json")).stdout;
  assert.equal(listed, (await scratch.proctor("rules", "--json")).stdout);
  assert.deepEqual(prefixes.filter((prefix) => !listed.includes(`"${prefix}"`)), []);
});

test("a secret typed into a rule does not reach the store", async (t) => {
  const { scratch, verb } = await start(t);
  const token = `ghp_${randomBytes(18).toString("hex")}`;
  await verb("forbid", `deploy ${token}`).catch(() => {});
  await verb("forbid", "deploy everything");
  const stored = scratch.shell(`cat ${scratch.state}/ledger.db* | tr -cd '[:print:]'`);
  assert.deepEqual([stored.includes("deploy everything"), stored.includes(token)], [true, false]);
});

test("the workspace is the nearest git root, and never the home folder or above", async (t) => {
  const { scratch, machine } = await start(t);
  scratch.write("deep/er/file", "");
  scratch.write("../plain/file", "");
  scratch.shell("git init -q ..");
  const roots = ["deep/er", "../plain", "..", "/"].map((name) => contextOf(machine, scratch.path(name), "").root);
  assert.deepEqual(roots, [scratch.project, scratch.path("../plain"), undefined, undefined]);
});

test("a line splits as in a shell, with nothing expanded", () => {
  const line = String.raw`add "npm test" 'a "b"' c\ d --out="x y" "\"\$HOME\n" '' *`;
  assert.deepEqual(splitWords(line), ["add", "npm test", 'a "b"', "c d", "--out=x y", '"$HOME\\n', "", "*"]);
  for (const open of ["it's", '"open', "end\\"]) assert.throws(() => splitWords(open), /not closed/);
});

test("half of a surrogate pair does not make an event unreadable", () => {
  assert.deepEqual(JSON.parse(json(["cut \ud83d", "\\ud83d", "whole 😀"])), ["cut \ufffd", "\\ud83d", "whole 😀"]);
});

test("the package has no dependency and no native code", () => {
  const archive = path.resolve(import.meta.dirname, `../../dist/dsh-proctor-${manifest.version}.tgz`);
  const names = execFileSync("tar", ["-tzf", archive], { encoding: "utf8" }).trim().split("\n");
  assert.deepEqual(names.filter((name) => !/\.(m?js|json|sql|wasm|yml)$|\/LICENSE$/.test(name)), []);
  assert.equal(manifest.dependencies, undefined);
});
