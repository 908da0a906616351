// DSH 0.1.0-rc.8, whose web API differs from that of 0.2.
import path from "node:path";
import { Dsh } from "./dsh.mjs";

export class Rc8 extends Dsh {
  program = path.resolve(import.meta.dirname, "../rc8/node_modules/.bin/dsh");

  /** Its API needs no cookie. */
  async connect() {}

  request(method, payload) {
    return this.rpc(method.replace("session/", "session."), payload);
  }

  async history(sessionId) {
    return (await this.rpc("session.history", { sessionId })).events;
  }

  execute(agentId, line) {
    return this.rpc("commands/execute", { args: { agentId, line, images: [] } });
  }
}
