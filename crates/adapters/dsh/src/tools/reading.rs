//! The tools that read what is stored.

use concierge_ports::inbound::caller::{Audience, Caller};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{ListQuery, ListedStatus, ReadRequest, Tools};
use schemars::JsonSchema;
use serde::Deserialize;
use strum::VariantNames;

use super::arguments::{filled, positive};
use super::tool::{Entry, Tool};
use crate::wire::to_engine::ToolOutcome;

pub const TOOLS: &[Entry] = &[Entry::of::<ListTool>(), Entry::of::<ReadTool>()];

/// See how the work stands, or find past Tickets: their summaries, what each waits for, and what the work has cost, by Ticket, project, model and day. `state` is where a Ticket stands, and `actions` what the operator can do. The most pressing come first. Give a filter only if the question names it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListTool {
    /// One or two key words. Each must be in the request or the last report.
    words: Option<String>,
    #[schemars(with = "Option<String>", extend("enum" = ListedStatus::VARIANTS))]
    status: Option<ListedStatus>,
    project: Option<String>,
    /// YYYY-MM-DD, today, yesterday, or <N>d for N days ago.
    since: Option<String>,
    /// The last day, written like since.
    until: Option<String>,
    offset: Option<f64>,
    /// 1 to 20.
    limit: Option<f64>,
}

impl Tool for ListTool {
    const NAME: &str = "superagent_list";
    const AUDIENCE: Audience = Audience::Routers;

    async fn call(self, tools: &dyn Tools, caller: &Caller) -> Result<ToolOutcome, Error> {
        let query = ListQuery {
            words: self.words.unwrap_or_default(),
            status: self.status,
            project: filled(self.project).map(|name| name.trim().into()),
            since: filled(self.since),
            until: filled(self.until),
            offset: self.offset.unwrap_or_default() as u32,
            limit: positive(self.limit).map(|limit| limit.try_into().unwrap_or(u32::MAX)),
        };
        Ok(ToolOutcome::plain(tools.list_tickets(caller, query).await?))
    }
}

/// Read the text behind a reference. A long one comes in pages: go on from next_offset.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReadTool {
    /// ticket:<id>, report:<ticket id>, file:<ticket id> (lists its result), file:<ticket id>/<path>, diff:<ticket id>, check:<ticket id>, msg:<id>, blob:<id>, trigger:<id> or thread:<key>
    #[serde(rename = "ref")]
    reference: String,
    /// In characters.
    offset: Option<f64>,
    /// In characters.
    limit: Option<f64>,
    /// Also list what it was derived from.
    follow: Option<bool>,
    /// How far to follow, 1 to 4.
    hops: Option<f64>,
}

impl Tool for ReadTool {
    const NAME: &str = "superagent_read";
    const AUDIENCE: Audience = Audience::Everyone;

    async fn call(self, tools: &dyn Tools, caller: &Caller) -> Result<ToolOutcome, Error> {
        let read = ReadRequest {
            reference: self.reference,
            offset: self.offset.unwrap_or_default() as usize,
            limit: self.limit.map(|limit| limit.max(1.0) as usize),
            follow: self.follow.unwrap_or_default().then(|| self.hops.unwrap_or(1.0) as usize),
        };
        let excerpt = tools.read(caller, read).await?;
        Ok(ToolOutcome { cards: excerpt.shown_to_operator.clone(), ..ToolOutcome::plain(excerpt) })
    }
}
