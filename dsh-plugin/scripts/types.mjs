// Writes the WIT package as TypeScript declarations, so that the compiler checks this host against the boundary.
// Copies the data that both hosts read to where the compiler finds it.
import fs from "node:fs";
import path from "node:path";
import { generateHostTypes, writeFiles } from "@bytecodealliance/jco-transpile";

const here = (name) => path.resolve(import.meta.dirname, name);
const options = { name: "proctor", instantiation: "sync", outDir: here("../generated") };
await writeFiles(await generateHostTypes(here("../../wit"), options));
for (const name of ["agents.json", "checks.json", "limits.json"]) {
  fs.cpSync(here(`../../wit/${name}`), here(`../src/host/wit/${name}`));
}
