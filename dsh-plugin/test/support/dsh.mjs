// Real DSH in a scratch account, with the packed plugin installed.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Scratch } from "../../../tests/support/scratch.mjs";
import manifest from "../../package.json" with { type: "json" };
import { ScriptedModel } from "./model.mjs";

const here = (name) => path.resolve(import.meta.dirname, name);
const DSH = here("../dsh/node_modules/.bin/dsh");
const PACKAGE = here(`../../../dist/dsh-proctor-${manifest.version}.tgz`);
export const PATIENCE_MS = 120_000;

/** Polls until `probe` gives something. */
export async function until(probe) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
    const found = await probe();
    if (found) return found;
  }
  assert.fail(`still waiting for ${probe}`);
}

export class Dsh {
  #server;

  static async install(t, profile) {
    const dsh = new Dsh();
    t.after(() => dsh.stop());
    Object.assign(dsh, { profile, scratch: new Scratch(t), model: await ScriptedModel.start(t) });
    dsh.env = {
      PATH: [dsh.scratch.env.PATH, here("../../node_modules/.bin")].join(path.delimiter),
      DSH_HOME: path.join(dsh.scratch.home, ".dsh"),
      DSH_TELEMETRY_DISABLED: "1",
      DSH_TOOLS_MODE: "both",
      DEEPSEEK_BASE_URL: dsh.model.url,
      DEEPSEEK_API_KEY: "scripted",
    };
    await dsh.plugin("add", PACKAGE);
    return dsh;
  }

  async plugin(...args) {
    const done = await this.scratch.run(DSH, ["plugin", "--profile", this.profile, ...args], { env: this.env });
    assert.equal(done.code, 0, done.stdout + done.stderr);
  }

  /** Replaces the user's own layer of the profile, which a running DSH watches. */
  patch(rows) {
    this.scratch.write(`${this.env.DSH_HOME}/profiles/${this.profile}/cordis.patch.yml`, JSON.stringify(rows));
  }

  headless(task, env) {
    return this.scratch.run(DSH, ["--profile", this.profile, task.prompt], { env: { ...this.env, ...env } });
  }

  /** Starts the web profile, with the probe as a second plugin. */
  async serve(env) {
    const overlay = path.join(this.scratch.home, "probe.yml");
    this.scratch.write(overlay, JSON.stringify([{ insert: [{ id: "probe", name: here("probe.mjs") }] }]));
    this.#server = spawn(DSH, ["--profile", this.profile, "--patch", overlay, "--no-open", "--port", "0"], {
      cwd: this.scratch.project,
      env: { ...this.scratch.env, ...this.env, ...env },
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.url = undefined;
    createInterface(this.#server.stdout).on("line", (line) => {
      this.url ??= /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
    });
    await until(() => this.url ?? assert.equal(this.#server.exitCode, null, "DSH did not start"));

    this.prompts = [];
    const socket = new WebSocket(`${this.url.replace("http", "ws")}/api/events.mux`);
    socket.onmessage = ({ data }) => {
      const { rpcId, payload } = JSON.parse(data);
      if (payload.type === "approval/requested") this.prompts.push({ rpcId, ...payload });
    };
    await once(socket, "open");
  }

  async stop(signal = "SIGTERM") {
    if (this.#server?.kill(signal)) await once(this.#server, "exit");
  }

  async rpc(method, payload) {
    const { result } = await this.#post(method, { type: "client-request", rpcId: randomUUID(), method, payload });
    assert.ok(result.ok, JSON.stringify(result));
    return result.value;
  }

  async session() {
    return new Session(this, (await this.rpc("session.create", { cwd: this.scratch.project })).sessionId);
  }

  /** Answers the next question that DSH puts to the user, and returns it. */
  async answerPrompt(outcome) {
    const prompt = await until(() => this.prompts.shift());
    const value = { sessionId: prompt.sessionId, approvalId: prompt.approvalId, outcome };
    await this.#post("respond", { type: "client-response", rpcId: prompt.rpcId, result: { ok: true, value } });
    return prompt;
  }

  async #post(route, message) {
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(message) };
    return (await fetch(`${this.url}/api/${route}`, request)).json();
  }
}

export class Session {
  constructor(dsh, id) {
    Object.assign(this, { dsh, id });
  }

  async events(type) {
    const { events } = await this.dsh.rpc("session.history", { sessionId: this.id });
    return events.map(({ event }) => event).filter((event) => !type || event.type === type);
  }

  send(text, mode = "queue") {
    return this.dsh.rpc("session.prompt", { sessionId: this.id, mode, content: [{ type: "text", text }] });
  }

  /** Runs one turn, with the reviewer giving `verdicts`, and returns why it ended. */
  async run(task, ...verdicts) {
    this.dsh.model.reviewer(...verdicts);
    const before = (await this.events()).at(-1)?.seq ?? -1;
    await this.send(task.prompt);
    return (await until(async () => (await this.events("turn/end")).find(({ seq }) => seq > before))).data.reason;
  }

  async command(line) {
    return (await this.dsh.rpc("commands/execute", { args: { agentId: this.id, line, images: [] } })).result;
  }

  /** An `/outcome` verb that must not end in an error. */
  async outcome(words) {
    const { kind, text } = await this.command(`/outcome ${words}`);
    assert.equal(kind, "success", text);
    return text;
  }

  async status(verb = "status") {
    return JSON.parse(await this.outcome(`${verb} --json`));
  }

  async probe(...request) {
    return JSON.parse((await this.command(`/probe ${JSON.stringify(request)}`)).text);
  }

  async preset() {
    return /^current preset (\S+)/.exec((await this.command("/permission")).text)[1];
  }
}
