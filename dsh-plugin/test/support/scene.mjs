// The hostile component under the plugin's host, on a fresh copy of the conformance suite's fixture.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { checkServices } from "../../lib/dsh/checks.js";
import { Host } from "../../lib/host/host.js";
import { builtComponent, transpile } from "../../scripts/transpile.mjs";

const SUITE = fs.readFileSync(new URL("../../../tests/conformance/cases.json", import.meta.url), "utf8");
const MARKS = { "{root}": "project", "{outside}": "outside", "{state}": "state" };
/** The deadline of a review that is meant to run past it. Any other call gets ample time. */
const SHORT_MS = 1000;
const AMPLE_MS = 120_000;

export const CASE_NAMES = Object.keys(JSON.parse(SUITE).cases);

function scratchFolder(t) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "proctor-test-")));
  t.after(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The hostile component, built as the real one is, and the default settings, which only the real one knows. */
export async function prepare(t) {
  const component = scratchFolder(t);
  await transpile(builtComponent("hostile"), component);
  const real = await Host.load({ machine: { state: component } });
  const defaults = JSON.parse(await real.settings());
  await real.close();
  return { component, defaults };
}

export class Scene {
  static async start(t, { component, defaults }) {
    const scene = new Scene();
    const home = scratchFolder(t);
    const { fixture, cases } = JSON.parse(SUITE.replace(/\{\w+\}/g, (mark) => path.join(home, MARKS[mark])));
    Object.assign(scene, { component, cases });
    scene.machine = { home, state: path.join(home, "state"), temp: os.tmpdir(), program: "/opt/proctor" };
    scene.settings = structuredClone(defaults);
    Object.assign(scene.settings.verification, fixture.settings.verification);

    for (const [name, content] of Object.entries(fixture.files)) scene.write(name, content);
    for (const [name, size] of Object.entries(fixture.sizes)) scene.write(name, Buffer.alloc(size));
    for (const [name, target] of Object.entries(fixture.links)) fs.symlinkSync(target, scene.path(name));
    await scene.restart();
    t.after(() => scene.host.close());
    return scene;
  }

  async restart(moved = {}) {
    await this.host?.close();
    const machine = { ...this.machine, ...moved };
    this.host = await Host.load({ component: this.component, machine, timeLimitsMs: { review: SHORT_MS } });
  }

  path(name) {
    return path.join(this.machine.home, name);
  }

  write(name, content) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), content);
  }

  /** The answers to `steps`. A trap rejects. */
  async call(job, steps, { words = [], hurried = false, signal } = {}) {
    const text = JSON.stringify(steps);
    const where = { folder: this.path("project"), settings: JSON.stringify(this.settings) };
    const input = { ...where, call: text, indexes: [], request: text, entries: [], words: [...words, text] };
    const options = { services: checkServices(undefined), extraTimeMs: hurried ? 0 : AMPLE_MS, signal };
    const answer = await this.host.call(job, input, options);
    return JSON.parse(answer.stdout ?? answer);
  }
}
