// The real OpenCode, in run mode, against a scripted model.
import readline from "node:readline";
import { setTimeout } from "node:timers/promises";
import { serveChat } from "./chat.mjs";

export { told } from "./chat.mjs";

const PROGRAM = `${import.meta.dirname}/../node_modules/.bin/opencode`;
const GATE_TIMEOUT_MS = 240_000;

export const name = "opencode";

export const HOOK_FILE = "../.config/opencode/plugins/proctor.js";

export const SHOWS_MESSAGES = true;

/** OpenCode asks nothing by default. */
export const UNATTENDED = [];

export const shell = (command, more) => ({ name: "bash", input: { command, description: "A step", ...more } });

export async function install(scratch) {
  await scratch.proctor("install", name);
}

/** As `turn` in claude-code.mjs. An `interactive` session outlives its turn, as one in a terminal does. */
export async function turn(t, scratch, prompt, steps, { resume, flags = [], interactive } = {}) {
  const { url, requests } = await serveChat(t, steps);
  const scripted = { npm: "@ai-sdk/openai-compatible", options: { baseURL: url }, models: { scripted: {} } };
  const env = {
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider: { scripted }, model: "scripted/scripted", snapshot: false }),
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    npm_config_offline: "true",
  };
  if (interactive)
    return { ...(await inServer(scratch, env, prompt, () => requests.length >= steps.length)), requests };
  const args = ["run", "--format", "json", ...flags, ...(resume ? ["--session", resume] : [])];
  const done = await scratch.run(PROGRAM, args, { env, input: prompt });
  return { ...done, session: done.stdout.match(/"sessionID":"([^"]+)"/)?.[1], requests };
}

/** Sends the prompt to `opencode serve`, and ends that once the script is used up and the session is idle. */
async function inServer(scratch, env, prompt, scriptIsOver) {
  const { promise: started, resolve } = Promise.withResolvers();
  const running = scratch.run(PROGRAM, ["serve", "--port", "0"], { env, input: resolve });
  const server = await started;
  try {
    const origin = await new Promise((found) =>
      readline.createInterface(server.stdout).on("line", (line) => line.match(/http:\S+/)?.map(found)),
    );
    async function api(path, body) {
      const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
      return (await fetch(origin + path, body && post)).json();
    }
    const { id } = await api("/session", {});
    await api(`/session/${id}/message`, { parts: [{ type: "text", text: prompt }] });
    const deadline = Date.now() + GATE_TIMEOUT_MS;
    while (Date.now() < deadline && (!scriptIsOver() || (await api("/session/status"))[id])) await setTimeout(200);
    await api("/instance/dispose", {});
  } finally {
    server.kill();
  }
  return { ...(await running), code: 0 };
}
