import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { type Context, codeOf, type Files, messageOf, Refusal } from "../boundary.js";
import { isWithin } from "../machine.js";
import { LIMITS } from "../shared.js";
import { USER_IGNORE_FILE, userIgnoreFile } from "./git-ignore.js";
import { gitFolders, linkedGitFolder, outside, Roots, siblingTrees } from "./roots.js";

const DIGEST_PIECE_BYTES = 64 * 1024;
/** Opening a pipe would otherwise wait for a writer. */
const READ = fs.constants.O_RDONLY | fs.constants.O_NONBLOCK;

/** Reads inside the granted roots. */
export class Workspace implements Files.Workspace {
  readonly #roots: Roots;
  readonly #singleFile: string | null;
  readonly #root: string | undefined;
  readonly #home: string;

  /** Grants the workspace, its git folder, `moreRoots`, and one file wherever it is. */
  constructor({ root, state, home }: Context, moreRoots: string[] = [], singleFile: string | null = null) {
    this.#roots = new Roots(
      [...(root ? [...linkedGitFolder(root), root, ...gitFolders(root)] : []), ...moreRoots],
      state,
    );
    this.#singleFile = singleFile;
    this.#root = root;
    this.#home = home;
  }

  read(file: string, offset: bigint, length: number): Uint8Array {
    return this.#withFile(file, (descriptor, size) => {
      const bytes = Buffer.alloc(Math.max(0, Math.min(length, LIMITS.MAX_READ_BYTES, size - Number(offset))));
      return bytes.subarray(0, bytes.length && fs.readSync(descriptor, bytes, 0, bytes.length, offset));
    });
  }

  digest(file: string): string {
    return this.#withFile(file, (descriptor) => {
      const [hash, piece] = [createHash("sha256"), Buffer.allocUnsafe(DIGEST_PIECE_BYTES)];
      for (let filled = fs.readSync(descriptor, piece); filled > 0; filled = fs.readSync(descriptor, piece)) {
        hash.update(piece.subarray(0, filled));
      }
      return hash.digest("hex");
    });
  }

  list(folder: string, limit: number): Files.Listing {
    return translated(() => {
      const real = this.#roots.locate(folder, "follow");
      return this.#pinned(real, (pinned) => {
        const { names, truncated } = readNames(pinned, Math.min(limit, LIMITS.MAX_FILES));
        const entries = names.flatMap((bytes) => {
          const name = bytes.toString();
          const file = Buffer.concat([Buffer.from(`${pinned}/`), bytes]);
          const found = fs.lstatSync(file, { bigint: true, throwIfNoEntry: false });
          return found && this.#roots.holds(path.join(real, name)) ? [{ name, metadata: describe(found) }] : [];
        });
        return { entries, truncated };
      });
    });
  }

  listAhead(): void {
    // A worker has one thread, so nothing would be gained.
  }

  stat(file: string): Files.Metadata {
    if (file === this.#singleFile)
      return this.#withFile(file, (open) => describe(fs.fstatSync(open, { bigint: true })));
    return this.#withEntry(file, (entry) => describe(fs.lstatSync(entry, { bigint: true })));
  }

  readLink(file: string): string {
    return this.#withEntry(file, (entry) => fs.readlinkSync(entry));
  }

  resolve(_file: string): Files.Resolved {
    throw outside();
  }

  #withEntry<T>(file: string, use: (entry: string) => T): T {
    return translated(() => {
      const real = this.#roots.locate(file, "keep");
      const folder = path.dirname(real);
      if (!this.#roots.holds(folder)) return use(real);
      return this.#pinned(folder, (pinned) => use(path.join(pinned, path.basename(real))));
    });
  }

  #withFile<T>(file: string, use: (descriptor: number, size: number) => T): T {
    const regular = (descriptor: number) => {
      const found = fs.fstatSync(descriptor);
      if (!found.isFile()) throw new Refusal({ tag: "other", val: "not a regular file" });
      return use(descriptor, found.size);
    };
    const root = this.#root;
    if (root && file === path.join(this.#home, USER_IGNORE_FILE))
      return translated(() => opened(userIgnoreFile(this.#home, root), regular));
    return translated(() =>
      file === this.#singleFile
        ? opened(file, regular)
        : this.#pinned(this.#roots.locate(file, "follow"), (_, descriptor) => regular(descriptor)),
    );
  }

  /** A link may be swapped in after a path was checked. Linux can say what was really opened, and keep hold of it. */
  #pinned<T>(real: string, use: (pinned: string, descriptor: number) => T): T {
    return opened(real, (descriptor) => {
      const pinned = process.platform === "linux" ? `/proc/self/fd/${descriptor}` : real;
      if (!this.#roots.holds(fs.realpathSync.native(pinned))) throw outside();
      return use(pinned, descriptor);
    });
  }
}

/** A review also reads the repository's other worktrees, and may ask where any path leads. */
export class ReviewWorkspace extends Workspace {
  readonly #state: string;

  constructor(context: Context, moreRoots: string[], singleFile: string | null) {
    super(context, [...(context.root ? siblingTrees(context.root, context.home) : []), ...moreRoots], singleFile);
    this.#state = context.state;
  }

  override resolve(file: string): Files.Resolved {
    if (!path.isAbsolute(file)) throw outside();
    return translated(() => {
      // The rest is joined as it is: the guest must see a `..` after a folder that does not exist.
      let start = file;
      while (!fs.lstatSync(start, { throwIfNoEntry: false })) start = path.dirname(start);
      const real = `${fs.realpathSync.native(start)}/${file.slice(start.length)}`
        .replace(/\/+/g, "/")
        .replace(/(.)\/$/, "$1");
      if (isWithin(this.#state, real)) throw outside();
      const found = fs.statSync(real, { bigint: true, throwIfNoEntry: false });
      return found ? { path: real, metadata: describe(found) } : { path: real };
    });
  }
}

function opened<T>(file: string, use: (descriptor: number) => T): T {
  const descriptor = fs.openSync(file, READ);
  try {
    return use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Names stay bytes, because one that is not UTF-8 must still be found, and because they sort as bytes. */
function readNames(folder: string, limit: number): { names: Buffer[]; truncated: boolean } {
  const directory = fs.opendirSync(folder, { encoding: "latin1" });
  try {
    const names = [];
    let entry = directory.readSync();
    for (; entry && names.length < limit; entry = directory.readSync()) names.push(Buffer.from(entry.name, "latin1"));
    return { names: names.sort(Buffer.compare), truncated: entry !== null };
  } finally {
    directory.closeSync();
  }
}

function describe(found: fs.BigIntStats): Files.Metadata {
  return {
    kind: found.isFile() ? "file" : found.isDirectory() ? "directory" : found.isSymbolicLink() ? "link" : "other",
    size: found.size,
    modified: found.mtimeNs,
    changed: found.ctimeNs,
    inode: found.ino,
    executable: (found.mode & 0o100n) !== 0n,
  };
}

function translated<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const missing = ["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "");
    throw new Refusal(missing ? { tag: "not-found" } : { tag: "other", val: messageOf(error) });
  }
}
