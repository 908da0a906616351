//! The cost report as a table.

use proctor_base::text::{FAINT, STRONG, paint};
use proctor_share::cost::{Line, Money, Report, Reviews, Sum};

const HEADINGS: [&str; 7] = ["", "tokens", "calls", "input", "cache", "output", "money"];

pub(crate) fn show(
    Report {
        contract,
        workspace,
    }: &Report,
) -> String {
    let for_contract = contract
        .iter()
        .map(|contract| (format!("Agent, under {}", contract.id), &contract.agent));
    let groups: Vec<_> = for_contract
        .chain([("Agent, in this workspace".to_owned(), &workspace.agent)])
        .chain([(
            "Reviewer, in this workspace".to_owned(),
            &workspace.reviewer,
        )])
        .collect();
    let all = || groups.iter().flat_map(|(_, lines)| lines.iter());

    let mut widths = HEADINGS.map(str::len);
    for row in all().map(cells) {
        widths
            .iter_mut()
            .zip(row)
            .for_each(|(width, cell)| *width = cell.chars().count().max(*width));
    }
    let aligned = |[route, rest @ ..]: [String; 7]| {
        let numbers = rest
            .iter()
            .zip(&widths[1..])
            .map(|(cell, width)| format!("  {cell:>width$}"));
        format!("  {route:<0$}{1}", widths[0], numbers.collect::<String>())
    };

    let mut output = Vec::new();
    for (heading, lines) in &groups {
        output.push(paint(STRONG, heading));
        output.push(if lines.is_empty() {
            "  no model call was recorded".to_owned()
        } else {
            paint(FAINT, aligned(HEADINGS.map(str::to_owned)))
        });
        output.extend(lines.iter().map(|line| aligned(cells(line))));
        output.push(String::new());
    }
    output.push(reviews(&workspace.reviews));
    output.extend(
        workspace
            .money
            .iter()
            .map(|(currency, sum)| total(currency, sum)),
    );
    if all().any(|line| line.money.is_none()) {
        output.push(
            "A line without money has no row in cost.priceTable, and is in no total.".to_owned(),
        );
    }
    if all()
        .filter_map(|line| line.money.as_ref())
        .any(|money| money.unpriced_tokens > 0)
    {
        output.push(
            "Cache tokens are left out of the money where a row has no pricePerMillionCache."
                .to_owned(),
        );
    }
    output.join("\n")
}

/// The workspace's totals, over all of its contracts and models.
pub(crate) fn show_summary(Report { workspace, .. }: &Report) -> String {
    let spent = |who: &str, lines: &[Line]| {
        let tokens = |estimated: bool| -> u128 {
            let usages = lines.iter().map(|line| &line.usage);
            usages
                .filter(|usage| usage.estimated == estimated)
                .flat_map(|usage| [usage.input_tokens, usage.cache_tokens, usage.output_tokens])
                .map(u128::from)
                .sum()
        };
        let calls: u128 = lines.iter().map(|line| u128::from(line.calls)).sum();
        let guess = match tokens(true) {
            0 => String::new(),
            estimated => format!(", and an estimated {estimated} more"),
        };
        format!(
            "{who}: {calls} model calls, {} tokens{guess}.",
            tokens(false)
        )
    };
    let mut output = vec![
        spent("Agent", &workspace.agent),
        spent("Reviewer", &workspace.reviewer),
    ];
    output.extend(
        workspace
            .money
            .iter()
            .map(|(currency, sum)| total(currency, sum)),
    );
    let mut lines = workspace.agent.iter().chain(&workspace.reviewer);
    let is_priced = |money: &Money| money.unpriced_tokens == 0;
    if !workspace.money.is_empty() && !lines.all(|line| line.money.as_ref().is_some_and(is_priced))
    {
        output.push(
            "Some tokens have no price in cost.priceTable, and are not in the total.".to_owned(),
        );
    }
    output.join("\n")
}

fn cells(
    Line {
        calls,
        usage,
        money,
    }: &Line,
) -> [String; 7] {
    [
        format!("{}/{}", usage.provider, usage.model),
        if usage.estimated {
            "estimated"
        } else {
            "exact"
        }
        .to_owned(),
        calls.to_string(),
        usage.input_tokens.to_string(),
        usage.cache_tokens.to_string(),
        usage.output_tokens.to_string(),
        money.as_ref().map_or("-".to_owned(), |money| {
            format!("{:.4} {}", money.amount, money.currency)
        }),
    ]
}

fn reviews(
    &Reviews {
        calls,
        settled_without_model,
        share_without_model,
    }: &Reviews,
) -> String {
    match share_without_model {
        // Rounded down, so that 100% means all.
        Some(_) => {
            let percent = u128::from(settled_without_model) * 100 / u128::from(calls);
            format!(
                "Reviews settled without a model: {settled_without_model} of {calls} ({percent}%)."
            )
        }
        None => "No call has been reviewed.".to_owned(),
    }
}

fn total(currency: &str, Sum { exact, estimated }: &Sum) -> String {
    let guess = if *estimated > 0.0 {
        format!(", and an estimated {estimated:.4} {currency} more")
    } else {
        String::new()
    };
    format!("Total for this workspace: {exact:.4} {currency}{guess}.")
}
