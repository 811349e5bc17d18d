//! Writing a Ticket's row.

use concierge_ports::Ticket;
use rusqlite::{Connection, Result, ToSql, params};

use crate::sql::{Json, Sql, code, millis};

pub fn insert(db: &Connection, ticket: &Ticket) -> Result<bool> {
    let sql =
        "INSERT INTO ticket (id, revision, status, session_id, updated_at, started_at, ended_at, rounds, last_report,
          last_report_state, failure, blocked_retries, nudged_at, holds, priority, wake_at, host, needs, test, state,
          title, thread_key, router_session, intent, origin, source_origin, leads, reopened_from, created_at)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT DO NOTHING";
    write(
        db,
        sql,
        ticket,
        params![
            ticket.title,
            ticket.thread_key.0,
            ticket.router_session.as_ref().map(|id| &id.0),
            ticket.intent,
            code(ticket.origin),
            ticket.source_origin,
            (!ticket.leads.is_empty()).then_some(Json(&ticket.leads)),
            ticket.reopened_from.as_ref().map(|id| &id.0),
            ticket.created_at.0,
        ],
    )
}

pub fn update(db: &Connection, ticket: &Ticket) -> Result<bool> {
    let sql =
        "UPDATE ticket SET revision = ?2, status = ?, session_id = ?, updated_at = ?, started_at = ?, ended_at = ?,
          rounds = ?, last_report = ?, last_report_state = ?, failure = ?, blocked_retries = ?, nudged_at = ?,
          holds = ?, priority = ?, wake_at = ?, host = ?, needs = ?, test = ?, state = ?
        WHERE id = ?1 AND revision = ?2 - 1";
    write(db, sql, ticket, &[])
}

/// Binds the id and the columns that change, and after them `fixed`.
fn write(db: &Connection, sql: &str, ticket: &Ticket, fixed: &[&dyn ToSql]) -> Result<bool> {
    db.run(
        sql,
        &*[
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
            fixed,
        ]
        .concat(),
    )
}
