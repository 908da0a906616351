// Adds to DSH's bubblewrap command line what a check needs beyond it: no network, no credentials, few writable paths.
import fs from "node:fs";
import path from "node:path";
import { isWithin, privatePaths } from "../host/machine.js";
import type { Check } from "../host/protocol.js";
import { socketFilter } from "./seccomp.js";

/** A child gets `Launch.files` after its three standard streams. */
const FIRST_DESCRIPTOR = 3;

export interface Launch {
  argv: string[];
  /** Open descriptors, which the caller hands to the child and closes. */
  files: number[];
}

/** `argv` is DSH's `bwrap OPTIONS -- CHECK`. A later mount covers an earlier one, so ours come last. */
export function tighten(argv: string[], { root, writable, machine }: Check, temp: string): Launch {
  const hidden = privatePaths(machine, root);
  if (hidden.includes(root)) throw new Error("the workspace is Proctor's state folder: move PROCTOR_HOME");
  const files: number[] = [];
  const pass = (descriptor: number) => String(FIRST_DESCRIPTOR + files.push(descriptor) - 1);
  try {
    // Without `--cap-drop`, a check that root started could mount the disk again, writable.
    const options = ["--unshare-all", "--cap-drop", "ALL", "--seccomp", pass(openFilter(temp))];
    const around = hidden.filter((folder) => isWithin(folder, root));
    const others = hidden.filter((file) => !around.includes(file));
    const folders = others.filter((file) => fs.statSync(file).isDirectory());
    options.push(...around.flatMap((folder) => ["--tmpfs", folder]));
    if (around.length > 0) options.push("--ro-bind", root, root);
    // Empty and not forbidden, because package managers give up on a settings file that they cannot open.
    options.push(...others.flatMap((file) => (folders.includes(file) ? [] : ["--dev-bind", "/dev/null", file])));
    options.push(...folders.flatMap((folder) => ["--tmpfs", folder]));
    options.push("--bind", temp, temp);
    for (const name of writable) {
      options.push("--bind-fd", pass(openWritable(root, name, hidden)), path.join(root, name));
    }
    options.push(...[...around, ...folders].flatMap((folder) => ["--remount-ro", folder]));
    return { argv: argv.toSpliced(argv.indexOf("--"), 0, ...options), files };
  } catch (error) {
    for (const descriptor of files) fs.closeSync(descriptor);
    throw error;
  }
}

function openFilter(temp: string): number {
  const file = path.join(temp, "seccomp");
  fs.writeFileSync(file, socketFilter());
  const descriptor = fs.openSync(file, "r");
  fs.rmSync(file);
  return descriptor;
}

/** The components of a `--writable` path. Throws if it names no place that can be writable. */
export function writableParts(name: string): string[] {
  const parts = name.split("/").filter((part) => part !== "" && part !== ".");
  const leaves = path.isAbsolute(name) || name.includes("\\") || parts.includes("..");
  if (leaves || parts.length === 0 || parts.some((part) => part.toLowerCase() === ".git")) {
    throw new Error(`--writable ${name}: give a path inside the workspace, with no \`..\`, backslash or .git`);
  }
  return parts;
}

/** Opens a `--writable` path, so that nothing can be swapped for it. If it is missing, it is made first. */
function openWritable(root: string, name: string, hidden: string[]): number {
  const refusal = (cause: string) => new Error(`--writable ${name}: ${cause}`);
  const parts = writableParts(name);
  const file = path.join(root, ...parts);
  if (fs.existsSync(path.join(file, ".git"))) throw refusal("it holds a .git, which is never writable");
  if (hidden.some((secret) => isWithin(root, secret) && (isWithin(file, secret) || isWithin(secret, file)))) {
    throw refusal("it holds Proctor's state or credentials");
  }

  const throughLink = refusal("it is, or leads through, a link or a special file");
  let here = root;
  for (const part of parts) {
    here = path.join(here, part);
    const found = fs.lstatSync(here, { throwIfNoEntry: false });
    if (found && !found.isFile() && !found.isDirectory()) throw throughLink;
    if (found) continue;
    if (here === file && path.extname(file) && !name.endsWith("/")) fs.writeFileSync(here, "", { flag: "wx" });
    else fs.mkdirSync(here);
  }
  const descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  if (fs.readlinkSync(`/proc/self/fd/${descriptor}`) === file) return descriptor;
  fs.closeSync(descriptor);
  throw throughLink;
}
