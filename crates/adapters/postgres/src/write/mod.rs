//! Each write as SQL.

mod outside;
mod ticket;

use concierge_ports::{
    Alert, AskMemo, Blob, Edge, Effect, Host, LogEntry, Message, Notice, Policy, Router, StoreResult, Subscription,
    Thread, Write,
};

pub use self::ticket::derived;
use crate::locks;
use crate::sql::{Bind, Statement, code, json, last_with};

pub struct Step {
    pub statement: Statement<'static>,
    /// Whether the Change fails unless this finds or writes a row.
    pub is_guard: bool,
}

fn guarded(sql: &'static str, params: &[&dyn Bind]) -> Step {
    Step { statement: Statement::new(sql, params), is_guard: true }
}

fn plain(sql: &'static str, params: &[&dyn Bind]) -> Step {
    Step { statement: Statement::new(sql, params), is_guard: false }
}

pub fn plan(writes: &[Write]) -> StoreResult<Vec<Step>> {
    let mut steps = Vec::from_iter(locks::take(writes).map(|statement| Step { statement, is_guard: false }));
    // Many Changes want the rows of these sums, and no other write reads them, so they are locked last.
    let mut writes: Vec<_> = writes.iter().collect();
    writes.sort_by_key(|write| match write {
        Write::Count { .. } | Write::ResetTallies(_) => 1,
        Write::AddDailySpend { .. } => 2,
        _ => 0,
    });
    for write in &writes {
        let last = step(write, &mut steps)?;
        steps.push(last);
    }
    Ok(steps)
}

/// A write of several statements adds all but its last to `before`.
fn step(write: &Write, before: &mut Vec<Step>) -> StoreResult<Step> {
    Ok(match write {
        Write::InsertTicket(ticket) => ticket::insert(ticket)?,
        Write::UpdateTicket(ticket) => ticket::update(ticket)?,
        Write::SetArtefactKeys { ticket, keys } => {
            before.push(plain("DELETE FROM artefact WHERE ticket_id = $1", &[ticket]));
            plain("INSERT INTO artefact SELECT DISTINCT unnest($2), $1", &[ticket, keys])
        }
        Write::Subscribe(Subscription { ticket_id, thread_key, origin, created_at }) => plain(
            "INSERT INTO subscription (ticket_id, thread_key, origin, created_at) VALUES ($1, $2, $3, $4)
             ON CONFLICT DO NOTHING",
            &[ticket_id, thread_key, &code(origin), created_at],
        ),

        Write::TakeSlot { host, ticket, round, limit } => guarded(
            "INSERT INTO slot (ticket_id, host, round) SELECT $1, $2, $3
             WHERE (SELECT count(*) FROM slot WHERE host = $2) < $4 ON CONFLICT DO NOTHING",
            &[ticket, host, round, limit],
        ),
        Write::FreeSlot { ticket, round } => {
            plain("DELETE FROM slot WHERE ticket_id = $1 AND round <= $2", &[ticket, round])
        }

        Write::InsertMessage(Message { id, ticket_id, role, text, blob_id, request_id, created_at }) => guarded(
            "INSERT INTO message (id, ticket_id, role, text, blob_id, request_id, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
            &[id, ticket_id, role, text, blob_id, request_id, created_at],
        ),
        Write::InsertBlob(Blob { id, content, summary, created_at }) => guarded(
            "INSERT INTO blob VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
            &[id, content, summary, &content.len(), created_at],
        ),
        Write::InsertReport { ticket, report } => guarded(
            "INSERT INTO report VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            &[ticket, &report.number, &json(report)?],
        ),
        Write::Link(Edge { from, to, kind, created_at }) => plain(
            "INSERT INTO ref_edge (from_ref, to_ref, kind, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            &[from, to, kind, created_at],
        ),
        Write::Log(LogEntry { at, kind, ticket_id, detail }) => plain(
            "INSERT INTO route_log (at, kind, ticket_id, detail) VALUES ($1, $2, $3, $4)",
            &[at, kind, ticket_id, detail],
        ),

        Write::PutRouter(Router { id, revision, owes_answer, state }) => guarded(
            if *revision == 1 {
                "INSERT INTO router VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING"
            } else {
                "UPDATE router SET revision = $3, owes_answer = $4, state = $5
                 WHERE host = $1 AND session = $2 AND revision = $3 - 1"
            },
            &[&id.host, &id.session, revision, owes_answer, &json(state)?],
        ),
        Write::RememberAsk(AskMemo { router, digest, ticket_id, at }) => plain(
            "INSERT INTO ask_memo VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (host, session, digest) DO UPDATE SET ticket_id = $4, at = $5",
            &[&router.host, &router.session, digest, ticket_id, at],
        ),
        Write::ForgetAsks { router, before } => plain(
            "DELETE FROM ask_memo WHERE host = $1 AND session = $2 AND at < $3",
            &[&router.host, &router.session, before],
        ),
        Write::PostNotice(Notice { to, key, producer, ticket_id, body, created_at }) => plain(
            "INSERT INTO notice (host, session, key, producer, ticket_id, body, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
            &[&to.host, &to.session, key, &code(producer), ticket_id, &json(body)?, created_at],
        ),
        Write::DropProgress(ticket) => plain(
            "UPDATE notice SET body = NULL WHERE ticket_id = $1 AND body IS NOT NULL AND producer = 'progress'",
            &[ticket],
        ),
        Write::TakeNotice { to, key } => guarded(
            "UPDATE notice SET body = NULL WHERE host = $1 AND session = $2 AND key = $3 AND body IS NOT NULL",
            &[&to.host, &to.session, key],
        ),

        Write::Enqueue(Effect { id, host, lane, action, attempts, due_at, last_error, created_at }) => guarded(
            "INSERT INTO effect (id, host, lane, action, attempts, due_at, last_error, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING",
            &[id, host, lane, &json(action)?, attempts, due_at, last_error, created_at],
        ),
        Write::VoidLane { host, lane } => plain("DELETE FROM effect WHERE host = $1 AND lane = $2", &[host, lane]),
        Write::SettleEffect(id) => guarded("DELETE FROM effect WHERE id = $1", &[id]),
        Write::DeferEffect { id, due_at, error } => guarded(
            "UPDATE effect SET attempts = attempts + 1, due_at = $2, last_error = $3 WHERE id = $1",
            &[id, due_at, error],
        ),

        Write::PutSource(source) => outside::put_source(source)?,
        Write::CheckSource { id, revision } => {
            guarded("SELECT FROM source WHERE id = $1 AND revision = $2", &[id, revision])
        }
        Write::RemoveSource { id, prefix } => {
            let keys: &[&dyn Bind] = &[prefix, &last_with(prefix)];
            before.push(plain("DELETE FROM source WHERE id = $1", &[id]));
            before.push(plain("DELETE FROM subscription WHERE thread_key BETWEEN $1 AND $2", keys));
            plain(
                "UPDATE thread SET watched = false, revision = revision + 1 WHERE watched AND key BETWEEN $1 AND $2",
                keys,
            )
        }
        Write::MoveSource { id, cursor, health, polling } => {
            outside::move_source(id, cursor, health.as_ref(), polling.as_ref())?
        }
        Write::InsertTrigger(trigger) => outside::insert_trigger(trigger)?,
        Write::PutThread(Thread { key, revision, watched, state }) => guarded(
            if *revision == 1 {
                "INSERT INTO thread VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING"
            } else {
                "UPDATE thread SET revision = $2, watched = $3, state = $4 WHERE key = $1 AND revision = $2 - 1"
            },
            &[key, revision, watched, &json(state)?],
        ),
        Write::CloseThread { key, outcome, at, now } => plain(
            "INSERT INTO thread_closure VALUES ($1, $2, $3, $4)
             ON CONFLICT (thread_key) DO UPDATE SET outcome = $2, at = $3, created_at = $4",
            &[key, &code(outcome), at, now],
        ),
        Write::PutDecision(decision) => outside::put_decision(decision)?,
        Write::InsertPolicy(Policy { revision, text, origin, created_at }) => guarded(
            "INSERT INTO policy_version VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            &[revision, text, origin, created_at],
        ),
        Write::QueueOutbound { message, unless_raised } => outside::queue(message, unless_raised)?,
        Write::UpdateOutbound(message) => outside::update_outbound(message),
        Write::Count { host, tally } => plain(
            "INSERT INTO tally VALUES ($1, $2, 1) ON CONFLICT (host, name) DO UPDATE SET count = tally.count + 1",
            &[host, &code(tally)],
        ),
        Write::ResetTallies(host) => plain("DELETE FROM tally WHERE host = $1", &[host]),

        Write::PutHost(Host { id, revision, state }) => guarded(
            if *revision == 1 {
                "INSERT INTO host VALUES ($1, $2, $3) ON CONFLICT DO NOTHING"
            } else {
                "UPDATE host SET revision = $2, state = $3 WHERE id = $1 AND revision = $2 - 1"
            },
            &[id, revision, &json(state)?],
        ),
        Write::PutStanding(standing) => guarded(
            "UPDATE standing SET revision = $1, state = $2 WHERE revision = $1 - 1",
            &[&standing.revision, &json(&standing.state)?],
        ),
        Write::CheckStanding(revision) => guarded("SELECT FROM standing WHERE revision = $1", &[revision]),
        Write::AddDailySpend { day, tokens } => plain(
            "INSERT INTO daily_spend AS spent VALUES ($1, $2, $3, $4) ON CONFLICT (day) DO UPDATE
             SET input = spent.input + $2, output = spent.output + $3, cache_read = spent.cache_read + $4",
            &[day, &tokens.input, &tokens.output, &tokens.cache_read],
        ),
        Write::RaiseAlert(Alert { id, why, detail, raised_at }) => plain(
            "INSERT INTO alert (id, why, detail, raised_at) VALUES ($1, $2, $3, $4)
             ON CONFLICT (id) DO UPDATE SET why = $2, detail = $3",
            &[id, why, detail, raised_at],
        ),
        Write::ClearAlert(id) => plain("DELETE FROM alert WHERE id = $1", &[id]),
        Write::Remember { key, value } => {
            plain("INSERT INTO kv VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET value = $2", &[key, value])
        }
    })
}
