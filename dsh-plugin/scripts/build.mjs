// Puts the component that `cargo build --release` made into the package, in place of any earlier build.
import fs from "node:fs";
import path from "node:path";
import { transpile } from "./transpile.mjs";

const here = (name) => path.resolve(import.meta.dirname, name);
const component =
  process.env.PROCTOR_COMPONENT ?? here("../../target/guest/wasm32-wasip2/guest/proctor_component.wasm");
if (!fs.existsSync(component)) {
  console.error(`${component} is missing: run \`cargo build --release\` first, or set PROCTOR_COMPONENT`);
  process.exit(2);
}

for (const built of ["../component", "../lib"]) fs.rmSync(here(built), { recursive: true, force: true });
await transpile(component, here("../component"));
