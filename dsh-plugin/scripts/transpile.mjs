// Turns a component into the folder that `Host` loads: core modules, jco's bindings and the store's two definitions.
import fs from "node:fs";
import path from "node:path";
import { transpileBytes } from "@bytecodealliance/jco-transpile";
import limits from "../../wit/limits.json" with { type: "json" };

const PAGE_BYTES = 65536;
const MAX_MEMORY_PAGES = limits.MAX_MEMORY_BYTES / PAGE_BYTES;
const PREAMBLE_BYTES = 8;
const MEMORY_SECTION = 5;
const HAS_MAXIMUM = 1;

/** Where cargo leaves `proctor-component` or `proctor-hostile`, unless PROCTOR_COMPONENT or PROCTOR_HOSTILE says. */
export function builtComponent(name) {
  const variable = `PROCTOR_${name.toUpperCase()}`;
  const usual = path.resolve(import.meta.dirname, `../../target/guest/wasm32-wasip2/guest/proctor_${name}.wasm`);
  const file = process.env[variable] ?? usual;
  if (fs.existsSync(file)) return file;
  throw new Error(
    `${file} is missing: run \`cargo build --release -p proctor -p proctor-conformance\`, or set ${variable}`,
  );
}

export async function transpile(component, folder) {
  const options = {
    name: "proctor",
    instantiation: "sync",
    emitTypescriptDeclarations: false,
    noComponentErrorWrapping: true,
  };
  const { files } = await transpileBytes(fs.readFileSync(component), options);
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, bytes] of Object.entries(files)) {
    if (name.endsWith(".wasm")) fs.writeFileSync(path.join(folder, name), capMemory(bytes));
  }
  fs.writeFileSync(path.join(folder, "proctor.mjs"), files["proctor.js"]);
  for (const name of ["store.sql", "store-access.json"]) {
    fs.copyFileSync(path.resolve(import.meta.dirname, "../../wit", name), path.join(folder, name));
  }
}

/** Node cannot limit a module's memory from outside, so the limit is written into the module itself. */
function capMemory(module) {
  let at = PREAMBLE_BYTES;
  const readNumber = () => {
    const byte = module[at++];
    return byte < 0x80 ? byte : byte - 0x80 + 0x80 * readNumber();
  };
  while (at < module.length) {
    const start = at;
    const [id, size] = [readNumber(), readNumber()];
    const end = at + size;
    if (id === MEMORY_SECTION) {
      const [count, flags, initial] = [readNumber(), readNumber(), readNumber()];
      if (count !== 1 || flags > HAS_MAXIMUM) throw new Error("a module may have only one plain 32-bit memory");
      const body = [count, HAS_MAXIMUM, ...leb128(initial), ...leb128(MAX_MEMORY_PAGES)];
      return Buffer.concat([module.subarray(0, start), Buffer.from([id, body.length, ...body]), module.subarray(end)]);
    }
    at = end;
  }
  return module;
}

function leb128(number) {
  return number < 0x80 ? [number] : [0x80 | (number & 0x7f), ...leb128(number >>> 7)];
}
