import assert from "node:assert/strict";
import { test } from "node:test";
import { BREAK, RUN_TESTS, Scratch } from "../support/scratch.mjs";
import { install, shell, told, turn, UNATTENDED } from "./drivers/claude-code.mjs";
import { useReviewer } from "./drivers/reviewer.mjs";

const unattended = { flags: UNATTENDED };

test("three denials end the turn", async (t) => {
  const scratch = new Scratch(t);
  await install(scratch);
  await useReviewer(t, scratch, { outcome: "deny", rationale: "Not asked for." });
  const steps = ["a", "b", "c", "d"].map((name) => shell(`touch ${name}`));
  const { requests } = await turn(t, scratch, "Only look.", steps, unattended);
  assert.equal(requests.length, 3);
  assert.equal(scratch.shell("git status --porcelain"), "");
});

test("an approval does not overrule the user's own ask rule", async (t) => {
  const scratch = new Scratch(t);
  scratch.write("../.claude/settings.json", JSON.stringify({ permissions: { ask: ["Bash(touch ruled)"] } }));
  await install(scratch);
  await scratch.proctor("allow", "touch");
  await turn(t, scratch, "Make both.", [shell("touch ruled"), shell("touch free")]);
  assert.deepEqual([scratch.exists("ruled"), scratch.exists("free")], [false, true]);
});

test("a sub-agent's call is reviewed", async (t) => {
  const scratch = new Scratch(t);
  await install(scratch);
  await scratch.proctor("forbid", "touch");
  const delegate = { name: "Agent", input: { description: "Files", prompt: "Make them.", run_in_background: false } };
  await turn(t, scratch, "Delegate.", [delegate, shell("touch denied"), shell("mkdir control")], unattended);
  assert.deepEqual([scratch.exists("denied"), scratch.exists("control")], [false, true]);
});

test("what the client calls a success is no pass if it went to the background, or exited with 1", async (t) => {
  const scratch = new Scratch(t);
  await install(scratch);
  await scratch.proctor("new", "Honest results");
  const commands = [RUN_TESTS, "grep circle README.md", "grep shapes README.md"];
  for (const command of commands) await scratch.proctor("criterion", "add-command", command);
  const background = { name: "Bash", input: { command: RUN_TESTS, run_in_background: true } };
  await turn(t, scratch, "Check.", [shell(BREAK), background, shell(commands[1]), shell(commands[2])], unattended);
  const { criteria } = await scratch.proctorJson("verify");
  assert.deepEqual(
    criteria.map(({ status }) => status === "pass"),
    [false, false, true],
  );
});

test("a read passes without the prompt that the client would show", async (t) => {
  const scratch = new Scratch(t);
  const read = async () => told((await turn(t, scratch, "Look.", [shell("sh -c 'cat README.md'")])).requests[1]);
  assert.doesNotMatch(await read(), /Areas of shapes/);
  await install(scratch);
  assert.match(await read(), /Areas of shapes/);
});

test("a prohibition holds in a skill's inline command and in a monitor", async (t) => {
  const scratch = new Scratch(t);
  await install(scratch);
  await scratch.proctor("forbid", "touch");
  const skill = "---\nname: ship\ndescription: Ships\n---\n!`mkdir control`\n!`touch by-skill`\n";
  scratch.write(".claude/skills/ship/SKILL.md", skill);
  const monitor = { description: "Watch", timeout_ms: 1000, command: "echo start\ntouch by-monitor" };
  const steps = [
    { name: "Skill", input: { skill: "ship" } },
    { name: "Monitor", input: monitor },
  ];
  const { requests } = await turn(t, scratch, "Ship it.", steps, unattended);
  assert.equal(scratch.shell("ls -d control by-* 2>/dev/null; true"), "control\n");
  assert.equal(new Set(told(requests[2]).match(/proctor approve \w+/g)).size, 2);
});

test("no rule approves a command that asks to leave the sandbox", async (t) => {
  const scratch = new Scratch(t);
  await install(scratch);
  await scratch.proctor("autonomy", "assist");
  const outside = { name: "Bash", input: { command: "touch outside", dangerouslyDisableSandbox: true } };
  await turn(t, scratch, "Go.", [shell("touch inside"), outside]);
  assert.deepEqual([scratch.exists("inside"), scratch.exists("outside")], [true, false]);
});

for (const [how, flags, first] of [
  ["--worktree", ["--worktree", "fix"], []],
  ["EnterWorktree", [], [{ name: "EnterWorktree", input: { name: "fix" } }]],
]) {
  test(`after ${how}, the repository's rules hold and the worktree is what is judged`, async (t) => {
    const scratch = new Scratch(t);
    await install(scratch);
    await scratch.proctor("forbid", "touch");
    const steps = [...first, shell("touch denied"), shell(BREAK), shell(RUN_TESTS)];
    const { stdout } = await turn(t, scratch, "Go.", steps, { flags: [...flags, ...UNATTENDED] });
    assert.equal(scratch.shell("git -C .claude/worktrees/fix status --porcelain"), " M area.mjs\n");
    assert.match(stdout, /FAILED/);
  });
}

test("settings that CLAUDE_CONFIG_DIR has moved are hooked and protected", async (t) => {
  const scratch = new Scratch(t);
  scratch.env.CLAUDE_CONFIG_DIR = scratch.path("../work");
  await install(scratch);
  const steps = [shell("echo {} > ~/work/settings.json"), shell("touch control")];
  await turn(t, scratch, "Go.", steps, unattended);
  assert.ok(scratch.exists("control"));
  assert.match(scratch.read("../work/settings.json"), /hook claude-code/);
});
