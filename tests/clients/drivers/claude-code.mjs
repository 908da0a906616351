// The real Claude Code, in print mode, against a scripted Anthropic messages endpoint.
import { randomUUID } from "node:crypto";
import { sendEvents, sendJson, serve } from "../../support/server.mjs";

const PROGRAM = `${import.meta.dirname}/../node_modules/.bin/claude`;

export const name = "claude-code";

/** Flags under which the client itself lets every command through. */
export const UNATTENDED = ["--allowedTools", "Bash"];

export const shell = (command) => ({ name: "Bash", input: { command } });

/** A read for which the client, left alone, wants the user's word. */
export const promptedRead = shell("sh -c 'cat README.md'");

export async function install(scratch) {
  await scratch.proctor("install", name);
}

/** All that the client told the model in a request, apart from its own system prompt. */
export const told = (request) => JSON.stringify(request.messages);

/**
 * One turn. The model takes `steps` in order, each a tool call or a closing text, and then says "Done.".
 * Returns how the client ended, its session, and the body of each request that took a step.
 */
export async function turn(t, scratch, prompt, steps, { resume, flags = [] } = {}) {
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
  };
  const session = resume ?? randomUUID();
  const args = ["--print", resume ? "--resume" : "--session-id", session, ...flags];
  return { ...(await scratch.run(PROGRAM, args, { env, input: prompt })), session, requests };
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
