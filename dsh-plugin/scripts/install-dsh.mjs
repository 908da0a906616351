// Installs the DSH that the tests run, from its makers' Python package. Other scripts import `DSH` for its path.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const VERSION = "0.2.1rc2";
/** Not in the checkout, which may lie in /tmp: DSH starts itself inside a sandbox that hides that folder. */
const FOLDER = path.join(os.homedir(), ".cache/proctor-tests", `dsh-${VERSION}`);
const PROGRAM = `deepseek_harness_runtime/runtime/deepseek-harness-sdk-runtime-${process.platform}-${process.arch}`;

export const DSH = process.env.DSH_BIN ?? path.join(FOLDER, PROGRAM);

if (process.argv[1] === import.meta.filename && !fs.existsSync(DSH)) {
  const options = ["--quiet", "--no-deps", "--upgrade", "--target", FOLDER];
  execFileSync("pip3", ["install", ...options, `deepseek-harness-runtime-bin==${VERSION}`], { stdio: "inherit" });
}
