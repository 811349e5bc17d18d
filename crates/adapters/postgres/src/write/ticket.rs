//! Writing a Ticket's row.

use concierge_ports::rows::Cell;
use concierge_ports::{StoreResult, Ticket, TicketState};

use super::{Step, guarded};
use crate::sql::{Bind, code, json};

pub fn insert(ticket: &Ticket) -> StoreResult<Step> {
    with_changing_columns(
        "INSERT INTO ticket (id, revision, status, session_id, updated_at, started_at, ended_at, rounds, last_report,
           last_report_state, failure, blocked_retries, nudged_at, holds, priority, wake_at, host, needs, test, state,
           project, summary, title, thread_key, router_session, intent, origin, source_origin, leads, reopened_from,
           created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22,
           $23, $24, $25, $26, $27, $28, $29, $30, $31) ON CONFLICT DO NOTHING",
        ticket,
        &[
            &ticket.title,
            &ticket.thread_key,
            &ticket.router_session,
            &ticket.intent,
            &code(ticket.origin),
            &ticket.source_origin,
            &json(&ticket.leads)?,
            &ticket.reopened_from,
            &ticket.created_at,
        ],
    )
}

pub fn update(ticket: &Ticket) -> StoreResult<Step> {
    with_changing_columns(
        "UPDATE ticket SET revision = $2, status = $3, session_id = $4, updated_at = $5, started_at = $6, ended_at = $7,
           rounds = $8, last_report = $9, last_report_state = $10, failure = $11, blocked_retries = $12,
           nudged_at = $13, holds = $14, priority = $15, wake_at = $16, host = $17, needs = $18, test = $19,
           state = $20, project = $21, summary = $22
         WHERE id = $1 AND revision = $2 - 1",
        ticket,
        &[],
    )
}

fn with_changing_columns(sql: &'static str, ticket: &Ticket, more: &[&dyn Bind]) -> StoreResult<Step> {
    let changing: &[&dyn Bind] = &[
        &ticket.id,
        &ticket.revision,
        &code(ticket.status),
        &ticket.session_id,
        &ticket.updated_at,
        &ticket.started_at,
        &ticket.ended_at,
        &ticket.rounds,
        &ticket.last_report,
        &ticket.last_report_state.map(code),
        &ticket.failure,
        &ticket.blocked_retries,
        &ticket.nudged_at,
        &json(&ticket.holds)?,
        &(ticket.priority as u32),
        &ticket.wake_at,
        &ticket.host,
        &ticket.needs.map(code),
        &ticket.test,
        &json(&ticket.state)?,
        &ticket.state.checkout.as_ref().map(|checkout| checkout.project.as_str()),
        &ticket.last_report.as_deref().and_then(summary),
    ];
    Ok(guarded(sql, &[changing, more].concat()))
}

/// The summary in a `last_report`.
fn summary(report: &str) -> Option<String> {
    Some(serde_json::from_str::<serde_json::Value>(report).ok()?["summary"].as_str()?.into())
}

/// The columns that only this store has, for the row of another.
pub fn derived(row: &[(&str, Cell)]) -> [(&'static str, Cell); 2] {
    let text = |name| {
        row.iter().find_map(|(column, cell)| match cell {
            Cell::Text(text) if *column == name => Some(text.as_str()),
            _ => None,
        })
    };
    let project =
        text("state").and_then(|state| Some(serde_json::from_str::<TicketState>(state).ok()?.checkout?.project));
    let summary = text("last_report").and_then(summary);
    [("project", project), ("summary", summary)].map(|(column, text)| (column, text.map_or(Cell::Null, Cell::Text)))
}
