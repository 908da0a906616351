import { randomUUID } from "node:crypto";
import type { Adapter, Message } from "./api.js";

/** A message from this plugin. Its source keeps it from ever passing for the user's word. */
export function notice(adapter: Adapter, text: string): Message {
  return { id: randomUUID(), role: "user", content: [{ type: "text", text }], source: adapter.pluginSource };
}
