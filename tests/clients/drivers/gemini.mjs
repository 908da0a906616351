// The real Gemini CLI, in headless mode, against a scripted Gemini endpoint.
import { sendEvents, sendJson, serve } from "../../support/server.mjs";

const PROGRAM = `${import.meta.dirname}/../node_modules/.bin/gemini`;

export const name = "gemini";

export const SHOWS_MESSAGES = true;

export const UNATTENDED = ["--yolo"];

export const shell = (command, more) => ({ name: "run_shell_command", input: { command, ...more } });

export const HOOK_FILE = "../.gemini/settings.json";
export const SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" } },
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false },
};

export async function install(scratch) {
  if (!scratch.exists(HOOK_FILE)) scratch.write(HOOK_FILE, JSON.stringify(SETTINGS));
  await scratch.proctor("install", name);
}

export const told = (request) => JSON.stringify(request.contents);

/** As `turn` in claude-code.mjs. */
export async function turn(t, scratch, prompt, steps, { resume, flags = [] } = {}) {
  const requests = [];
  const origin = await serve(t, (body, response, request) => {
    if (!request.url.includes("streamGenerateContent")) return sendJson(response, answer("{}"));
    sendEvents(response, [answer(steps[requests.push(body) - 1] ?? "Done.")]);
  });
  const env = {
    GOOGLE_GEMINI_BASE_URL: origin,
    GEMINI_API_KEY: "scripted",
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    GEMINI_CLI_NO_RELAUNCH: "true",
    NODE_COMPILE_CACHE: `${import.meta.dirname}/../node_modules/.cache/gemini`,
  };
  const args = ["--model", "gemini-2.5-flash", "--output-format", "stream-json", ...flags, "--prompt", prompt];
  const done = await scratch.run(PROGRAM, resume ? ["--resume", resume, ...args] : args, { env });
  return { ...done, session: done.stdout.match(/"session_id":"([^"]+)"/)?.[1], requests };
}

function answer(step) {
  const part = typeof step === "string" ? { text: step } : { functionCall: { name: step.name, args: step.input } };
  return {
    candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
  };
}
