// Joins OpenCode to Proctor. `proctor install opencode` writes this file, and `proctor uninstall opencode` removes it.
// It decides nothing: it passes each event to `proctor hook opencode`, and does what the answer says.
import { execFile } from "node:child_process";

const PROGRAM = "{program}";
const TIMEOUT_SECONDS = "{seconds}";

export const Proctor = async ({ client, directory }) => {
  /** The root of each session. A sub-agent acts under its root's name. */
  const roots = new Map();
  /** What the agent of each unfinished turn said last. */
  const turns = new Map();
  /** OpenCode does not wait for an `event` handler, so `dispose` waits for this. */
  let turnEnd = Promise.resolve();

  async function rootOf(id) {
    if (!roots.has(id)) {
      const { data } = await client.session.get({ path: { id }, throwOnError: true });
      roots.set(id, data.parentID ? await rootOf(data.parentID) : id);
    }
    return roots.get(id);
  }

  /** Throws if Proctor is missing, fails or takes too long. */
  async function send(name, id, fields) {
    const root = await rootOf(id);
    const event = { hook_event_name: name, session_id: root, agent_id: root === id ? null : id, cwd: directory };
    const output = await new Promise((resolve, reject) => {
      const options = { cwd: directory, timeout: TIMEOUT_SECONDS * 1000 };
      const child = execFile(PROGRAM, ["hook", "opencode"], options, (error, stdout, stderr) =>
        error ? reject(new Error(`Proctor's hook failed: ${stderr || error.message}`)) : resolve(stdout),
      );
      // A program that has ended shows in the callback.
      child.stdin.on("error", () => {}).end(JSON.stringify({ ...event, ...fields }));
    });
    return output ? JSON.parse(output) : {};
  }

  /** Only a call is blocked by a failure. */
  const report = (...event) => send(...event).catch((error) => show(error.message).then(() => ({})));

  async function show(message) {
    // `opencode run` has no interface to show a notice in.
    if (process.argv.includes("run")) console.error(message);
    else await client.tui.showToast({ body: { message, variant: "info", duration: 15_000 } }).catch(() => {});
  }

  async function endTurn(id, name) {
    const last_assistant_message = turns.get(id);
    if (!turns.delete(id)) return;
    const { decision, reason, systemMessage } = await report(name, id, { last_assistant_message });
    if (systemMessage) await show(systemMessage);
    if (decision !== "block") return;
    // `opencode run` has already decided to exit, so the person hears the objection in the agent's place.
    if (process.argv.includes("run")) return show(reason);
    await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text: reason }] } });
  }

  const callOf = ({ tool, callID }, args) => ({ tool_name: tool, tool_use_id: callID, tool_input: args ?? {} });

  return {
    async "chat.message"({ sessionID }, { parts }) {
      // Synthetic parts hold attached files and OpenCode's own notes.
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if ((await rootOf(sessionID)) === sessionID) turns.set(sessionID, "");
      if (typed.length === 0) return;
      const answer = await report("UserPromptSubmit", sessionID, { prompt: typed.map(({ text }) => text).join("\n") });
      const text = answer.hookSpecificOutput?.additionalContext;
      if (text) parts.push({ ...typed[0], id: `${parts.at(-1).id}0`, text, synthetic: true });
    },

    async "tool.execute.before"(call, { args }) {
      const answer = await send("PreToolUse", call.sessionID, callOf(call, args));
      if (answer.continue === false) {
        await show(answer.stopReason);
        // An abort waits for this call to end.
        void client.session.abort({ path: { id: await rootOf(call.sessionID) } }).catch(() => {});
      }
      const { permissionDecision, permissionDecisionReason } = answer.hookSpecificOutput ?? {};
      if (permissionDecision === "deny") throw new Error(permissionDecisionReason);
    },

    async "tool.execute.after"(call, result) {
      const { exit, truncated, answers } = result?.metadata ?? {};
      const tool_response = { output: result?.output, metadata: { exit, truncated, answers } };
      await report("PostToolUse", call.sessionID, { ...callOf(call, call.args), tool_response });
    },

    async "experimental.text.complete"({ sessionID }, { text }) {
      if (turns.has(sessionID)) turns.set(sessionID, text);
    },

    async event({ event: { type, properties } }) {
      const name = { "session.idle": "Stop", "session.error": "Interrupt" }[type];
      if (name) turnEnd = Promise.allSettled([turnEnd, endTurn(properties.sessionID, name)]);
    },

    dispose: () => turnEnd,
  };
};
