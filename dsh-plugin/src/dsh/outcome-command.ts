// `/outcome`: the verbs of the `proctor` program, in the chat.
import { stripVTControlCharacters } from "node:util";
import { CallFailed } from "../host/boundary.js";
import { verbOf } from "../host/capabilities/typed.js";
import { splitWords } from "../host/words.js";
import type { Context, TelemetryRecord } from "./api.js";
import type { Ledger } from "./ledger.js";

const NAME = "outcome";
const EXIT_ERROR = 2;
const VERDICT = /^(PASSED|FAILED|INCONCLUSIVE|NOT RUN) {2}/;
/** Advice to run a verb that needs no terminal. */
const ADVICE = /`proctor (?!trust`|[^`]*` in a terminal)/g;

export function registerOutcomeCommand(ctx: Context, ledger: Ledger): void {
  ctx.commands.register({
    name: NAME,
    description: "Proctor: is the task done, and what was reviewed?",
    input: { hint: "status | verify | new GOAL | criterion ... | log | approve ID | help" },
    recordInput: false,
    async handler({ agent, rawInput, signal }) {
      try {
        const words = splitWords(rawInput.trim() || "status");
        const { exitCode, stdout, stderr } = await ledger.run(agent.session.header.cwd ?? process.cwd(), words, signal);
        const text = stripVTControlCharacters(stdout + stderr).trimEnd();
        return { kind: exitCode === EXIT_ERROR ? "error" : "success", text: forChat(text, words) };
      } catch (error) {
        if (!(error instanceof CallFailed)) throw error;
        return { kind: "error", text: `${error.code}: ${error.message}` };
      }
    },
  });
}

/** DSH folds an answer down to its first line, so the verdict goes there. */
function forChat(text: string, words: string[]): string {
  if (words.includes("--json")) return text;
  const lines = text.replace(ADVICE, `\`/${NAME} `).split("\n");
  const at = lines.findLastIndex((line) => VERDICT.test(line));
  if (at > 0 && ["status", "verify"].includes(verbOf(words) ?? "")) lines.unshift(...lines.splice(at, 1), "");
  return lines.join("\n").trimEnd();
}

/** DSH shows a command's answer by logging it, and may send its log to a collector. An outcome is not to go along. */
export function withholdOutcomesFromTelemetry(ctx: Context): void {
  const ours = new Set<unknown>();
  ctx.on("session-telemetry/record", (_, next): TelemetryRecord => {
    const record = next();
    const { text: _answer, ...rest } = (record.body ?? {}) as Record<string, unknown>;
    if (rest.name === NAME && rest.commandId) ours.add(rest.commandId);
    return ours.has(rest.commandId) ? { ...record, body: rest } : record;
  });
}
