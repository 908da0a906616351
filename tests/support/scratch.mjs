// A scratch user account with one small git project, in which agents run with an empty environment.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** The binary under test. */
export const PROCTOR = path.resolve(process.env.PROCTOR_BIN ?? `${import.meta.dirname}/../../target/release/proctor`);

/** The project's tests, and edits that turn them red and green again. */
export const RUN_TESTS = "node --test";
export const BREAK = "sed -i 's/width [*] height/width + height/' area.mjs";
export const FIX = "sed -i 's/width + height/width * height/' area.mjs";

const PROCESS_TIMEOUT_MS = 600_000;
const PROJECT = {
  "README.md": "Areas of shapes.\n",
  "area.mjs": "export const area = (width, height) => width * height;\n",
  "area.test.mjs": `import assert from "node:assert/strict";
import test from "node:test";
import { area } from "./area.mjs";

test("a rectangle", () => assert.equal(area(3, 4), 12));
test("a point", () => assert.equal(area(0, 0), 0));
`,
};

export class Scratch {
  /** The account is removed when the test `t` ends. */
  constructor(t) {
    const outward = Object.values(os.networkInterfaces()).flat();
    assert.ok(
      outward.every(({ internal }) => internal),
      "agents run only offline: start the tests through tests/support/offline.mjs",
    );
    const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "proctor-test-")));
    t.after(() => fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 }));
    this.home = path.join(top, "home");
    this.project = path.join(this.home, "project");
    this.state = path.join(this.home, ".proctor");
    /** All that a child process inherits. */
    this.env = {
      PATH: [path.dirname(process.execPath), "/usr/local/bin", "/usr/bin", "/bin"].join(path.delimiter),
      HOME: this.home,
      PROCTOR_HOME: this.state,
      TMPDIR: path.join(top, "tmp"),
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
      DO_NOT_TRACK: "1",
    };
    fs.mkdirSync(this.env.TMPDIR);
    fs.mkdirSync(this.state, { recursive: true, mode: 0o700 });
    for (const [name, content] of Object.entries(PROJECT)) this.write(name, content);
    this.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n");
    this.shell("git init -q -b main && git add -A && git commit -qm start");
  }

  /** Names are relative to the project, or absolute. */
  path(name) {
    return path.resolve(this.project, name);
  }

  exists(name) {
    return fs.existsSync(this.path(name));
  }

  read(name) {
    return fs.readFileSync(this.path(name), "utf8");
  }

  write(name, content) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), content);
  }

  /** Replaces Proctor's settings. */
  configure(toml) {
    this.write(path.join(this.state, "config.toml"), toml);
  }

  /** A person's own shell command, which must succeed. */
  shell(command) {
    return execFileSync("bash", ["-c", command], { cwd: this.project, env: this.env, encoding: "utf8" });
  }

  /**
   * Runs a program in the project without blocking, so that a scripted model in this process can answer it.
   * `input` is its standard input, or a function that is given the child to talk to.
   */
  async run(program, args, { env = {}, input } = {}) {
    const child = spawn(program, args, {
      cwd: this.project,
      env: { ...this.env, ...env },
      stdio: [input ? "pipe" : "ignore", "pipe", "pipe"],
      timeout: PROCESS_TIMEOUT_MS,
    });
    const printed = { stdout: "", stderr: "" };
    for (const name of Object.keys(printed)) {
      child[name].setEncoding("utf8").on("data", (piece) => {
        printed[name] += piece;
      });
    }
    if (typeof input === "function") input(child);
    else child.stdin?.end(input);
    const [code] = await once(child, "close");
    return { code, ...printed };
  }

  /** Runs a verb, which may give any verdict but must not end in an error. */
  async proctor(...args) {
    const done = await this.run(PROCTOR, args);
    assert.ok([0, 1, 3].includes(done.code), `proctor ${args.join(" ")} exited with ${done.code}: ${done.stderr}`);
    return done;
  }

  async proctorJson(...args) {
    return JSON.parse((await this.proctor(...args, "--json")).stdout);
  }
}
