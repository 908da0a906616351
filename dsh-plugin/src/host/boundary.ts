// The WIT package's types, the settings that this host enforces, and the errors that cross the boundary.
import type { CommandError } from "../../generated/interfaces/proctor-guard-checks.js";
import type { FileError } from "../../generated/interfaces/proctor-guard-files.js";
import type { ModelError } from "../../generated/interfaces/proctor-guard-models.js";
import type { StoreError } from "../../generated/interfaces/proctor-guard-records.js";
import type { Failure } from "../../generated/interfaces/proctor-guard-types.js";

export type * as Checks from "../../generated/interfaces/proctor-guard-checks.js";
export type * as Files from "../../generated/interfaces/proctor-guard-files.js";
export type * as Human from "../../generated/interfaces/proctor-guard-human.js";
export type * as Models from "../../generated/interfaces/proctor-guard-models.js";
export type * as Records from "../../generated/interfaces/proctor-guard-records.js";
export type { Context, Failure, Reply } from "../../generated/interfaces/proctor-guard-types.js";
export type { Proctor } from "../../generated/proctor.js";

/** As `tools.read-settings` returns them. The keys that only the guest reads are left out. */
export interface Settings {
  review: {
    reviewTimeoutMs: number;
    maxInputBytes: number;
    policyFile: string | null;
    readRoots: string[];
    autoEnableNewSessions: boolean;
    reviewerProvider: string | null;
    reviewerModel: string | null;
  };
  verification: {
    autoRun: boolean;
    workspaces: string[];
    commandTimeoutMs: number;
    maxCommandOutputBytes: number;
    commands: string[];
    verifiers: Record<string, { command: string; writable: string[] }>;
    allowUnsandboxed: boolean;
  };
}

export type WitError = FileError | StoreError | ModelError | CommandError | Failure;

/** Thrown by a capability, it is the `err` of the guest's result. Anything else that is thrown ends the call. */
export class Refusal extends Error {
  constructor(readonly payload: WitError) {
    super(JSON.stringify(payload));
  }
}

/** A call could not do its job. It is never a verdict. */
export class CallFailed extends Error {
  readonly code: string;

  constructor({ code, message }: Failure) {
    super(message);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT` or the like of a system error. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}
