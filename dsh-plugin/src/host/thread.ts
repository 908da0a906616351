// The main thread's side of one worker, with its watchdog.
import { MessageChannel, Worker } from "node:worker_threads";
import { CallFailed, messageOf, Refusal } from "./boundary.js";
import type { Answer, Order, Report, Service, Services, WorkerSetup } from "./protocol.js";

/** A cancelled guest gets this long to give back its place in the reviewer's queue. */
const CANCEL_GRACE_MS = 2000;

export interface Supervision {
  timeLimitMs: number;
  services: Services;
  signal: AbortSignal;
}

export class Thread {
  /** False once the worker has trapped, hung or been stopped. */
  usable = true;
  readonly #worker: Worker;
  readonly #channel = new MessageChannel();
  readonly #answered = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));

  constructor(shared: Omit<WorkerSetup, "answers" | "answered">) {
    const workerData: WorkerSetup = { ...shared, answers: this.#channel.port2, answered: this.#answered };
    this.#worker = new Worker(new URL("./worker.js", import.meta.url), {
      workerData,
      transferList: [this.#channel.port2],
      env: {},
      // Node 22 calls node:sqlite experimental, and would say so in each worker.
      execArgv: ["--no-warnings"],
    });
    this.#worker.on("error", () => this.stop()).unref();
  }

  /** Settles by the time limit, whatever the guest does. A running check is not charged to the guest. */
  async run(order: Order, { timeLimitMs, services, signal }: Supervision): Promise<unknown> {
    const { promise, resolve, reject } = Promise.withResolvers();
    const ended = new AbortController();
    const fail = (cause: string) => {
      this.stop();
      reject(new CallFailed({ code: "unknown", message: `the component was stopped: ${cause}` }));
    };

    let deadline = performance.now() + timeLimitMs;
    let watchdog: NodeJS.Timeout | undefined;
    const watch = () => {
      clearTimeout(watchdog);
      if (ended.signal.aborted) return;
      if (signal.aborted) deadline = Math.min(deadline, performance.now() + CANCEL_GRACE_MS);
      const cause = signal.aborted ? "it was cancelled" : `it ran past its deadline of ${timeLimitMs} ms`;
      watchdog = setTimeout(fail, timerSafe(deadline - performance.now()), cause);
    };

    const onReport = async (report: Report) => {
      if (report.kind === "done") return resolve(report.value);
      if (report.kind === "failed") return reject(new CallFailed(report.failure));
      const start = performance.now();
      if (report.service === "run") clearTimeout(watchdog);
      try {
        this.#answer(await serve(services, report.service, report.request, AbortSignal.any([signal, ended.signal])));
      } catch (error) {
        return fail(messageOf(error));
      }
      if (report.service === "run") deadline += performance.now() - start;
      watch();
    };
    const onError = (error: unknown) => fail(messageOf(error));

    this.#worker.on("message", onReport).on("error", onError).postMessage(order);
    signal.addEventListener("abort", watch, { signal: ended.signal });
    watch();
    try {
      return await promise;
    } finally {
      ended.abort();
      clearTimeout(watchdog);
      this.#worker.off("message", onReport).off("error", onError).unref();
    }
  }

  stop(): void {
    this.usable = false;
    void this.#worker.terminate();
  }

  #answer(answer: Answer): void {
    this.#channel.port1.postMessage(answer);
    Atomics.store(this.#answered, 0, 1);
    Atomics.notify(this.#answered, 0);
  }
}

async function serve(services: Services, name: Service, request: never, signal: AbortSignal): Promise<Answer> {
  const service = services[name];
  if (!service) throw new Error(`this job has no \`${name}\``);
  try {
    return { value: await service(request, signal) };
  } catch (error) {
    if (error instanceof Refusal) return { refusal: error.payload };
    throw error;
  }
}

/** A timer that is set for longer than 24 days fires at once. */
export function timerSafe(milliseconds: number): number {
  return Math.min(Math.max(milliseconds, 0), 2 ** 31 - 1);
}
