// `ctx.outcomeLoop`: the ledger for other plugins, under the method names of dsh-outcome-loop.
import { CallFailed, type Failure, messageOf } from "../host/boundary.js";
import type { Context } from "./api.js";
import type { Ledger } from "./ledger.js";
import type { SessionLogs } from "./log.js";
import type { Verifier } from "./verifiers.js";

export type Result = { ok: true; value: unknown } | { ok: false; error: Failure };

interface Placed {
  sessionId?: string;
  workspaceRoot?: string;
}

interface About {
  contractId: string;
}

export function outcomeLoop(ctx: Context, logs: SessionLogs, ledger: Ledger) {
  const named = new Set([process.cwd()]);

  const inPlace =
    (method: string) =>
    (input: Placed = {}) =>
      settle(async () => {
        const { workspaceRoot, sessionId } = input;
        const session = sessionId ? ctx.sessions.get(sessionId) : undefined;
        const folder = workspaceRoot ?? (sessionId ? session && logs.of(session).folder : process.cwd());
        if (!folder)
          throw new CallFailed({ code: "invalid-input", message: "no such session is open: give workspaceRoot" });
        named.add(folder);
        return ledger.api(folder, { ...input, method });
      });

  /** A contract's id does not say where it is, so each workspace that this DSH has open is asked. */
  const wherever = (use: (folder: string) => Promise<unknown>) =>
    settle(async () => {
      for (const folder of new Set([...ctx.sessions.list().map((session) => logs.of(session).folder), ...named])) {
        try {
          return await use(folder);
        } catch (error) {
          if (!(error instanceof CallFailed && error.code === "contract-not-found")) throw error;
        }
      }
      throw new CallFailed({ code: "contract-not-found", message: "no open workspace has this contract" });
    });
  const about = (method: string) => (input: About & Record<string, unknown>) =>
    wherever((folder) => ledger.api(folder, { ...input, method }));

  return {
    createContract: inPlace("createContract"),
    createOrGetContract: inPlace("createOrGetContract"),
    listContracts: inPlace("listContracts"),
    getContract: (contractId: string) => about("getContract")({ contractId }),
    reviseContract: (ref: About, patch: object) => about("reviseContract")({ ...ref, patch }),
    addCriterion: (contractId: string, criterion: object) => about("addCriterion")({ contractId, criterion }),
    recordEvidence: about("recordEvidence"),
    recordDecisionEvidence: about("recordDecisionEvidence"),
    registerVerifier: (verifier: Verifier) => ledger.verifiers.register(verifier),
    verify: ({ contractId, signal }: About & { signal?: AbortSignal }) =>
      wherever(async (folder) =>
        JSON.parse((await ledger.run(folder, ["verify", "--json", "--", contractId], signal)).stdout),
      ),
    setDisposition: about("setDisposition"),
    getOutcome: (contractId: string) => about("getOutcome")({ contractId }),
    previewExport: about("previewExport"),
    exportJsonl: about("exportJsonl"),
    listExports: (contractId: string) => about("listExports")({ contractId }),
    deleteOutcome: about("deleteOutcome"),
  };
}

async function settle(work: () => Promise<unknown>): Promise<Result> {
  try {
    return { ok: true, value: await work() };
  } catch (error) {
    return {
      ok: false,
      error: { code: error instanceof CallFailed ? error.code : "unknown", message: messageOf(error) },
    };
  }
}
