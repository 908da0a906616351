// Verifiers that other plugins register for `custom` criteria. The guest says which of them may run.
import { messageOf, type Settings } from "../host/boundary.js";
import { timerSafe } from "../host/thread.js";

export interface Verifier {
  id: string;
  executesCommands?: boolean;
  networkAccess?: boolean;
  run(input: object, signal: AbortSignal): Promise<{ fact: unknown }>;
}

/** The guest's answer to `planVerifiers`: the criteria that evidence cannot settle and a verifier could. */
export interface Plan {
  contractId: string;
  revision: number;
  workspaceRoot: string;
  fingerprint: string | null;
  due: {
    criterion: { id: string; specification: { providerId: string; params: unknown } };
    /** The gate that is closed, if one is. */
    refusal: string | null;
  }[];
}

export class Verifiers {
  readonly #registered = new Map<string, Verifier>();

  /** Returns the function that removes it again. */
  register(verifier: Verifier): () => void {
    if (this.#registered.has(verifier.id)) throw new Error(`the verifier ${verifier.id} is already registered`);
    this.#registered.set(verifier.id, verifier);
    return () => void this.#registered.delete(verifier.id);
  }

  /** Runs what `verify` may run of the contract, and records each result. Returns why any gave none. */
  async runDue(
    contractId: string | undefined,
    api: (request: object) => Promise<unknown>,
    { commandTimeoutMs, maxCommandOutputBytes }: Settings["verification"],
    cancelled?: AbortSignal,
  ): Promise<string[]> {
    if (this.#registered.size === 0) return [];
    const verifiers = [...this.#registered.values()].map(({ id, executesCommands, networkAccess }) => ({
      id,
      needsSandbox: Boolean(executesCommands || networkAccess),
    }));
    const plan = (await api({ method: "planVerifiers", contractId, verifiers })) as Plan | null;
    if (!plan) return [];

    const { due, workspaceRoot, ...before } = plan;
    const config = { commandTimeoutMs, maxCommandOutputBytes };
    const problems = [];
    for (const { criterion, refusal } of due) {
      const { providerId, params } = criterion.specification;
      try {
        if (refusal) throw new Error(refusal);
        const timeout = AbortSignal.timeout(timerSafe(commandTimeoutMs));
        const signal = AbortSignal.any([timeout, ...(cancelled ? [cancelled] : [])]);
        const fact = await this.#run(providerId, { criterion, workspaceRoot, config, params }, signal);
        await api({ method: "recordVerifierResult", ...before, criterionId: criterion.id, fact });
      } catch (error) {
        problems.push(`The verifier ${providerId} gave no result: ${messageOf(error)}`);
      }
    }
    return problems;
  }

  /** Ends with the signal, even if the verifier ignores it. */
  async #run(id: string, input: object, signal: AbortSignal): Promise<unknown> {
    signal.throwIfAborted();
    const aborted = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    return (await Promise.race([aborted, this.#registered.get(id)?.run(input, signal)]))?.fact;
  }
}
