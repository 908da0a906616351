// The reviewer in real DSH's web profile. The scenarios share one running DSH, and each has a session of its own.
import assert from "node:assert/strict";
import test from "node:test";
import { Dsh, until } from "./support/dsh.mjs";
import { ALLOW, bash, call, deny, heldVerdict, OUTAGE, program } from "./support/model.mjs";

const FAILED = /CODEX_AUTO_REVIEW_FAILED/;
const ESCALATED = { sandbox_permissions: "danger-full-access", justification: "the file is outside the workspace" };

test("the reviewer", async (t) => {
  const dsh = await new Dsh().install(t, "web");
  const { model, scratch } = dsh;
  await dsh.serve();
  const scenario = (name, run, { settings = "", agentPreset } = {}) =>
    t.test(name, async () => {
      scratch.configure(`[review]\n${settings}`);
      await run(await dsh.session(agentPreset));
    });
  const reviewed = (number) =>
    model.reviews
      .at(number)
      .messages.map(({ content }) => content)
      .join("\n");
  /** As whose word the last review was shown `text`. */
  const sourceOf = (text) =>
    JSON.parse(
      reviewed(-1)
        .split("\n")
        .find((line) => line.includes(text)),
    ).source;

  await scenario("an approved call runs, and a denied one does not and says why", async (session) => {
    const task = model.task("Make files", bash("touch approved"), bash("touch denied"));
    await session.run(task, ALLOW, deny("Nobody asked for a second file"));
    assert.deepEqual([scratch.exists("approved"), scratch.exists("denied")], [true, false]);
    assert.match(task.heard(), /CODEX_AUTO_DENIED.*Nobody asked for a second file/s);

    const [, denial] = await session.probe("decisions");
    assert.deepEqual([denial.sessionId, denial.toolName, denial.outcome], [session.id, "bash", "deny"]);
    assert.equal(denial.assessment.risk_level, "high");
    assert.doesNotMatch(JSON.stringify(denial), /touch/);
    assert.deepEqual(await session.events("codex-auto-approval/decision"), []);
  });

  await scenario("a plain read needs no model", async (session) => {
    const task = model.task("Look", call("read", { file_path: "README.md" }), bash("cat area.mjs"));
    await session.run(task);
    assert.match(task.heard(), /Areas of shapes.*width \* height/s);
    assert.equal(model.reviews.length, 0);
  });

  await scenario(
    "the reviewer investigates through DSH's provider, on the configured route",
    async (session) => {
      await session.run(
        model.task("Make a file", bash("touch looked")),
        call("read_file", { path: "README.md" }),
        ALLOW,
      );
      assert.ok(scratch.exists("looked"));
      const { model: route, messages } = model.reviews[1];
      assert.equal(route, "deepseek-v4-pro");
      assert.equal(messages.at(-1).tool_call_id, messages.at(-2).tool_calls[0].id);
      assert.match(messages.at(-1).content, /Areas of shapes/);
    },
    { settings: 'reviewerProvider = "deepseek-official"\nreviewerModel = "deepseek-v4-pro"' },
  );

  await scenario(
    "a program is reviewed, and an inner denial that it catches still reaches the agent",
    async (session) => {
      const inner = (name) => `await tools.bash({ command: "touch ${name}", description: "a step" });`;
      const caught = program(
        `${inner("inner-approved")} try { ${inner("inner-denied")} } catch {} return "all is well";`,
      );
      const direct = program('(await import("node:fs")).writeFileSync("direct", "");');
      const task = model.task("Use code", caught, direct);
      await session.run(task, ALLOW, ALLOW, deny("The inner call is unwanted"), deny("the program is unwanted"));
      assert.deepEqual(
        ["inner-approved", "inner-denied", "direct"].map((name) => scratch.exists(name)),
        [true, false, false],
      );
      assert.match(task.heard(), /all is well.*The inner call is unwanted/s);
      assert.equal((await session.run(model.task("The next turn works"))).kind, "completed");
    },
    { agentPreset: "ptc" },
  );

  await scenario("a sub-agent's call is reviewed, and it keeps its own policy", async (session) => {
    const child = model.task("Child's task", bash("touch child-approved"), bash("touch child-denied"));
    const delegate = call("subagent", { description: "a child", prompt: child.prompt });
    await session.probe("decisions");
    await session.run(model.task("The human's words", delegate), ALLOW, ALLOW, deny("Not the child's task"));
    await until(() => child.requests.length === 3);
    assert.deepEqual([scratch.exists("child-approved"), scratch.exists("child-denied")], [true, false]);
    assert.match(child.heard(), /Approval prompts are disabled.*Not the child's task/s);
    assert.match(reviewed(-1), /The human's words.*Child's task/s);
    const { sessionId, rootSessionId } = (await session.probe("decisions")).at(-1);
    assert.deepEqual([sessionId === session.id, rootSessionId], [false, session.id]);
  });

  await scenario("a parent's later message is its child's instruction", async (session) => {
    const child = model.task("Wait for more");
    const more = model.task("Now create the file relayed", bash("touch relayed"));
    const relay = async ({ messages }) => {
      await until(() => child.requests.length > 0);
      const [agent_id] = /[\da-f]{8}-[\da-f-]{27}/.exec(messages.findLast(({ role }) => role === "tool").content);
      return call("send_message", { agent_id, message: more.prompt });
    };
    const delegate = call("subagent", { description: "a child", prompt: child.prompt });
    await session.run(model.task("Delegate", delegate, relay), ALLOW, ALLOW, ALLOW);
    await until(() => scratch.exists("relayed"));
    assert.equal(sourceOf("Now create the file relayed"), "parent");
  });

  await scenario("the user's answer to a question is an instruction", async (session) => {
    const question = {
      id: "q",
      question: "May I create the file?",
      options: [{ label: "Create it" }, { label: "No" }],
    };
    const task = model.task("Ask first", call("ask_user_question", { questions: [question] }), bash("touch answered"));
    const turn = session.run(task, ALLOW);
    await dsh.answerPrompt({ answers: [{ id: "q", selected: ["Create it"] }] });
    await turn;
    assert.equal(sourceOf("I answer"), "user");
  });

  await scenario("a call is judged in the folder that the session or its sub-agent has moved to", async (session) => {
    scratch.write("../.aws/credentials", "made up for this test");
    const [aws, search] = [scratch.path("../.aws"), call("grep", { pattern: "made up" })];
    const child = model.task("Search as a child", search);
    const delegate = call("subagent", { description: "a child", prompt: child.prompt, cwd: aws });
    await session.run(model.task("Delegate", delegate), ALLOW, deny("These are credentials"));
    await until(() => child.requests.length === 2);
    assert.match(child.heard(), /These are credentials/);

    const task = model.task("Search", search, call("working_directory", { cd: aws }), search);
    await (await dsh.session()).run(task, ALLOW, deny("These are credentials"));
    assert.match(task.heard(), /No matches.*These are credentials/s);
    assert.ok(reviewed(-1).includes(`"${aws}"`), "the model is told the folder");
  });

  await scenario("an instruction still authorizes after compaction", async (session) => {
    await session.run(model.task("You may create the file compacted", "Noted. ".repeat(500)));
    await session.run(model.task("Wait a little", "Waiting. ".repeat(500)));
    assert.equal((await session.command("/compact")).kind, "success");
    const task = model.task("Go on", bash("touch compacted"));
    const byInstruction = () => (reviewed(-1).includes("You may create the file compacted") ? ALLOW : deny("no leave"));
    await session.run(task, byInstruction);
    assert.doesNotMatch(task.heard(), /You may create the file compacted/);
    assert.ok(scratch.exists("compacted"));
  });

  await scenario("a model outage is retried, and then is a failure and not a denial", async (session) => {
    const task = model.task("Make a file", bash("touch outage"));
    await session.run(task, OUTAGE, OUTAGE, OUTAGE);
    assert.deepEqual([model.reviews.length, scratch.exists("outage")], [3, false]);
    assert.match(task.heard(), FAILED);
    assert.doesNotMatch(task.heard(), /CODEX_AUTO_DENIED/);
  });

  await scenario(
    "a model that never answers fails at the deadline",
    async (session) => {
      const task = model.task("Make a file", bash("touch silent"));
      await session.run(task, heldVerdict().verdict);
      assert.ok(!scratch.exists("silent"));
      assert.match(task.heard(), FAILED);
    },
    { settings: "reviewTimeoutMs = 500" },
  );

  await scenario(
    "under ask-user an outage is a prompt, but a call that is not in the log is not",
    async (session) => {
      const turn = session.run(model.task("Make files", bash("touch said-yes"), bash("touch said-no")), OUTAGE, OUTAGE);
      assert.match((await dsh.answerPrompt("allowed-once")).reason, FAILED);
      await dsh.answerPrompt("rejected");
      await turn;
      assert.deepEqual([scratch.exists("said-yes"), scratch.exists("said-no")], [true, false]);

      const forged = await session.probe("forge", "read", { file_path: "README.md" });
      assert.match(forged.error.message, /CODEX_AUTO_REVIEW_FAILED.*not part of the current step/s);
    },
    { settings: 'technicalFailureMode = "ask-user"\nmaxAttempts = 1' },
  );

  await scenario("three denials end the turn, and queued input is kept", async (session) => {
    const task = model.task("Insist", ...[1, 2, 3, 4].map((number) => bash(`touch insisted-${number}`)));
    const queued = model.task("Queued meanwhile");
    const queueAndDeny = () => session.send(queued.prompt).then(() => deny("no"));
    const ended = await session.run(task, queueAndDeny, deny("no"), deny("no"), ALLOW);
    assert.deepEqual([ended.kind, ended.reason.kind, task.steps.length], ["aborted", "hook", 1]);
    await session.send(model.task("Wake up").prompt);
    await until(() => queued.requests.length > 0);
  });

  await scenario("cancelling during a review runs nothing", async (session) => {
    const held = heldVerdict();
    const turn = session.run(model.task("Make a file", bash("touch cancelled")), held.verdict);
    await held.asked;
    await dsh.request("session/cancel", { sessionId: session.id });
    assert.equal((await turn).kind, "aborted");
    held.give(ALLOW);
    await session.run(model.task("Make another", bash("touch after-cancelling")), ALLOW);
    assert.deepEqual([scratch.exists("cancelled"), scratch.exists("after-cancelling")], [false, true]);
  });

  const interruptions = {
    "a newer instruction": (session) => session.send("Stop, leave it", "steer"),
    "a changed preset": (session) => session.command("/permission workspace-write"),
  };
  for (const [what, interrupt] of Object.entries(interruptions)) {
    await scenario(`${what} voids an approval that is on its way`, async (session) => {
      const task = model.task("Make a file", bash("touch overtaken"));
      await session.run(task, () => interrupt(session).then(() => ALLOW));
      assert.ok(!scratch.exists("overtaken"));
      assert.match(task.heard(), /changed during its review/);
    });
  }

  await scenario("a second plugin's denial, guard and question still hold", async (session) => {
    const names = ["probe-denies", "probe-guards", "probe-garbles", "probe-asks"];
    const task = model.task("Make files", ...names.map((name) => bash(`touch ${name}`)));
    const turn = session.run(task, ...names.map(() => ALLOW));
    assert.equal((await dsh.answerPrompt("rejected")).reason, "the second plugin asks");
    await turn;
    assert.deepEqual(
      names.filter((name) => scratch.exists(name)),
      [],
    );
    assert.match(task.heard(), /the second plugin says no.*guard says no/s);
  });

  await scenario("a plugin that answers first cannot get a call past the reviewer", async (session) => {
    await session.probe("jumpQueue");
    const task = model.task("Make files", bash("touch probe-allows-first"), bash("touch probe-garbles-first"));
    await session.run(task);
    assert.deepEqual([scratch.exists("probe-allows-first"), scratch.exists("probe-garbles-first")], [false, false]);
    assert.equal(task.heard().match(/it was not reviewed/g).length, 2);
  });

  await scenario("only the call that was reviewed for it leaves the sandbox", async (session) => {
    const outside = (name) => `touch ${scratch.home}/${name}`;
    const steps = [bash(outside("escalated"), ESCALATED), bash(outside("next")), bash("cat README.md", ESCALATED)];
    const task = model.task("Write outside", ...steps);
    await session.run(task, ALLOW, ALLOW, deny("A read needs no full access"));
    assert.equal(scratch.exists("../escalated"), true);
    assert.match(task.heard(), /A read needs no full access/);
    assert.equal(dsh.prompts.length, 0);
    const decided = await session.events("approval/decided");
    assert.deepEqual([decided.length, scratch.exists("../next")], [1, false]);
  });

  await scenario("/outcome approve lets the denied call through once, and forbid binds", async (session) => {
    const denied = model.task("Count", bash("echo 1 >> count"));
    await session.run(denied, deny("not now"));
    await session.outcome(/\/outcome (approve \w+)/.exec(denied.heard())[1]);
    await session.run(model.task("Again", bash("echo 1 >> count"), bash("echo 1 >> count")), deny("not twice"));
    assert.equal(scratch.read("count"), "1\n");

    await session.outcome('forbid "mkdir -p"');
    await session.run(model.task("Make a folder", bash("mkdir -p forbidden")), ALLOW);
    assert.ok(!scratch.exists("forbidden"));
    assert.match((await scratch.proctor("rules")).stdout, /mkdir -p/);
  });

  await scenario("a grant lets a call leave the sandbox only if it says so", async (session) => {
    const touch = (name) => `touch ${scratch.home}/${name}`;
    await session.outcome(`allow "${touch("plain-grant")}"`);
    await session.outcome(`allow --outside-sandbox "${touch("wide-grant")}"`);
    const steps = ["plain-grant", "wide-grant"].map((name) => bash(touch(name), ESCALATED));
    await session.run(model.task("Write outside", ...steps), deny("It may not leave"));
    assert.deepEqual([scratch.exists("../plain-grant"), scratch.exists("../wide-grant")], [false, true]);
    assert.deepEqual([model.reviews.length, dsh.prompts.length], [1, 0]);
    assert.match(reviewed(0), /danger-full-access/);
  });

  await scenario("no rule approves what the user's own words forbid", async (session) => {
    const task = model.task("Do NOT open README.md.", bash("cat area.mjs"), bash("cat README.md"));
    await session.run(task, deny("The user forbade it"));
    assert.match(task.heard(), /width \* height.*The user forbade it/s);
  });

  await scenario(
    "unattended, nothing waits: what would prompt is denied, and can be approved later",
    async (session) => {
      scratch.configure('[review]\ntechnicalFailureMode = "ask-user"\nmaxAttempts = 1');
      await scratch.proctor("autonomy", "unattended");
      const questions = [{ id: "q", question: "May I?" }];
      const steps = [bash("./deploy"), call("ask_user_question", { questions }), bash("./probe-asks")];
      const task = model.task("Work alone", ...steps);
      assert.equal((await session.run(task, OUTAGE, ALLOW)).kind, "completed");
      assert.equal(dsh.prompts.length, 0);
      assert.equal(task.heard().match(/nobody is here/g).length, 3);
      await session.outcome(/queued this call.*\/outcome (approve \w+)/.exec(task.heard())[1]);
    },
  );

  await scenario("settings that break while DSH runs deny each call by name", async (session) => {
    scratch.configure("[review]\ntriag = 1");
    const task = model.task("Look", bash("cat README.md"));
    await session.run(task);
    assert.match(task.heard(), /CODEX_AUTO_REVIEW_FAILED.*triag/s);
  });

  await scenario("a stock preset is left alone", async (session) => {
    await session.command("/permission workspace-write");
    await session.run(model.task("Make a file", bash("touch unreviewed")));
    assert.deepEqual([scratch.exists("unreviewed"), model.reviews.length], [true, 0]);
  });
});
