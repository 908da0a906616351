// The real Codex CLI, in exec mode, against a scripted OpenAI responses endpoint.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import readline from "node:readline";
import { sendEvents, sendJson, serve } from "../../support/server.mjs";

const PROGRAM = `${import.meta.dirname}/../node_modules/.bin/codex`;

export const name = "codex";

export const HOOK_FILE = "../.codex/hooks.json";
export const SETTINGS = { hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] } };

export const SHOWS_MESSAGES = false;

/** The tests are in a namespace of their own, in which not every machine can nest Codex's sandbox. */
export const UNATTENDED = ["--sandbox", "danger-full-access"];

export const shell = (cmd, more) => ({ name: "exec_command", input: { cmd, ...more } });

export const ESCALATED = { sandbox_permissions: "require_escalated", justification: "It needs more." };

export async function install(scratch) {
  await scratch.proctor("install", name);
  await trustHooks(scratch);
}

/** Does what a user does in /hooks, through the same API. */
export async function trustHooks(scratch) {
  const server = spawn(PROGRAM, ["app-server"], { cwd: scratch.project, env: scratch.env });
  const lines = readline.createInterface(server.stdout)[Symbol.asyncIterator]();
  async function call(method, params) {
    server.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`);
    for (;;) {
      const { id, result, error } = JSON.parse((await lines.next()).value);
      if (id === method) return error ? Promise.reject(new Error(error.message)) : result;
    }
  }
  try {
    await call("initialize", { clientInfo: { name: "tests", version: "1" } });
    const [{ hooks, warnings }] = (await call("hooks/list", { cwds: [scratch.project] })).data;
    if (warnings.length > 0) throw new Error(`Codex warns of the hooks: ${warnings}`);
    const value = Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
    await call("config/batchWrite", { edits: [{ keyPath: "hooks.state", mergeStrategy: "upsert", value }] });
  } finally {
    server.stdin.end();
    await once(server, "close");
  }
}

export const told = (request) => JSON.stringify(request.input.filter(({ role }) => role !== "developer"));

/** As `turn` in claude-code.mjs. */
export async function turn(t, scratch, prompt, steps, { resume, flags = [] } = {}) {
  const { settings, requests } = await serveModel(t, steps);
  const args = ["exec", "--json", ...settings, ...flags, ...(resume ? ["resume", resume] : []), prompt];
  const done = await scratch.run(PROGRAM, args);
  return { ...done, session: done.stdout.match(/"thread_id":"([^"]+)"/)?.[1], requests };
}

/** The flags with which the client talks to a model that takes `steps`, and the requests as they come. */
async function serveModel(t, steps) {
  const requests = [];
  const origin = await serve(t, (body, response) => {
    if (!body?.input) return sendJson(response, {}, 404);
    sendEvents(response, events(steps[requests.push(body) - 1] ?? "Done."));
  });
  const settings = [
    'model_provider="scripted"',
    `model_providers.scripted={name="scripted",base_url="${origin}/v1"}`,
    "analytics.enabled=false",
    "check_for_update_on_startup=false",
  ].flatMap((setting) => ["--config", setting]);
  return { settings, requests };
}

function events(step) {
  const id = `resp_${randomUUID()}`;
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item: item(step) },
    { type: "response.completed", response: { id, usage } },
  ];
}

function item(step) {
  if (typeof step === "string") {
    return { type: "message", role: "assistant", content: [{ type: "output_text", text: step }] };
  }
  const call = { call_id: `call_${randomUUID()}`, ...step };
  return typeof step.input === "string"
    ? { type: "custom_tool_call", ...call }
    : { type: "function_call", ...call, input: undefined, arguments: JSON.stringify(step.input) };
}
