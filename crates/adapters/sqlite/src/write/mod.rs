//! Each write as SQL.

mod outside;
mod ticket;

use concierge_ports::{
    Alert, AskMemo, Blob, Edge, Effect, Host, LogEntry, Message, Notice, Policy, Router, Subscription, Thread, Write,
};
use rusqlite::{Connection, Result, params};

use crate::sql::{Json, Sql, code};

/// Returns whether the write's guard held.
pub fn apply(db: &Connection, write: &Write) -> Result<bool> {
    let guarded = |sql, params: &[&dyn rusqlite::ToSql]| db.run(sql, params);
    let plain = |sql, params: &[&dyn rusqlite::ToSql]| db.run(sql, params).map(|_| true);
    match write {
        Write::InsertTicket(ticket) => ticket::insert(db, ticket),
        Write::UpdateTicket(ticket) => ticket::update(db, ticket),
        Write::SetArtefactKeys { ticket, keys } => {
            plain("DELETE FROM artefact WHERE ticket_id = ?", params![ticket.0])?;
            plain("INSERT OR IGNORE INTO artefact SELECT value, ? FROM json_each(?)", params![ticket.0, Json(keys)])
        }
        Write::Subscribe(Subscription { ticket_id, thread_key, origin, created_at }) => plain(
            "INSERT INTO subscription (ticket_id, thread_key, origin, created_at) VALUES (?, ?, ?, ?)
             ON CONFLICT DO NOTHING",
            params![ticket_id.0, thread_key.0, code(origin), created_at.0],
        ),

        Write::TakeSlot { host, ticket, round, limit } => guarded(
            "INSERT INTO slot SELECT ?1, ?2, ?3 WHERE (SELECT count(*) FROM slot WHERE host = ?2) < ?4
             ON CONFLICT DO NOTHING",
            params![ticket.0, host.0, round, limit],
        ),
        Write::FreeSlot { ticket, round } => {
            plain("DELETE FROM slot WHERE ticket_id = ? AND round <= ?", params![ticket.0, round])
        }

        Write::InsertMessage(Message { id, ticket_id, role, text, blob_id, request_id, created_at }) => guarded(
            "INSERT INTO message (id, ticket_id, role, text, blob_id, request_id, created_at)
             VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            params![id.0, ticket_id.0, role, text, blob_id.as_ref().map(|id| &id.0), request_id, created_at.0],
        ),
        Write::InsertBlob(Blob { id, content, summary, created_at }) => guarded(
            "INSERT INTO blob (id, content, summary, bytes, created_at) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            params![id.0, content, summary, content.len(), created_at.0],
        ),
        Write::InsertReport { ticket, report } => guarded(
            "INSERT INTO report VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            params![ticket.0, report.number, Json(report)],
        ),
        Write::Link(Edge { from, to, kind, created_at }) => plain(
            "INSERT INTO ref_edge (from_ref, to_ref, kind, created_at) SELECT ?1, ?2, ?3, ?4
             WHERE NOT EXISTS (SELECT 1 FROM ref_edge WHERE from_ref = ?1 AND to_ref = ?2 AND kind = ?3)",
            params![from, to, kind, created_at.0],
        ),
        Write::Log(LogEntry { at, kind, ticket_id, detail }) => plain(
            "INSERT INTO route_log (at, kind, ticket_id, detail) VALUES (?, ?, ?, ?)",
            params![at.0, kind, ticket_id.as_ref().map(|id| &id.0), detail],
        ),

        Write::PutRouter(Router { id, revision, owes_answer, state }) => guarded(
            if *revision == 1 {
                "INSERT INTO router VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO NOTHING"
            } else {
                "UPDATE router SET revision = ?3, owes_answer = ?4, state = ?5
                 WHERE host = ?1 AND session = ?2 AND revision = ?3 - 1"
            },
            params![id.host.0, id.session.0, revision, owes_answer, Json(state)],
        ),
        Write::RememberAsk(AskMemo { router, digest, ticket_id, at }) => plain(
            "REPLACE INTO ask_memo VALUES (?, ?, ?, ?, ?)",
            params![router.host.0, router.session.0, digest, ticket_id.0, at.0],
        ),
        Write::ForgetAsks { router, before } => plain(
            "DELETE FROM ask_memo INDEXED BY ask_memo_age WHERE host = ? AND session = ? AND at < ?",
            params![router.host.0, router.session.0, before.0],
        ),
        Write::PostNotice(Notice { to, key, producer, ticket_id, body, created_at }) => plain(
            "INSERT INTO notice (host, session, key, producer, ticket_id, body, created_at)
             VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            params![
                to.host.0,
                to.session.0,
                key,
                code(producer),
                ticket_id.as_ref().map(|id| &id.0),
                Json(body),
                created_at.0
            ],
        ),
        Write::DropProgress(ticket) => plain(
            "UPDATE notice INDEXED BY notice_ticket SET body = NULL
             WHERE ticket_id = ? AND body IS NOT NULL AND producer = 'progress'",
            params![ticket.0],
        ),
        Write::TakeNotice { to, key } => guarded(
            "UPDATE notice SET body = NULL WHERE host = ? AND session = ? AND key = ? AND body IS NOT NULL",
            params![to.host.0, to.session.0, key],
        ),

        Write::Enqueue(Effect { id, host, lane, action, attempts, due_at, last_error, created_at }) => guarded(
            "INSERT INTO effect (id, host, lane, action, attempts, due_at, last_error, created_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            params![id.0, host.0, lane, Json(action), attempts, due_at.0, last_error, created_at.0],
        ),
        Write::VoidLane { host, lane } => {
            plain("DELETE FROM effect WHERE host = ? AND lane = ?", params![host.0, lane])
        }
        Write::SettleEffect(id) => guarded("DELETE FROM effect WHERE id = ?", params![id.0]),
        Write::DeferEffect { id, due_at, error } => guarded(
            "UPDATE effect SET attempts = attempts + 1, due_at = ?, last_error = ? WHERE id = ?",
            params![due_at.0, error, id.0],
        ),

        Write::PutSource(source) => outside::put_source(db, source),
        Write::CheckSource { id, revision } => db.one(
            "SELECT EXISTS (SELECT 1 FROM source WHERE id = ? AND revision = ?)",
            params![id.0, revision],
            |row| row.get(0),
        ),
        Write::RemoveSource { id, prefix } => outside::remove_source(db, id, prefix),
        Write::MoveSource { id, cursor, health, polling } => plain(
            "UPDATE source SET cursor = coalesce(?, cursor), health = coalesce(?, health),
               health_at = coalesce(?, health_at), polling = coalesce(?, polling) WHERE id = ?",
            params![
                cursor,
                health.as_ref().map(Json),
                health.as_ref().map(|health| health.at.0),
                polling.as_ref().map(Json),
                id.0
            ],
        ),
        Write::InsertTrigger(trigger) => outside::insert_trigger(db, trigger),
        Write::PutThread(Thread { key, revision, watched, state }) => guarded(
            if *revision == 1 {
                "INSERT INTO thread VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO NOTHING"
            } else {
                "UPDATE thread SET revision = ?2, watched = ?3, state = ?4 WHERE key = ?1 AND revision = ?2 - 1"
            },
            params![key.0, revision, watched, Json(state)],
        ),
        Write::CloseThread { key, outcome, at, now } => plain(
            "REPLACE INTO thread_closure (thread_key, outcome, at, created_at) VALUES (?, ?, ?, ?)",
            params![key.0, code(outcome), at.0, now.0],
        ),
        Write::PutDecision(decision) => outside::put_decision(db, decision),
        Write::InsertPolicy(Policy { revision, text, origin, created_at }) => guarded(
            "INSERT INTO policy_version (revision, text, origin, created_at) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            params![revision, text, origin, created_at.0],
        ),
        Write::QueueOutbound { message, unless_raised } => outside::queue(db, message, unless_raised.as_deref()),
        Write::UpdateOutbound(message) => outside::update_outbound(db, message),
        Write::Count { host, tally } => plain(
            "INSERT INTO tally VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
            params![host.0, code(tally)],
        ),
        Write::ResetTallies(host) => plain("DELETE FROM tally WHERE host = ?", params![host.0]),

        Write::PutHost(Host { id, revision, state }) => guarded(
            if *revision == 1 {
                "INSERT INTO host VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING"
            } else {
                "UPDATE host SET revision = ?2, state = ?3 WHERE id = ?1 AND revision = ?2 - 1"
            },
            params![id.0, revision, Json(state)],
        ),
        Write::PutStanding(standing) => guarded(
            "UPDATE standing SET revision = ?1, state = ?2 WHERE revision = ?1 - 1",
            params![standing.revision, Json(&standing.state)],
        ),
        Write::CheckStanding(revision) => db.one("SELECT revision = ? FROM standing", [revision], |row| row.get(0)),
        Write::AddDailySpend { day, tokens } => plain(
            "INSERT INTO daily_spend VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET input = input + ?2, output = output + ?3, cache_read = cache_read + ?4",
            params![day.0, tokens.input, tokens.output, tokens.cache_read],
        ),
        Write::RaiseAlert(Alert { id, why, detail, raised_at }) => plain(
            "INSERT INTO alert VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET why = ?2, detail = ?3",
            params![id, why, detail, raised_at.0],
        ),
        Write::ClearAlert(id) => plain("DELETE FROM alert WHERE id = ?", params![id]),
        Write::Remember { key, value } => plain("REPLACE INTO kv (key, value) VALUES (?, ?)", params![key, value]),
    }
}
