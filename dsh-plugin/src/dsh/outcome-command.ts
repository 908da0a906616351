// `/outcome`: the subcommands of the `proctor` program, in the chat.
import { randomUUID } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import { CallFailed } from "../host/boundary.js";
import { subcommandOf } from "../host/capabilities/typed.js";
import { splitChatLine } from "../host/words.js";
import type { Context, Session } from "./api.js";
import type { Ledger } from "./ledger.js";
import type { SessionLogs } from "./log.js";

export const COMMAND = "outcome";
const EXIT_ERROR = 2;
const VERDICT = /^(PASSED|FAILED|INCONCLUSIVE|NOT RUN) {2}/;

export function registerOutcomeCommand(ctx: Context, logs: SessionLogs, ledger: Ledger): void {
  ctx.commands.register({
    name: COMMAND,
    description: "Proctor: is the task done, and what was reviewed?",
    input: { hint: "status | verify | new GOAL | criterion ... | log | approve ID | help" },
    recordInput: false,
    async handler({ agent, rawInput, signal }) {
      try {
        const words = splitChatLine(rawInput.trim() || "status");
        const { exitCode, stdout, stderr } = await ledger.run(logs.of(agent.session).folder, words, signal);
        const text = stripVTControlCharacters(stdout + stderr).trimEnd();
        return { kind: exitCode === EXIT_ERROR ? "error" : "success", text: verdictFirst(text, words) };
      } catch (error) {
        if (!(error instanceof CallFailed)) throw error;
        return { kind: "error", text: `${error.code}: ${error.message}` };
      }
    },
  });
}

/** Shows `text` as an answer of `/outcome`, which the model never reads. Without a page, it goes to standard error. */
export function tellPerson(ctx: Context, session: Session, text: string): void {
  const commandId = `proctor-${randomUUID()}`;
  session.append("command/run", { commandId, name: COMMAND, source: { kind: "user" } });
  session.append("command/done", { commandId, kind: "success", text });
  if (!ctx.get("webServer")) console.error(text);
}

/** DSH folds an answer down to its first line, so the verdict goes there. */
function verdictFirst(text: string, words: string[]): string {
  if (words.includes("--json") || !["status", "verify"].includes(subcommandOf(words) ?? "")) return text;
  const lines = text.split("\n");
  const at = lines.findLastIndex((line) => VERDICT.test(line));
  if (at > 0) lines.unshift(...lines.splice(at, 1), "");
  return lines.join("\n").trimEnd();
}
