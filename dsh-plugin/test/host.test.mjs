// The component in Node workers, with no flags and no DSH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import test from "node:test";
import { json } from "../lib/dsh/log.js";
import { contextOf } from "../lib/host/machine.js";
import { splitWords } from "../lib/host/words.js";
import manifest from "../package.json" with { type: "json" };
import { startHost } from "./support/host.mjs";

test("the transpiled component makes a review and a ledger call in a worker, with no Node flags", async (t) => {
  const { review, verb } = await startHost(t);
  const { outcome, decidedBy } = await review("cat README.md");
  assert.deepEqual([outcome, decidedBy], ["allow", "rule"]);
  assert.equal((await review("touch README.md")).outcome, "ask");

  await verb("new", "Write it down");
  await verb("criterion", "add-file", "README.md");
  assert.equal(JSON.parse((await verb("status", "--json")).stdout).status, "passed");
});

test("the workspace is the nearest git root, and never the home folder or above", async (t) => {
  const { scratch, machine } = await startHost(t);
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
  assert.deepEqual(
    names.filter((name) => !/\.(m?js|json|sql|wasm|yml)$|\/LICENSE$/.test(name)),
    [],
  );
  assert.equal(manifest.dependencies, undefined);
});
