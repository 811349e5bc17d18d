//! `concierge cost` and `concierge models`.

use concierge_ports::inbound::commands::CostQuery;
use concierge_ports::inbound::views::cost::{CostLine, CostReport, CostsBy, ModelLine};
use concierge_ports::records::money::{Money, Price};

use super::output::{Output, listed, table};
use super::{Installation, code};

#[derive(clap::Args)]
pub struct Arguments {
    /// ticket, project, model or day
    #[arg(long, default_value = "day", value_parser = code::<CostsBy>)]
    by: CostsBy,
    /// The first day: a date, today, yesterday, or days ago such as 7d
    #[arg(long, value_name = "DAY")]
    since: Option<String>,
    /// The last day
    #[arg(long, value_name = "DAY")]
    until: Option<String>,
    /// Count only this project
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// How many lines to show [default: 50]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

pub async fn run(Installation { core, .. }: &Installation, arguments: Arguments, output: Output) -> anyhow::Result<()> {
    let Arguments { by, since, until, project, limit } = arguments;
    output.print(&core.cost_report(CostQuery { by, since, until, project, limit }).await?, as_text)
}

fn as_text(CostReport { by, lines, more, total }: &CostReport) -> String {
    let Some(cost) = &total.cost else { return "No tokens were spent.".into() };
    let row = |CostLine { name, title, tokens, cost }: &CostLine, nameless: &str| {
        let [input, cached, output] = [tokens.input, tokens.cache_read, tokens.output].map(|count| count.to_string());
        [name.as_deref().unwrap_or(nameless).into(), input, cached, output, listed(cost), listed(title)]
    };
    let nameless = match by {
        CostsBy::Ticket => "(assessor)",
        CostsBy::Project | CostsBy::Day => "(none)",
        CostsBy::Model => "(not recorded)",
    };
    let rows = lines.iter().map(|line| row(line, nameless)).chain([row(total, "Total")]);
    let (name, title) = (by.to_string().to_uppercase(), if *by == CostsBy::Ticket { "TITLE" } else { "" });
    let table = table([&name, "INPUT", "CACHED", "OUTPUT", "COST", title], rows);
    let more = (*more > 0).then(|| format!("The total has {more} more lines. Raise --limit to see them."));
    let note = cost.note.as_ref().map(|note| format!("Note: {note}."));
    Vec::from_iter([table].into_iter().chain(more).chain(note)).join("\n\n")
}

pub async fn models(Installation { core, .. }: &Installation, output: Output) -> anyhow::Result<()> {
    let row = |ModelLine { name, description, price }: &ModelLine| {
        let part = |of: fn(Price) -> Money| price.map_or("no price".into(), |price| of(price).units().to_string());
        [name.clone(), part(|it| it.input), part(|it| it.cached_input), part(|it| it.output), listed(description)]
    };
    output.print(&core.list_models().await?, |models| match models.is_empty() {
        true => "The Harness has not listed its models yet. Start it.".into(),
        false => table(["MODEL", "INPUT", "CACHED", "OUTPUT", "DESCRIPTION"], models.iter().map(row)),
    })
}
