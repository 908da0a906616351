use std::collections::BTreeSet;

use proctor_agents::AGENTS;
use proctor_agents::hook::{Directive, HookEventKind};
use proctor_base::profiles::{self, Role};
use serde_json::json;

use crate::parse;

#[test]
fn every_agent_has_a_profile_and_every_profile_an_agent() {
    let agents = AGENTS.iter().map(|it| (it.name(), it.hooks().is_some()));
    let profiles = profiles::all()
        .iter()
        .map(|it| (&*it.name, it.hooks.is_some()));
    assert_eq!(BTreeSet::from_iter(agents), BTreeSet::from_iter(profiles));
}

#[test]
fn every_installed_event_is_understood_and_decides_only_if_its_profile_says_so() {
    for profile in profiles::all() {
        let Some(hooks) = &profile.hooks else {
            continue;
        };
        for entry in &hooks.events {
            let call = json!({ "tool_name": hooks.sample.tool, "tool_input": { "command": "ls" } });
            let event = parse(&profile.name, &entry.name, call);
            let place = format!("{} {}", profile.name, entry.name);
            assert_ne!(event.kind, HookEventKind::Other, "{place}");
            assert_eq!(
                matches!(event.kind, HookEventKind::CallProposed(_)),
                matches!(entry.role, Role::BeforeCall | Role::Decides),
                "{place}"
            );
            if entry.role == Role::BeforeCall {
                let protocol = proctor_agents::hooks_of(&profile.name).unwrap();
                let reply = protocol.answer(&event, Directive::Deny("No.".into()).into());
                let reply = serde_json::from_str(&reply.stdout).unwrap();
                assert!(hooks.sample.denied.is_in(&reply), "{place}");
            }
        }
    }
}
