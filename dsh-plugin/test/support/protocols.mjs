// The two protocols in which DSH talks to a model. `read` gives both one shape: messages with text, and tools by name.

/** DSH 0.2. */
const messages = {
  read(body) {
    const text = (blocks) => blocks.map((block) => block.text ?? "").join("");
    const said = body.messages.flatMap(({ role, content }) => {
      if (role === "assistant") return { role, content: text(content), tool_calls: content.filter(({ id }) => id) };
      return content.map((block) =>
        block.type === "tool_result"
          ? { role: "tool", content: text(block.content), tool_call_id: block.tool_use_id }
          : { role, content: block.text ?? "" },
      );
    });
    return { ...body, messages: [{ role: "system", content: body.system ?? "" }, ...said] };
  },

  write(reply, id) {
    const usage = { input_tokens: 100, output_tokens: 15, cache_read_input_tokens: 20 };
    const block = reply.name
      ? { type: "tool_use", id, name: reply.name, input: reply.args }
      : { type: "text", text: reply };
    return [
      { type: "message_start", message: { usage } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: reply.name ? "tool_use" : "end_turn" } },
      { type: "message_stop" },
    ];
  },
};

/** DSH 0.1.0-rc.8. */
const chatCompletions = {
  read: (body) => ({ ...body, tools: body.tools?.map((tool) => tool.function) }),

  write(reply, id) {
    const call = {
      index: 0,
      id,
      type: "function",
      function: { name: reply.name, arguments: JSON.stringify(reply.args) },
    };
    const delta = reply.name ? { tool_calls: [call] } : { content: reply };
    const finish = { index: 0, delta: {}, finish_reason: reply.name ? "tool_calls" : "stop" };
    const usage = { prompt_tokens: 120, completion_tokens: 15, prompt_cache_hit_tokens: 20 };
    return [{ choices: [{ index: 0, delta }] }, { choices: [finish], usage }, "[DONE]"];
  },
};

export function protocolOf(url) {
  return url.endsWith("/chat/completions") ? chatCompletions : messages;
}
