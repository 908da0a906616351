import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

/** Writes `content` beside `file`, for `publish` to link or rename into place: so it appears whole or not at all. */
export function withDraft(file: string, content: Uint8Array, publish: (draft: string) => void): void {
  const draft = path.join(path.dirname(file), `.proctor-${randomUUID()}`);
  try {
    fs.writeFileSync(draft, content, { flag: "wx", mode: 0o600, flush: true });
    publish(draft);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
