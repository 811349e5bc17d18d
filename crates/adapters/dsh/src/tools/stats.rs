//! The tool that sums up a period.

use concierge_ports::inbound::caller::{Audience, Caller};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::stats::{StatsBy, StatsQuery};
use concierge_ports::inbound::tools::Tools;
use schemars::JsonSchema;
use serde::Deserialize;
use strum::VariantNames;

use super::arguments::filled;
use super::tool::{Entry, Tool};
use crate::wire::to_engine::ToolOutcome;

pub const TOOLS: &[Entry] = &[Entry::of::<StatsTool>()];

/// Sum up a period, such as the night or the month: what needs the operator, what landed or failed, the cost for each landed change, and the time to land. Answer briefly, begin with what needs the operator, and give each figure with its count.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct StatsTool {
    /// Hours ago as <N>h, days ago as <N>d, or YYYY-MM-DD. Leave it out for 30 days.
    since: Option<String>,
    /// Only if the operator named one.
    project: Option<String>,
    /// Only to compare.
    #[schemars(with = "Option<String>", extend("enum" = StatsBy::VARIANTS))]
    by: Option<StatsBy>,
}

impl Tool for StatsTool {
    const NAME: &str = "superagent_stats";
    const AUDIENCE: Audience = Audience::Routers;

    async fn call(self, tools: &dyn Tools, caller: &Caller) -> Result<ToolOutcome, Error> {
        let query = StatsQuery {
            since: filled(self.since),
            project: filled(self.project).map(|name| name.trim().into()),
            by: self.by,
            ..StatsQuery::default()
        };
        Ok(ToolOutcome::plain(tools.recap(caller, query).await?))
    }
}
