//! The tool for work that repeats.

use concierge_ports::inbound::caller::{Audience, Caller};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{ScheduleAction, ScheduleOrder, Tools};
use schemars::JsonSchema;
use serde::Deserialize;
use strum::VariantNames;

use super::arguments::filled;
use super::tool::{Entry, Tool};
use crate::wire::to_engine::{News, ToolOutcome};

pub const TOOLS: &[Entry] = &[Entry::of::<ScheduleTool>()];

/// List or manage work that repeats, which no worker can set up. "add" needs id, cron, tz and text; tell the operator the next times. "run" starts one now.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ScheduleTool {
    #[schemars(with = "String", extend("enum" = ScheduleAction::VARIANTS))]
    action: ScheduleAction,
    /// A name with no spaces.
    id: Option<String>,
    /// Minute, hour, day, month, weekday.
    cron: Option<String>,
    /// The zone at the end of [Now].
    tz: Option<String>,
    /// The whole request for one run.
    text: Option<String>,
    project: Option<String>,
    model: Option<String>,
}

impl Tool for ScheduleTool {
    const NAME: &str = "superagent_schedule";
    const AUDIENCE: Audience = Audience::Routers;

    async fn call(self, tools: &dyn Tools, caller: &Caller) -> Result<ToolOutcome, Error> {
        let name = |name| filled(name).map(|name| name.trim().to_owned());
        let order = ScheduleOrder {
            action: self.action,
            id: name(self.id).map(Into::into),
            cron: filled(self.cron),
            zone: name(self.tz),
            text: filled(self.text),
            project: name(self.project),
            model: name(self.model),
        };
        let scheduled = tools.schedule(caller, order).await?;
        let news = scheduled.ticket_id.clone().map(News::Filed);
        Ok(ToolOutcome { news, ..ToolOutcome::ok(scheduled) })
    }
}
