// The messages between the main thread and a worker.
import type { MessagePort } from "node:worker_threads";
import type { Checks, Failure, Models, Settings, WitError } from "./boundary.js";
import type { Machine } from "./machine.js";

export interface WorkerSetup {
  machine: Machine;
  /** The folder of the transpiled component. */
  component: string;
  /** Its core modules, by file name. They are compiled once for all workers. */
  modules: Map<string, WebAssembly.Module>;
  /** The worker cannot return to its event loop in the middle of a call, so answers come through a port of their own. */
  answers: MessagePort;
  /** Set to 1 when an answer is in the port. */
  answered: Int32Array;
}

export interface Order {
  job: string;
  input: object;
}

export interface Check {
  line: string;
  root: string;
  /** Where it starts, relative to the root. */
  folder: string;
  writable: string[];
  machine: Machine;
  settings: Settings["verification"];
}

/** What takes time, and so is done by the main thread while the worker blocks. */
interface Waits {
  pause: { request: { milliseconds: number }; answer: undefined };
  chat: { request: { body: string; timeoutMs: number }; answer: Models.Response };
  run: { request: Check; answer: Checks.Run };
}

export type Service = keyof Waits;
export type Ask = <Name extends Service>(name: Name, request: Waits[Name]["request"]) => Waits[Name]["answer"];
export type Services = {
  [Name in Service]?: (request: Waits[Name]["request"], signal: AbortSignal) => Promise<Waits[Name]["answer"]>;
};

export type Answer = { value: unknown } | { refusal: WitError };

export type Report =
  | { kind: "ask"; service: Service; request: never }
  | { kind: "done"; value: unknown }
  | { kind: "failed"; failure: Failure };
