// Real DSH 0.2 in a scratch account, with the packed plugin installed.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Scratch } from "../../../tests/support/scratch.mjs";
import manifest from "../../package.json" with { type: "json" };
import { DSH } from "../../scripts/install-dsh.mjs";
import { ScriptedModel } from "./model.mjs";

const here = (name) => path.resolve(import.meta.dirname, name);
const PACKAGE = here(`../../../dist/dsh-proctor-${manifest.version}.tgz`);
export const PATIENCE_MS = 120_000;

/** Polls until `probe` gives something. */
export async function until(probe) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(250)) {
    const found = await probe();
    if (found) return found;
  }
  assert.fail(`still waiting for ${probe}`);
}

export class Dsh {
  program = DSH;
  #server;
  #socket;
  #streams = new Map();
  #cookie = "";
  #clientId;

  async install(t, profile) {
    t.after(() => this.stop());
    Object.assign(this, { profile, scratch: new Scratch(t), model: await ScriptedModel.start(t) });
    this.env = {
      PATH: [this.scratch.env.PATH, here("../../node_modules/.bin")].join(path.delimiter),
      DSH_HOME: path.join(this.scratch.home, ".dsh"),
      DSH_TELEMETRY_DISABLED: "1",
      DEEPSEEK_BASE_URL: this.model.url,
      DEEPSEEK_API_KEY: "scripted",
    };
    await this.plugin("add", PACKAGE);
    return this;
  }

  async plugin(...args) {
    const done = await this.scratch.run(this.program, ["plugin", "--profile", this.profile, ...args], {
      env: this.env,
    });
    assert.equal(done.code, 0, done.stdout + done.stderr);
  }

  /** Replaces the user's own layer of the profile, which a running DSH watches. */
  patch(rows) {
    this.scratch.write(`${this.env.DSH_HOME}/profiles/${this.profile}/cordis.patch.yml`, JSON.stringify(rows));
  }

  headless(task, env) {
    return this.scratch.run(this.program, ["--profile", this.profile, task.prompt], { env: { ...this.env, ...env } });
  }

  /** Starts the web profile, with the probe as a second plugin. */
  async serve(env) {
    const overlay = path.join(this.scratch.home, "probe.yml");
    this.scratch.write(overlay, JSON.stringify([{ insert: [{ id: "probe", name: here("probe.mjs") }] }]));
    this.#server = spawn(this.program, ["--profile", this.profile, "--patch", overlay, "--no-open", "--port", "0"], {
      cwd: this.scratch.project,
      env: { ...this.scratch.env, ...this.env, ...env },
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.url = undefined;
    createInterface(this.#server.stdout).on("line", (line) => {
      this.url ??= /http:\/\/127\.0\.0\.1:\d+\S*/.exec(line)?.[0];
    });
    await until(() => this.url ?? assert.equal(this.#server.exitCode, null, "DSH did not start"));
    this.origin = new URL(this.url).origin;
    await this.connect();
  }

  /** Signs in as the page does, and follows what DSH asks the user. */
  async connect() {
    this.#cookie = (await fetch(this.url, { redirect: "manual" })).headers.get("set-cookie").split(";")[0];
    const address = `${this.origin.replace("http", "ws")}/api/remote.mux`;
    this.#socket = new WebSocket(address, { headers: { cookie: this.#cookie } });
    this.#socket.onmessage = ({ data }) => {
      const frame = JSON.parse(data);
      this.#streams.get(frame.streamId)?.(frame.value, frame);
    };
    await once(this.#socket, "open");
    this.prompts = [];
    this.#open("$events", {}, (item) => {
      if (item?.type === "ready") this.#clientId = item.clientId;
      if (item?.type === "waterfall") this.prompts.push({ eventId: item.eventId, ...item.request });
    });
  }

  async stop(signal = "SIGTERM") {
    if (this.#server?.kill(signal)) await once(this.#server, "exit");
  }

  async rpc(method, payload) {
    const response = await fetch(`${this.origin}/api/${method}`, {
      method: "POST",
      headers: { "content-type": "application/json", cookie: this.#cookie },
      body: JSON.stringify({ type: "client-request", rpcId: randomUUID(), method, payload }),
    });
    const { result } = await response.json();
    assert.ok(result.ok, JSON.stringify(result));
    return result.value;
  }

  request(method, request) {
    return this.rpc(method, { args: { request } });
  }

  execute(agentId, line) {
    return this.rpc("commands/execute", { args: { agentId, line, submittedAttachments: [] } });
  }

  history(sessionId) {
    const { promise, resolve, reject } = Promise.withResolvers();
    const request = { address: { kind: "session", sessionId }, maxMessages: 1000 };
    const close = this.#open("session/follow", { request }, (item, frame) =>
      item ? resolve(item.records) : reject(new Error(JSON.stringify(frame))),
    );
    return promise.finally(close);
  }

  async session(agentPreset) {
    const { sessionId } = await this.request("session/create", { cwd: this.scratch.project, agentPreset });
    return new Session(this, sessionId);
  }

  /** Answers the next approval or question that DSH puts to the user, and returns it. */
  async answerPrompt(value) {
    const prompt = await until(() => this.prompts.shift());
    const outcome = { kind: "result", value };
    await this.rpc("$events/result", { args: { clientId: this.#clientId, eventId: prompt.eventId, outcome } });
    return prompt;
  }

  /** Opens a stream, and returns the function that closes it. */
  #open(endpoint, args, listener) {
    const streamId = randomUUID();
    this.#streams.set(streamId, listener);
    this.#socket.send(JSON.stringify({ type: "open", streamId, endpoint, payload: { args } }));
    return () => {
      this.#streams.delete(streamId);
      this.#socket.send(JSON.stringify({ type: "cancel", streamId }));
    };
  }
}

export class Session {
  constructor(dsh, id) {
    Object.assign(this, { dsh, id });
  }

  async events(type) {
    const events = await this.dsh.history(this.id);
    return events.map(({ event }) => event).filter((event) => !type || event.type === type);
  }

  send(text, mode = "queue") {
    const content = [{ type: "text", text }];
    return this.dsh.request("session/prompt", { requestId: randomUUID(), sessionId: this.id, mode, content });
  }

  /** Runs one turn, with the reviewer giving `verdicts`, and returns why it ended. */
  async run(task, ...verdicts) {
    this.dsh.model.reviewer(...verdicts);
    const before = (await this.events()).at(-1)?.seq ?? -1;
    await this.send(task.prompt);
    return (await until(async () => (await this.events("turn/end")).find(({ seq }) => seq > before))).data.reason;
  }

  async command(line) {
    return (await this.dsh.execute(this.id, line)).result;
  }

  /** An `/outcome` subcommand that must not end in an error. */
  async outcome(words) {
    const { kind, text } = await this.command(`/outcome ${words}`);
    assert.equal(kind, "success", text);
    return text;
  }

  async status(subcommand = "status") {
    return JSON.parse(await this.outcome(`${subcommand} --json`));
  }

  async probe(...request) {
    return JSON.parse((await this.command(`/probe ${JSON.stringify(request)}`)).text);
  }

  async fork() {
    return new Session(this.dsh, (await this.dsh.request("session/fork", { sessionId: this.id })).sessionId);
  }

  /** The file that DSH keeps the log in, once it holds all that has happened. */
  async logFile() {
    await this.probe("flush");
    return fs.globSync(`${this.dsh.env.DSH_HOME}/sessions/*/${this.id}/session*.zstd`)[0];
  }

  async preset() {
    return /^current preset (\S+)/.exec((await this.command("/permission")).text)[1];
  }
}
