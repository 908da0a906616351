// The plugin's host in a scratch account, without DSH.
import { Scratch } from "../../../tests/support/scratch.mjs";
import { Host } from "../../lib/host/host.js";

export async function startHost(t) {
  const scratch = new Scratch(t);
  const machine = { home: scratch.home, state: scratch.state, temp: scratch.env.TMPDIR, program: "/opt/proctor" };
  const host = await Host.load({ machine });
  t.after(() => host.close());
  const run = async (job, input) => host.call(job, { ...(await host.where(scratch.project)), ...input });

  /** The decision on a shell command, with no model. */
  async function review(command) {
    const data = { callId: "c", name: "bash", arguments: JSON.stringify({ command }) };
    const entries = [{ id: "s" }, { type: "tool/call", seq: 0, time: 0, data }].map((entry) => JSON.stringify(entry));
    const schema = { parameters: { properties: { command: {}, workdir: {} } } };
    const call = JSON.stringify({ ...data, rootCallId: "c", arguments: { command }, schema });
    return JSON.parse(await run("review", { call, indexes: [await host.call("index", { entries })] })).decision;
  }

  return { scratch, machine, review, verb: (...words) => run("verb", { words }) };
}
