// A worker's entry point: it runs one job at a time, and blocks while the main thread waits on its behalf.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { type Failure, type Proctor, Refusal } from "./boundary.js";
import { Database } from "./capabilities/database.js";
import { capabilities, type Jobs, jobs } from "./jobs.js";
import type { Answer, Ask, Order, Report, WorkerSetup } from "./protocol.js";
import { Wasi } from "./wasi.js";

type Instantiate = (module: (name: string) => WebAssembly.Module | undefined, imports: object) => Proctor;

const main = parentPort as MessagePort;
const { machine, component, modules, answers, answered } = workerData as WorkerSetup;
const bindings = pathToFileURL(path.join(component, "proctor.mjs")).href;
const { instantiate }: { instantiate: Instantiate } = await import(bindings);
const schema = fs.readFileSync(path.join(component, "store.sql"), "utf8");
const access = JSON.parse(fs.readFileSync(path.join(component, "store-access.json"), "utf8"));

// The bindings call this for each instance, and discard the result. Where Node lacks it, each failed call takes 4 ms.
(WebAssembly as { promising?: unknown }).promising ??= (call: unknown) => call;

const ask: Ask = (service, request) => {
  Atomics.store(answered, 0, 0);
  main.postMessage({ kind: "ask", service, request });
  Atomics.wait(answered, 0, 0);
  const answer: Answer = receiveMessageOnPort(answers)?.message;
  if ("refusal" in answer) throw new Refusal(answer.refusal);
  return answer.value as never;
};

function perform({ job, input }: Order): Report {
  const wasi = new Wasi();
  const database = new Database(machine.state, schema);
  try {
    const guest = instantiate((name) => modules.get(name), wasi.imports(capabilities));
    return { kind: "done", value: jobs({ machine, database, access, ask, guest })[job as keyof Jobs](input as never) };
  } catch (thrown) {
    // The bindings throw an export's `err` as the bare record.
    if (!(thrown instanceof Error)) return { kind: "failed", failure: thrown as Failure };
    // A trap ends the worker too, which the main thread replaces.
    throw new Error(wasi.panicMessage() || thrown.message);
  } finally {
    database.close();
  }
}

main.on("message", (order: Order) => main.postMessage(perform(order)));
