// The real Copilot CLI, in prompt mode, against a scripted model.
import { randomUUID } from "node:crypto";
import { serveChat } from "./chat.mjs";

export { told } from "./chat.mjs";

const PROGRAM = `${import.meta.dirname}/../node_modules/.bin/copilot`;
/** The program unpacks itself on its first start, which the tests share. */
const UNPACKED = `${import.meta.dirname}/../node_modules/.cache/copilot`;

export const name = "copilot";

export const HOOK_FILE = "../.copilot/hooks/proctor.json";

export const SHOWS_MESSAGES = true;

export const UNATTENDED = ["--allow-all"];

export const shell = (command, more) => ({ name: "bash", input: { command, description: "A step", ...more } });

export async function install(scratch) {
  await scratch.proctor("install", name);
}

/** As `turn` in claude-code.mjs. */
export async function turn(t, scratch, prompt, steps, { resume, flags = [], env: more } = {}) {
  const { url, requests } = await serveChat(t, steps);
  const env = {
    COPILOT_PROVIDER_BASE_URL: url,
    COPILOT_MODEL: "scripted",
    COPILOT_OFFLINE: "true",
    COPILOT_PKG_CACHE_HOME: UNPACKED,
    ...more,
  };
  const session = resume ?? randomUUID();
  const args = ["--no-auto-update", `--${resume ? "resume" : "session-id"}=${session}`, ...flags, "--prompt", prompt];
  return { ...(await scratch.run(PROGRAM, args, { env })), session, requests };
}
