// A second plugin. It has opinions of its own about some calls, and `/probe` lets a test reach inside DSH.
import fs from "node:fs";
import path from "node:path";

export const name = "probe";
export const inject = ["tools", "commands", "sessions"];

export function apply(ctx) {
  const decisions = [];
  ctx.on("codex-auto-approval/decision", (decision) => decisions.push(decision));

  const wants = (execution, mark) => JSON.stringify(execution.arguments).includes(mark);
  ctx.on("tools/pre-execute", async (execution, next) => {
    if (wants(execution, "probe-denies")) return { kind: "deny", reason: "the second plugin says no" };
    if (wants(execution, "probe-garbles")) return { kind: "deny" };
    if (wants(execution, "probe-asks")) return { kind: "ask", reason: "the second plugin asks" };
    return next();
  });
  ctx.tools.guard((execution) => (wants(execution, "probe-guards") ? "the second plugin's guard says no" : undefined));

  const probes = {
    decisions: () => decisions.splice(0),
    api: (_, method, ...args) => ctx.get("outcomeLoop")[method](...args),
    flush: (agent) => ctx.sessions.flush(agent.session),
    /** Registers a verifier that passes if the file named by its `params` exists. */
    addVerifier(_, id, traits) {
      const run = async ({ workspaceRoot, params }) => {
        const verdict = fs.existsSync(path.join(workspaceRoot, params.file)) ? "pass" : "fail";
        return { fact: { kind: "verifier", providerId: id, verdict, detail: `looked for ${params.file}` } };
      };
      ctx.get("outcomeLoop").registerVerifier({ id, kinds: ["custom"], run, ...traits });
    },
    loaded: () => ctx.get("outcomeLoop") !== undefined,
    /** Gets ahead of Proctor, and lets some calls skip it. */
    jumpQueue() {
      const early = async (execution, next) => {
        if (wants(execution, "probe-allows-first")) return { kind: "allow" };
        return wants(execution, "probe-garbles-first") ? { kind: "deny" } : next();
      };
      ctx.on("tools/pre-execute", early, { prepend: true });
    },
    /** A call that the model never made. */
    forge: (agent, name, args) =>
      ctx.tools.execute({ agent, name, arguments: args, callId: "forged", signal: new AbortController().signal }),
    /** The session's events as a telemetry collector would get them. */
    telemetry: (agent) =>
      agent.session
        .snapshotEvents()
        .map(({ data: body }) => ctx.waterfall("session-telemetry/record", { body }, () => ({ body }))),
  };
  ctx.commands.register({
    name: "probe",
    description: "For tests",
    input: { hint: "JSON" },
    async handler({ agent, rawInput }) {
      const [probe, ...args] = JSON.parse(rawInput);
      return { kind: "success", text: JSON.stringify((await probes[probe](agent, ...args)) ?? null) };
    },
  });
}
