// Which job gets which capabilities. This runs in a worker.
import type { Context, Models, Proctor, Settings } from "./boundary.js";
import { Commands } from "./capabilities/commands.js";
import type { Database } from "./capabilities/database.js";
import { Model } from "./capabilities/model.js";
import { type JobKind, Store, type StoreAccess } from "./capabilities/store.js";
import { Typed } from "./capabilities/typed.js";
import { ReviewWorkspace, Workspace } from "./capabilities/workspace.js";
import { contextOf, type Machine } from "./machine.js";
import type { Ask } from "./protocol.js";

/** The folder that a job is about, and the settings as JSON. */
export interface Where {
  folder: string;
  settings: string;
}

export interface Resources {
  machine: Machine;
  database: Database;
  access: StoreAccess;
  ask: Ask;
  /** A new instance, so that no state and no handle outlives a call. */
  guest: Proctor;
}

export const capabilities = {
  "proctor:guard/checks": { Commands },
  "proctor:guard/files": { ReviewWorkspace, Workspace },
  // This host runs no git, so it never lends one.
  "proctor:guard/history": { BaseCommit: class {} },
  "proctor:guard/human": { Typed },
  "proctor:guard/models": { Model },
  "proctor:guard/records": { Store },
};

export type Jobs = ReturnType<typeof jobs>;

export function jobs({ machine, database, access, ask, guest }: Resources) {
  const place = ({ folder, settings }: Where): [Context, Settings] => [
    contextOf(machine, folder, settings),
    JSON.parse(settings),
  ];
  const forLedger = (context: Context, job: JobKind) =>
    [new Workspace(context), new Store(database, access, job)] as const;

  return {
    readSettings: (input: { toml: string; overrides: string }) => guest.tools.readSettings(input.toml, input.overrides),

    index: (input: { index?: string; entries: string[] }) => guest.dsh.index(input.index, input.entries),

    review(input: Where & { call: string; indexes: string[]; route?: Models.Route }) {
      const [context, { review }] = place(input);
      const workspace = new ReviewWorkspace(context, review.readRoots, review.policyFile);
      const store = new Store(database, access, "review");
      const model = input.route && new Model(input.route, review.maxInputBytes, ask);
      return guest.dsh.review(context, input.call, input.indexes, workspace, store, model);
    },

    observe(input: Where & { request: string; entries: string[] }) {
      const [context] = place(input);
      return guest.dsh.observe(context, input.request, input.entries, ...forLedger(context, "observe"));
    },

    verify(input: Where & { words: string[] }) {
      const [context, { verification }] = place(input);
      const commands = Commands.ifTrusted(context, verification, database, ask);
      return guest.ledger.verify(context, input.words, ...forLedger(context, "verify"), commands);
    },

    verb(input: Where & { words: string[] }) {
      const [context] = place(input);
      const typed = new Typed(input.words, context, database);
      return guest.ledger.verb(context, input.words, ...forLedger(context, "verb"), typed);
    },

    api(input: Where & { request: string }) {
      const [context] = place(input);
      return guest.dsh.api(context, input.request, ...forLedger(context, "verb"));
    },
  };
}
