// Splits a line as a shell would, with nothing expanded. The host does this itself, because it checks grants
// against the words that the human typed.
import { CallFailed } from "./boundary.js";

const PART = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)/gs;
const WORD = new RegExp(`(?:${PART.source})+`, "gs");

export function splitWords(line: string): string[] {
  if (line.replace(WORD, "").trim() !== "") {
    throw new CallFailed({ code: "invalid-input", message: "a quote is not closed: write \\' for an apostrophe" });
  }
  const unquote = (_: string, single?: string, double?: string, escaped?: string, plain?: string) =>
    single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? plain ?? "";
  return (line.match(WORD) ?? []).map((word) => word.replace(PART, unquote));
}
