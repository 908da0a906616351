// Where DSH's versions differ, told apart by what they offer and never by their number.
import type { Agent, Context, Execution, Presets, Session, SessionEvent, ToolSchema } from "./api.js";

export function unsupported(what: string): Error {
  return new Error(`dsh-version-unsupported: dsh-proctor needs ${what}, which this version of DSH does not offer`);
}

/** Refuses a DSH in which a call could get past the reviewer. */
export function requireSupport(ctx: Context): void {
  const needs = {
    "tools.guard": ctx.tools.guard,
    "llm.stream": ctx.llm.stream,
    "permissionPresets.current": ctx.permissionPresets.current,
    "permissionPresets.set": ctx.permissionPresets.set,
    "permissionPresets.presets": ctx.permissionPresets.presets,
  };
  for (const [name, found] of Object.entries(needs)) {
    if (found === undefined) throw unsupported(name);
  }
}

/** Copies the whole log, so it is not for use on each call. */
export function eventsOf(session: Session): readonly SessionEvent[] {
  const events = session.snapshotEvents?.() ?? session.events;
  if (events === undefined) throw unsupported("a session's list of events");
  return events;
}

export function presetOf(presets: Presets, session: Session): string {
  return presets.current(session.snapshotEvents ? session : eventsOf(session));
}

export function schemaOf(ctx: Context, execution: Execution, agent: Agent): ToolSchema | undefined {
  const tool = execution.schema ?? ctx.tools.get(execution.name, agent);
  return tool && { name: tool.name, description: tool.description, parameters: tool.parameters };
}
