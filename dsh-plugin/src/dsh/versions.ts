// Chooses the adapter for the running DSH by what it offers, and never by its version number.
import type { Adapter, Context } from "./api.js";
import { rc8 } from "./rc8.js";
import { required } from "./services.js";

/** Throws for a DSH in which a call could get past the reviewer. */
export function adapterFor(ctx: Context): Adapter {
  const { tools, llm, permissionPresets: presets } = ctx;
  required(tools.guard, "tools.guard");
  required(llm.stream, "llm.stream");
  required(presets.current, "permissionPresets.current");
  required(presets.set, "permissionPresets.set");
  required(presets.presets, "permissionPresets.presets");
  return presets.catalog ? current(ctx) : rc8(ctx);
}

/** DSH 0.2. */
function current(ctx: Context): Adapter {
  return {
    events: (session) => required(session.snapshotEvents?.(), "session.snapshotEvents"),
    inheritedEvents: (session) => required(session.inheritedEventCount, "session.inheritedEventCount"),
    preset: (session) => ctx.permissionPresets.current(session),
    workingDirectory: async (agent, signal) =>
      required(ctx.get("workingDirectory"), "the workingDirectory service").ensure(agent, signal),
    pluginSource: { kind: "plugin:proctor" },
    toolAnswer: (toolCallId, content) => ({ role: "tool", toolCallId, content }),
    // Ratings are events of the log.
    onRatings() {},
  };
}
