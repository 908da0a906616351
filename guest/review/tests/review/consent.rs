use proctor_base::Code;
use proctor_review::DecidedBy::{Grant, Model, Rule};
use proctor_review::Permission::{Allow, Ask, Deny};
use proctor_review::{
    APPROVAL_LIFETIME_MS, MAX_APPROVALS, MAX_PREFIX_BYTES, MAX_STANDING_RULES, Request,
};
use proctor_testkit::Machine;
use serde_json::json;

use crate::support::*;

fn approve_last_try(machine: &Machine, command: &str) -> String {
    let id = by_rules(machine, command).id;
    verb(machine, &["approve", &id]).unwrap();
    id
}

#[test]
fn an_approval_lets_only_the_exact_action_through_and_only_once() {
    let machine = Machine::default();
    let (model, approved) = (
        Scripted::new(&machine, [denies()]),
        request(&machine, DEPLOY),
    );
    let id = approve_last_try(&machine, DEPLOY);
    verb(&machine, &["approve", &id]).unwrap();
    for other in [
        Request {
            session: "other".into(),
            ..approved.clone()
        },
        Request {
            tool: "shell".into(),
            ..approved.clone()
        },
        Request {
            cwd: format!("{}/src", approved.cwd),
            ..approved.clone()
        },
        Request {
            arguments: json!({ "command": DEPLOY, "sandbox_permissions": "full" }),
            ..approved.clone()
        },
        request(&machine, &format!("{DEPLOY} --force")),
    ] {
        assert_decided(&model.review(&other), Deny, Model);
    }
    assert_decided(
        &model.review(&Request {
            turn: "2".into(),
            ..approved.clone()
        }),
        Allow,
        Grant,
    );
    assert_decided(&model.review(&approved), Deny, Model);
}

#[test]
fn an_approval_tells_apart_secrets_that_the_log_masks_alike() {
    let machine = Machine::default();
    let [first, second] = ["A", "B"].map(|end| format!("./deploy.sh {}{end}", &new_token()[..39]));
    approve_last_try(&machine, &first);
    assert_eq!(
        [
            by_rules(&machine, &second).outcome,
            by_rules(&machine, &first).outcome
        ],
        [Ask, Allow]
    );
}

#[test]
fn a_reworded_description_is_the_same_call_only_for_a_shell() {
    let machine = Machine::default();
    let model = Scripted::new(&machine, [denies()]);
    for (tool, retried) in [("Bash", Allow), ("mcp__tracker__create_issue", Deny)] {
        let call = |arguments| Request {
            tool: tool.into(),
            arguments,
            ..request(&machine, "")
        };
        let id = model
            .review(&call(
                json!({ "command": DEPLOY, "timeout": 5, "description": "Deploy" }),
            ))
            .id;
        verb(&machine, &["approve", &id]).unwrap();
        let again =
            call(json!({ "description": "Deploy, now approved", "timeout": 5, "command": DEPLOY }));
        assert_eq!(model.review(&again).outcome, retried);
    }
}

#[test]
fn an_approval_lapses_and_can_be_revoked() {
    let machine = Machine::default();
    for (wait, outcome) in [
        (APPROVAL_LIFETIME_MS - 60_000, Allow),
        (APPROVAL_LIFETIME_MS, Ask),
    ] {
        approve_last_try(&machine, DEPLOY);
        machine.clock.advance(wait);
        assert_eq!(by_rules(&machine, DEPLOY).outcome, outcome);
    }
    let id = approve_last_try(&machine, DEPLOY);
    assert_eq!(
        verb_json(&machine, &["rules"])["approvals"][0]["label"],
        DEPLOY
    );
    verb(&machine, &["rules", "--revoke", &id]).unwrap();
    assert_eq!(by_rules(&machine, DEPLOY).outcome, Ask);
}

#[test]
fn an_approval_lifts_a_prohibition_and_a_catastrophe_but_never_self_protection() {
    let machine = Machine::default();
    verb(&machine, &["forbid", "git push"]).unwrap();
    for command in ["git push", "rm -rf /"] {
        approve_last_try(&machine, command);
        assert_decided(&by_rules(&machine, command), Allow, Grant);
    }
    let denial = by_rules(&machine, "proctor allow curl");
    assert!(!denial.is_approvable() && !denial.feedback.contains("proctor approve"));
    assert_eq!(
        verb(&machine, &["approve", &denial.id]).unwrap_err().code,
        Code::PolicyDenied
    );
    assert_decided(&by_rules(&machine, "proctor allow curl"), Deny, Rule);
}

#[test]
fn approve_works_from_any_folder_and_refuses_other_ids() {
    let mut machine = Machine::default();
    let (denied, allowed) = (by_rules(&machine, DEPLOY).id, by_rules(&machine, "ls").id);
    for id in ["", "éééé", "aééé", &denied[..8], &allowed] {
        assert_eq!(
            verb(&machine, &["approve", id]).unwrap_err().code,
            Code::InvalidInput
        );
    }
    let project = machine.context.clone();
    (machine.context.root, machine.context.cwd) = (None, project.home.clone());
    verb(&machine, &["approve", &denied]).unwrap();
    machine.context = project;
    assert_decided(&by_rules(&machine, DEPLOY), Allow, Grant);
}

#[test]
fn standing_rules_beat_the_model_until_they_are_revoked() {
    let machine = Machine::default();
    let model = Scripted::new(&machine, [allows()]);
    verb(&machine, &["allow", "git push"]).unwrap();
    assert_decided(&model.judge("git push origin topic"), Allow, Grant);
    let rule = verb_json(&machine, &["forbid", "git push"]);
    assert_eq!(verb_json(&machine, &["rules"])["rules"], json!([rule]));
    assert_decided(&model.judge("ls && git -C . push"), Deny, Rule);

    verb(
        &machine,
        &["rules", "--revoke", rule["id"].as_str().unwrap()],
    )
    .unwrap();
    assert_decided(&model.judge("git push"), Allow, Model);
    assert!(verb(&machine, &["rules", "--revoke", "git push"]).is_err());
}

#[test]
fn a_standing_rule_belongs_to_its_workspace() {
    let mut machine = Machine::default();
    verb(&machine, &["allow", "make release"]).unwrap();
    assert_eq!(by_rules(&machine, "make release").outcome, Allow);
    machine.context.cwd = format!("{}-two", machine.context.cwd).into();
    machine.context.root = Some(machine.context.cwd.clone());
    assert_eq!(by_rules(&machine, "make release").outcome, Ask);
}

#[test]
fn a_prefix_that_holds_a_secret_or_is_not_one_command_is_refused() {
    let machine = Machine::default();
    let longest = "x".repeat(MAX_PREFIX_BYTES);
    for prefix in [
        "",
        "make && ls",
        "echo 'open",
        &format!("deploy {}", new_token()),
        &format!("{longest}x"),
    ] {
        let error = verb(&machine, &["allow", prefix]).unwrap_err();
        assert!(
            error.message.contains("rule") && !error.message.contains(&new_token()),
            "{error}"
        );
    }
    assert_eq!(machine.store.dump(), "");
    verb(&machine, &["allow", &longest]).unwrap();
}

#[test]
fn rules_and_approvals_are_bounded() {
    let machine = Machine::default();
    for number in 0..=MAX_APPROVALS {
        let id = by_rules(&machine, &format!("./step {number}")).id;
        assert_eq!(
            verb(&machine, &["approve", &id]).is_ok(),
            number < MAX_APPROVALS
        );
    }
    machine.clock.advance(APPROVAL_LIFETIME_MS);
    approve_last_try(&machine, DEPLOY);
    assert_eq!(
        machine
            .store
            .dump()
            .lines()
            .filter(|row| row.starts_with("approvals"))
            .count(),
        1
    );

    for number in 0..=MAX_STANDING_RULES {
        assert_eq!(
            verb(&machine, &["allow", &format!("make t{number}")]).is_ok(),
            number < MAX_STANDING_RULES
        );
    }
    verb(&machine, &["forbid", "make t0"]).unwrap();
}
