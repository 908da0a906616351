// Finds a path's real place beneath a granted root, by the rules of cap-std in the native host.
import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../boundary.js";
import { isWithin, resolved } from "../machine.js";
import { LIMITS } from "../shared.js";

const MAX_LINKS = 40;

export class Roots {
  readonly #roots: { named: string; real: string }[];
  readonly #state: string;

  /** The state folder is never granted, even where it lies inside a root. */
  constructor(roots: string[], state: string) {
    this.#roots = roots.map((root) => ({ named: path.resolve(root), real: resolved(root) }));
    this.#state = state;
  }

  /** Whether a path without links is granted. */
  holds(real: string): boolean {
    return this.#roots.some((root) => isWithin(root.real, real)) && !isWithin(this.#state, real);
  }

  /** Follows each link by hand, so that a path cannot even pass through the outside. */
  locate(file: string, lastLink: "follow" | "keep"): string {
    const root = this.#roots.find(({ named }) => isWithin(named, file));
    if (!root) throw outside();
    const names = file.slice(root.named.length).split("/");
    const ahead = names.filter((name) => name !== "" && name !== ".");
    let here = root.real;
    let links = 0;
    for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
      const next = path.join(here, name);
      if (!isWithin(root.real, next) || isWithin(this.#state, next)) throw outside();
      if (!fs.lstatSync(next).isSymbolicLink() || (lastLink === "keep" && ahead.length === 0)) {
        here = next;
        continue;
      }
      const target = fs.readlinkSync(next);
      if (path.isAbsolute(target)) throw outside();
      if (++links > MAX_LINKS) throw new Refusal({ tag: "other", val: "too many levels of links" });
      ahead.unshift(...target.split("/"));
    }
    return here;
  }
}

export function outside(): Refusal {
  return new Refusal({ tag: "outside" });
}

/** The git folder of a worktree or a submodule. The repository writes the pointers, so it must really be one. */
export function gitFolders(root: string): string[] {
  const own = follow(root, ".git", "gitdir: ");
  if (!own) return [];
  const folder = follow(own, "commondir", "") ?? own;
  return isRepository(folder) && isWithin(folder, own) ? [folder] : [];
}

/** `.git`, if it is a link to a git folder. It must come before the workspace among the roots. */
export function linkedGitFolder(root: string): string[] {
  const link = path.join(root, ".git");
  return isRepository(link) && fs.lstatSync(link).isSymbolicLink() ? [link] : [];
}

function isRepository(folder: string): boolean {
  return Boolean(statOf(folder, "HEAD")?.isFile() && statOf(folder, "objects")?.isDirectory());
}

/** The main checkout that all worktrees of a git folder share, or a bare git folder. */
export function repositoryOf(tree: string): string {
  return sharedGitFolder(tree)?.replace(/\/\.git$/, "") ?? tree;
}

/** The other worktrees of a repository. Each must point back at it, as an agent can write the list. */
export function siblingTrees(root: string, home: string): string[] {
  const shared = sharedGitFolder(root);
  if (!shared || !statOf(shared, "worktrees")?.isDirectory()) return [];
  const list = path.join(shared, "worktrees");
  const pointers = fs.readdirSync(list).flatMap((name) => follow(path.join(list, name), "gitdir", "") ?? []);
  return [repositoryOf(root), ...pointers.map((pointer) => path.dirname(pointer))].filter(
    (tree) => !isWithin(root, tree) && !isWithin(tree, home) && sharedGitFolder(tree) === shared,
  );
}

function sharedGitFolder(tree: string): string | undefined {
  const dotGit = path.join(tree, ".git");
  if (fs.existsSync(dotGit) && fs.lstatSync(dotGit).isDirectory()) return dotGit;
  const own = follow(tree, ".git", "gitdir: ");
  const shared = own && follow(own, "commondir", "");
  return own && shared && isWithin(shared, own) && follow(own, "gitdir", "") === dotGit ? shared : undefined;
}

function follow(folder: string, pointer: string, label: string): string | undefined {
  const found = statOf(folder, pointer);
  if (!found?.isFile() || found.size > LIMITS.MAX_POINTER_BYTES) return undefined;
  const text = fs.readFileSync(path.join(folder, pointer), "utf8");
  return text.startsWith(label) ? resolved(path.resolve(folder, text.slice(label.length).trimEnd())) : undefined;
}

function statOf(folder: string, name: string): fs.Stats | undefined {
  const file = path.join(folder, name);
  return fs.existsSync(file) ? fs.statSync(file) : undefined;
}
