use std::fmt::Write;

use proctor_agents::hook::{Directive, HookAnswer, HookEventKind};
use proctor_base::profiles;
use serde_json::json;

use crate::parse;

/// Every answer that Proctor may give to an event of this kind.
fn answers(kind: &HookEventKind) -> Vec<HookAnswer> {
    let reason = || "REASON".to_owned();
    let with_line = |directive| HookAnswer {
        directive,
        line_for_person: Some("LINE".to_owned()),
    };
    match kind {
        HookEventKind::CallProposed(proposed) => [
            proposed
                .can_approve
                .then(|| Directive::Allow(reason()).into()),
            proposed.can_prompt.then(|| Directive::Ask(reason()).into()),
            Some(Directive::Deny(reason()).into()),
            Some(with_line(Some(Directive::DenyAndStop(reason())))),
        ]
        .into_iter()
        .flatten()
        .collect(),
        HookEventKind::Prompt { .. } => vec![Directive::AddContext(reason()).into()],
        HookEventKind::Stopping { .. } => {
            vec![with_line(None), Directive::KeepWorking(reason()).into()]
        }
        _ => Vec::new(),
    }
}

#[test]
fn each_agent_gets_each_answer_in_its_own_words() {
    for profile in profiles::all() {
        let Some(hooks) = &profile.hooks else {
            continue;
        };
        let protocol = proctor_agents::hooks_of(&profile.name).unwrap();
        let mut table = String::new();
        for entry in &hooks.events {
            let call = json!({ "tool_name": hooks.sample.tool, "tool_input": { "command": "ls" } });
            let event = parse(&profile.name, &entry.name, call);
            assert_eq!(protocol.answer(&event, HookAnswer::default()).stdout, "");
            for answer in answers(&event.kind) {
                let directive = format!("{:?}", answer.directive);
                let printed = protocol.answer(&event, answer).stdout;
                writeln!(table, "{} {directive}\n{printed}", entry.name).unwrap();
            }
        }
        insta::assert_snapshot!(profile.name.as_str(), table);
    }
}
