//! `concierge stats`.

mod prometheus;

use concierge_ports::inbound::stats::{CountedResult, Figures, Stats, StatsBy, StatsQuery, time_in_words};

use super::output::{self, Output, listed, section, table, time};
use super::{Installation, code};

#[derive(clap::Args)]
pub struct Arguments {
    /// A date, today, yesterday, days ago such as 7d, or a delay such as 12h [default: 30d]
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Count only this project
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// model, project or source
    #[arg(long, value_parser = code::<StatsBy>)]
    by: Option<StatsBy>,
    /// Also list the results behind the figures
    #[arg(long)]
    list: bool,
    /// Print for a monitoring system
    #[arg(long, conflicts_with = "list")]
    format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Prometheus,
}

pub async fn run(
    Installation { core, place }: &Installation,
    arguments: Arguments,
    output: Output,
) -> anyhow::Result<()> {
    let Arguments { since, project, by, list, format } = arguments;
    let stats = core.stats_report(StatsQuery { since, project, by, list }).await?;
    match format {
        None => output.print(&stats, as_text),
        Some(Format::Prometheus) => {
            let situation = core.show_status().await?;
            output::write(prometheus::text(&stats, &situation, place.is_engine_running()).as_bytes())
        }
    }
}

fn as_text(Stats { since, total, groups, results, .. }: &Stats) -> String {
    let group = |group: &Figures| section(group.name.clone().unwrap_or("(none)".into()), group.in_words());
    let mut parts = Vec::from_iter(section(format!("Since {}", time(*since)), total.in_words()));
    parts.extend(groups.iter().filter_map(group));
    if let Some(results) = results.as_ref().filter(|results| !results.is_empty()) {
        let header = ["TICKET", "OUTCOME", "GROUP", "COST", "TO LAND", "WAITED", "TITLE"];
        parts.push(table(header, results.iter().map(row)));
    }
    let note = total.cost.as_ref().and_then(|cost| cost.note.as_ref());
    parts.extend(note.map(|note| format!("Note: {note}.")));
    parts.join("\n\n")
}

fn row(result: &CountedResult) -> [String; 7] {
    [
        result.id.to_string(),
        result.outcome.in_words().into(),
        listed(&result.group),
        listed(&result.cost),
        listed(result.to_land_ms.map(time_in_words)),
        listed(result.waited_ms.map(time_in_words)),
        result.title.clone(),
    ]
}
