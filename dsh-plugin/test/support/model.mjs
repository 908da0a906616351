// One scripted model, which plays the agent and the reviewer.
import { sendEvents, sendJson, serve } from "../../../tests/support/server.mjs";
import { protocolOf } from "./protocols.mjs";

export const call = (name, args) => ({ name, args });
export const bash = (command, more) => call("bash", { command, description: "a step", ...more });
export const program = (code) => call("run_code", { code, description: "a program" });

export const ALLOW = '{"outcome":"allow"}';
export const deny = (rationale) => JSON.stringify({ outcome: "deny", risk_level: "high", rationale });
export const OUTAGE = { status: 500 };

export class ScriptedModel {
  /** The reviewer's next answers. One may be a function of the request. */
  verdicts = [];
  /** The requests that the reviewer made. */
  reviews = [];
  /** The events that DSH has uploaded from its logs. */
  uploaded = [];
  #scripts = [];
  #calls = 0;

  static async start(t) {
    const model = new ScriptedModel();
    model.url = await serve(t, (body, response, { url }) => model.#answer(protocolOf(url), body, response));
    return model;
  }

  /** A prompt for which the agent takes these steps, and then says that it is done. */
  task(words, ...steps) {
    const task = { prompt: `${words} (task ${this.#scripts.length})`, steps, requests: [] };
    /** All that the agent had been told by its last request. */
    task.heard = () =>
      task.requests
        .at(-1)
        .messages.flatMap(({ role, content }) => (["user", "tool"].includes(role) ? content : []))
        .join("\n");
    this.#scripts.push(task);
    return task;
  }

  /** Forgets earlier reviews, and scripts the next ones. */
  reviewer(...verdicts) {
    this.verdicts = verdicts;
    this.reviews = [];
  }

  async #answer(protocol, sent, response) {
    this.uploaded.push(...(sent.dsh_session_log?.events ?? []));
    const body = protocol.read(sent);
    const step = this.#next(body);
    const reply = await (typeof step === "function" ? step(body) : step);
    if (reply.status) return sendJson(response, { error: { message: "scripted failure" } }, reply.status);
    sendEvents(response, protocol.write(reply, `call_${++this.#calls}`));
  }

  #next(body) {
    if (!body.tools) return "A title";
    if (body.tools.some((tool) => tool.name === "list_dir")) {
      this.reviews.push(body);
      return this.verdicts.shift() ?? { status: 400 };
    }
    const prompts = body.messages.filter(({ role }) => role === "user").map(({ content }) => content);
    if (prompts.at(-1).includes("compaction engine")) return "Some work was done.";
    const [, number] = prompts.map((prompt) => /\(task (\d+)\)$/m.exec(prompt)).findLast(Boolean);
    this.#scripts[number].requests.push(body);
    return this.#scripts[number].steps.shift() ?? "Done.";
  }
}

/** A verdict that waits: `asked` resolves when the reviewer wants it, and `give` lets it go. */
export function heldVerdict() {
  const [asked, given] = [Promise.withResolvers(), Promise.withResolvers()];
  const verdict = () => {
    asked.resolve();
    return given.promise;
  };
  return { verdict, asked: asked.promise, give: given.resolve };
}
