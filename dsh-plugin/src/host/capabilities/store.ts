import { type Records, Refusal } from "../boundary.js";
import { LIMITS } from "../shared.js";
import { bytesOf, type Database } from "./database.js";

export type JobKind = "review" | "observe" | "verify" | "verb";

/** The content of `store-access.json`. */
export type StoreAccess = Record<JobKind, { write: string[]; delete: string[] }>;

/** The store as one job sees it: all of it can be read, and only that job's tables changed. */
export class Store implements Records.Store {
  constructor(
    private readonly database: Database,
    private readonly access: StoreAccess,
    private readonly job: JobKind,
  ) {}

  get(table: string, key: string): string | undefined {
    return this.database.get(table, key);
  }

  scan(range: Records.Range): Records.Row[] {
    return this.database.scan(range);
  }

  commit(batch: Records.Batch): boolean {
    for (const { table } of batch.clears) this.#permit(table, true);
    for (const { table, value } of batch.writes) this.#permit(table, value === undefined);
    if (batch.writes.reduce((sum, cell) => sum + bytesOf(cell), 0) > LIMITS.MAX_BATCH_BYTES) {
      throw denied(`a batch may hold at most ${LIMITS.MAX_BATCH_BYTES} bytes`);
    }
    return this.database.commit(batch);
  }

  purge(): void {
    if (this.job !== "verb") throw denied(`the job ${this.job} may not purge the store`);
    this.database.purge();
  }

  #permit(table: string, deletes: boolean): void {
    const allowed = this.access[this.job];
    if (!allowed.write.includes(table) && !(deletes && allowed.delete.includes(table))) {
      throw denied(`the job ${this.job} may not change the table ${JSON.stringify(table)}`);
    }
  }
}

function denied(val: string): Refusal {
  return new Refusal({ tag: "denied", val });
}
