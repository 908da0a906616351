import { isDeepStrictEqual } from "node:util";
import { type Checks, type Context, Refusal, type Settings } from "../boundary.js";
import { digestOf, workspaceId } from "../machine.js";
import type { Ask } from "../protocol.js";
import type { Database } from "./database.js";

type Verification = Settings["verification"];

/** Runs only a command line that a human granted, whatever the guest asks. */
export class Commands implements Checks.Commands {
  private constructor(
    private readonly context: Context,
    private readonly root: string,
    private readonly settings: Verification,
    private readonly database: Database,
    private readonly ask: Ask,
  ) {}

  /** The capability exists only in a workspace that the settings trust. */
  static ifTrusted(context: Context, settings: Verification, database: Database, ask: Ask): Commands | undefined {
    const root = settings.workspaces.map((listed) => listed.replace(/\/+$/, "")).find((it) => it === context.root);
    return settings.autoRun && root ? new Commands(context, root, settings, database, ask) : undefined;
  }

  run(line: string, folder: string, writable: string[]): Checks.Run {
    if (!this.#isListed(line, writable) && !this.#isGranted(line, writable)) throw new Refusal({ tag: "not-granted" });
    const { root, context: machine, settings } = this;
    return this.ask("run", { line, folder, writable, root, machine, settings });
  }

  #isListed(line: string, writable: string[]): boolean {
    const listed = this.settings.commands.map((command) => ({ command, writable: [] }));
    const wanted = { command: line, writable };
    return [...listed, ...Object.values(this.settings.verifiers)].some((entry) => isDeepStrictEqual(entry, wanted));
  }

  #isGranted(line: string, writable: string[]): boolean {
    try {
      return this.database.get("grants", grantKey(this.context, line, writable)) !== undefined;
    } catch {
      return false;
    }
  }
}

export function grantKey(context: Context, line: string, writable: string[]): string {
  return `${workspaceId(context)}/${digestOf([line, ...writable])}`;
}
