// Joins OpenCode to Proctor. `proctor install opencode` writes this file, and `proctor uninstall opencode` removes it.
// It decides nothing: it passes each event to `proctor hook opencode`, and does what the answer says.
import { execFile } from "node:child_process";

const PROGRAM = "{program}";
const TIMEOUT_SECONDS = "{seconds}";
/** `opencode run` has no interface to show a notice in, and stops printing as the agent first stops. */
const HEADLESS = process.argv.includes("run");

export const Proctor = async ({ client, directory }) => {
  /** The root of each session. A sub-agent acts under its root's name. */
  const roots = new Map();
  /** Each root session's unfinished turn: its agent and model, what was said last, and whether an error followed. */
  const turns = new Map();
  /** The ends of turns that are being handled. OpenCode does not wait for an `event` handler, so `dispose` does. */
  const ending = new Set();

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
    if (HEADLESS) console.error(message);
    else await client.tui.showToast({ body: { message, variant: "info", duration: 15_000 } }).catch(() => {});
  }

  async function endTurn(id) {
    const turn = turns.get(id);
    if (!turns.delete(id)) return;
    const { agent, model, said, failed } = turn;
    const answer = await report(failed ? "Interrupt" : "Stop", id, { last_assistant_message: said });
    const { decision, reason, systemMessage } = answer;
    if (systemMessage) await show(systemMessage);
    if (decision !== "block") return;
    if (HEADLESS) console.error(reason);
    await client.session.prompt({ path: { id }, body: { agent, model, parts: [{ type: "text", text: reason }] } });
    // While OpenCode shuts down, no event tells of this turn's end.
    if (HEADLESS) await endTurn(id);
  }

  const callOf = ({ tool, callID }, args) => ({ tool_name: tool, tool_use_id: callID, tool_input: args ?? {} });

  return {
    async "chat.message"({ sessionID }, { message: { agent, model }, parts }) {
      // Synthetic parts hold attached files and OpenCode's own notes.
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if ((await rootOf(sessionID)) === sessionID) turns.set(sessionID, { agent, model });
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
      Object.assign(turns.get(sessionID) ?? {}, { said: text, failed: false });
    },

    async event({ event: { type, properties } }) {
      if (type === "session.error") Object.assign(turns.get(properties.sessionID) ?? {}, { failed: true });
      if (type !== "session.idle") return;
      const handled = endTurn(properties.sessionID).catch((error) => show(`Proctor: ${error.message}`));
      ending.add(handled);
      void handled.then(() => ending.delete(handled));
    },

    async dispose() {
      while (ending.size > 0) await Promise.all(ending);
    },
  };
};
