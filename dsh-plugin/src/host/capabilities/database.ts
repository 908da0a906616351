// `ledger.db`: opened on first use, and never repaired or replaced.
import fs from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { codeOf, messageOf, type Records, Refusal } from "../boundary.js";
import { LIMITS } from "../shared.js";
import { withDraft } from "./draft.js";

const APPLICATION_ID = Buffer.from("PRCT").readInt32BE();
const VERSION = 1;
/** Sorts after every character of a key. */
const PAST_ANY_KEY = "\u{10ffff}";
const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;
const OWNER_ONLY = 0o700;
const STICKY = 0o1000;

/** The whole store, with no limit on what may be written. A guest gets only a `Store`. */
export class Database implements Records.Store {
  readonly #file: string;
  readonly #schema: string;
  /** The last connection to close copies the log into the file, unless it is read-only. */
  #reader: DatabaseSync | undefined;
  #writer: DatabaseSync | undefined;

  constructor(state: string, schema: string) {
    this.#file = path.join(state, "ledger.db");
    this.#schema = schema;
  }

  get(table: string, key: string): string | undefined {
    return this.#with((db) => read(db, table, key));
  }

  scan({ table, prefix, after, reverse, limit }: Records.Range): Records.Row[] {
    const from = after !== undefined && !reverse ? `${after}\0` : prefix;
    const until = after !== undefined && reverse ? after : prefix + PAST_ANY_KEY;
    const sql = `SELECT key, value FROM records WHERE tbl = ? AND key >= max(?, ?) AND key < min(?, ?)
      ORDER BY key ${reverse ? "DESC" : "ASC"} LIMIT ${Math.min(limit, LIMITS.MAX_SCAN_ROWS)}`;
    return this.#with((db) => {
      const query = db.prepare(sql);
      const rows = [];
      let bytes = 0;
      for (const { key, value } of query.iterate(table, prefix, from, prefix + PAST_ANY_KEY, until)) {
        const row = { key: String(key), value: String(value) };
        bytes += bytesOf(row);
        if (bytes > LIMITS.MAX_BATCH_BYTES)
          throw new Error(`the answer is larger than ${LIMITS.MAX_BATCH_BYTES} bytes`);
        rows.push(row);
      }
      return rows;
    });
  }

  commit({ expects, clears, writes }: Records.Batch): boolean {
    return this.#with((db) => {
      db.exec("BEGIN IMMEDIATE");
      if (expects.some(({ table, key, value }) => read(db, table, key) !== value)) {
        db.exec("ROLLBACK");
        return false;
      }
      const clear = db.prepare("DELETE FROM records WHERE tbl = ? AND key >= ? AND key < ?");
      const remove = db.prepare("DELETE FROM records WHERE tbl = ? AND key = ?");
      const put = db.prepare("REPLACE INTO records VALUES (?, ?, ?)");
      for (const { table, prefix } of clears) clear.run(table, prefix, prefix + PAST_ANY_KEY);
      for (const { table, key, value } of writes) {
        if (value === undefined) remove.run(table, key);
        else put.run(table, key, value);
      }
      db.exec("COMMIT");
      return true;
    });
  }

  purge(): void {
    this.#with((db) => {
      db.exec("VACUUM");
      if (db.prepare("PRAGMA wal_checkpoint(TRUNCATE)").get()?.busy) {
        throw new Error("another process is reading it, so deleted data may remain in its log: try again");
      }
    });
  }

  /** Writes a record as the guest reads it. */
  put(table: string, key: string, data: object): void {
    this.commit({ expects: [], clears: [], writes: [{ table, key, value: JSON.stringify({ v: 1, data }) }] });
  }

  close(health: "sound" | "suspect" = "sound"): void {
    const order = health === "sound" ? [this.#reader, this.#writer] : [this.#writer, this.#reader];
    this.#reader = this.#writer = undefined;
    for (const connection of order) connection?.close();
  }

  #with<T>(work: (db: DatabaseSync) => T): T {
    try {
      return work(this.#writer ?? this.#open());
    } catch (error) {
      this.close("suspect");
      if (error instanceof Refusal) throw error;
      const code = ((error as { errcode?: number }).errcode ?? 0) & 0xff;
      if (code === SQLITE_CORRUPT || code === SQLITE_NOTADB) throw this.#damaged(messageOf(error));
      throw new Refusal({ tag: "unavailable", val: `cannot use ${this.#file}: ${messageOf(error)}` });
    }
  }

  #open(): DatabaseSync {
    if (!fs.existsSync(this.#file)) this.#create();
    // SQLite would take an emptied file for a new database, and delete the log that may hold its data.
    if (fs.statSync(this.#file).size === 0) throw this.#damaged("it is not a Proctor store");
    this.#reader = new DatabaseSync(this.#file, { readOnly: true, timeout: LIMITS.STORE_BUSY_TIMEOUT_MS });
    const header = this.#reader.prepare("SELECT * FROM pragma_application_id, pragma_user_version").get();
    const version = header?.application_id === APPLICATION_ID ? Number(header.user_version) : 0;
    if (version > VERSION) {
      const cause = `it has format version ${version}, and this release reads version ${VERSION}: upgrade Proctor`;
      throw new Refusal({ tag: "too-new", val: `cannot use ${this.#file}: ${cause}` });
    }
    if (version !== VERSION) throw this.#damaged("it is not a Proctor store");
    this.#writer = new DatabaseSync(this.#file, { timeout: LIMITS.STORE_BUSY_TIMEOUT_MS });
    this.#writer.exec("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF");
    return this.#writer;
  }

  /** Builds the file aside and links it into place, so that no process ever opens half a store. */
  #create(): void {
    const state = path.dirname(this.#file);
    fs.mkdirSync(state, { recursive: true, mode: OWNER_ONLY });
    const { mode } = fs.statSync(state);
    // A sticky folder such as /tmp is everyone's, and not ours to close.
    if (!(mode & STICKY)) fs.chmodSync(state, mode & OWNER_ONLY);
    withDraft(this.#file, new Uint8Array(), (draft) => {
      const db = new DatabaseSync(draft);
      db.exec(`BEGIN; ${this.#schema} COMMIT; PRAGMA journal_mode = WAL;`);
      db.close();
      try {
        fs.linkSync(draft, this.#file);
      } catch (error) {
        if (codeOf(error) !== "EEXIST") throw error;
      }
    });
  }

  #damaged(cause: string): Refusal {
    const val = `${this.#file} is damaged (${cause}). It is untouched: restore it, or move it away to start afresh`;
    return new Refusal({ tag: "unavailable", val });
  }
}

function read(db: DatabaseSync, table: string, key: string): string | undefined {
  return db.prepare("SELECT value FROM records WHERE tbl = ? AND key = ?").get(table, key)?.value?.toString();
}

export function bytesOf({ key, value = "" }: { key: string; value?: string }): number {
  return Buffer.byteLength(key) + Buffer.byteLength(value);
}
