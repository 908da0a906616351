// A scripted OpenAI chat completions endpoint, for the clients that speak it.
import { randomUUID } from "node:crypto";
import { sendEvents, sendJson, serve } from "../../support/server.mjs";

/** Serves `steps` as `turn` in claude-code.mjs describes. Returns the base URL, and the requests as they come. */
export async function serveChat(t, steps) {
  const requests = [];
  const origin = await serve(t, (body, response) => {
    if (!body?.messages) return sendJson(response, {}, 404);
    // Requests without tools are the client's own, for a title and the like.
    const step = (body.tools?.length ? steps[requests.push(body) - 1] : undefined) ?? "Done.";
    const [message, finish_reason] =
      typeof step === "string" ? [{ content: step }, "stop"] : [{ tool_calls: [toolCall(step)] }, "tool_calls"];
    const choice = { index: 0, finish_reason, [body.stream ? "delta" : "message"]: { role: "assistant", ...message } };
    const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
    const answer = { id: randomUUID(), created: 0, model: body.model, choices: [choice], usage };
    if (body.stream) sendEvents(response, [{ object: "chat.completion.chunk", ...answer }, "[DONE]"]);
    else sendJson(response, { object: "chat.completion", ...answer });
  });
  return { url: `${origin}/v1`, requests };
}

/** All that the client told the model in a request, apart from its own system prompt. */
export const told = (request) => JSON.stringify(request.messages.filter(({ role }) => role !== "system"));

function toolCall({ name, input }) {
  return {
    index: 0,
    id: `call_${randomUUID()}`,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  };
}
