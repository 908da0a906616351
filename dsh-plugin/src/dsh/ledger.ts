// The ledger's verbs, for `/outcome` and for `ctx.outcomeLoop`. Each sees all that has happened before it.
import type { Reply } from "../host/boundary.js";
import { verbOf } from "../host/capabilities/typed.js";
import type { Host } from "../host/host.js";
import type { Context } from "./api.js";
import { checkServices } from "./checks.js";
import { json } from "./log.js";
import type { Observer } from "./observer.js";

export class Ledger {
  constructor(
    private readonly ctx: Context,
    private readonly host: Host,
    private readonly observer: Observer,
  ) {}

  /** As on the command line, `verify` can run a check and grant nothing, and the other verbs the reverse. */
  async run(folder: string, words: string[], signal?: AbortSignal): Promise<Reply> {
    await this.observer.settled();
    const input = { ...(await this.host.where(folder)), words };
    const verifies = verbOf(words) === "verify" && !words.some((word) => word.startsWith("--attestation"));
    if (!verifies) return this.host.call("verb", input, { signal });
    return this.host.call("verify", input, { signal, services: checkServices(this.ctx.get("sandbox")) });
  }

  async api(folder: string, request: object): Promise<unknown> {
    await this.observer.settled();
    return JSON.parse(await this.host.call("api", { ...(await this.host.where(folder)), request: json(request) }));
  }
}
