// The reviewer's model through DSH's own providers: chat-completions JSON in, and the same out.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Models, messageOf, Refusal } from "../host/boundary.js";
import type { Services } from "../host/protocol.js";
import { LIMITS } from "../host/shared.js";
import { timerSafe } from "../host/thread.js";
import type { Adapter, Block, Llm, LlmChunk, LlmFailure, LlmRequest, Message, ModelRoute, ToolSchema } from "./api.js";
import { json } from "./log.js";
import { notice } from "./messages.js";

/** DSH's codes for the failures without an HTTP status that another attempt may not meet. */
const TRANSIENT = new Set(["EMPTY_RESPONSE", "RATE_LIMIT", "SERVER", "STREAM_CLOSED", "TIMEOUT", "TRANSPORT"]);
const FINISH_REASONS: Record<string, string> = { "tool-calls": "tool_calls", "max-tokens": "length" };

type ChatMessage =
  | { role: "system" | "user"; content: string }
  | { role: "tool"; content: string; tool_call_id: string }
  /** The guest sends `reasoning_details` back unread, so DSH's own form of the answer travels in it. */
  | { role: "assistant"; reasoning_details: { blocks: Block[]; replayState: unknown } };

interface ChatRequest {
  messages: ChatMessage[];
  tools?: { function: ToolSchema }[];
}

export function modelServices(llm: Llm, adapter: Adapter, route: ModelRoute): Services {
  return {
    pause: ({ milliseconds }, signal) =>
      sleep(timerSafe(milliseconds), undefined, { signal }).catch(() => {
        throw new Refusal({ tag: "cancelled" });
      }),

    async chat({ body, timeoutMs }, cancelled) {
      const stop = new AbortController();
      // The provider gets a signal of its own: `fetch` writes on an abort's reason, which DSH then cannot log.
      const signal = AbortSignal.any([cancelled, stop.signal]);
      // A provider that ignores its signal must not hold up the review.
      const interrupted = sleep(timerSafe(timeoutMs), "timed-out" as const, { signal }).catch(
        () => "cancelled" as const,
      );
      try {
        const first = await Promise.race([interrupted, chat(llm, toRequest(adapter, route, body, stop.signal))]);
        if (typeof first === "string") throw new Refusal({ tag: first });
        return first;
      } catch (error) {
        throw error instanceof Refusal ? error : new Refusal({ tag: "refused", val: messageOf(error) });
      } finally {
        stop.abort();
      }
    },
  };
}

function toRequest(adapter: Adapter, route: ModelRoute, body: string, signal: AbortSignal): LlmRequest {
  const { messages, tools = [] }: ChatRequest = JSON.parse(body);
  return {
    ...route,
    system: messages.flatMap((sent) => (sent.role === "system" ? [sent.content] : [])).join("\n\n"),
    messages: messages.filter(({ role }) => role !== "system").map((sent) => toMessage(adapter, route, sent)),
    tools: tools.map((tool) => tool.function),
    signal,
  };
}

function toMessage(adapter: Adapter, route: ModelRoute, sent: ChatMessage): Message {
  const id = randomUUID();
  if (sent.role === "assistant") {
    const { blocks, replayState } = sent.reasoning_details;
    return { id, role: "assistant", content: blocks, source: { kind: "model", ...route, replayState } };
  }
  if (sent.role !== "tool") return notice(adapter, sent.content);
  const answer = adapter.toolAnswer(sent.tool_call_id, [{ type: "text", text: sent.content }]);
  return { id, ...answer, source: { kind: "tool", callId: sent.tool_call_id } };
}

async function chat(llm: Llm, request: LlmRequest): Promise<Models.Response> {
  const chunks: LlmChunk[] = [];
  let bytes = 0;
  for await (const chunk of llm.stream(request)) {
    if ("text" in chunk || "argumentsDelta" in chunk)
      bytes += Buffer.byteLength(chunk.text ?? chunk.argumentsDelta ?? "");
    else chunks.push(chunk);
    if (bytes > LIMITS.MAX_ANSWER_BYTES) throw new Error(`the answer is longer than ${LIMITS.MAX_ANSWER_BYTES} bytes`);
  }
  return toResponse(chunks);
}

function toResponse(chunks: LlmChunk[]): Models.Response {
  const finish = chunks.find((chunk) => chunk.type === "finish");
  if (!finish) throw new Refusal({ tag: "unreachable", val: "the answer was cut off" });
  if (finish.reason.kind === "aborted") throw new Refusal({ tag: "cancelled" });
  if (finish.reason.failure) return toErrorResponse(finish.reason.failure);

  const blocks = chunks.flatMap((chunk) => (chunk.type === "block-end" ? [chunk.block] : []));
  const answer = {
    role: "assistant",
    content: blocks.map((block) => (block.type === "text" ? block.text : "")).join(""),
    tool_calls: blocks
      .filter((block) => block.type === "tool-call")
      .map((call) => ({ id: call.id, type: "function", function: { name: call.name, arguments: call.arguments } })),
    reasoning_details: { blocks, replayState: finish.replayState },
  };
  const used = chunks.findLast((chunk) => chunk.type === "usage")?.usage;
  const usage = used && {
    prompt_tokens: used.inputTokens + (used.cacheReadTokens ?? 0) + (used.cacheWriteTokens ?? 0),
    prompt_cache_hit_tokens: used.cacheReadTokens,
    completion_tokens: used.outputTokens,
  };
  const choice = { message: answer, finish_reason: FINISH_REASONS[finish.reason.kind] ?? finish.reason.kind };
  return { status: 200, body: json({ choices: [choice], usage }) };
}

function toErrorResponse({ code, message, status, providerRetryAfterMs }: LlmFailure): Models.Response {
  if (!status) throw new Refusal({ tag: TRANSIENT.has(code) ? "unreachable" : "refused", val: `${code}: ${message}` });
  const retryAfter = providerRetryAfterMs ? String(Math.ceil(providerRetryAfterMs / 1000)) : undefined;
  return { status, retryAfter, body: json({ error: { code, message } }) };
}
