// Puts each tool call to the guest, and lets it run only while the guest's approval of that very call still holds.
import { messageOf, type Settings } from "../host/boundary.js";
import type { Host } from "../host/host.js";
import { resolved } from "../host/machine.js";
import type { Adapter, Agent, ApprovalRequest, Context, Execution, GateResult } from "./api.js";
import { modelServices } from "./llm.js";
import { json, type SessionLog, type SessionLogs } from "./log.js";
import { notice } from "./messages.js";
import { PRESET } from "./preset.js";

const FAILURE_CODE = "CODEX_AUTO_REVIEW_FAILED";

interface ReviewResponse {
  reason: string;
  /** The sandbox mode that this one call may have. */
  escalation?: string;
  stopTurn: boolean;
  /** Set where nobody is there to answer a prompt. */
  insteadOfAsking?: string;
  decision: { outcome: "allow" | "deny" | "ask"; failureCode?: string; diagnostics: object };
}

interface Approval {
  execution: Execution;
  log: SessionLog;
  revision: number;
  movedTo: string | undefined;
  escalation: string | undefined;
  /** The call is past the gate, so a request for approval can only come from its own tool. */
  running: boolean;
}

/** Denies every call while the real gate is not mounted, since without it nobody knows which are to be reviewed. */
export class FallbackGate {
  #suspended = false;

  constructor(
    ctx: Context,
    private cause: () => string,
  ) {
    const denial = () => ({ kind: "deny", reason: failed(this.cause()).reason });
    ctx.on("tools/pre-execute", async (_, next) => (this.#suspended ? next() : denial()), { prepend: true });
  }

  /** Returns the function that makes it deny again. */
  suspend(): () => void {
    this.#suspended = true;
    return () => {
      this.#suspended = false;
    };
  }

  fail(error: unknown): undefined {
    this.cause = () => `Proctor could not start: ${messageOf(error)}`;
    console.error(`proctor: every tool call is denied. ${this.cause()}`);
  }
}

export class Gate {
  readonly #unloading = new AbortController();
  /** By execution token, from the review until the result. */
  readonly #approvals = new Map<symbol, Approval>();

  constructor(
    private readonly ctx: Context,
    private readonly adapter: Adapter,
    private readonly host: Host,
    private readonly logs: SessionLogs,
  ) {}

  mount(): void {
    const { ctx } = this;
    ctx.effect(() => () => this.#unloading.abort());
    ctx.on("tools/pre-execute", (execution, next) => this.#decide(execution, next), { prepend: true });
    ctx.tools.guard((execution) => this.#objection(execution));
    // DSH skips its guards when another plugin's denial is malformed, and time may have passed since they ran.
    ctx.on("tools/execute", async (execution, next) => {
      const objection = this.#objection(execution);
      if (objection) throw new Error(objection);
      const approval = this.#approvals.get(execution.token);
      if (approval) approval.running = true;
      return next();
    });
    ctx.on("approval/request", async (request, next) => (this.#escalates(request) ? "allowed-once" : next()), {
      prepend: true,
    });
    ctx.on("tools/result", (execution) => void this.#approvals.delete(execution.token));
  }

  async #decide(execution: Execution, next: () => Promise<GateResult>): Promise<GateResult> {
    const { agent } = execution;
    const log = agent && this.logs.of(agent.session);
    if (!agent || !log || !isReviewed(log)) return next();

    const revision = revisionOf(log);
    // This comes before `movedTo` is read, because DSH moves a session whose folder is gone.
    const cwd = resolved(await this.adapter.workingDirectory(agent, execution.signal));
    const { movedTo } = log;
    const response = await this.#review(execution, agent, log, cwd).catch(failed);
    const { reason, escalation, stopTurn, insteadOfAsking, decision } = response;
    this.#announce(execution, log, decision);
    if (decision.outcome === "deny") {
      this.#tellProgramsAgent(execution, reason);
      if (stopTurn) agent.cancel({ kind: "hook", reason }, { keepInbox: true });
      // A denial without a reason would run the tool.
      return { kind: "deny", reason };
    }

    this.#approvals.set(execution.token, { execution, log, revision, movedTo, escalation, running: false });
    const others = await next();
    if (others.kind !== "allow" && others.kind !== "ask") {
      return { ...others, kind: "deny", reason: others.reason ?? "another plugin refused this call" };
    }
    const objection = this.#objection(execution);
    if (objection) return { kind: "deny", reason: objection };
    if (others.kind === "ask" && insteadOfAsking) return { kind: "deny", reason: insteadOfAsking };
    if (decision.outcome === "allow") return others;
    this.#tellProgramsAgent(execution, reason);
    return { kind: "ask", reason: [reason, others.reason].filter(Boolean).join("\n") };
  }

  async #review(execution: Execution, agent: Agent, log: SessionLog, cwd: string): Promise<ReviewResponse> {
    const { callId, rootCallId, name } = execution;
    const signal = AbortSignal.any([execution.signal, this.#unloading.signal]);
    const tool = execution.schema ?? this.ctx.tools.get(name, agent);
    const schema = tool && { name: tool.name, description: tool.description, parameters: tool.parameters };
    const call = json({ callId, rootCallId, name, arguments: execution.arguments, schema, cwd });
    const current = agent.session.requestHeader()?.config;
    const indexes = await Promise.all(log.lineage.map((session) => session.index()));
    const where = await this.host.where(log.folder);

    const { review }: Settings = JSON.parse(where.settings);
    const [provider, model] = [review.reviewerProvider ?? current?.provider, review.reviewerModel ?? current?.model];
    const route = provider && model ? ({ protocol: "openai", provider, name: model } as const) : undefined;
    const services =
      route && modelServices(this.ctx.llm, this.adapter, { provider: route.provider, model: route.name });
    const options = { services, signal, extraTimeMs: review.reviewTimeoutMs };
    return JSON.parse(await this.host.call("review", { ...where, call, indexes, route }, options));
  }

  /** Why a call may not run now, though no listener has denied it. */
  #objection(execution: Execution): string | undefined {
    const lapse = this.#lapse(execution);
    const reason = lapse && failed(lapse).reason;
    if (reason) this.#tellProgramsAgent(execution, reason);
    return reason;
  }

  #lapse({ token, agent, signal }: Execution): string | undefined {
    const approval = this.#approvals.get(token);
    if (!approval) return agent && isReviewed(this.logs.of(agent.session)) ? "it was not reviewed" : undefined;
    if (signal.aborted) return "it was cancelled";
    if (this.#unloading.signal.aborted) return "Proctor is unloading";
    if (approval.revision !== revisionOf(approval.log))
      return "the instructions or permissions changed during its review";
    if (approval.movedTo !== approval.log.movedTo) return "the working directory changed during its review";
    return undefined;
  }

  /** Whether this is the reviewed call asking, for the first time, for the sandbox mode that was reviewed. */
  #escalates({ agent, callId, reason }: ApprovalRequest): boolean {
    const [approval, twin] = [...this.#approvals.values()].filter(
      ({ execution }) => execution.agent?.session.id === agent.session.id && execution.callId === callId,
    );
    if (twin || !approval?.running || !approval.escalation || this.#lapse(approval.execution)) return false;
    if (!reason?.startsWith(`escalate sandbox to ${approval.escalation}:`)) return false;
    approval.escalation = undefined;
    return true;
  }

  /** Emitted and never logged: DSH refuses to load a log that holds an event of a type unknown to it. */
  #announce({ callId, rootCallId, name }: Execution, log: SessionLog, decision: ReviewResponse["decision"]): void {
    const identity = { sessionId: log.session.id, rootSessionId: log.lineage[0]?.session.id, callId, rootCallId };
    try {
      this.ctx.emit(`${PRESET}/decision`, { ...identity, toolName: name, ...decision });
    } catch (error) {
      this.ctx.logger.warn("a listener for decisions failed: %s", messageOf(error));
    }
  }

  /** A `run_code` program can catch the error of one of its calls, so the agent is told apart from it. */
  #tellProgramsAgent({ parent, agent, name }: Execution, reason: string): void {
    const text = `Proctor did not approve your program's call to ${JSON.stringify(name)}. ${reason}`;
    if (parent) agent?.inject(notice(this.adapter, text));
  }
}

/** A sub-agent has no preset of its own. One whose parent cannot be found is reviewed, to be safe. */
function isReviewed(log: SessionLog): boolean {
  if (log.parent) return isReviewed(log.parent);
  return log.session.header.origin === "subagent" || log.preset === PRESET;
}

function revisionOf(log: SessionLog): number {
  return log.lineage.reduce((sum, { revision }) => sum + revision, 0);
}

/** The answer where the guest gave none. Nothing turns it into a question. */
function failed(cause: unknown): ReviewResponse {
  const reason = `${FAILURE_CODE}: the call did not run, and no judgement stands on it: ${messageOf(cause)}.`;
  return { reason, stopTurn: false, decision: { outcome: "deny", failureCode: FAILURE_CODE, diagnostics: {} } };
}
