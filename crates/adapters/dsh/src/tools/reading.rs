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

/// See how work stands, find past Tickets, or see costs. Tell each Ticket's `state`, and offer its `actions`. Give a filter only if the question names it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListTool {
    /// One or two, each in the request or the last report.
    words: Option<String>,
    #[schemars(with = "Option<String>", extend("enum" = ListedStatus::VARIANTS))]
    status: Option<ListedStatus>,
    project: Option<String>,
    /// YYYY-MM-DD, today, yesterday, or <N>d for N days ago.
    since: Option<String>,
    /// The last day, likewise.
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

/// Read the text behind a reference. A long one goes on from next_offset.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReadTool {
    /// ticket:<id>, report:<ticket>, file:<ticket> (lists its result), file:<ticket>/<path>, diff:<ticket>, check:<ticket>, msg:<id>, blob:<id>, trigger:<id> or thread:<key>
    #[serde(rename = "ref")]
    reference: String,
    offset: Option<f64>,
    /// In characters.
    limit: Option<f64>,
    /// Also list its origins.
    follow: Option<bool>,
    /// How far, 1 to 4.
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
