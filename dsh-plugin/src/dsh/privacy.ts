// DSH shows a command's answer by logging it, and sends its log to the model's provider and to telemetry collectors.
// Proctor's answers hold goals, verdicts and evidence, so their text is taken out of both copies.
import type { Context, SessionEvent } from "./api.js";
import { COMMAND } from "./outcome-command.js";
import { wrapMethod } from "./services.js";

type EventData = SessionEvent["data"];

export function withholdOutcomes(ctx: Context): void {
  const fromTelemetry = answerFilter();
  ctx.on("session-telemetry/record", (_, next) => {
    const record = next();
    return record.body ? { ...record, body: fromTelemetry(record.body) } : record;
  });

  ctx.inject(["deepseekLlmApiExtensions"], (scope) =>
    wrapMethod(scope, scope.deepseekLlmApiExtensions, "prepare", async (prepare, request) => {
      const prepared = await prepare(request);
      const log = prepared.fields.dsh_session_log;
      if (!log) return prepared;
      const fromUpload = answerFilter();
      const events = log.events.map((event) => ({ ...event, data: fromUpload(event.data) }));
      return { ...prepared, fields: { ...prepared.fields, dsh_session_log: { ...log, events } } };
    }),
  );
}

/** Takes events' data in order. An answer keeps its text only if its `command/run` was seen to be another command's. */
function answerFilter(): (data: EventData) => EventData {
  const otherCommands = new Set<unknown>();
  return (data) => {
    if (!data.commandId) return data;
    if (data.name && data.name !== COMMAND) otherCommands.add(data.commandId);
    const { text: _answer, ...rest } = data;
    return otherCommands.has(data.commandId) ? data : rest;
  };
}
