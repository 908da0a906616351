// Each session's log as it grows. DSH copies its whole list of events on every read, so it is read once, and followed.
import type { Host } from "../host/host.js";
import type { Adapter, Context, Message, Session, SessionEvent } from "./api.js";

/**
 * Most of a log, and repeated whole by the message that follows. The ledger knows an event by its place among the
 * others, so a change here would renumber the sessions that it has recorded.
 */
const UNREAD = new Set(["assistant/chunk", "request/header"]);
const PERMISSIONS = new Set(["permission/preset", "sandbox/mode", "approval/policy"]);
/** The kinds of message that the guest may take for an instruction, besides a parent's. */
const INSTRUCTING = new Set(["user", "user-question-reply", "agent-instructions"]);
const BATCH_CHARS = 4 * 1024 * 1024;

/** Events as JSON, and the place of the first in `SessionLog.events`. */
export interface Batch {
  start: number;
  entries: string[];
}

export class SessionLog {
  readonly events: SessionEvent[] = [];
  /** How many of `events` were logged before the plugin saw the session. */
  readonly history: number;
  /** Rises with each new instruction or change of permissions. */
  revision = 0;
  /** The folder that `working_directory` last moved the session to. */
  movedTo: string | undefined;
  /** It has ended a turn, and started no other. */
  idle = false;
  readonly #runningJobs = new Set<unknown>();
  #nextSeq = 0;
  #preset: string | undefined;
  #indexed: Promise<{ index?: string; count: number }> = Promise.resolve({ count: 0 });

  constructor(
    private readonly adapter: Adapter,
    private readonly host: Host,
    readonly session: Session,
    /** The log of the agent that delegated to this one. */
    readonly parent: SessionLog | undefined,
  ) {
    for (const event of adapter.events(session)) this.follow(event);
    this.history = this.events.length;
    // A job that an earlier DSH left unsettled has ended with it.
    this.#runningJobs.clear();
  }

  /** The header as the guest reads it. */
  get header(): object {
    return { ...this.session.header, seedLength: this.adapter.inheritedEvents(this.session) };
  }

  /** The folder that decides its workspace. Its calls may run elsewhere. */
  get folder(): string {
    return this.host.treeOf(this.session.header.cwd ?? process.cwd(), this.movedTo);
  }

  get hasRunningJob(): boolean {
    return this.#runningJobs.size > 0;
  }

  get preset(): string {
    this.#preset ??= this.adapter.preset(this.session);
    return this.#preset;
  }

  /** From the root session down to this one. */
  get lineage(): SessionLog[] {
    return [...(this.parent?.lineage ?? []), this];
  }

  follow(event: SessionEvent): void {
    // DSH logs a few events without announcing them.
    const fresh = event.seq > this.#nextSeq ? this.adapter.events(this.session).slice(this.#nextSeq) : [event];
    for (const next of fresh.filter(({ seq }) => seq >= this.#nextSeq)) {
      this.#nextSeq = next.seq + 1;
      if (!UNREAD.has(next.type)) this.events.push(next);
      if (PERMISSIONS.has(next.type)) this.#preset = undefined;
      if (PERMISSIONS.has(next.type) || this.#mayInstruct(next)) this.revision++;
      if (next.type === "working-directory/change") this.movedTo = String(next.data.cwd);
      if (next.type.startsWith("turn/")) this.idle = next.type === "turn/end";
      if (next.type === "job/registered") this.#runningJobs.add(next.data.jobId);
      if (next.type === "job/settled") this.#runningJobs.delete(next.data.jobId);
    }
  }

  /** The events from `start` to `end` as JSON, in pieces that end where a step does: no call is parted from its result. */
  *batches(start: number, end: number): Generator<Batch> {
    let batch: Batch = { start, entries: [] };
    let chars = 0;
    for (const event of this.events.slice(start, end)) {
      const entry = json(event);
      batch.entries.push(entry);
      chars += entry.length;
      if (chars >= BATCH_CHARS && event.type === "step/end") {
        yield batch;
        [batch, chars] = [{ start: batch.start + batch.entries.length, entries: [] }, 0];
      }
    }
    if (batch.entries.length > 0) yield batch;
  }

  /** Brings the guest's index up to the present. After a failure, the next call tries again from the same place. */
  async index(): Promise<string> {
    const before = this.#indexed;
    const after = before.then(async ({ index, count }) => {
      const end = this.events.length;
      index ??= await this.host.call("index", { entries: [json(this.header)] });
      for (const { entries } of this.batches(count, end)) index = await this.host.call("index", { index, entries });
      return { index, count: end };
    });
    this.#indexed = after.catch(() => before);
    return (await after).index;
  }

  #mayInstruct({ type, data }: SessionEvent): boolean {
    const { parentSession } = this.session.header;
    const messages = type === "user/message" ? [data] : type === "agent/inbox/spliced" ? data.inserted : [];
    return (messages as Message[]).some(
      ({ source }) => INSTRUCTING.has(source.kind) || (parentSession && source.senderSessionId === parentSession),
    );
  }
}

export class SessionLogs {
  readonly #logs = new WeakMap<Session, SessionLog>();

  constructor(
    private readonly ctx: Context,
    private readonly adapter: Adapter,
    private readonly host: Host,
  ) {
    ctx.on("session/event", (session, event) => this.of(session).follow(event));
  }

  of(session: Session): SessionLog {
    let log = this.#logs.get(session);
    if (!log) {
      const { origin, parentSession } = session.header;
      const parent = origin === "subagent" && parentSession ? this.ctx.sessions.get(parentSession) : undefined;
      log = new SessionLog(this.adapter, this.host, session, parent && this.of(parent));
      this.#logs.set(session, log);
    }
    return log;
  }
}

/** JSON that Rust can read: half of a surrogate pair, as cut-off output ends in, becomes U+FFFD. */
export function json(value: unknown): string {
  return JSON.stringify(value).replace(/\\\\|(\\ud[89a-f][0-9a-f]{2})/g, (match, half) => (half ? "\ufffd" : match));
}
