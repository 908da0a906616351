// Later versions of DSH cannot be installed here, so stand-ins have the shapes that their documents give.
import assert from "node:assert/strict";
import test from "node:test";
import { eventsOf, presetOf, requireSupport, schemaOf } from "../lib/dsh/versions.js";

const events = [{ type: "turn/start", seq: 0, data: {} }];
const echo = { current: (subject) => subject };

test("events and the preset are read in the way that the session offers", () => {
  const [older, later] = [{ events }, { snapshotEvents: () => events }];
  assert.deepEqual([eventsOf(older), eventsOf(later)], [events, events]);
  assert.deepEqual([presetOf(echo, older), presetOf(echo, later)], [events, later]);
});

test("an execution's own schema wins over the registry's", () => {
  const ctx = { tools: { get: () => ({ name: "from the registry" }) } };
  assert.equal(schemaOf(ctx, {}).name, "from the registry");
  assert.equal(schemaOf(ctx, { schema: { name: "its own" } }).name, "its own");
});

test("an unknown shape is refused by name", () => {
  const ctx = { tools: { guard() {} }, llm: { stream() {} }, permissionPresets: { ...echo, set() {}, presets: {} } };
  requireSupport(ctx);
  assert.throws(() => requireSupport({ ...ctx, tools: {} }), /dsh-version-unsupported.*tools\.guard/);
  assert.throws(() => eventsOf({}), /dsh-version-unsupported.*events/);
});
