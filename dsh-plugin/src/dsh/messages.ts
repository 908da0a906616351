import { randomUUID } from "node:crypto";
import type { Block, Message } from "./api.js";

/** A message from this plugin. Its source keeps it from ever passing for the user's word. */
export function notice(text: string): Message {
  return message("user", [{ type: "text", text }], { kind: "plugin", plugin: "proctor" });
}

export function message(role: Message["role"], content: Block[], source: Message["source"]): Message {
  return { id: randomUUID(), role, content, source };
}
