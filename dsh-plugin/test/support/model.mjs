// One scripted model, which plays the agent and the reviewer.
import { sendEvents, sendJson, serve } from "../../../tests/support/server.mjs";

const USAGE = { prompt_tokens: 120, completion_tokens: 15, prompt_cache_hit_tokens: 20 };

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
  #scripts = [];
  #calls = 0;

  static async start(t) {
    const model = new ScriptedModel();
    model.url = await serve(t, (body, response) => model.#answer(body, response));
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

  async #answer(body, response) {
    const step = this.#next(body);
    const reply = await (typeof step === "function" ? step(body) : step);
    if (reply.status) return sendJson(response, { error: { message: "scripted failure" } }, reply.status);
    const delta = reply.name ? { tool_calls: [this.#toolCall(reply)] } : { content: reply };
    const finish = { index: 0, delta: {}, finish_reason: reply.name ? "tool_calls" : "stop" };
    sendEvents(response, [{ choices: [{ index: 0, delta }] }, { choices: [finish], usage: USAGE }, "[DONE]"]);
  }

  #next(body) {
    if (!body.tools) return "A title";
    if (body.tools.some((tool) => tool.function.name === "list_dir")) {
      this.reviews.push(body);
      return this.verdicts.shift() ?? { status: 400 };
    }
    const prompts = body.messages.filter(({ role }) => role === "user").map(({ content }) => content);
    if (prompts.at(-1).includes("compaction engine")) return "Some work was done.";
    const [, number] = prompts.map((prompt) => /\(task (\d+)\)$/.exec(prompt)).findLast(Boolean);
    this.#scripts[number].requests.push(body);
    return this.#scripts[number].steps.shift() ?? "Done.";
  }

  #toolCall({ name, args }) {
    return {
      index: 0,
      id: `call_${++this.#calls}`,
      type: "function",
      function: { name, arguments: JSON.stringify(args) },
    };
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
