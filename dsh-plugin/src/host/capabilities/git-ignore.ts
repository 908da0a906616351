// Finds the user's own ignore file as git does. The settings that name it may hold credentials, and stay in the host.
import fs from "node:fs";
import path from "node:path";
import { isWithin, resolved } from "../machine.js";
import { gitFolders } from "./roots.js";

/** Where the guest asks for it, relative to the home folder. */
export const USER_IGNORE_FILE = ".config/git/ignore";
/** Git's own limit. */
const MAX_INCLUDE_DEPTH = 10;
const SETTING = /^\s*(?:\[([^\]]*)\])?\s*(?:([a-z]+)\s*=((?:"[^"]*"|[^"#;])*))?/i;

/** The file that applies in the checkout at `root`. */
export function userIgnoreFile(home: string, root: string): string {
  const { XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM, GIT_CONFIG_SYSTEM } = process.env;
  const folder = path.join(XDG_CONFIG_HOME || path.join(home, ".config"), "git");
  const own = namedIn(path.join(gitFolders(root)[0] ?? path.join(root, ".git"), "config"), home);
  if (own) {
    // An agent can write the repository's settings, and must not have `~/.ssh/id_rsa` read as patterns.
    const file = resolved(path.resolve(root, own));
    if (isWithin(root, file) || /ignore|exclude/.test(path.basename(file))) return file;
  }
  const highestRankFirst = [
    ...(GIT_CONFIG_GLOBAL ? [GIT_CONFIG_GLOBAL] : [path.join(home, ".gitconfig"), path.join(folder, "config")]),
    ...(GIT_CONFIG_NOSYSTEM ? [] : [GIT_CONFIG_SYSTEM || "/etc/gitconfig"]),
  ];
  const named = highestRankFirst.map((file) => namedIn(file, home)).find(Boolean);
  return path.resolve(root, named ?? path.join(folder, "ignore"));
}

/** The last `core.excludesFile` in `file` and in what it includes unconditionally. */
function namedIn(file: string, home: string, depth = 0): string | undefined {
  if (depth > MAX_INCLUDE_DEPTH || !fs.existsSync(file) || !fs.statSync(file).isFile()) return undefined;
  let section = "";
  let named: string | undefined;
  for (const line of fs.readFileSync(file, "utf8").split("\n")) {
    const [, header, key, written = ""] = SETTING.exec(line) ?? [];
    section = header ?? section;
    const value = written.replaceAll('"', "").trim();
    const target = value.startsWith("~/") ? path.join(home, value.slice(2)) : value;
    const name = `${section}.${key}`.toLowerCase();
    if (name === "core.excludesfile") named = target;
    if (name === "include.path") named = namedIn(path.resolve(path.dirname(file), target), home, depth + 1) ?? named;
  }
  return named;
}
