// The component under Node: a pool of workers, so that a guest that hangs or traps never blocks DSH.
import { EventEmitter, once } from "node:events";
import fs from "node:fs/promises";
import path from "node:path";
import { CallFailed, codeOf, messageOf, type Settings } from "./boundary.js";
import { repositoryOf } from "./capabilities/roots.js";
import type { Jobs, Where } from "./jobs.js";
import { contextOf, type Machine, thisMachine } from "./machine.js";
import type { Services } from "./protocol.js";
import { LIMITS } from "./shared.js";
import { Thread } from "./thread.js";

/** A review that waits for the model holds its worker, so there must be more of them than reviews at a time. */
const MAX_WORKERS = 16;
const MAX_IDLE_WORKERS = 2;

/** How long the guest may run. A review also gets `review.reviewTimeoutMs`. */
const TIME_LIMITS_MS: Record<keyof Jobs, number> = {
  readSettings: LIMITS.REVIEW_TIME_LIMIT_MS,
  review: LIMITS.REVIEW_TIME_LIMIT_MS,
  index: LIMITS.EVENT_TIME_LIMIT_MS,
  observe: LIMITS.EVENT_TIME_LIMIT_MS,
  verify: LIMITS.SUBCOMMAND_TIME_LIMIT_MS,
  verb: LIMITS.SUBCOMMAND_TIME_LIMIT_MS,
  api: LIMITS.SUBCOMMAND_TIME_LIMIT_MS,
};

export interface HostOptions {
  /** The folder of a transpiled component. Any component of the same world gets no more than Proctor's own. */
  component?: string;
  machine?: Machine;
  /** Settings that win over those of `config.toml`. */
  overrides?: unknown;
  timeLimitsMs?: Partial<typeof TIME_LIMITS_MS>;
}

interface CallOptions {
  services?: Services;
  signal?: AbortSignal;
  extraTimeMs?: number;
}

export class Host {
  readonly #idle: Thread[] = [];
  readonly #closing = new AbortController();
  readonly #freed = new EventEmitter().setMaxListeners(0);
  #busy = 0;
  #read: { toml: string; json: string } | undefined;

  private constructor(
    private readonly options: Required<HostOptions>,
    private readonly modules: Map<string, WebAssembly.Module>,
  ) {}

  static async load({
    component = path.resolve(import.meta.dirname, "../../component"),
    machine = thisMachine(),
    overrides = {},
    timeLimitsMs = {},
  }: HostOptions = {}): Promise<Host> {
    const modules = new Map<string, WebAssembly.Module>();
    for (const name of await fs.readdir(component)) {
      if (name.endsWith(".wasm"))
        modules.set(name, await WebAssembly.compile(await fs.readFile(`${component}/${name}`)));
    }
    return new Host({ component, machine, overrides, timeLimitsMs }, modules);
  }

  /** The settings as they were last read, for a caller that cannot wait. */
  get lastSettings(): Settings | undefined {
    return this.#read && JSON.parse(this.#read.json);
  }

  /** Reads `config.toml` afresh, so that a change needs no restart. */
  async settings(): Promise<string> {
    const file = path.join(this.options.machine.state, "config.toml");
    const toml = await fs.readFile(file, "utf8").catch((error) => {
      if (codeOf(error) === "ENOENT") return "";
      throw new CallFailed({ code: "invalid-input", message: `cannot read ${file}: ${messageOf(error)}` });
    });
    if (this.#read?.toml !== toml) {
      const json = await this.call("readSettings", { toml, overrides: JSON.stringify(this.options.overrides) });
      this.#read = { toml, json };
    }
    return this.#read.json;
  }

  /** The folder for the jobs of a session that has moved: another worktree of its repository, or else `start`. */
  treeOf(start: string, movedTo: string | undefined): string {
    if (!movedTo) return start;
    const [first, now] = [start, movedTo].map((folder) => contextOf(this.options.machine, folder, "").root);
    return first && now && now !== first && repositoryOf(now) === repositoryOf(first) ? now : start;
  }

  async where(folder: string): Promise<Where> {
    return { folder, settings: await this.settings() };
  }

  /** Runs one job. A trap or a hang is a `CallFailed`, never an answer. */
  async call<Job extends keyof Jobs>(
    job: Job,
    input: Parameters<Jobs[Job]>[0],
    { services = {}, signal: cancelled, extraTimeMs = 0 }: CallOptions = {},
  ): Promise<ReturnType<Jobs[Job]>> {
    while (this.#busy >= MAX_WORKERS) await once(this.#freed, "freed", { signal: cancelled });
    if (this.#closing.signal.aborted)
      throw new CallFailed({ code: "plugin-disposed", message: "Proctor is unloading" });
    const signal = AbortSignal.any([this.#closing.signal, ...(cancelled ? [cancelled] : [])]);
    const timeLimitMs = (this.options.timeLimitsMs[job] ?? TIME_LIMITS_MS[job]) + extraTimeMs;
    const { machine, component } = this.options;
    const thread = this.#idle.pop() ?? new Thread({ machine, component, modules: this.modules });
    this.#busy++;
    try {
      return (await thread.run({ job, input }, { timeLimitMs, services, signal })) as ReturnType<Jobs[Job]>;
    } finally {
      this.#busy--;
      if (thread.usable && this.#idle.length < MAX_IDLE_WORKERS) this.#idle.push(thread);
      else thread.stop();
      this.#freed.emit("freed");
    }
  }

  /** Cancels every call, and waits for them to end. */
  async close(): Promise<void> {
    this.#closing.abort();
    while (this.#busy > 0) await once(this.#freed, "freed");
    for (const thread of this.#idle.splice(0)) thread.stop();
  }
}
