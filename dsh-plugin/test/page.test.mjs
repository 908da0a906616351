// DSH's own page in Chromium.
import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { chromium } from "playwright-core";
import { RUN_TESTS } from "../../tests/support/scratch.mjs";
import { Dsh, PATIENCE_MS } from "./support/dsh.mjs";
import { ALLOW, bash, deny } from "./support/model.mjs";

const CHROMIUM = process.env.CHROMIUM ?? "/usr/bin/chromium";
const SCREENSHOT = path.resolve(import.meta.dirname, "../../target/dsh-web.png");

test("on DSH's page, a person picks the preset, gives a task and runs /outcome status", async (t) => {
  const dsh = await Dsh.install(t, "web");
  const { model, scratch } = dsh;
  scratch.configure("[review]\nautoEnableNewSessions = false");
  await dsh.serve();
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

  await send("/outcome status");
  await button(/^outcome PASSED/).click();
  assert.match(await page.locator("pre").last().innerText(), new RegExp(RUN_TESTS));
  await page.screenshot({ path: SCREENSHOT });
});
