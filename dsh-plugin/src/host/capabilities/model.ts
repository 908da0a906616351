import { codeOf, type Models, Refusal } from "../boundary.js";
import type { Ask } from "../protocol.js";

/** One route. The main thread makes the request, so no address or key comes near the guest. */
export class Model implements Models.Model {
  constructor(
    private readonly configured: Models.Route,
    private readonly maxInputBytes: number,
    private readonly ask: Ask,
  ) {}

  route(): Models.Route {
    return this.configured;
  }

  processId(): number {
    return process.pid;
  }

  isRunning(processId: number): boolean {
    try {
      // Signal 0 is not sent. It only asks.
      return process.kill(processId, 0);
    } catch (error) {
      return codeOf(error) !== "ESRCH";
    }
  }

  pause(milliseconds: number): void {
    this.ask("pause", { milliseconds });
  }

  chat(body: string, timeoutMs: number): Models.Response {
    if (Buffer.byteLength(body) > this.maxInputBytes) {
      throw new Refusal({ tag: "refused", val: `the request is over review.maxInputBytes (${this.maxInputBytes})` });
    }
    return this.ask("chat", { body, timeoutMs });
  }
}
