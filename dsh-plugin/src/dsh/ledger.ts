// The ledger's subcommands, for `/outcome` and for `ctx.outcomeLoop`. Each sees all that has happened before it.
import type { Reply, Settings } from "../host/boundary.js";
import { subcommandOf } from "../host/capabilities/typed.js";
import type { Host } from "../host/host.js";
import type { Context } from "./api.js";
import { checkServices } from "./checks.js";
import { json } from "./log.js";
import type { Observer } from "./observer.js";
import { Verifiers } from "./verifiers.js";

const CONTRACT_ID_PREFIX = "olc-";

export class Ledger {
  readonly verifiers = new Verifiers();

  constructor(
    private readonly ctx: Context,
    private readonly host: Host,
    private readonly observer: Observer,
  ) {}

  /** As on the command line, `verify` can run a check and grant nothing, and the other subcommands the reverse. */
  async run(folder: string, words: string[], signal?: AbortSignal): Promise<Reply> {
    await this.observer.settled();
    const input = { ...(await this.host.where(folder)), words };
    const verifies = subcommandOf(words) === "verify" && !words.some((word) => word.startsWith("--attestation"));
    if (!verifies) return this.host.call("verb", input, { signal });

    const { verification }: Settings = JSON.parse(input.settings);
    const contractId = words.find((word) => word.startsWith(CONTRACT_ID_PREFIX));
    const problems = await this.verifiers.runDue(contractId, (sent) => this.api(folder, sent), verification, signal);
    const reply = await this.host.call("verify", input, { signal, services: checkServices(this.ctx.get("sandbox")) });
    return words.includes("--json") ? reply : { ...reply, stderr: reply.stderr + problems.join("\n") };
  }

  async api(folder: string, request: object): Promise<unknown> {
    await this.observer.settled();
    return JSON.parse(await this.host.call("api", { ...(await this.host.where(folder)), request: json(request) }));
  }
}
