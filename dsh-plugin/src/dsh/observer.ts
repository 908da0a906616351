// Shows the ledger what sessions do. Its own failures never stop the agent: they are recorded as a gap.
import { randomUUID } from "node:crypto";
import { messageOf } from "../host/boundary.js";
import type { Host } from "../host/host.js";
import { resolved } from "../host/machine.js";
import type { Adapter, Context, Session } from "./api.js";
import { type Batch, json, type SessionLog, type SessionLogs } from "./log.js";
import { notice } from "./messages.js";
import { tellPerson } from "./outcome-command.js";

interface Answer {
  /** What the guest needs to read on from here. The host only hands it back. */
  position: unknown;
  /** What the finish gate tells the agent. */
  forAgent?: string;
  /** The verdict on a turn, for the person. */
  forPerson?: string;
}

/** One session's way into the ledger, one request at a time. */
class Feed {
  #queue: Promise<unknown> = Promise.resolve();
  /** How many of the log's events are recorded. */
  #sent = 0;
  #missed = false;
  #position: unknown;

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
    for (const batch of this.log.batches(this.#sent, history)) await this.#observe(batch, { replay: true });
    const end = events.length;
    if (this.#sent === end && !now && !this.#missed) return undefined;
    const batches = [...this.log.batches(this.#sent, end)];
    const last = batches.pop() ?? { start: end, entries: [] };
    for (const batch of batches) await this.#observe(batch, {});
    const answer = await this.#observe(last, { missed: this.#missed, now });
    this.#missed = false;
    return answer;
  }

  async #observe({ start, entries }: Batch, request: object): Promise<Answer> {
    const { folder, header } = this.log;
    const input = {
      ...(await this.host.where(folder)),
      request: json({ header, start, position: this.#position, ...request }),
      entries,
    };
    const answer: Answer = JSON.parse(await this.host.call("observe", input));
    [this.#sent, this.#position] = [start + entries.length, answer.position];
    return answer;
  }
}

export class Observer {
  readonly #feeds = new Map<Session, Feed>();

  constructor(
    private readonly ctx: Context,
    private readonly adapter: Adapter,
    private readonly host: Host,
    private readonly logs: SessionLogs,
  ) {}

  mount(): void {
    const { ctx, adapter } = this;
    for (const session of ctx.sessions.list()) void this.#send(session);
    ctx.on("session/created", (session) => void this.#send(session));
    ctx.on("session/event", (session, { type }) => {
      if (type === "turn/end") void this.#send(session);
    });
    ctx.on("session/disposed", (session) => void this.#send(session).then(() => this.#feeds.delete(session)));

    // Both ends are awaited, so the files are fingerprinted before the next call can change them.
    ctx.on("tools/execute", async (execution, next) => {
      const { agent } = execution;
      if (!agent) return next();
      const { session } = agent;
      // If the folder is gone, the call goes on, and its tool reports that.
      const cwd = await adapter.workingDirectory(agent).then(resolved, () => "/");
      // Some providers reuse their ids for calls.
      const call = { id: randomUUID(), tool: execution.name, arguments: execution.arguments, cwd };
      const started = await this.#send(session, { type: "call-started", call });
      if (started?.forAgent) agent.inject(notice(adapter, started.forAgent));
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
      const log = this.logs.of(agent.session);
      const reply = log.events.findLast(({ type }) => type === "assistant/message");
      const children = ctx.sessions.list().map((session) => this.logs.of(session));
      const backgroundWork = log.hasRunningJob || children.some((child) => child.parent === log && !child.idle);
      const answer = await this.#send(agent.session, {
        type: "stopping",
        lastReply: reply && json(reply),
        backgroundWork,
      });
      if (answer?.forAgent && !signal.aborted) agent.steer(notice(adapter, answer.forAgent));
      if (answer?.forPerson) tellPerson(ctx, agent.session, answer.forPerson);
    });

    adapter.onRatings((session, items) => void this.#send(session, { type: "rated", items }));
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
