// The little of WASI that Rust's standard library needs: clocks, randomness, and somewhere to write a panic.
import { randomBytes } from "node:crypto";
import { LIMITS } from "./shared.js";

const MAX_RANDOM_BYTES = 4096n;

export class Wasi {
  #stderr = "";

  /** By interface name. Whatever else the component imports exists only to end the call that uses it. */
  imports(granted: Record<string, object>): Record<string, object> {
    const record = (bytes: Uint8Array) => {
      this.#stderr = (this.#stderr + Buffer.from(bytes).toString()).slice(0, LIMITS.MAX_PANIC_BYTES);
    };
    class OutputStream {
      checkWrite = () => BigInt(LIMITS.MAX_PANIC_BYTES);
      write = record;
      blockingWriteAndFlush = record;
      blockingFlush() {}
    }
    const interfaces: Record<string, object> = {
      ...granted,
      "wasi:cli/environment": { getEnvironment: () => [], getArguments: () => [] },
      "wasi:cli/stderr": { getStderr: () => new OutputStream() },
      "wasi:cli/terminal-stderr": { getTerminalStderr: () => undefined },
      "wasi:io/streams": { OutputStream },
      "wasi:clocks/monotonic-clock": { now: () => process.hrtime.bigint() },
      "wasi:clocks/wall-clock": { now: wallClock },
      "wasi:random/insecure-seed": { insecureSeed: () => [randomU64(), randomU64()] },
      "wasi:random/random": { getRandomU64: randomU64, getRandomBytes },
    };
    return new Proxy(interfaces, { get: (_, name: string) => closed(name, interfaces[name] ?? {}) });
  }

  panicMessage(): string {
    return this.#stderr.trim().split("\n").slice(0, 2).join(" ");
  }
}

function closed(name: string, members: object): object {
  return new Proxy(members, {
    get: (_, member: string) =>
      Reflect.get(members, member) ??
      function refuse() {
        throw new Error(`it may not use ${name}`);
      },
  });
}

function wallClock(): { seconds: bigint; nanoseconds: number } {
  const now = Date.now();
  return { seconds: BigInt(Math.floor(now / 1000)), nanoseconds: (now % 1000) * 1e6 };
}

function randomU64(): bigint {
  return randomBytes(8).readBigUInt64LE();
}

function getRandomBytes(length: bigint): Uint8Array {
  if (length > MAX_RANDOM_BYTES) throw new Error("it asked for too many random bytes");
  return randomBytes(Number(length));
}
