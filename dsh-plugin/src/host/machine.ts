// The well-known paths, found as the `proctor` program finds them, so that both use one store.
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Context } from "./boundary.js";
import { AGENTS, CHECKS } from "./shared.js";

export type Machine = Pick<Context, "home" | "state" | "program" | "temp"> & Partial<Pick<Context, "agentFolders">>;

const ID_DIGITS = 16;

export function thisMachine(): Machine {
  return {
    home: resolved(os.homedir()),
    state: resolved(process.env.PROCTOR_HOME || path.join(dataFolder(), "proctor")),
    program: path.resolve(import.meta.dirname, "../.."),
    temp: resolved(os.tmpdir()),
    agentFolders: agentFolders(),
  };
}

function agentFolders(): Context["agentFolders"] {
  return AGENTS.flatMap(({ name, home }) => {
    const moved = process.env[home.variable];
    const named = moved
      ? path.resolve(moved, ("below" in home && home.below) || "")
      : path.join(os.homedir(), home.default);
    return [...new Set([resolved(named), named])].map((folder) => ({ agent: name, path: folder }));
  });
}

function dataFolder(): string {
  if (process.platform === "darwin") return path.join(os.homedir(), "Library/Application Support");
  const moved = process.env.XDG_DATA_HOME;
  return moved && path.isAbsolute(moved) ? moved : path.join(os.homedir(), ".local/share");
}

/** The workspace is the nearest git root above `folder`, else `folder`; never `/` or the home folder. */
export function contextOf(machine: Machine, folder: string, settings: string): Context {
  const cwd = resolved(folder);
  const candidates = [];
  for (let above = cwd; !isWithin(above, machine.home); above = path.dirname(above)) candidates.push(above);
  const root = candidates.find((above) => fs.existsSync(path.join(above, ".git"))) ?? candidates[0];
  const workspace = root && fs.existsSync(root) ? root : undefined;
  return { agentFolders: [], ...machine, cwd, root: workspace, command: "/outcome", settings };
}

/** What a check may not read: Proctor's state and the usual credentials. Links are resolved, and the outermost is first. */
export function privatePaths({ home, state }: Machine, root: string): string[] {
  const below = (folder: { variable: string; default: string; below?: string }, names: string[]) => {
    const moved = process.env[folder.variable] ?? "";
    const places = [
      path.join(home, folder.default),
      ...(path.isAbsolute(moved) ? [path.join(moved, folder.below ?? "")] : []),
    ];
    return places.flatMap((place) => names.map((name) => path.join(place, name)));
  };
  const credentials = [
    ...CHECKS.movable.flatMap((folder) => below(folder, folder.private)),
    ...AGENTS.flatMap(({ home, data }) => (data ? [home, data] : [home])).flatMap((folder) => below(folder, [""])),
    ...[...CHECKS.fixed, ...AGENTS.flatMap((agent) => agent.private ?? [])].map((name) => path.resolve(home, name)),
  ];
  // A history file is often a link to /dev/null, and an agent's folder may itself be the project.
  const isPlain = (file: string) =>
    fs.existsSync(file) && (fs.statSync(file).isFile() || fs.statSync(file).isDirectory());
  const found = [...credentials.map(resolved).filter((file) => file !== root), state].filter(isPlain);
  return [...new Set(found)].sort();
}

export function isWithin(folder: string, file: string): boolean {
  return file === folder || file.startsWith(path.join(folder, "/"));
}

/** `file` with its links resolved, as far as it exists. */
export function resolved(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    return path.join(resolved(path.dirname(file)), path.basename(file));
  }
}

/** The digest that the guest and the native host use for the keys of records. */
export function digestOf(parts: string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex");
}

export function idOf(...parts: string[]): string {
  return digestOf(parts).slice(0, ID_DIGITS);
}

export function workspaceId({ root, cwd }: Context): string {
  return idOf(root ?? cwd);
}
