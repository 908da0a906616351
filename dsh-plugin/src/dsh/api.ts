// The part of DSH 0.2 that this plugin uses. It imports none of DSH's packages, whose exports change between versions.

export interface SessionEvent {
  readonly type: string;
  readonly seq: number;
  readonly data: Readonly<Record<string, unknown>>;
}

export interface Session {
  readonly id: string;
  readonly header: { readonly cwd?: string; readonly parentSession?: string; readonly origin?: string };
  /** How many events a fork copied from its source. */
  readonly inheritedEventCount?: number;
  snapshotEvents?(): readonly SessionEvent[];
  append(type: string, data: object): void;
  requestHeader(): { readonly config: ModelRoute } | undefined;
}

export interface ModelRoute {
  readonly provider: string;
  readonly model: string;
}

export type Block =
  | { type: "text" | "reasoning"; text: string }
  | { type: "tool-call"; id: string; name: string; arguments: string }
  | { type: "tool-result"; toolCallId: string; content: Block[] };

export interface Message {
  id: string;
  role: "user" | "assistant" | "tool";
  toolCallId?: string;
  content: Block[];
  source: { kind: string; [detail: string]: unknown };
}

export interface Agent {
  readonly session: Session;
  cancel(cause: { kind: "hook"; reason: string }, options: { keepInbox: boolean }): void;
  inject(message: Message): void;
  steer(message: Message): void;
}

export interface ToolSchema {
  readonly name: string;
  readonly description: string;
  readonly parameters: object;
}

export interface Execution {
  readonly token: symbol;
  readonly callId: string;
  readonly rootCallId: string;
  readonly name: string;
  readonly arguments: unknown;
  readonly agent?: Agent;
  readonly signal: AbortSignal;
  /** Set on a call by a `run_code` program. */
  readonly parent?: symbol;
  readonly schema?: ToolSchema;
}

export interface ToolResult {
  readonly isError: boolean;
  readonly value?: unknown;
}

export interface GateResult {
  readonly kind: string;
  readonly reason?: string;
}

export interface ApprovalRequest {
  readonly agent: Agent;
  readonly callId?: string;
  readonly reason?: string;
}

export interface PresetSpec {
  readonly sandbox: string;
  readonly approval: string;
}

export interface Presets {
  /** Private to DSH, which has no public way to add a preset. */
  presets: Record<string, PresetSpec>;
  readonly names: readonly string[];
  catalog?(): { defaultOptions: { value: string }[] };
  current(session: Session): string;
  set(session: Session, name: string): void;
}

export interface LlmRequest extends ModelRoute {
  system: string;
  messages: Message[];
  tools: ToolSchema[];
  signal: AbortSignal;
}

export interface LlmFailure {
  code: string;
  message: string;
  status?: number;
  providerRetryAfterMs?: number;
}

export interface LlmUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
}

export type LlmChunk =
  | { type: "block-end"; block: Block }
  | { type: "usage"; usage: LlmUsage }
  | { type: "finish"; reason: { kind: string; failure?: LlmFailure }; replayState?: unknown }
  | { type: "text-delta" | "reasoning-delta" | "tool-call-delta"; text?: string; argumentsDelta?: string }
  | { type: "block-start" };

export interface Llm {
  stream(request: LlmRequest): AsyncIterable<LlmChunk>;
}

export interface Confined {
  argv: string[];
  /** How the sandbox's own complaints start. */
  runnerFailureRules: { fatalSignatures: string[] }[];
}

export interface Sandbox {
  confine(argv: readonly string[], policy: { mode: string; workspaceRoot: string }): Promise<Confined>;
}

export interface Command {
  name: string;
  description: string;
  input: { hint: string };
  recordInput: boolean;
  handler(call: { agent: Agent; rawInput: string; signal: AbortSignal }): Promise<{ kind: string; text: string }>;
}

export interface TelemetryRecord {
  readonly body?: SessionEvent["data"];
}

/** The fields that DSH adds to each request to DeepSeek. */
export interface RequestExtensions {
  prepare(request: object): Promise<{ fields: { dsh_session_log?: { events: SessionEvent[] } } }>;
}

/** Saves the settings page's changes in the profile. */
export interface ConfigEditor {
  edit(row: object, change: (...configs: object[]) => { defaultPreset?: string }): Promise<void>;
}

/** What differs between the versions of DSH. */
export interface Adapter {
  /** Copies the whole log, so it is not for use on each call. */
  events(session: Session): readonly SessionEvent[];
  inheritedEvents(session: Session): number;
  preset(session: Session): string;
  /** The folder in which the agent's next call starts. */
  workingDirectory(agent: Agent, signal?: AbortSignal): Promise<string>;
  readonly pluginSource: Message["source"];
  toolAnswer(toolCallId: string, content: Block[]): Pick<Message, "role" | "toolCallId" | "content">;
  /** Reports all of a session's ratings at each change, where the log does not hold them. */
  onRatings(listener: (session: Session, items: unknown) => void): void;
}

interface Events {
  "session/created"(session: Session): void;
  "session/disposed"(session: Session): void;
  "session/event"(session: Session, event: SessionEvent): void;
  "tools/pre-execute"(execution: Execution, next: () => Promise<GateResult>): Promise<GateResult>;
  "tools/execute"(execution: Execution, next: () => Promise<ToolResult>): Promise<ToolResult>;
  "tools/result"(execution: Execution): void;
  "approval/request"(request: ApprovalRequest, next: () => Promise<string>): Promise<string>;
  "agent/turn-stopping"(stop: { agent: Agent; turn: number; signal: AbortSignal }): Promise<void>;
  "session-telemetry/record"(record: TelemetryRecord, next: () => TelemetryRecord): TelemetryRecord;
}

/** A Cordis context. What is registered through it is removed when the plugin unloads. */
export interface Context {
  readonly sessions: { get(id: string): Session | undefined; list(): Session[] };
  readonly tools: {
    get(name: string, agent: Agent): ToolSchema | undefined;
    guard(check: (execution: Execution) => string | undefined): void;
  };
  readonly permissionPresets: Presets;
  readonly llm: Llm;
  readonly commands: { register(command: Command): void };
  readonly configEditor: ConfigEditor;
  readonly deepseekLlmApiExtensions: RequestExtensions;
  readonly root: { readonly fiber: { readonly state: number } };
  readonly logger: { warn(format: string, text: string): void };
  get(service: "sandbox"): Sandbox | undefined;
  get(service: "workingDirectory"): { ensure(agent: Agent, signal?: AbortSignal): Promise<string> } | undefined;
  get(service: string): object | undefined;
  provide(service: string, value: object): void;
  inject(services: readonly string[], apply: (ctx: Context) => void): PromiseLike<unknown>;
  on<Name extends keyof Events>(name: Name, listener: Events[Name], options?: { prepend: boolean }): void;
  emit(name: string, payload?: object): void;
  effect(start: () => () => unknown): void;
}
