//! Each write as SQL.

mod outside;
mod record;
mod ticket;

use concierge_ports::records::content::Edge;
use concierge_ports::records::installation::Alert;
use concierge_ports::records::router::AskMemo;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::tokens::Spending;
use concierge_ports::store::change::Write;
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::rows::Record;

use self::record::{insert, insert_cells, put, update, update_cells};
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
        Write::AddSpending(_) => 3,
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
        Write::InsertTicket(ticket) => insert_cells(Ticket::TABLE, ticket::cells(ticket)?),
        Write::UpdateTicket(ticket) => update_cells(Ticket::TABLE, ticket::cells(ticket)?),
        Write::SetArtefactKeys { ticket, keys } => {
            before.push(plain("DELETE FROM artefact WHERE ticket_id = $1", &[ticket]));
            plain("INSERT INTO artefact SELECT DISTINCT unnest($2), $1", &[ticket, keys])
        }
        Write::Subscribe(subscription) => Step { is_guard: false, ..insert(subscription)? },

        Write::TakeSlot { host, ticket, round, limit } => guarded(
            "INSERT INTO slot (ticket_id, host, round) SELECT $1, $2, $3
             WHERE (SELECT count(*) FROM slot WHERE host = $2) < $4 ON CONFLICT DO NOTHING",
            &[ticket, host, round, limit],
        ),
        Write::FreeSlot { ticket, round } => {
            plain("DELETE FROM slot WHERE ticket_id = $1 AND round <= $2", &[ticket, round])
        }

        Write::InsertMessage(message) => insert(message)?,
        Write::InsertBlob(blob) => insert(blob)?,
        Write::InsertReport { ticket, report } => guarded(
            "INSERT INTO report VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            &[ticket, &report.number, &json(report)?],
        ),
        Write::Link(Edge { from, to, kind, created_at }) => plain(
            "INSERT INTO ref_edge (from_ref, to_ref, kind, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            &[from, to, kind, created_at],
        ),
        Write::Log(entry) => insert(entry)?,
        Write::PutResult(result) => put(&**result, result.revision)?,
        Write::PutResultPart { ticket, part, content } => plain(
            "INSERT INTO result_part VALUES ($1, $2, $3) ON CONFLICT (ticket_id, name) DO UPDATE SET content = $3",
            &[ticket, &part.name(), content],
        ),
        Write::DropParts(key) => plain("DELETE FROM result_part WHERE ticket_id = $1", &[key]),

        Write::PutRouter(router) => put(router, router.revision)?,
        Write::RememberAsk(AskMemo { router, digest, ticket_id, at }) => plain(
            "INSERT INTO ask_memo VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (host, session, digest) DO UPDATE SET ticket_id = $4, at = $5",
            &[&router.host, &router.session, digest, ticket_id, at],
        ),
        Write::ForgetAsks { router, before } => plain(
            "DELETE FROM ask_memo WHERE host = $1 AND session = $2 AND at < $3",
            &[&router.host, &router.session, before],
        ),
        Write::PostNotice(notice) => Step { is_guard: false, ..insert(notice)? },
        Write::DropProgress(ticket) => plain(
            "UPDATE notice SET body = NULL WHERE ticket_id = $1 AND body IS NOT NULL AND producer = 'progress'",
            &[ticket],
        ),
        Write::TakeNotice { to, key } => guarded(
            "UPDATE notice SET body = NULL WHERE host = $1 AND session = $2 AND key = $3 AND body IS NOT NULL",
            &[&to.host, &to.session, key],
        ),

        Write::Enqueue(effect) => insert(effect)?,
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
        Write::InsertTrigger(trigger) => insert(&**trigger)?,
        Write::PutThread(thread) => put(thread, thread.revision)?,
        Write::CloseThread { key, outcome, at, now } => plain(
            "INSERT INTO thread_closure VALUES ($1, $2, $3, $4)
             ON CONFLICT (thread_key) DO UPDATE SET outcome = $2, at = $3, created_at = $4",
            &[key, &code(outcome), at, now],
        ),
        Write::PutDecision(decision) => put(&**decision, decision.revision)?,
        Write::InsertPolicy(policy) => insert(policy)?,
        Write::QueueOutbound { message, unless_raised } => outside::queue(message, unless_raised)?,
        Write::UpdateOutbound(message) => update(&**message)?,
        Write::PutSchedule(schedule) => put(&**schedule, schedule.revision)?,
        Write::RemoveSchedule(id) => plain("DELETE FROM schedule WHERE id = $1", &[&id.0]),

        Write::Count { host, tally } => plain(
            "INSERT INTO tally VALUES ($1, $2, 1) ON CONFLICT (host, name) DO UPDATE SET count = tally.count + 1",
            &[host, &code(tally)],
        ),
        Write::ResetTallies(host) => plain("DELETE FROM tally WHERE host = $1", &[host]),

        Write::PutHost(host) => put(host, host.revision)?,
        Write::PutInstallation(installation) => update(installation)?,
        Write::CheckInstallation(revision) => guarded("SELECT FROM standing WHERE revision = $1", &[revision]),
        Write::AddDailySpend { day, tokens } => plain(
            "INSERT INTO daily_spend AS spent VALUES ($1, $2, $3, $4) ON CONFLICT (day) DO UPDATE
             SET input = spent.input + $2, output = spent.output + $3, cache_read = spent.cache_read + $4",
            &[day, &tokens.input, &tokens.output, &tokens.cache_read],
        ),
        Write::AddSpending(Spending { day, ticket, project, model, tokens }) => plain(
            "INSERT INTO spending AS spent VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (day, ticket_id, model)
             DO UPDATE SET input = spent.input + $5, output = spent.output + $6, cache_read = spent.cache_read + $7",
            &[day, ticket, model, project, &tokens.input, &tokens.output, &tokens.cache_read],
        ),
        Write::RaiseAlert(Alert { id, why, detail, raised_at }) => plain(
            "INSERT INTO alert (id, why, detail, coded_detail, raised_at) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (id) DO UPDATE SET why = $2, detail = $3, coded_detail = $4",
            &[id, why, &detail.english(), &detail.to_coded(), raised_at],
        ),
        Write::ClearAlert(id) => plain("DELETE FROM alert WHERE id = $1", &[id]),
        Write::Remember { key, value } => {
            plain("INSERT INTO kv VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET value = $2", &[key, value])
        }
    })
}
