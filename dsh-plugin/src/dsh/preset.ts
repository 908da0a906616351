// The CodexAutoApproval preset. It is built on the workspace sandbox, so that without the plugin it is merely that.
import type { Adapter, Context, PresetSpec, Session, SessionEvent } from "./api.js";
import { required, wrapMethod } from "./services.js";

export const PRESET = "codex-auto-approval";

const SPEC = {
  sandbox: "workspace-write",
  approval: "ask",
  name: "CodexAutoApproval",
  description: "Proctor reviews every tool call. A call leaves the workspace sandbox only if its review allows that.",
};
const UNREVIEWED = { preset: "workspace-write", sandbox: SPEC.sandbox, approval: SPEC.approval };
const FULL_ACCESS = "danger-full-access";
/** The preset of DSH's own reviewer. */
const AUTO = "auto";
const FIBER_ACTIVE = 2;

/** Offers the preset until the plugin unloads. `isDefault` says whether a new session is to start in it. */
export function offerPreset(ctx: Context, adapter: Adapter, isDefault: () => boolean): void {
  // Held here, because a service can no longer be looked up once it has begun to unload.
  const { permissionPresets: presets, sessions, root } = ctx;
  const publish = (table: Record<string, PresetSpec>) => {
    presets.presets = table;
    ctx.emit("permission-presets/catalog-changed");
  };

  ctx.effect(() => {
    publish({ ...presets.presets, [PRESET]: SPEC });
    return () => {
      // When DSH itself stops, sessions keep the preset for their next start.
      const open = root.fiber.state === FIBER_ACTIVE ? sessions.list() : [];
      for (const session of open) restoreEarlierPreset(session, adapter.events(session), presets.names.includes(AUTO));
      const { [PRESET]: _ours, ...others } = presets.presets;
      publish(others);
    };
  });
  required(
    presets.names.find((name) => name === PRESET),
    "a table of presets that can be added to",
  );
  refuseAsSavedDefault(ctx);

  ctx.on("session/created", (session) => {
    const isNew =
      !session.header.parentSession && !adapter.events(session).some(({ type }) => type === "session/end-seed");
    const chosen = presets.presets[adapter.preset(session)];
    if (isNew && isDefault() && chosen && !isStricter(chosen)) presets.set(session, PRESET);
  });
}

/** At its next start DSH would read the saved name before any plugin has added it, and then have no presets at all. */
function refuseAsSavedDefault(ctx: Context): void {
  wrapMethod(ctx, ctx.permissionPresets, "catalog", (catalog) => {
    const all = catalog();
    return { ...all, defaultOptions: all.defaultOptions.filter(({ value }) => value !== PRESET) };
  });
  ctx.inject(["configEditor"], (scope) =>
    wrapMethod(scope, scope.configEditor, "edit", (edit, row, change) =>
      edit(row, (...configs) => {
        const changed = change(...configs);
        if (changed?.defaultPreset !== PRESET) return changed;
        throw new Error(`${SPEC.name} cannot be saved as the default: review.autoEnableNewSessions makes it that`);
      }),
    ),
  );
}

function isStricter({ sandbox, approval }: PresetSpec): boolean {
  return sandbox !== FULL_ACCESS && (sandbox !== SPEC.sandbox || approval !== SPEC.approval);
}

/** Reads and writes only the log. Full access comes back only under DSH's own reviewer, if that is still loaded. */
function restoreEarlierPreset(session: Session, events: readonly SessionEvent[], autoIsLoaded: boolean): void {
  if (session.header.origin === "subagent") return;
  const now = { ...UNREVIEWED };
  let earlier = UNREVIEWED;
  for (const { type, data } of events) {
    if (type === "permission/preset") {
      const isSafe = now.preset === AUTO ? autoIsLoaded : now.sandbox !== FULL_ACCESS;
      if (now.preset !== PRESET) earlier = isSafe ? { ...now } : UNREVIEWED;
      now.preset = String(data.preset);
    }
    if (type === "sandbox/mode") now.sandbox = String(data.mode);
    if (type === "approval/policy") now.approval = String(data.policy);
  }
  if (now.preset !== PRESET || now.sandbox !== SPEC.sandbox || now.approval !== SPEC.approval) return;
  session.append("permission/preset", { preset: earlier.preset });
  if (earlier.sandbox !== now.sandbox) session.append("sandbox/mode", { mode: earlier.sandbox });
  if (earlier.approval !== now.approval) session.append("approval/policy", { policy: earlier.approval });
}
