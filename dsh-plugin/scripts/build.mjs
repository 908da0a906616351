// Puts the component that `cargo build --release` made into the package, in place of any earlier build.
import fs from "node:fs";
import path from "node:path";
import { builtComponent, transpile } from "./transpile.mjs";

const here = (name) => path.resolve(import.meta.dirname, name);
const component = builtComponent("component");

for (const built of ["../component", "../lib"]) fs.rmSync(here(built), { recursive: true, force: true });
await transpile(component, here("../component"));
fs.copyFileSync(here("../../LICENSE"), here("../LICENSE"));
