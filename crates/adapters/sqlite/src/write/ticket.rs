//! Writing a Ticket's row.

use concierge_ports::Ticket;
use rusqlite::{Connection, Result, params};

use crate::sql::{Json, Sql, code, millis};

/// Writes the columns that never change, and leaves the rest to `update`.
pub fn insert(db: &Connection, ticket: &Ticket) -> Result<bool> {
    let is_new = db.run(
        "INSERT INTO ticket (id, revision, title, status, thread_key, router_session, intent, origin, source_origin,
           leads, reopened_from, created_at, updated_at)
         VALUES (?1, ?2 - 1, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?12) ON CONFLICT DO NOTHING",
        params![
            ticket.id.0,
            ticket.revision,
            ticket.title,
            code(ticket.status),
            ticket.thread_key.0,
            ticket.router_session.as_ref().map(|id| &id.0),
            ticket.intent,
            code(ticket.origin),
            ticket.source_origin,
            (!ticket.leads.is_empty()).then_some(Json(&ticket.leads)),
            ticket.reopened_from.as_ref().map(|id| &id.0),
            ticket.created_at.0,
        ],
    )?;
    Ok(is_new && update(db, ticket)?)
}

pub fn update(db: &Connection, ticket: &Ticket) -> Result<bool> {
    db.run(
        "UPDATE ticket SET revision = ?2, status = ?, session_id = ?, updated_at = ?, started_at = ?, ended_at = ?,
           rounds = ?, last_report = ?, last_report_state = ?, failure = ?, blocked_retries = ?, nudged_at = ?,
           holds = ?, priority = ?, wake_at = ?, host = ?, needs = ?, test = ?, state = ?
         WHERE id = ?1 AND revision = ?2 - 1",
        params![
            ticket.id.0,
            ticket.revision,
            code(ticket.status),
            ticket.session_id.as_ref().map(|id| &id.0),
            ticket.updated_at.0,
            millis(ticket.started_at),
            millis(ticket.ended_at),
            ticket.rounds,
            ticket.last_report,
            ticket.last_report_state.map(code),
            ticket.failure,
            ticket.blocked_retries,
            millis(ticket.nudged_at),
            Json(&ticket.holds),
            ticket.priority as u8,
            millis(ticket.wake_at),
            ticket.host.as_ref().map(|id| &id.0),
            ticket.needs.map(code),
            ticket.test,
            Json(&ticket.state),
        ],
    )
}
