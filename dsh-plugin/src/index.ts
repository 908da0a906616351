// The plugin: `dsh/` joins DSH's seams to the component, which `host/` runs. Every decision is the component's.
import type { Context } from "./dsh/api.js";
import { Gate } from "./dsh/gate.js";
import { Ledger } from "./dsh/ledger.js";
import { SessionLogs } from "./dsh/log.js";
import { Observer } from "./dsh/observer.js";
import { registerOutcomeCommand, withholdOutcomesFromTelemetry } from "./dsh/outcome-command.js";
import { outcomeLoop } from "./dsh/outcome-loop.js";
import { offerPreset } from "./dsh/preset.js";
import { requireSupport } from "./dsh/versions.js";
import { Host } from "./host/host.js";

export const name = "proctor";
export const inject = ["sessions", "tools", "llm", "permissionPresets"];

/** `config` has the keys of `config.toml`, and wins over it. */
export async function apply(ctx: Context, config: unknown): Promise<void> {
  requireSupport(ctx);
  const host = await Host.load({ overrides: config });
  // Bad settings stop DSH here, with the key named, and not at the agent's first call.
  await host.settings();

  const logs = new SessionLogs(ctx);
  const observer = new Observer(ctx, host, logs);
  const ledger = new Ledger(ctx, host, observer);
  const unloading = new AbortController();
  ctx.effect(() => async () => {
    unloading.abort();
    await observer.settled();
    await host.close();
  });

  offerPreset(ctx, () => host.lastSettings?.review.autoEnableNewSessions === true);
  // The observer waits for the ledger before a call runs, so it goes first, and the gate has the last word.
  observer.mount();
  new Gate(ctx, host, logs, unloading.signal).mount();
  ctx.provide("outcomeLoop", outcomeLoop(ctx, ledger));
  ctx.inject(["commands"], (scope) => registerOutcomeCommand(scope, ledger));
  withholdOutcomesFromTelemetry(ctx);
}
