// Shows the ledger what sessions do. Its own failures never stop the agent: they are recorded as a gap.
import { randomUUID } from "node:crypto";
import { messageOf } from "../host/boundary.js";
import type { Host } from "../host/host.js";
import type { Context, Session } from "./api.js";
import { type Batch, json, type SessionLog, type SessionLogs } from "./log.js";
import { notice } from "./messages.js";

const NOTHING: Batch = { start: 0, entries: [] };

interface Answer {
  /** How many of the log's events the ledger has. */
  recorded: number;
  /** What the finish gate tells the agent. */
  goOn?: string;
}

/** One session's way into the ledger, one request at a time. */
class Feed {
  #queue: Promise<unknown> = Promise.resolve();
  /** How many of the log's events are recorded. */
  #sent = 0;
  #missed = false;

  constructor(
    private readonly host: Host,
    private readonly log: SessionLog,
  ) {}

  /** Records the log up to the present, and then `now`. */
  send(now?: object): Promise<Answer | undefined> {
    const sending = this.#queue.then(() => this.#send(now));
    this.#queue = sending.catch(() => {
      this.#missed ||= now !== undefined;
    });
    return sending;
  }

  async #send(now: object | undefined): Promise<Answer | undefined> {
    const { events, history } = this.log;
    if (this.#sent < history) {
      const { recorded } = await this.#observe(NOTHING, {});
      for (const batch of this.log.batches(recorded, history)) await this.#observe(batch, { replay: true });
      this.#sent = history;
    }
    const end = events.length;
    if (this.#sent === end && !now && !this.#missed) return undefined;
    const batches = [...this.log.batches(this.#sent, end)];
    const last = batches.pop() ?? NOTHING;
    for (const batch of batches) await this.#observe(batch, {});
    const answer = await this.#observe(last, { missed: this.#missed, now });
    [this.#sent, this.#missed] = [end, false];
    return answer;
  }

  async #observe({ start, entries }: Batch, request: object): Promise<Answer> {
    const { folder, session } = this.log;
    const input = {
      ...(await this.host.where(folder)),
      request: json({ header: session.header, start, ...request }),
      entries,
    };
    return JSON.parse(await this.host.call("observe", input));
  }
}

export class Observer {
  readonly #feeds = new Map<Session, Feed>();

  constructor(
    private readonly ctx: Context,
    private readonly host: Host,
    private readonly logs: SessionLogs,
  ) {}

  mount(): void {
    const { ctx } = this;
    for (const session of ctx.sessions.list()) void this.#send(session);
    ctx.on("session/created", (session) => void this.#send(session));
    ctx.on("session/event", (session, { type }) => {
      if (type === "turn/end") void this.#send(session);
    });
    ctx.on("session/disposed", (session) => void this.#send(session).then(() => this.#feeds.delete(session)));

    // Both ends are awaited, so the files are fingerprinted before the next call can change them.
    ctx.on("tools/execute", async (execution, next) => {
      const session = execution.agent?.session;
      if (!session) return next();
      // Some providers reuse their ids for calls.
      const call = { id: randomUUID(), tool: execution.name, arguments: execution.arguments };
      await this.#send(session, { type: "call-started", call });
      let result: object = { isError: true };
      try {
        const ran = await next();
        result = { isError: ran.isError, value: execution.name === "bash" ? ran.value : undefined };
        return ran;
      } finally {
        await this.#send(session, { type: "call-ended", call, result });
      }
    });

    ctx.on("agent/turn-stopping", async ({ agent, signal }) => {
      const lastMessage = this.logs.of(agent.session).events.findLast(({ type }) => type === "assistant/message")?.data;
      const answer = await this.#send(agent.session, { type: "stopping", lastMessage });
      if (answer?.goOn && !signal.aborted) agent.steer(notice(answer.goOn));
    });

    ctx.on("domain/changed", ({ domain, key, value }) => {
      const session = domain === "message_feedback" && value ? ctx.sessions.get(key) : undefined;
      if (session) void this.#send(session, { type: "rated", items: (value as { items: unknown }).items });
    });
  }

  /** Resolves once all that has happened is recorded. */
  async settled(): Promise<void> {
    await Promise.all([...this.#feeds.keys()].map((session) => this.#send(session)));
  }

  async #send(session: Session, now?: object): Promise<Answer | undefined> {
    try {
      const feed = this.#feeds.get(session) ?? new Feed(this.host, this.logs.of(session));
      this.#feeds.set(session, feed);
      return await feed.send(now);
    } catch (error) {
      this.ctx.logger.warn("the ledger missed an event: %s", messageOf(error));
      return undefined;
    }
  }
}
