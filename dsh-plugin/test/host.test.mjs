// The component in Node workers, with no flags and no DSH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import test from "node:test";
import { checkServices } from "../lib/dsh/checks.js";
import { json } from "../lib/dsh/log.js";
import { contextOf } from "../lib/host/machine.js";
import { splitChatLine, splitWords } from "../lib/host/words.js";
import { apply } from "../lib/index.js";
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

test("in the chat, a goal or a command line needs no quotes", () => {
  const lines = {
    "new Don't touch Bob's --verbose flag": ["new", "Don't touch Bob's --verbose flag"],
    "new --auto-run Fix it": ["new", "--auto-run", "Fix it"],
    "new Fix it --auto-run --json": ["new", "Fix it", "--auto-run", "--json"],
    'new "Quoted, as before" --json': ["new", "Quoted, as before", "--json"],
    'new "Save" must work': ["new", '"Save" must work'],
    "new '90s look": ["new", "'90s look"],
    "new --help": ["new", "--help"],
    "criterion add-command pnpm test": ["criterion", "add-command", "pnpm test"],
    "criterion add-command jest -t 'a --expect b' --json --expect=1": [
      "criterion",
      "add-command",
      "jest -t 'a --expect b' --json",
      "--expect=1",
    ],
    "criterion add-command 'make -j4' --json": ["criterion", "add-command", "make -j4", "--json"],
    "criterion add-test --command npm test --min-passed 3": [
      "criterion",
      "add-test",
      "--command",
      "npm test",
      "--min-passed",
      "3",
    ],
    'forbid "git push"': ["forbid", "git push"],
  };
  for (const [line, words] of Object.entries(lines)) assert.deepEqual(splitChatLine(line), words);
});

test("a DSH whose API is not recognised gets denials that say so", async (t) => {
  t.mock.method(console, "error", () => {});
  const { scratch } = await startHost(t);
  process.env.PROCTOR_HOME = scratch.state;
  const listeners = {};
  const ctx = {
    tools: {},
    llm: {},
    permissionPresets: {},
    on: (name, listener) => Object.assign(listeners, { [name]: listener }),
    effect: (start) => t.after(start()),
    inject: (services, use) => services.includes("tools") && use(ctx),
  };
  await apply(ctx, {});
  const { kind, reason } = await listeners["tools/pre-execute"]({}, () => assert.fail("the call went on"));
  assert.equal(kind, "deny");
  assert.match(reason, /dsh-version-unsupported.*tools\.guard/);
});

test("without bubblewrap a check runs only under the waiver", async (t) => {
  const { scratch, machine } = await startHost(t);
  const otherSandbox = { confine: async (argv) => ({ argv: ["env", ...argv], runnerFailureRules: [] }) };
  const run = (allowUnsandboxed) => {
    const settings = { allowUnsandboxed, commandTimeoutMs: 120_000, maxCommandOutputBytes: 100 };
    return checkServices(otherSandbox).run(
      { line: "true", root: scratch.project, folder: "", writable: [], machine, settings },
      t.signal,
    );
  };
  await assert.rejects(run(false), /no-sandbox/);
  assert.deepEqual((await run(true)).ending, { tag: "exited", val: 0 });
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
