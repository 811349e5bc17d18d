//! The tools' parameters. The schemas are generated from these types, so each comment here is read by a model.

use concierge_ports::{
    Ask, Control, ControlAction, Disposition, NewReport, Priority, Read, Reopen, ReportState, Survey, TicketId,
};
use schemars::JsonSchema;
use serde::Deserialize;
use strum::VariantNames;

/// Models fill optional parameters with empty strings.
fn ticket(id: Option<String>) -> Option<TicketId> {
    id.as_deref().map(str::trim).filter(|id| !id.is_empty()).map(Into::into)
}

fn positive(number: Option<f64>) -> Option<u64> {
    number.filter(|number| *number > 0.0).map(|number| number.ceil() as u64)
}

fn filled(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

/// Hand a request to a worker. It opens a Ticket, or joins the open one about the same file or issue. The result comes later, as a notice.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AskParams {
    /// The whole request.
    text: String,
    title: Option<String>,
    /// Join this open Ticket.
    ticket_id: Option<String>,
    /// Always open a new Ticket.
    new: Option<bool>,
    /// Start from the files and reports of this closed Ticket.
    continues: Option<String>,
    /// Hold the Ticket after this many tokens. Only if the operator names a budget.
    budget_tokens: Option<f64>,
    /// Work in a clone of this repository. The overview lists the names.
    project: Option<String>,
    /// Start only when these Tickets are done, from their results.
    after: Option<Vec<String>>,
    #[schemars(with = "Option<String>", extend("enum" = Priority::VARIANTS))]
    priority: Option<Priority>,
}

impl From<AskParams> for Ask {
    fn from(params: AskParams) -> Self {
        Self {
            text: params.text,
            title: params.title,
            ticket_id: ticket(params.ticket_id),
            new: params.new.unwrap_or_default(),
            continues: ticket(params.continues),
            budget_tokens: positive(params.budget_tokens),
            project: filled(params.project).map(|name| name.trim().into()),
            after: params.after.into_iter().flatten().filter_map(|id| ticket(Some(id))).collect(),
            priority: params.priority,
        }
    }
}

/// Send a follow-up, or the answer to its question, to the worker of an open Ticket.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SendParams {
    pub ticket_id: String,
    pub text: String,
}

/// Report on your Ticket. Send "progress" first. "done", "failed" and "blocked" end your turn.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReportParams {
    ticket_id: String,
    /// What happened, in short. With "blocked", your question.
    summary: String,
    #[schemars(with = "Option<String>", extend("enum" = ReportState::VARIANTS))]
    state: Option<ReportState>,
    /// What should happen next.
    next: Option<String>,
    /// Where the work is.
    workspace: Option<String>,
    /// Files in your working directory that show the result. With "done" they must exist.
    evidence: Option<Vec<String>>,
    /// With "blocked", if you wait for something mechanical: resume me after this many seconds, 60 or more.
    retry_after_s: Option<f64>,
}

impl From<ReportParams> for NewReport {
    fn from(params: ReportParams) -> Self {
        Self {
            ticket_id: params.ticket_id.trim().into(),
            state: params.state.unwrap_or_default(),
            summary: params.summary,
            next: filled(params.next),
            workspace: filled(params.workspace),
            evidence: params.evidence.unwrap_or_default(),
            retry_after_s: positive(params.retry_after_s),
        }
    }
}

/// Read the text behind a reference. A long one comes in pages: go on from next_offset.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadParams {
    /// ticket:<id>, report:<ticket id>, msg:<id>, blob:<id>, trigger:<id> or thread:<key>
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

impl From<ReadParams> for Read {
    fn from(params: ReadParams) -> Self {
        Self {
            reference: params.reference,
            offset: params.offset.unwrap_or_default() as usize,
            limit: params.limit.map(|limit| limit.max(1.0) as usize),
            follow: params.follow.unwrap_or_default().then(|| params.hops.unwrap_or(1.0) as usize),
        }
    }
}

/// Ask a running worker that seems lost to report now. This is step (a); a notice tells you when the next is due.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StatusParams {
    pub ticket_id: String,
}

/// Give a failed or cancelled Ticket to a fresh worker. A running one first needs superagent_status, then superagent_send.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReopenParams {
    ticket_id: String,
    /// Your guesses about what went wrong. The worker is told that they are unverified.
    #[schemars(with = "Option<Vec<String>>")]
    leads: Option<Vec<serde_json::Value>>,
    /// Replaces the original request.
    task: Option<String>,
}

impl From<ReopenParams> for Reopen {
    fn from(params: ReopenParams) -> Self {
        let leads = params.leads.iter().flatten().filter_map(|lead| lead.as_str().map(Into::into)).collect();
        Self { ticket_id: params.ticket_id.trim().into(), leads, task: filled(params.task) }
    }
}

/// Cancel, pause or resume a Ticket, or dismiss its failure. Resuming one that is held for its budget grants that budget again.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ControlParams {
    #[schemars(with = "String", extend("enum" = ControlAction::VARIANTS))]
    action: ControlAction,
    /// Leave it out to pause or resume all work.
    ticket_id: Option<String>,
    reason: Option<String>,
}

impl From<ControlParams> for Control {
    fn from(params: ControlParams) -> Self {
        Self { action: params.action, ticket_id: ticket(params.ticket_id), reason: filled(params.reason) }
    }
}

/// See the Sources, the messages that came through them, why one started no work, and what is undelivered.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SourcesParams {
    /// Only this Source's messages.
    source: Option<String>,
    #[schemars(with = "Option<String>", extend("enum" = Disposition::VARIANTS))]
    disposition: Option<Disposition>,
    /// 1 to 50.
    limit: Option<f64>,
}

impl From<SourcesParams> for Survey {
    fn from(SourcesParams { source, disposition, limit }: SourcesParams) -> Self {
        Self { source: filled(source).map(|id| id.trim().into()), disposition, limit: limit.unwrap_or(10.0) as u32 }
    }
}
