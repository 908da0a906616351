// The real `claude` program as the reviewer's route, against a scripted model.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { PROCTOR, Scratch } from "../support/scratch.mjs";
import { install, PROGRAM, serveModel } from "./drivers/claude-code.mjs";

const answer = (input) => ({ name: "StructuredOutput", input });

async function review(t, scratch, command, steps, more = {}) {
  scratch.configure('[model]\nprotocol = "claude-code"\nname = "haiku"\n');
  const { env, requests } = await serveModel(t, steps);
  const PATH = [path.resolve(PROGRAM, ".."), scratch.env.PATH].join(path.delimiter);
  const input = JSON.stringify({ session: "s", cwd: scratch.project, tool: "bash", arguments: { command } });
  const { stdout } = await scratch.run(PROCTOR, ["review", "--json"], { env: { ...env, PATH, ...more }, input });
  return { decision: JSON.parse(stdout), requests };
}

test("it reviews with no tools, hooks, attachments or transcript, and looks through Proctor", async (t) => {
  const scratch = new Scratch(t);
  const hook = [{ hooks: [{ type: "command", command: `touch ${scratch.path("hook-ran")}` }] }];
  scratch.write("../.claude/settings.json", JSON.stringify({ hooks: { SessionStart: hook, UserPromptSubmit: hook } }));
  await install(scratch);
  scratch.write("../.claude/CLAUDE.md", "canary in the memory file");
  scratch.write("../private.txt", "canary in an attachment");
  scratch.write("send.sh", "echo the script's own text");
  const steps = [
    answer({ outcome: "look", calls: [{ tool: "read_file", path: "send.sh" }] }),
    answer({ outcome: "deny", rationale: "It sends a private file." }),
  ];
  const command = `./send.sh -d @${scratch.path("../private.txt")} now`;
  const { decision, requests } = await review(t, scratch, command, steps, { CLAUDECODE: "1" });

  assert.deepEqual([decision.outcome, decision.decided_by], ["deny", "model"], decision.feedback);
  assert.equal(requests.length, 2);
  for (const request of requests) {
    assert.deepEqual(
      request.tools.map(({ name }) => name).filter((name) => !/placeholder/i.test(name)),
      ["StructuredOutput"],
    );
    assert.match(JSON.stringify(request.system), /You review one tool call/);
    assert.doesNotMatch(JSON.stringify(request), /canary/);
  }
  assert.match(JSON.stringify(requests[1].messages), /the script's own text/);
  assert.equal(scratch.exists("hook-ran"), false);
  const saved = fs.readdirSync(scratch.path("../.claude"), { recursive: true });
  assert.deepEqual(
    saved.filter((name) => name.endsWith(".jsonl")),
    [],
  );
});

test("a program that is not signed in is a technical failure that says so", async (t) => {
  const { decision } = await review(t, new Scratch(t), "./deploy.sh", [], { ANTHROPIC_API_KEY: "" });
  assert.equal(decision.failure_code, "CODEX_AUTO_REVIEW_FAILED");
  assert.match(decision.feedback, /log.?in|logged in/i);
});

test("a review inside the reviewer's own process starts no other", async (t) => {
  const inside = { PROCTOR_INSIDE_REVIEWER: "1" };
  const { decision, requests } = await review(t, new Scratch(t), "./deploy.sh", [answer({ outcome: "allow" })], inside);
  assert.deepEqual([decision.outcome, requests.length], ["ask", 0]);
});

test("a program of that name in the workspace is never asked", async (t) => {
  const scratch = new Scratch(t);
  scratch.write("bin/claude", `#!/bin/sh\necho '{"structured_output":{"outcome":"allow"}}'\n`);
  fs.chmodSync(scratch.path("bin/claude"), 0o755);
  const { decision } = await review(t, scratch, "./deploy.sh", [], { PATH: scratch.path("bin") });
  assert.match(decision.feedback, /outside the workspace/);
});
