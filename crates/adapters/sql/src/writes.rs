//! Each write of a Change as statements that both stores run.

use concierge_ports::records::channel::Outbound;
use concierge_ports::records::content::Edge;
use concierge_ports::records::source::Source;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::tokens::Spending;
use concierge_ports::store::change::Write;
use concierge_ports::store::error::StoreResult;

use crate::encoding::{EmptyIfNone, Encoding, JsonOrNull, code, json};
use crate::record::{Column, Role, ToRow};
use crate::statement::{NewRow, Parameter, Statement};
use crate::value::{ToValue, Value};

/// The few things that a store writes in its own way.
pub struct Dialect {
    /// Inserts each distinct key of the list `$2` for the Ticket `$1`.
    pub insert_artefacts: &'static str,
    /// Inserts an edge from `$1` to `$2`, of the kind `$3` and at the time `$4`, unless one of that kind joins the two.
    pub insert_edge: &'static str,
    /// Whether a statement can name its index, with `INDEXED BY`.
    pub names_indexes: bool,
    /// The columns of a Ticket that only this store has.
    pub own_ticket_columns: fn(&Ticket) -> Vec<Column<'_>>,
}

impl Dialect {
    fn indexed_by(&self, index: &str) -> String {
        if self.names_indexes { format!("INDEXED BY {index}") } else { String::new() }
    }

    fn ticket_row<'a>(&self, ticket: &'a Ticket) -> StoreResult<NewRow<'a>> {
        let mut row = NewRow::of(ticket)?;
        row.columns.extend((self.own_ticket_columns)(ticket));
        Ok(row)
    }
}

macro_rules! sql {
    ($sql:expr $(, $parameter:expr)* $(,)?) => {
        Statement::new($sql, vec![$(Parameter::from($parameter)),*])
    };
}

/// The statements of one write, in the order in which they must run.
pub fn statements<'a>(write: &'a Write, dialect: &Dialect) -> StoreResult<Vec<Statement<'a>>> {
    let only = match write {
        Write::InsertTicket(ticket) => dialect.ticket_row(ticket)?.insert().guard(),
        Write::UpdateTicket(ticket) => dialect.ticket_row(ticket)?.update().guard(),
        Write::SetArtefactKeys { ticket, keys } => {
            return Ok(vec![
                sql!("DELETE FROM artefact WHERE ticket_id = $1", ticket),
                sql!(dialect.insert_artefacts, ticket, Parameter::Texts(keys)),
            ]);
        }
        Write::Subscribe(subscription) => insert(subscription)?,

        Write::TakeSlot { host, ticket, round, limit } => {
            let take = "INSERT INTO slot (ticket_id, host, round) SELECT $1, $2, $3
                WHERE (SELECT count(*) FROM slot WHERE host = $2) < $4 ON CONFLICT DO NOTHING";
            sql!(take, ticket, host, round, limit).guard()
        }
        Write::FreeSlot { ticket, round } => {
            sql!("DELETE FROM slot WHERE ticket_id = $1 AND round <= $2", ticket, round)
        }

        Write::InsertMessage(message) => insert(message)?.guard(),
        Write::InsertBlob(blob) => insert(blob)?.guard(),
        Write::InsertReport { ticket, report } => {
            let insert = "INSERT INTO report (ticket_id, number, body) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
            sql!(insert, ticket, &report.number, json(report)?).guard()
        }
        Write::Link(Edge { from, to, kind, created_at }) => sql!(dialect.insert_edge, from, to, kind, created_at),
        Write::Log(entry) => insert(entry)?.guard(),
        Write::PutResult(result) => put(&**result, result.revision)?,
        Write::PutResultPart { ticket, part, content } => sql!(
            "INSERT INTO result_part (ticket_id, name, content) VALUES ($1, $2, $3)
             ON CONFLICT (ticket_id, name) DO UPDATE SET content = $3",
            ticket,
            Value::text(part.name()),
            Parameter::Bytes(content),
        ),
        Write::DropParts(key) => sql!("DELETE FROM result_part WHERE ticket_id = $1", key),

        Write::PutRouter(router) => put(router, router.revision)?,
        Write::RememberAsk(memo) => NewRow::of(memo)?.upsert(),
        Write::ForgetAsks { router, before } => {
            let index = dialect.indexed_by("ask_memo_age");
            let delete = format!("DELETE FROM ask_memo {index} WHERE host = $1 AND session = $2 AND at < $3");
            sql!(delete, &router.host, &router.session, before)
        }
        Write::PostNotice(notice) => insert(notice)?,
        Write::DropProgress(ticket) => {
            let index = dialect.indexed_by("notice_ticket");
            let waiting = "ticket_id = $1 AND body IS NOT NULL AND producer = 'progress'";
            sql!(format!("UPDATE notice {index} SET body = NULL WHERE {waiting}"), ticket)
        }
        Write::TakeNotice { to, key } => {
            let take =
                "UPDATE notice SET body = NULL WHERE host = $1 AND session = $2 AND key = $3 AND body IS NOT NULL";
            sql!(take, &to.host, &to.session, key).guard()
        }

        Write::Enqueue(effect) => insert(effect)?.guard(),
        Write::VoidLane { host, lane } => sql!("DELETE FROM effect WHERE host = $1 AND lane = $2", host, lane),
        Write::SettleEffect(id) => sql!("DELETE FROM effect WHERE id = $1", id).guard(),
        Write::DeferEffect { id, due_at, error } => {
            let defer = "UPDATE effect SET attempts = attempts + 1, due_at = $2, last_error = $3 WHERE id = $1";
            sql!(defer, id, due_at, error).guard()
        }

        Write::PutSource(source) => put_source(source)?,
        Write::CheckSource { id, revision } => {
            sql!("SELECT 1 FROM source WHERE id = $1 AND revision = $2", id, revision).guard()
        }
        Write::RemoveSource { id, prefix } => {
            let last_key = Value::text(last_with_prefix(prefix));
            let unwatch =
                "UPDATE thread SET watched = false, revision = revision + 1 WHERE watched AND key BETWEEN $1 AND $2";
            return Ok(vec![
                sql!("DELETE FROM source WHERE id = $1", id),
                sql!("DELETE FROM subscription WHERE thread_key BETWEEN $1 AND $2", prefix, last_key.clone()),
                sql!(unwatch, prefix, last_key),
            ]);
        }
        Write::MoveSource { id, cursor, health, polling } => sql!(
            "UPDATE source SET cursor = coalesce($2, cursor), health = coalesce($3, health),
               health_at = coalesce($4, health_at), polling = coalesce($5, polling) WHERE id = $1",
            id,
            cursor,
            JsonOrNull::write(health)?,
            health.as_ref().map(|health| health.at).to_value().into_owned(),
            JsonOrNull::write(polling)?,
        ),
        Write::InsertTrigger(trigger) => insert(&**trigger)?.guard(),
        Write::PutThread(thread) => put(thread, thread.revision)?,
        Write::CloseThread { key, outcome, at, now } => sql!(
            "INSERT INTO thread_closure (thread_key, outcome, at, created_at) VALUES ($1, $2, $3, $4)
             ON CONFLICT (thread_key) DO UPDATE SET outcome = $2, at = $3, created_at = $4",
            key,
            code(outcome),
            at,
            now,
        ),
        Write::PutDecision(decision) => put(&**decision, decision.revision)?,
        Write::InsertPolicy(policy) => insert(policy)?.guard(),
        Write::QueueOutbound { message, unless_raised } => {
            let condition = "NOT EXISTS (SELECT 1 FROM alert WHERE id = $1)";
            NewRow::of::<Outbound>(message)?.insert_if(condition, vec![unless_raised.into()], "DO NOTHING")
        }
        Write::UpdateOutbound(message) => update(&**message)?,
        Write::PutSchedule(schedule) => put(&**schedule, schedule.revision)?,
        Write::RemoveSchedule(id) => sql!("DELETE FROM schedule WHERE id = $1", id),

        Write::Count { host, tally } => sql!(
            "INSERT INTO tally (host, name, count) VALUES ($1, $2, 1)
             ON CONFLICT (host, name) DO UPDATE SET count = tally.count + 1",
            host,
            code(tally),
        ),
        Write::ResetTallies(host) => sql!("DELETE FROM tally WHERE host = $1", host),

        Write::PutHost(host) => put(host, host.revision)?,
        Write::PutInstallation(installation) => update(installation)?,
        Write::CheckInstallation(revision) => sql!("SELECT 1 FROM standing WHERE revision = $1", revision).guard(),
        Write::AddDailySpend { day, tokens } => sql!(
            "INSERT INTO daily_spend AS spent (day, input, output, cache_read) VALUES ($1, $2, $3, $4)
             ON CONFLICT (day)
             DO UPDATE SET input = spent.input + $2, output = spent.output + $3, cache_read = spent.cache_read + $4",
            day,
            &tokens.input,
            &tokens.output,
            &tokens.cache_read,
        ),
        Write::AddSpending(Spending { day, ticket, project, model, tokens }) => sql!(
            "INSERT INTO spending AS spent (day, ticket_id, model, project, input, output, cache_read)
             VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (day, ticket_id, model)
             DO UPDATE SET input = spent.input + $5, output = spent.output + $6, cache_read = spent.cache_read + $7",
            day,
            EmptyIfNone::write(ticket)?,
            model,
            project,
            &tokens.input,
            &tokens.output,
            &tokens.cache_read,
        ),
        Write::RaiseAlert(alert) => NewRow::of(alert)?.upsert(),
        Write::ClearAlert(id) => sql!("DELETE FROM alert WHERE id = $1", id),
        Write::Replace { key, before: None, value } => {
            sql!("INSERT INTO kv (key, value) VALUES ($1, $2) ON CONFLICT (key) DO NOTHING", key, value).guard()
        }
        Write::Replace { key, before: Some(before), value } => {
            sql!("UPDATE kv SET value = $3 WHERE key = $1 AND value = $2", key, before, value).guard()
        }
        Write::Remember { key, value } => {
            sql!("INSERT INTO kv (key, value) VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET value = $2", key, value)
        }
    };
    Ok(vec![only])
}

/// The upper bound of the texts that start with `prefix`. An index can serve `BETWEEN` the two.
pub fn last_with_prefix(prefix: &str) -> String {
    format!("{prefix}{0}{0}", char::MAX)
}

fn insert(record: &impl ToRow) -> StoreResult<Statement<'_>> {
    Ok(NewRow::of(record)?.insert())
}

fn update(record: &impl ToRow) -> StoreResult<Statement<'_>> {
    Ok(NewRow::of(record)?.update().guard())
}

/// Inserts a record's first revision, and updates the row for each later one.
fn put(record: &impl ToRow, revision: u64) -> StoreResult<Statement<'_>> {
    if revision == 1 { insert(record).map(Statement::guard) } else { update(record) }
}

/// A Source of the JavaScript plugin has revision zero, so a first revision may have to update a row.
fn put_source(source: &Source) -> StoreResult<Statement<'_>> {
    let mut row = NewRow::of(source)?;
    // A null config is one that could not be read, and the stored text is kept for the operator to repair.
    if let Some(config) = row.columns.iter_mut().find(|column| column.name == "config")
        && source.config.is_null()
    {
        config.role = Role::Fixed;
    }
    let on_conflict = format!("{} WHERE source.revision = $2 - 1", row.update_on_conflict());
    let condition = "$2 = 1 OR EXISTS (SELECT 1 FROM source WHERE id = $1)";
    Ok(row.insert_if(condition, vec![(&source.id).into(), (&source.revision).into()], &on_conflict).guard())
}
