//! Each write as SQL.

mod outside;
mod record;

use concierge_ports::records::content::Edge;
use concierge_ports::records::installation::Alert;
use concierge_ports::records::router::AskMemo;
use concierge_ports::records::tokens::Spending;
use concierge_ports::store::change::Write;
use rusqlite::{Connection, Result, params};

use self::record::{insert, put, update};
use crate::sql::{Json, Sql, code};

/// Returns whether the write's guard held.
pub fn apply(db: &Connection, write: &Write) -> Result<bool> {
    let guarded = |sql, params: &[&dyn rusqlite::ToSql]| db.run(sql, params);
    let plain = |sql, params: &[&dyn rusqlite::ToSql]| db.run(sql, params).map(|_| true);
    match write {
        Write::InsertTicket(ticket) => insert(db, &**ticket),
        Write::UpdateTicket(ticket) => update(db, &**ticket),
        Write::SetArtefactKeys { ticket, keys } => {
            plain("DELETE FROM artefact WHERE ticket_id = ?", params![ticket.0])?;
            plain("INSERT OR IGNORE INTO artefact SELECT value, ? FROM json_each(?)", params![ticket.0, Json(keys)])
        }
        Write::Subscribe(subscription) => insert(db, subscription).map(|_| true),

        Write::TakeSlot { host, ticket, round, limit } => guarded(
            "INSERT INTO slot SELECT ?1, ?2, ?3 WHERE (SELECT count(*) FROM slot WHERE host = ?2) < ?4
             ON CONFLICT DO NOTHING",
            params![ticket.0, host.0, round, limit],
        ),
        Write::FreeSlot { ticket, round } => {
            plain("DELETE FROM slot WHERE ticket_id = ? AND round <= ?", params![ticket.0, round])
        }

        Write::InsertMessage(message) => insert(db, message),
        Write::InsertBlob(blob) => insert(db, blob),
        Write::InsertReport { ticket, report } => guarded(
            "INSERT INTO report VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            params![ticket.0, report.number, Json(report)],
        ),
        Write::Link(Edge { from, to, kind, created_at }) => plain(
            "INSERT INTO ref_edge (from_ref, to_ref, kind, created_at) SELECT ?1, ?2, ?3, ?4
             WHERE NOT EXISTS (SELECT 1 FROM ref_edge WHERE from_ref = ?1 AND to_ref = ?2 AND kind = ?3)",
            params![from, to, kind, created_at.0],
        ),
        Write::Log(entry) => insert(db, entry),
        Write::PutResult(result) => put(db, &**result, result.revision),
        Write::PutResultPart { ticket, part, content } => {
            plain("REPLACE INTO result_part VALUES (?, ?, ?)", params![ticket.0, part.name(), content])
        }
        Write::DropParts(key) => plain("DELETE FROM result_part WHERE ticket_id = ?", params![key.0]),

        Write::PutRouter(router) => put(db, router, router.revision),
        Write::RememberAsk(AskMemo { router, digest, ticket_id, at }) => plain(
            "REPLACE INTO ask_memo VALUES (?, ?, ?, ?, ?)",
            params![router.host.0, router.session.0, digest, ticket_id.0, at.0],
        ),
        Write::ForgetAsks { router, before } => plain(
            "DELETE FROM ask_memo INDEXED BY ask_memo_age WHERE host = ? AND session = ? AND at < ?",
            params![router.host.0, router.session.0, before.0],
        ),
        Write::PostNotice(notice) => insert(db, notice).map(|_| true),
        Write::DropProgress(ticket) => plain(
            "UPDATE notice INDEXED BY notice_ticket SET body = NULL
             WHERE ticket_id = ? AND body IS NOT NULL AND producer = 'progress'",
            params![ticket.0],
        ),
        Write::TakeNotice { to, key } => guarded(
            "UPDATE notice SET body = NULL WHERE host = ? AND session = ? AND key = ? AND body IS NOT NULL",
            params![to.host.0, to.session.0, key],
        ),

        Write::Enqueue(effect) => insert(db, effect),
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
        Write::InsertTrigger(trigger) => insert(db, &**trigger),
        Write::PutThread(thread) => put(db, thread, thread.revision),
        Write::CloseThread { key, outcome, at, now } => plain(
            "REPLACE INTO thread_closure (thread_key, outcome, at, created_at) VALUES (?, ?, ?, ?)",
            params![key.0, code(outcome), at.0, now.0],
        ),
        Write::PutDecision(decision) => put(db, &**decision, decision.revision),
        Write::InsertPolicy(policy) => insert(db, policy),
        Write::QueueOutbound { message, unless_raised } => outside::queue(db, message, unless_raised.as_deref()),
        Write::UpdateOutbound(message) => update(db, &**message),
        Write::PutSchedule(schedule) => put(db, &**schedule, schedule.revision),
        Write::RemoveSchedule(id) => plain("DELETE FROM schedule WHERE id = ?", params![id.0]),

        Write::Count { host, tally } => plain(
            "INSERT INTO tally VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
            params![host.0, code(tally)],
        ),
        Write::ResetTallies(host) => plain("DELETE FROM tally WHERE host = ?", params![host.0]),

        Write::PutHost(host) => put(db, host, host.revision),
        Write::PutInstallation(installation) => update(db, installation),
        Write::CheckInstallation(revision) => db.one("SELECT revision = ? FROM standing", [revision], |row| row.get(0)),
        Write::AddDailySpend { day, tokens } => plain(
            "INSERT INTO daily_spend VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET input = input + ?2, output = output + ?3, cache_read = cache_read + ?4",
            params![day.0, tokens.input, tokens.output, tokens.cache_read],
        ),
        Write::AddSpending(Spending { day, ticket, project, model, tokens }) => plain(
            "INSERT INTO spending VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT DO UPDATE SET input = input + ?5, output = output + ?6, cache_read = cache_read + ?7",
            params![day.0, ticket.0, model, project, tokens.input, tokens.output, tokens.cache_read],
        ),
        Write::RaiseAlert(Alert { id, why, detail, raised_at }) => plain(
            "INSERT INTO alert (id, why, detail, coded_detail, raised_at) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET why = ?2, detail = ?3, coded_detail = ?4",
            params![id, why, detail.english(), detail.to_coded(), raised_at.0],
        ),
        Write::ClearAlert(id) => plain("DELETE FROM alert WHERE id = ?", params![id]),
        Write::Remember { key, value } => plain("REPLACE INTO kv (key, value) VALUES (?, ?)", params![key, value]),
    }
}
