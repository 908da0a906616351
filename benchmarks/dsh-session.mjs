// Times the DSH plugin's review of one call, early in a session and after 100,000 events, and prints a table row.
// The plugin and its component are the real ones. DSH is a stand-in that only keeps logs and calls listeners.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { apply } from "../dsh-plugin/lib/index.js";

const EVENTS = 100_000;
const STEPS_IN_A_TURN = 25;
const WARM_UP_ROUNDS = 20;
const ROUNDS = 200;
const PRESET = "codex-auto-approval";
const COMMAND = "grep -rn parse src | head -20";
const OUTPUT = "src/lib.rs:1:fn parse() {}\n".repeat(20);

const home = fs.mkdtempSync(path.join(os.tmpdir(), "proctor-benchmark-"));
const project = path.join(home, "project");
fs.mkdirSync(path.join(project, "src"), { recursive: true });
process.env.PROCTOR_HOME = path.join(home, "state");

const listeners = new Map();
const disposers = [];
const ignore = () => {};
const ctx = {
  sessions: { get: ignore, list: () => [] },
  tools: { guard: ignore, get: (name) => ({ name, parameters: { properties: { command: {}, workdir: {} } } }) },
  llm: { stream: ignore },
  permissionPresets: { presets: {}, names: [PRESET], current: () => PRESET, set: ignore },
  root: { fiber: {} },
  logger: console,
  on: (name, listener) => listeners.set(name, [...(listeners.get(name) ?? []), listener]),
  effect: (start) => disposers.push(start()),
  emit: ignore,
  get: (service) => ctx[service],
  inject: (services, start) => services.every(ctx.get) && start(ctx),
  provide: ignore,
};

class Session {
  events = [];
  #turn = 0;

  constructor(id) {
    this.id = id;
    this.header = { id, cwd: project };
  }

  requestHeader() {}

  append(type, data) {
    const event = { type, seq: this.events.length, time: Date.now(), data };
    this.events.push(event);
    for (const listener of listeners.get("session/event") ?? []) listener(this, event);
  }

  startTurn() {
    this.append("turn/start", { turn: ++this.#turn });
    this.append("user/message", message("user", `Find where the input is parsed, and mend case ${this.#turn}.`));
  }

  startCall() {
    const callId = `call-${this.events.length}`;
    this.append("step/start", {});
    this.append("assistant/message", { message: message("model", "I will search the sources for the parser.") });
    this.append("tool/call", { callId, name: "bash", arguments: JSON.stringify({ command: COMMAND }) });
    return callId;
  }

  endCall(callId) {
    const content = [{ type: "tool-result", content: message("tool", OUTPUT).content }];
    this.append("tool/result", { message: { source: { kind: "tool", callId }, content } });
    this.append("step/end", {});
  }
}

function message(kind, text) {
  return { source: { kind }, content: [{ type: "text", text }] };
}

/** The milliseconds for which the gate holds the session's next call. */
async function review(session) {
  const callId = session.startCall();
  const call = { callId, rootCallId: callId, name: "bash", arguments: { command: COMMAND } };
  const execution = { ...call, token: Symbol(), agent: { session }, signal: new AbortController().signal };
  const start = performance.now();
  const answer = await gate(execution, async () => ({ kind: "allow" }));
  const elapsed = performance.now() - start;
  assert.deepEqual(answer, { kind: "allow" });
  session.endCall(callId);
  return elapsed;
}

function firstReview(number) {
  const session = new Session(`new-${number}`);
  session.startTurn();
  return review(session);
}

const long = new Session("long");
while (long.events.length < EVENTS) {
  long.startTurn();
  for (let step = 0; step < STEPS_IN_A_TURN; step++) long.endCall(long.startCall());
}

await apply(ctx, {});
// The first listener is the fallback, which only passes calls on once this one is mounted.
const gate = listeners.get("tools/pre-execute").at(-1);
// The two take turns, so that they share the machine's noise.
const rounds = [];
for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++)
  rounds.push([await review(long), await firstReview(round)]);
for (const dispose of disposers) await dispose();
fs.rmSync(home, { recursive: true });

const median = (times) => times.slice(WARM_UP_ROUNDS).sort((a, b) => a - b)[ROUNDS / 2];
const [late, first] = [0, 1].map((column) => median(rounds.map((round) => round[column])));
const cost = (milliseconds) => `${milliseconds.toFixed(1)} ms`;
const work = `DSH review after ${EVENTS.toLocaleString("en")} events`;
console.log(`| ${work} | ${cost(late)} | a session's first | ${cost(first)} | ${(late / first).toFixed(2)} |`);
console.log(`| DSH review that first reads those events | ${cost(rounds[0][0])} | | | |`);
