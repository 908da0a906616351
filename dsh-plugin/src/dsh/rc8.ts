// All that differs in DSH 0.1.0-rc.8.
import type { Adapter, Context, Session, SessionEvent } from "./api.js";
import { required } from "./services.js";

interface OldSession extends Session {
  readonly header: Session["header"] & { readonly seedLength?: number };
  readonly events?: readonly SessionEvent[];
}

interface OldContext {
  readonly permissionPresets: { current(events: readonly SessionEvent[]): string };
  on(name: "domain/changed", listener: (change: { domain: string; key: string; value?: Feedback }) => void): void;
}

interface Feedback {
  items: unknown;
}

export function rc8(ctx: Context): Adapter {
  const old = ctx as unknown as OldContext;
  const events = (session: OldSession) => required(session.events, "session.events");
  return {
    events,
    inheritedEvents: (session: OldSession) => session.header.seedLength ?? 0,
    preset: (session) => old.permissionPresets.current(events(session)),
    workingDirectory: async ({ session }) => session.header.cwd ?? process.cwd(),
    pluginSource: { kind: "plugin", plugin: "proctor" },
    toolAnswer: (toolCallId, content) => ({ role: "user", content: [{ type: "tool-result", toolCallId, content }] }),
    onRatings: (listener) =>
      old.on("domain/changed", ({ domain, key, value }) => {
        const session = ctx.sessions.get(key);
        if (domain === "message_feedback" && session && value) listener(session, value.items);
      }),
  };
}
