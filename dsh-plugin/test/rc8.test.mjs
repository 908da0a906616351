// DSH 0.1.0-rc.8: a smoke test of its adapter, and its page in Chromium. The page in the package of 0.2 does not load.
import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { chromium } from "playwright-core";
import { BREAK, RUN_TESTS } from "../../tests/support/scratch.mjs";
import { PATIENCE_MS } from "./support/dsh.mjs";
import { ALLOW, bash, call, deny, program } from "./support/model.mjs";
import { Rc8 } from "./support/rc8.mjs";

const CHROMIUM = process.env.CHROMIUM ?? "/usr/bin/chromium";
const SCREENSHOT = path.resolve(import.meta.dirname, "../../target/dsh-web.png");

test("DSH 0.1.0-rc.8", async (t) => {
  const dsh = await new Rc8().install(t, "web");
  dsh.scratch.configure("[review]\nautoEnableNewSessions = false");
  await dsh.serve({ DSH_TOOLS_MODE: "both" });
  await t.test("on the page, a person picks the preset, gives a task and runs /outcome status", (t) => usePage(t, dsh));
  await t.test("calls are reviewed, feedback arrives, and runs and ratings are recorded", () => work(dsh));
});

async function work(dsh) {
  const { model, scratch } = dsh;
  const session = await dsh.session();
  await session.command("/permission codex-auto-approval");
  await session.outcome("new Keep the area right");
  await session.outcome(`criterion add-test --command ${RUN_TESTS}`);
  const caught = program('try { await tools.bash({ command: "touch inner", description: "a step" }); } catch {}');
  const task = model.task("Work", caught, bash(BREAK), bash(RUN_TESTS));
  await session.run(task, call("read_file", { path: "README.md" }), ALLOW, deny("It is unwanted"), ALLOW, ALLOW);
  assert.match(model.reviews[1].messages.at(-1).content, /Areas of shapes/);
  assert.match(task.heard(), /did not approve your program's call.*It is unwanted/s);

  const messageId = (await session.events("assistant/message")).at(-1).data.message.id;
  const request = { sessionId: session.id, messageId, rating: "positive", ifVersion: null };
  await dsh.rpc("messageFeedback/put", { args: { request } });
  const { status, effort } = await session.status();
  assert.deepEqual([scratch.exists("inner"), status, effort.rated_up], [false, "failed", 1]);
}

async function usePage(t, dsh) {
  const { model, scratch } = dsh;
  await dsh.rpc("workspace.create", { path: scratch.project });

  const browser = await chromium.launch({ executablePath: CHROMIUM, env: scratch.env });
  t.after(() => browser.close());
  const page = await browser.newPage({ locale: "en-US", viewport: { width: 1280, height: 900 } });
  page.setDefaultTimeout(PATIENCE_MS);
  const button = (name) => page.getByRole("button", { name });
  const send = async (text) => {
    await page.getByRole("textbox").last().fill(text);
    await button("Send message").click();
  };
  await page.goto(dsh.url);
  await button("Continue").click();
  await button("Access mode, current: Workspace Write").click();
  await page.getByRole("menuitem", { name: "CodexAutoApproval" }).click();
  await button("Access mode, current: CodexAutoApproval").waitFor();

  model.reviewer(deny("nobody asked for this file"), ALLOW);
  await send(model.task("Check the area", bash("touch denied"), bash(RUN_TESTS), "The tests pass.").prompt);
  await page.getByText("The tests pass.").waitFor();
  assert.deepEqual([model.reviews.length, scratch.exists("denied")], [2, false]);

  await page.getByText("Proctor: PASSED").waitFor();

  await send("/outcome status");
  await button(/^outcome PASSED/).click();
  assert.match(await page.locator("pre").last().innerText(), new RegExp(RUN_TESTS));
  await page.screenshot({ path: SCREENSHOT });
}
