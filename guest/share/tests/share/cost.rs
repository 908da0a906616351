use proctor_review::{Tokens, Totals, Usage};
use serde_json::json;

use crate::Task;

fn price(model: &str, input: u32, more: &str) -> String {
    format!(
        "[[cost.priceTable]]\nprovider = 'acme'\nmodel = '{model}'\ncurrency = 'EUR'
        pricePerMillionInput = {input}\npricePerMillionOutput = 10000\n{more}\n"
    )
}

#[test]
fn there_is_no_money_without_a_price() {
    let task = Task::new();
    task.agent_thinks("large", false);
    let workspace = &task.json(&["cost"])["workspace"];
    assert_eq!(
        (&workspace["agent"][0]["money"], &workspace["money"]),
        (&json!(null), &json!({}))
    );
    assert!(task.text(&["cost"]).contains("cost.priceTable"));
}

#[test]
fn the_newest_price_in_effect_applies_and_estimates_stay_apart() {
    let mut task = Task::new();
    let rows = [
        (2000, "effectiveFrom = 5"),
        (1000, ""),
        (9000, "effectiveFrom = 9000000000000"),
    ];
    task.machine.configure(
        &rows
            .map(|(input, from)| price("large", input, from))
            .concat(),
    );
    [false, false, true]
        .into_iter()
        .for_each(|estimated| task.agent_thinks("large", estimated));
    task.agent_thinks("unpriced", false);

    assert_eq!(
        task.json(&["cost"])["workspace"]["money"],
        json!({ "EUR": { "exact": 6.0, "estimated": 3.0 } })
    );
    assert!(task.text(&["cost"]).contains("pricePerMillionCache"));
}

#[test]
fn a_contract_is_charged_only_for_its_own_time() {
    let task = Task::new();
    task.agent_thinks("large", false);
    task.text(&["new", "The next task"]);
    task.agent_thinks("large", false);
    let cost = task.json(&["cost"]);
    assert_eq!(
        (
            &cost["contract"]["agent"][0]["calls"],
            &cost["workspace"]["agent"][0]["calls"]
        ),
        (&json!(1), &json!(2))
    );
}

#[test]
fn the_reviewers_cached_tokens_are_charged_once() {
    let mut task = Task::default();
    task.machine
        .configure(&price("small", 1000, "pricePerMillionCache = 250"));
    let exact = Tokens {
        input: 5000,
        cached_input: 4000,
        output: 100,
    };
    let route = Usage {
        provider: "acme".into(),
        model: "small".into(),
        requests: 1,
        exact,
        ..Usage::default()
    };
    let totals = Totals {
        calls: 1000,
        settled_without_model: 999,
        routes: vec![route],
        ..Totals::default()
    };
    task.job("review")
        .records
        .put(&format!("totals/{}", task.context.workspace_id()), &totals)
        .unwrap();

    assert_eq!(
        task.json(&["cost"])["workspace"]["reviewer"][0]["money"]["amount"],
        3.0
    );
    assert!(task.text(&["cost"]).contains("999 of 1000 (99%)"));
}
