//! What the agent and the reviewer spent. A count and a guess are never added together.

use std::collections::BTreeMap;

use proctor_base::settings::Price;
use proctor_base::{Job, Result};
use proctor_evidence::{RouteTotal, Usage};
use proctor_review::Tokens;
use serde::Serialize;

use crate::shown;

const TOKENS_PER_PRICE: f64 = 1_000_000.0;

#[derive(Serialize)]
pub struct Report {
    pub contract: Option<ContractCost>,
    /// All that was spent in the workspace, the contract's share included.
    pub workspace: WorkspaceCost,
}

#[derive(Serialize)]
pub struct ContractCost {
    pub id: String,
    pub agent: Vec<Line>,
}

#[derive(Serialize)]
pub struct WorkspaceCost {
    pub agent: Vec<Line>,
    pub reviewer: Vec<Line>,
    pub reviews: Reviews,
    /// By currency, of the lines that have a price.
    pub money: BTreeMap<String, Sum>,
}

#[derive(Serialize)]
pub struct Reviews {
    pub calls: u64,
    pub settled_without_model: u64,
    pub share_without_model: Option<f64>,
}

#[derive(Default, Serialize)]
pub struct Sum {
    pub exact: f64,
    pub estimated: f64,
}

/// The exact or the estimated tokens of one route.
#[derive(Serialize)]
pub struct Line {
    pub calls: u64,
    #[serde(flatten)]
    pub usage: Usage,
    pub money: Option<Money>,
}

#[derive(Serialize)]
pub struct Money {
    pub amount: f64,
    pub currency: String,
    /// Cache tokens, where the price row has no price for them.
    pub unpriced_tokens: u64,
}

pub fn report(job: Job, id: Option<&str>) -> Result<Report> {
    let lines = |routes: Vec<RouteTotal>| {
        routes
            .into_iter()
            .map(|route| line(job, route))
            .collect::<Vec<_>>()
    };
    let outcome = proctor_ledger::outcome(job, id)?;
    let totals = proctor_review::totals(job)?;
    let agent = lines(proctor_ledger::total_usage(job)?);
    let reviewer = lines(totals.routes.iter().flat_map(split_by_certainty).collect());

    let mut money: BTreeMap<String, Sum> = BTreeMap::new();
    for line in agent.iter().chain(&reviewer) {
        let Some(Money {
            amount, currency, ..
        }) = &line.money
        else {
            continue;
        };
        let sum = money.entry(currency.clone()).or_default();
        *(if line.usage.estimated {
            &mut sum.estimated
        } else {
            &mut sum.exact
        }) += amount;
    }
    let reviews = Reviews {
        calls: totals.calls,
        settled_without_model: totals.settled_without_model,
        share_without_model: (totals.calls > 0)
            .then(|| totals.settled_without_model as f64 / totals.calls as f64),
    };
    Ok(Report {
        contract: outcome.contract.map(|contract| ContractCost {
            id: contract.id,
            agent: lines(outcome.effort.routes),
        }),
        workspace: WorkspaceCost {
            agent,
            reviewer,
            reviews,
            money,
        },
    })
}

/// The reviewer counts requests by route, so they stand on the route's first line.
fn split_by_certainty(route: &proctor_review::Usage) -> Vec<RouteTotal> {
    let total = |tokens: Tokens, estimated| RouteTotal {
        calls: 0,
        usage: Usage {
            provider: route.provider.clone(),
            model: route.model.clone(),
            estimated,
            input_tokens: tokens.input.saturating_sub(tokens.cached_input),
            output_tokens: tokens.output,
            cache_tokens: tokens.cached_input,
        },
    };
    let mut totals = match (
        route.exact != Tokens::default(),
        route.estimated != Tokens::default(),
    ) {
        (true, true) => vec![total(route.exact, false), total(route.estimated, true)],
        (false, true) => vec![total(route.estimated, true)],
        (_, false) => vec![total(route.exact, false)],
    };
    totals[0].calls = route.requests;
    totals
}

fn line(job: Job, RouteTotal { calls, usage }: RouteTotal) -> Line {
    let now = job.clock.now_ms();
    let applies = |row: &&Price| {
        row.provider == usage.provider && row.model == usage.model && row.effective_from <= now
    };
    let money = job
        .settings
        .cost
        .price_table
        .iter()
        .filter(applies)
        .max_by_key(|row| row.effective_from)
        .map(|row| {
            let scaled = usage.input_tokens as f64 * row.price_per_million_input
                + usage.output_tokens as f64 * row.price_per_million_output
                + usage.cache_tokens as f64 * row.price_per_million_cache.unwrap_or_default();
            Money {
                amount: scaled / TOKENS_PER_PRICE,
                currency: shown(job, &row.currency),
                unpriced_tokens: if row.price_per_million_cache.is_some() {
                    0
                } else {
                    usage.cache_tokens
                },
            }
        });
    Line {
        calls,
        money,
        usage: Usage {
            provider: shown(job, &usage.provider),
            model: shown(job, &usage.model),
            ..usage
        },
    }
}
