//! The tools that step in on a Ticket.

use concierge_ports::inbound::caller::{Audience, Caller};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{Control, ControlAction, Reopen, Tools};
use concierge_ports::records::ticket::Status;
use schemars::JsonSchema;
use serde::Deserialize;
use strum::VariantNames;

use super::arguments::{filled, names, ticket};
use super::tool::{Entry, Tool};
use crate::wire::to_engine::{News, ToolOutcome};

pub const TOOLS: &[Entry] = &[Entry::of::<StatusTool>(), Entry::of::<ReopenTool>(), Entry::of::<ControlTool>()];

/// Interrupt a running worker and make it report. Only if the operator doubts it. This is step (a); a notice says when the next is due.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct StatusTool {
    ticket_id: String,
}

impl Tool for StatusTool {
    const NAME: &str = "superagent_status";
    const AUDIENCE: Audience = Audience::Routers;

    async fn call(self, tools: &dyn Tools, caller: &Caller) -> Result<ToolOutcome, Error> {
        Ok(ToolOutcome::ok(tools.request_status(caller, &self.ticket_id.trim().into()).await?))
    }
}

/// Give a failed, cancelled or reverted Ticket to a fresh worker. A running one first needs superagent_status, then superagent_send.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReopenTool {
    ticket_id: String,
    /// Your own guesses about what went wrong.
    #[schemars(with = "Option<Vec<String>>")]
    leads: Option<Vec<serde_json::Value>>,
    /// Replaces the request.
    task: Option<String>,
    /// Only if the operator chooses one.
    model: Option<String>,
}

impl Tool for ReopenTool {
    const NAME: &str = "superagent_reopen";
    const AUDIENCE: Audience = Audience::Routers;

    async fn call(self, tools: &dyn Tools, caller: &Caller) -> Result<ToolOutcome, Error> {
        let leads = self.leads.iter().flatten().filter_map(|lead| lead.as_str().map(Into::into)).collect();
        let reopen = Reopen {
            ticket_id: self.ticket_id.trim().into(),
            leads,
            task: filled(self.task),
            model: filled(self.model),
        };
        let reopened = tools.reopen(caller, reopen).await?;
        let news = Some(News::Filed(reopened.ticket_id.clone()));
        Ok(ToolOutcome { news, ..ToolOutcome::ok(reopened) })
    }
}

/// Steer a Ticket. "resume" also renews a budget or ends not_before. "dismiss" clears a failure. "accept" delivers work held for a review or a CI change. "land" merges a result, "discard" drops it, "preview" runs it, and "revert" undoes its landing. "approve" starts a plan, and "skip" leaves out a step's Ticket. "follow_up" files a worker's suggestion.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ControlTool {
    #[schemars(with = "String", extend("enum" = ControlAction::VARIANTS))]
    action: ControlAction,
    /// Leave it out to pause or resume all work.
    ticket_id: Option<String>,
    reason: Option<String>,
    /// To accept a CI change: the one that the operator saw.
    commit: Option<String>,
    /// Another branch to land on.
    onto: Option<String>,
    /// To approve: the one that the operator saw.
    #[schemars(with = "Option<f64>")]
    revision: Option<u32>,
    /// To approve: ids of steps to leave out.
    drop: Option<Vec<String>>,
    /// Which follow-up, from 1.
    #[schemars(with = "Option<f64>")]
    number: Option<usize>,
}

impl Tool for ControlTool {
    const NAME: &str = "superagent_control";
    const AUDIENCE: Audience = Audience::Routers;

    async fn call(self, tools: &dyn Tools, caller: &Caller) -> Result<ToolOutcome, Error> {
        let control = Control {
            action: self.action,
            ticket_id: ticket(self.ticket_id),
            reason: filled(self.reason),
            commit: filled(self.commit),
            onto: filled(self.onto).map(|name| name.trim().into()),
            revision: self.revision.filter(|revision| *revision > 0),
            drop: names(self.drop),
            number: self.number.filter(|number| *number > 0),
        };
        let controlled = tools.control(caller, control).await?;
        let news = controlled.ticket.as_ref().and_then(|ticket| match self.action {
            ControlAction::FollowUp | ControlAction::Revert => Some(News::Filed(ticket.id.clone())),
            // A Router gets no notice of an ending that it has caused itself.
            ControlAction::Cancel if ticket.status == Status::Cancelled => Some(News::Cancelled(ticket.id.clone())),
            _ => None,
        });
        Ok(ToolOutcome { news, ..ToolOutcome::ok(controlled) })
    }
}
