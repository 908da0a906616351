// One store under both hosts.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import test from "node:test";
import { startHost } from "./support/host.mjs";

const WRITERS = 16;
const WRITES_EACH = 4;

/** Runs `work` in each writer at once. Half of them are workers of the plugin, and half are `proctor` processes. */
function race({ scratch, verb }, work) {
  const inPlugin = async (...words) => assert.equal((await verb(...words)).exitCode, 0);
  const inRunner = async (...words) => assert.equal((await scratch.proctor(...words)).code, 0);
  return Promise.all(Array.from({ length: WRITERS }, (_, writer) => work(writer % 2 ? inPlugin : inRunner, writer)));
}

test("sixteen writers in both hosts can race to create the store", async (t) => {
  const account = await startHost(t);
  const prefixes = await race(account, (run, writer) => run("forbid", `tool${writer}`).then(() => `"tool${writer}"`));
  const listed = (await account.verb("rules", "--json")).stdout;
  assert.equal(listed, (await account.scratch.proctor("rules", "--json")).stdout);
  for (const prefix of prefixes) assert.ok(listed.includes(prefix), prefix);
});

test("sixteen writers of one contract in both hosts lose nothing", async (t) => {
  const account = await startHost(t);
  await account.verb("new", "Many writers");
  const acknowledged = new Set();
  await race(account, async (run, writer) => {
    for (let write = 0; write < WRITES_EACH; write++) {
      await run("criterion", "add", `criterion ${writer}.${write}`);
      acknowledged.add(`criterion ${writer}.${write}`);
    }
  });
  const { criteria } = await account.scratch.proctorJson("status");
  assert.equal(criteria.length, WRITERS * WRITES_EACH);
  assert.deepEqual(new Set(criteria.map(({ description }) => description)), acknowledged);
});

test("a secret typed into a rule does not reach the store", async (t) => {
  const { scratch, verb } = await startHost(t);
  const token = `ghp_${randomBytes(18).toString("hex")}`;
  await assert.rejects(verb("forbid", `deploy ${token}`), /holds a secret/);
  await verb("forbid", "deploy everything");
  const stored = scratch.shell(`cat ${scratch.state}/ledger.db* | tr -cd '[:print:]'`);
  assert.deepEqual([stored.includes("deploy everything"), stored.includes(token)], [true, false]);
});

const FAULTS = {
  "an overwritten": [(file) => fs.writeFileSync(file, "x".repeat(8192)), /ledger\.db is damaged/],
  "a cut-off": [(file) => fs.truncateSync(file, 4096), /ledger\.db is damaged/],
  "an emptied": [(file) => fs.truncateSync(file), /ledger\.db is damaged/],
  "a newer": [markAsNewer, /format version 2.*upgrade/],
};

function markAsNewer(file) {
  const database = new DatabaseSync(file);
  database.exec("PRAGMA user_version = 2");
  database.close();
}

for (const [kind, [damage, cause]] of Object.entries(FAULTS)) {
  test(`${kind} store is refused and left untouched, and no approval or pass results`, async (t) => {
    const { scratch, verb, review } = await startHost(t);
    await verb("new", "Keep the README");
    await verb("criterion", "add-file", "README.md");
    assert.deepEqual([(await verb("status")).exitCode, (await review("ls")).outcome], [0, "allow"]);

    const file = path.join(scratch.state, "ledger.db");
    damage(file);
    const before = fs.readFileSync(file);
    await assert.rejects(verb("status"), cause);
    await assert.rejects(verb("forbid", "ls"), cause);
    assert.notEqual((await review("ls")).outcome, "allow");
    assert.deepEqual(fs.readFileSync(file), before);
  });
}
