import fs from "node:fs";
import path from "node:path";
import { type Context, codeOf, type Human, messageOf, Refusal } from "../boundary.js";
import { idOf, isWithin, resolved } from "../machine.js";
import { LIMITS } from "../shared.js";
import { grantKey } from "./commands.js";
import type { Database } from "./database.js";
import { withDraft } from "./draft.js";
import { repositoryOf } from "./roots.js";

const PAGE_START = "<!doctype html";

/** The human's command line. Nothing is granted, read or written that does not stand in it, whole. */
export class Typed implements Human.Typed {
  constructor(
    private readonly words: string[],
    private readonly context: Context,
    private readonly database: Database,
  ) {}

  grantCommand(line: string, writable: string[]): void {
    const pathsTyped = writable.every((file) => this.#hasOption("--writable", file));
    requireTyped(subcommandOf(this.words) === "criterion" && this.#hasWord(line) && pathsTyped, line);
    this.#record("grants", grantKey(this.context, line, writable), {});
  }

  grantRule(rule: Human.Rule): string {
    const { effect, subject, prefix, because, outsideSandbox, global } = rule;
    const imports = subcommandOf(this.words) === "rules" && this.#hasWord("import");
    requireTyped((imports && effect !== "allow" && !global) || this.#hasRule(rule), prefix);
    const id = idOf(...(global ? ["global"] : []), ...(subject === "command" ? [] : [`--${subject}`]), prefix);
    const owner = global ? "global" : idOf(repositoryOf(this.context.root ?? this.context.cwd));
    this.#record("rules", `${owner}/${id}`, {
      effect,
      subject,
      prefix,
      because,
      outside_sandbox: outsideSandbox,
      global,
    });
    return id;
  }

  readFile(file: string): Uint8Array {
    requireTyped(this.#hasWord(file), file);
    try {
      const source = path.resolve(this.context.cwd, file);
      const found = fs.statSync(source);
      if (!found.isFile()) throw new Error("not a regular file");
      if (found.size > LIMITS.MAX_REPORT_BYTES)
        throw new Error(`larger than the limit of ${LIMITS.MAX_REPORT_BYTES >> 20} MiB`);
      return fs.readFileSync(source);
    } catch (error) {
      throw failure("invalid-input", `cannot read ${file}: ${codeOf(error) ?? messageOf(error)}`);
    }
  }

  writeFile(file: string, content: Uint8Array): void {
    const isPage = this.#hasOption("--html", file);
    requireTyped(isPage || this.#hasOption("--out", file), file);
    if (path.basename(file) === "..") throw failure("invalid-input", `${file} is not a file's name`);
    const named = path.resolve(this.context.cwd, file);
    const destination = path.join(resolved(path.dirname(named)), path.basename(named));
    if (isWithin(this.context.state, destination)) {
      throw failure("permission-denied", "Proctor's state folder is no place for an output file");
    }
    let remedy = "choose another name";
    try {
      const old = fs.lstatSync(destination, { throwIfNoEntry: false });
      if (old?.isFile() && !isPage) remedy = "add --overwrite to replace it";
      withDraft(destination, content, (draft) => {
        if (old?.isFile() && (isPage ? holdsPage(destination) : this.#hasWord("--overwrite"))) {
          fs.chmodSync(draft, old.mode);
          fs.renameSync(draft, destination);
        } else {
          fs.linkSync(draft, destination);
        }
      });
    } catch (error) {
      if (codeOf(error) === "EEXIST") throw failure("permission-denied", `${file} exists: ${remedy}`);
      throw failure("invalid-input", `cannot write ${file}: ${codeOf(error)}`);
    }
  }

  #hasRule({ effect, subject, prefix, because, outsideSandbox, global }: Human.Rule): boolean {
    const isValue = ["--tool", "--read", "--write", "--because"].some((flag) => this.#hasOption(flag, prefix));
    return (
      subcommandOf(this.words) === effect &&
      (subject === "command" ? this.#hasWord(prefix) && !isValue : this.#hasOption(`--${subject}`, prefix)) &&
      (because === "" || this.#hasOption("--because", because)) &&
      (!outsideSandbox || this.#hasWord("--outside-sandbox")) &&
      (!global || this.#hasWord("--global"))
    );
  }

  #hasWord(text: string): boolean {
    return this.words.some((word) => word === text || /^--[^=]*=(.*)$/s.exec(word)?.[1] === text);
  }

  #hasOption(flag: string, value: string): boolean {
    return this.words.some(
      (word, at) => word === `${flag}=${value}` || (word === flag && this.words[at + 1] === value),
    );
  }

  #record(table: string, key: string, data: object): void {
    try {
      this.database.put(table, key, data);
    } catch (error) {
      const { tag, val } = (error as Refusal).payload as { tag: string; val: string };
      throw failure(tag === "too-new" ? "schema-version-unsupported" : "storage-error", val);
    }
  }
}

export function subcommandOf(words: string[]): string | undefined {
  return words.find((word) => !word.startsWith("-"));
}

/** `--html` replaces an earlier page or an empty file, and never anything else. */
function holdsPage(file: string): boolean {
  const start = fs.readFileSync(file).toString("latin1", 0, PAGE_START.length);
  return start === "" || start.toLowerCase() === PAGE_START;
}

function requireTyped(typed: boolean, text: string): void {
  if (!typed) throw failure("permission-denied", `${JSON.stringify(text)} was not typed for this purpose`);
}

function failure(code: string, message: string): Refusal {
  return new Refusal({ code, message });
}
