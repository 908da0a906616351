// The CodexAutoApproval preset. It is built on the workspace sandbox, so that without the plugin it is merely that.
import type { Context, PresetSpec, Session } from "./api.js";
import { eventsOf, presetOf, unsupported } from "./versions.js";

export const PRESET = "codex-auto-approval";

const SPEC = {
  sandbox: "workspace-write",
  approval: "ask",
  name: "CodexAutoApproval",
  description: "Proctor reviews every tool call. A call leaves the workspace sandbox only if its review allows that.",
};
const UNREVIEWED = { preset: "workspace-write", sandbox: SPEC.sandbox, approval: SPEC.approval };
const FULL_ACCESS = "danger-full-access";
const FIBER_ACTIVE = 2;

/** Offers the preset until the plugin unloads. `isDefault` says whether a new session is to start in it. */
export function offerPreset(ctx: Context, isDefault: () => boolean): void {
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
      if (root.fiber.state === FIBER_ACTIVE) sessions.list().forEach(restoreEarlierPreset);
      const { [PRESET]: _ours, ...others } = presets.presets;
      publish(others);
    };
  });
  if (!presets.names.includes(PRESET)) throw unsupported("a table of presets that can be added to");

  ctx.on("session/created", (session) => {
    const isNew = !session.header.parentSession && !eventsOf(session).some(({ type }) => type === "session/end-seed");
    const chosen = presets.presets[presetOf(presets, session)];
    if (isNew && isDefault() && chosen && !isStricter(chosen)) presets.set(session, PRESET);
  });
}

function isStricter({ sandbox, approval }: PresetSpec): boolean {
  return sandbox !== FULL_ACCESS && (sandbox !== SPEC.sandbox || approval !== SPEC.approval);
}

/** Reads and writes only the log. Full access is never restored: nobody would be there to choose it. */
function restoreEarlierPreset(session: Session): void {
  if (session.header.origin === "subagent") return;
  const now = { ...UNREVIEWED };
  let earlier = UNREVIEWED;
  for (const { type, data } of eventsOf(session)) {
    if (type === "permission/preset") {
      if (now.preset !== PRESET) earlier = now.sandbox === FULL_ACCESS ? UNREVIEWED : { ...now };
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
