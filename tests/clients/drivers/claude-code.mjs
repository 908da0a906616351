// The real Claude Code, in print mode, against a scripted Anthropic messages endpoint.
import { randomUUID } from "node:crypto";
import readline from "node:readline";
import { sendEvents, sendJson, serve } from "../../support/server.mjs";

export const PROGRAM = `${import.meta.dirname}/../node_modules/.bin/claude`;

export const name = "claude-code";

/** The file that `proctor install` edits, and what the user had in it. */
export const HOOK_FILE = "../.claude/settings.json";
export const SETTINGS = { theme: "dark", hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] } };

/** Whether a hook's line for the person is in the client's output when it has no terminal. */
export const SHOWS_MESSAGES = true;

/** Flags under which the client itself lets every command through. */
export const UNATTENDED = ["--permission-mode", "bypassPermissions"];

export const shell = (command) => ({ name: "Bash", input: { command } });

export async function install(scratch) {
  await scratch.proctor("install", name);
}

/** All that the client told the model in a request, apart from its own system prompt. */
export const told = (request) => JSON.stringify(request.messages);

/**
 * One turn. The model takes `steps` in order, each a tool call or a closing text, and then says "Done.".
 * Returns how the client ended, its session, and the body of each request that took a step.
 * `answerPrompt` is told of each permission prompt, which is then granted. Without it, there is nobody to ask.
 */
export async function turn(t, scratch, prompt, steps, { resume, flags = [], answerPrompt } = {}) {
  const { env, requests } = await serveModel(t, steps);
  const session = resume ?? randomUUID();
  const args = [
    "--print",
    "--verbose",
    "--output-format",
    "stream-json",
    resume ? "--resume" : "--session-id",
    session,
  ];
  if (answerPrompt) args.push("--input-format", "stream-json", "--permission-prompt-tool", "stdio");
  const input = answerPrompt ? (child) => actAsUser(child, prompt, answerPrompt) : prompt;
  return { ...(await scratch.run(PROGRAM, [...args, ...flags], { env, input })), session, requests };
}

/** The environment in which the client talks to a model that takes `steps`, and the requests as they come. */
export async function serveModel(t, steps) {
  const requests = [];
  const origin = await serve(t, (body, response) => {
    if (!body?.stream) return sendJson(response, {});
    // Requests without tools are the client's own, for a title and the like.
    const step = body.tools?.length ? steps[requests.push(body) - 1] : undefined;
    sendEvents(response, message(body.model, step ?? "Done."));
  });
  const env = {
    ANTHROPIC_BASE_URL: origin,
    ANTHROPIC_API_KEY: "scripted",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    // In the tests' namespace the user is root, whom the client lets bypass permissions only in a sandbox.
    IS_SANDBOX: "1",
  };
  return { env, requests };
}

/** What `answerPrompt` returns for a user who is away. Any other value says yes. */
export const NO_ANSWER = Symbol("no answer");

function actAsUser({ stdin, stdout }, prompt, answerPrompt) {
  const send = (message) => stdin.write(`${JSON.stringify(message)}\n`);
  send({ type: "user", message: { role: "user", content: prompt } });
  readline.createInterface(stdout).on("line", (line) => {
    const { type, request_id, request } = JSON.parse(line);
    if (type === "result") stdin.end();
    if (request?.subtype !== "can_use_tool") return;
    if (answerPrompt(request) === NO_ANSWER) return;
    const response = { behavior: "allow", updatedInput: request.input };
    send({ type: "control_response", response: { subtype: "success", request_id, response } });
  });
}

function message(model, step) {
  const [block, delta, stop] =
    typeof step === "string"
      ? [{ type: "text", text: "" }, { type: "text_delta", text: step }, "end_turn"]
      : [
          { type: "tool_use", id: `toolu_${randomUUID()}`, name: step.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(step.input) },
          "tool_use",
        ];
  const usage = { input_tokens: 100, output_tokens: 1 };
  return [
    { type: "message_start", message: { id: `msg_${randomUUID()}`, role: "assistant", model, content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: stop }, usage: { output_tokens: 10 } },
    { type: "message_stop" },
  ];
}
