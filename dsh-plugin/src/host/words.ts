// Splits lines into words, with nothing expanded. The host does this itself, because it checks grants against the
// words that the human typed.
import { CallFailed } from "./boundary.js";

const PART = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^ \t\n'"\\]+)/gs;
const WORD = new RegExp(`(?:${PART.source})+`, "gs");
/** As `WORD`, but an apostrophe after a letter is only an apostrophe, and a quote may stay open. */
const CHAT_WORD = /(?:(?<![\p{L}\p{N}])'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\S)+/gsu;

const CRITERION_OPTIONS = ["--contract", "--description", "--max-age-ms", "--optional"];
const CHECK_OPTIONS = [...CRITERION_OPTIONS, "--writable"];
/** The subcommands whose text needs no quotes, and the options that end that text. */
const UNQUOTED_TEXT: Record<string, string[]> = {
  new: ["--auto-run", "--json"],
  "criterion add": [...CRITERION_OPTIONS, "--json"],
  "criterion add-command": [...CHECK_OPTIONS, "--expect"],
  "criterion add-diagnostics": [...CHECK_OPTIONS, "--max-errors", "--max-warnings"],
  "criterion add-test --command": [...CHECK_OPTIONS, "--report", "--min-passed", "--max-failed"],
  "criterion approve": ["--contract", "--writable"],
};

/** Splits a check's line as the native host does, where a word that starts with `#` starts a comment. */
export function splitCommandLine(line: string): string[] {
  const commentOrWord = new RegExp(`#[^\\n]*|${WORD.source}`, "gs");
  return splitWords(line.replace(commentOrWord, (found) => (found.startsWith("#") ? "" : found)));
}

/** Splits as a shell would. */
export function splitWords(line: string): string[] {
  if (!isShellText(line)) {
    throw new CallFailed({ code: "invalid-input", message: "a quote is not closed: write \\' for an apostrophe" });
  }
  const unquote = (_: string, single?: string, double?: string, escaped?: string, plain?: string) =>
    single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? plain ?? "";
  return (line.match(WORD) ?? []).map((word) => word.replace(PART, unquote));
}

/**
 * Splits a line as people type it in a chat, where a goal or a command line stands as it is, without quotes:
 * `criterion add-command pnpm test --run --expect 1` holds the one word `pnpm test --run`.
 */
export function splitChatLine(line: string): string[] {
  const words = [...line.matchAll(CHAT_WORD)].map(({ 0: text, index }) => ({ text, index }));
  for (const [subcommand, options] of Object.entries(UNQUOTED_TEXT)) {
    const names = subcommand.split(" ");
    if (names.some((name, at) => words[at]?.text !== name)) continue;
    const rest = words.slice(names.length);
    // `new --auto-run GOAL` has its option first.
    if (rest[0]?.text === "--auto-run") rest.shift();
    const first = rest[0];
    if (!first || first.text.startsWith("-")) break;
    const end = rest.find(({ text }) => options.includes(text.replace(/=.*/s, "")))?.index ?? line.length;
    const text = line.slice(first.index, end).trim();
    const isQuoted = isShellText(first.text) && /^['"]/.test(text) && (rest[1]?.text ?? "-").startsWith("-");
    if (isQuoted) break;
    return [...splitWords(line.slice(0, first.index)), text, ...splitWords(line.slice(end))];
  }
  return splitWords(line);
}

function isShellText(text: string): boolean {
  return text.replace(WORD, "").trim() === "";
}
