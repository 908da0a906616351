// Runs a granted check in DSH's sandbox.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync } from "node:fs";
import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { type Checks, messageOf, Refusal } from "../host/boundary.js";
import type { Check, Services } from "../host/protocol.js";
import { CHECKS } from "../host/shared.js";
import { timerSafe } from "../host/thread.js";
import { splitCommandLine } from "../host/words.js";
import type { Sandbox } from "./api.js";
import { type Launch, tighten, writableParts } from "./bubblewrap.js";

/** Like a shell, bubblewrap reports signal N as exit code 128 + N. */
const SIGNAL_BASE = 128;
const LAST_SIGNAL = 31;
/** A process that has left the check's group may hold its output open. */
const OUTPUT_GRACE_MS = 1000;
const NO_SANDBOX = "without bubblewrap, DSH's sandbox leaves the network and your credentials open to a check";

export function checkServices(sandbox: Sandbox | undefined): Services {
  return {
    async run(check, signal) {
      const temp = await fs.mkdtemp(path.join(os.tmpdir(), "proctor-"));
      try {
        return await runConfined(sandbox, check, temp, signal);
      } catch (error) {
        throw error instanceof Refusal ? error : new Refusal({ tag: "not-started", val: messageOf(error) });
      } finally {
        await fs.rm(temp, { recursive: true, force: true });
      }
    },
  };
}

async function runConfined(sandbox: Sandbox | undefined, check: Check, temp: string, signal: AbortSignal) {
  const words = splitCommandLine(check.line);
  check.writable.forEach(writableParts);
  const cwd = await startingFolder(check);
  const waived = check.settings.allowUnsandboxed;
  const policy = { mode: waived ? "workspace-write" : "read-only", workspaceRoot: check.root };
  const confined = await sandbox?.confine(words, policy);
  const inBubblewrap = confined?.argv[0] === "bwrap";
  if (!inBubblewrap && !waived) throw new Refusal({ tag: "no-sandbox", val: NO_SANDBOX });

  const launch = inBubblewrap ? tighten(confined.argv, check, temp) : { argv: confined?.argv ?? words, files: [] };
  const run = await runToEnd(launch, cwd, check, temp, signal);
  const code = run.ending.tag === "exited" ? run.ending.val : 0;
  const lastLine = run.output.toString().trimEnd().split("\n").at(-1) ?? "";
  const complaints = confined?.runnerFailureRules.flatMap((rule) => rule.fatalSignatures) ?? [];
  if (code !== 0 && complaints.some((start) => lastLine.startsWith(start))) throw new Error(lastLine);
  if (inBubblewrap && code > SIGNAL_BASE && code <= SIGNAL_BASE + LAST_SIGNAL) {
    run.ending = { tag: "signalled", val: code - SIGNAL_BASE };
  }
  const writeRefusals = inBubblewrap ? ["read-only file system", "erofs"] : [];
  return { ...run, sandbox: confined ? "dsh" : "none", writeRefusals };
}

async function startingFolder({ root, folder }: Check): Promise<string> {
  const named = folder ? `${root}/${folder}` : root;
  if ((await fs.realpath(named).catch(() => undefined)) === named) return named;
  throw new Error(`--in ${folder}: it must be a folder in the workspace, and no link`);
}

async function runToEnd({ argv, files }: Launch, cwd: string, { settings }: Check, temp: string, signal: AbortSignal) {
  const [program = "", ...args] = argv;
  const inherited = CHECKS.environment.map((name) => [name, process.env[name]]);
  const env = { ...Object.fromEntries(inherited), TMPDIR: temp };
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe", ...files], detached: true });
  for (const descriptor of files) closeSync(descriptor);
  let output = Buffer.alloc(0);
  let truncated = false;
  const keepEnd = (bytes: Buffer) => {
    truncated ||= output.length + bytes.length > settings.maxCommandOutputBytes;
    output = Buffer.concat([output, bytes]).subarray(-settings.maxCommandOutputBytes);
  };
  const streams = [child.stdout, child.stderr].flatMap((stream) => stream?.on("data", keepEnd) ?? []);
  await once(child, "spawn");

  const timeout = AbortSignal.timeout(timerSafe(settings.commandTimeoutMs));
  const ending = await once(child, "exit", { signal: AbortSignal.any([signal, timeout]) }).then(
    ([code, killer]): Checks.Ending =>
      killer ? { tag: "signalled", val: os.constants.signals[killer as NodeJS.Signals] } : { tag: "exited", val: code },
    (): Checks.Ending => ({ tag: timeout.aborted ? "timed-out" : "cancelled" }),
  );
  killGroup(Number(child.pid));
  const grace = { signal: AbortSignal.timeout(OUTPUT_GRACE_MS) };
  await Promise.allSettled(streams.map((stream) => stream.closed || once(stream, "close", grace)));
  for (const stream of streams) stream.destroy();
  return { ending, output, truncated };
}

function killGroup(leader: number): void {
  try {
    process.kill(-leader, "SIGKILL");
  } catch {
    // Nothing was left of it.
  }
}
