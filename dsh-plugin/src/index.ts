// The plugin: `dsh/` joins DSH's extension points to the component, which `host/` runs. The component decides.
import type { Context } from "./dsh/api.js";
import { FallbackGate, Gate } from "./dsh/gate.js";
import { Ledger } from "./dsh/ledger.js";
import { SessionLogs } from "./dsh/log.js";
import { Observer } from "./dsh/observer.js";
import { registerOutcomeCommand } from "./dsh/outcome-command.js";
import { outcomeLoop } from "./dsh/outcome-loop.js";
import { offerPreset, PRESET } from "./dsh/preset.js";
import { withholdOutcomes } from "./dsh/privacy.js";
import { adapterFor } from "./dsh/versions.js";
import { messageOf } from "./host/boundary.js";
import { Host } from "./host/host.js";

export const name = "proctor";

/** Not exported as `inject`: DSH would run on without this plugin if one of them were missing. */
const SERVICES = ["sessions", "tools", "llm", "permissionPresets"] as const;

/** `config` has the keys of `config.toml`, and wins over it. This never throws, as DSH would only print a warning. */
export async function apply(ctx: Context, config: unknown): Promise<void> {
  const fallback = new FallbackGate(ctx, () => missingService(ctx));
  withholdOutcomes(ctx);
  const host = await Host.load({ overrides: config }).catch((error) => fallback.fail(error));
  if (!host) return;
  // Bad settings do not stop the start: each review reads them again, and denies until they are mended.
  await host.settings().catch((error) => console.error(`proctor: ${messageOf(error)}`));

  let observer: Observer | undefined;
  ctx.effect(() => async () => {
    await observer?.settled();
    await host.close();
  });
  await ctx.inject(SERVICES, (scope) => {
    try {
      observer = mount(scope, host);
      scope.effect(() => fallback.suspend());
    } catch (error) {
      fallback.fail(error);
    }
  });
}

function mount(ctx: Context, host: Host): Observer {
  const adapter = adapterFor(ctx);
  const logs = new SessionLogs(ctx, adapter, host);
  const observer = new Observer(ctx, adapter, host, logs);
  const ledger = new Ledger(ctx, host, observer);

  offerPreset(ctx, adapter, () => host.lastSettings?.review.autoEnableNewSessions !== false);
  // The observer waits for the ledger before a call runs, so it goes first, and the gate has the last word.
  observer.mount();
  new Gate(ctx, adapter, host, logs).mount();
  ctx.provide("outcomeLoop", outcomeLoop(ctx, logs, ledger));
  ctx.inject(["commands"], (scope) => registerOutcomeCommand(scope, logs, ledger));
  return observer;
}

function missingService(ctx: Context): string {
  const missing = SERVICES.find((service) => !ctx.get(service));
  if (!missing) return "Proctor has not started";
  const cause = `DSH's \`${missing}\` service is not running`;
  if (missing !== "permissionPresets") return cause;
  return `${cause}. If the profile's cordis.patch.yml says \`defaultPreset: ${PRESET}\`, remove that line`;
}
