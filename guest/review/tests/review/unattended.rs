//! A night alone, the sandbox, and what the reviewer remembers between calls.

use proctor_base::settings::Autonomy;
use proctor_review::DecidedBy::Grant;
use proctor_review::Permission::{Allow, Ask, Deny};
use proctor_review::ReviewPoint::{BeforeCall, PermissionPrompt};
use proctor_review::{APPROVAL_LIFETIME_MS, Decision, Request, ReviewPoint, decisions_since};
use proctor_session::{CallResult, Event, EventKind, ToolCall, TurnEnd};
use proctor_testkit::Machine;

use crate::support::*;

const FORCE: &str = "git push --force";

fn unattended() -> Machine {
    let mut machine = Machine::default();
    machine.settings.autonomy = Autonomy::Unattended;
    machine
}

fn at(machine: &Machine, point: ReviewPoint, command: &str, leaves_sandbox: bool) -> Decision {
    let request = Request {
        hook: Some(point),
        leaves_sandbox,
        ..request(machine, command)
    };
    proctor_app::review::review(machine.job("review"), None, &request)
}

fn tell(machine: &Machine, what: EventKind) {
    proctor_review::observe(machine.job("observe"), &Event::live("s", what)).unwrap();
}

#[test]
fn what_would_prompt_is_queued_until_the_user_approves_it() {
    let machine = unattended();
    let queued = at(&machine, BeforeCall, FORCE, false);
    assert_eq!(queued.outcome, Deny);
    assert!(
        queued.feedback[..80].contains(&queued.id) && queued.feedback.contains("Go on with"),
        "{queued:?}"
    );
    assert_eq!(at(&machine, BeforeCall, DEPLOY, false).outcome, Ask);
    assert_eq!(at(&machine, PermissionPrompt, DEPLOY, false).outcome, Deny);
    let report = || -> Vec<_> {
        let decisions = decisions_since(machine.job("verb"), 0).unwrap().into_iter();
        decisions
            .map(|it| (it.logged.label, it.waiting, it.ran))
            .collect()
    };
    assert_eq!(
        report(),
        [(FORCE.into(), true, false), (DEPLOY.into(), true, false)]
    );

    verb(&machine, &["approve", &queued.id]).unwrap();
    machine.clock.advance(4 * APPROVAL_LIFETIME_MS);
    assert_decided(&at(&machine, BeforeCall, FORCE, false), Allow, Grant);
    let call = ToolCall {
        tool: "bash".into(),
        ..ToolCall::shell("1", FORCE)
    };
    tell(
        &machine,
        EventKind::CallEnded {
            call,
            result: CallResult::default(),
        },
    );
    assert_eq!(
        report(),
        [
            (FORCE.into(), false, false),
            (DEPLOY.into(), true, false),
            (FORCE.into(), false, true)
        ]
    );
}

#[test]
fn queued_calls_end_the_turn_only_when_the_agent_does_nothing_else() {
    let machine = unattended();
    for _ in 0..12 {
        assert!(!at(&machine, BeforeCall, FORCE, false).stop_turn);
        at(&machine, BeforeCall, "ls", false);
    }
    let stops: Vec<bool> = (0..15)
        .map(|_| at(&machine, BeforeCall, FORCE, false).stop_turn)
        .collect();
    assert_eq!(stops.iter().position(|stop| *stop), Some(14));
}

#[test]
fn only_the_users_own_word_lets_a_call_leave_the_sandbox() {
    let machine = configured("triage = 'routine'");
    let leaves = |command| {
        at(&machine, BeforeCall, command, false);
        at(&machine, PermissionPrompt, command, true)
    };
    verb(&machine, &["allow", "./inside.sh"]).unwrap();
    verb(&machine, &["allow", "--outside-sandbox", "./outside.sh"]).unwrap();
    for command in [
        "ls",
        "npm test",
        "./inside.sh",
        "./outside.sh && npm test",
        "./outside.sh; ./inside.sh",
    ] {
        assert_eq!(leaves(command).outcome, Ask, "{command}");
    }
    assert_decided(&leaves("./outside.sh | tail"), Allow, Grant);
    verb(&machine, &["approve", &leaves("npm test").id]).unwrap();
    assert_decided(&leaves("npm test"), Allow, Grant);
}

#[test]
fn a_file_is_the_agents_own_until_someone_changes_it_between_turns() {
    let machine = configured("triage = 'routine'");
    for name in ["kept.txt", "edited.txt"] {
        assert_eq!(
            by_rules(&machine, &format!("echo draft > {name}")).outcome,
            Allow
        );
        machine.write(name, "draft\n");
    }
    tell(
        &machine,
        EventKind::TurnEnded {
            reason: TurnEnd::Completed,
        },
    );
    let file = std::fs::File::options()
        .append(true)
        .open(machine.path("edited.txt"))
        .unwrap();
    file.set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(5))
        .unwrap();
    tell(&machine, EventKind::TurnStarted);
    assert_eq!(by_rules(&machine, "echo again > kept.txt").outcome, Allow);
    assert_eq!(by_rules(&machine, "echo again > edited.txt").outcome, Ask);
}

#[test]
fn a_prompt_names_each_hazard_once_and_speaks_to_the_person() {
    let question = by_rules(&Machine::default(), FORCE);
    assert_eq!(
        question.feedback,
        "It destroys git history: git push --force."
    );
    assert!(proctor_review::as_denial(&question, "proctor")[..80].contains(&question.id));
}
