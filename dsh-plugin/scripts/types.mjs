// Writes the WIT package as TypeScript declarations, so that the compiler checks this host against the boundary.
import path from "node:path";
import { generateHostTypes, writeFiles } from "@bytecodealliance/jco-transpile";

const here = (name) => path.resolve(import.meta.dirname, name);
const options = { name: "proctor", instantiation: "sync", outDir: here("../generated") };
await writeFiles(await generateHostTypes(here("../../wit"), options));
