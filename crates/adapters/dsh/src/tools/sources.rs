//! The tools about Sources.

use concierge_ports::inbound::caller::{Audience, Caller};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{SourcesQuery, Tools};
use concierge_ports::records::trigger::Disposition;
use schemars::JsonSchema;
use serde::Deserialize;
use strum::VariantNames;

use super::arguments::filled;
use super::tool::{Entry, Tool};
use crate::wire::to_engine::ToolOutcome;

pub const TOOLS: &[Entry] = &[Entry::of::<SourcesTool>()];

/// See the Sources, their messages, why one started no work, and what is undelivered.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SourcesTool {
    source: Option<String>,
    #[schemars(with = "Option<String>", extend("enum" = Disposition::VARIANTS))]
    disposition: Option<Disposition>,
    /// 1 to 50.
    limit: Option<f64>,
}

impl Tool for SourcesTool {
    const NAME: &str = "superagent_sources";
    const AUDIENCE: Audience = Audience::Routers;

    async fn call(self, tools: &dyn Tools, caller: &Caller) -> Result<ToolOutcome, Error> {
        let query = SourcesQuery {
            source: filled(self.source).map(|id| id.trim().into()),
            disposition: self.disposition,
            limit: self.limit.unwrap_or(10.0) as u32,
        };
        Ok(ToolOutcome::plain(tools.survey(caller, query).await?))
    }
}
