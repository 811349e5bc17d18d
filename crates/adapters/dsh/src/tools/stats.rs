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

/// Sum up a period: what landed or failed, its cost and its time to land. For a night, add superagent_list. Begin with what needs the operator, and give each figure with its count.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct StatsTool {
    /// <N>h or <N>d ago, or YYYY-MM-DD. The default is 30d.
    since: Option<String>,
    /// Only if named.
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
