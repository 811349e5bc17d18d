//! The row of a Ticket.

use std::collections::BTreeSet;

use concierge_ports::records::ticket::{Hold, Priority, Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::board::TicketClass;
use concierge_ports::store::error::StoreResult;

use crate::encoding::{Code, CodeOrDefault, Encoding, Json, JsonOrNull, OptionalCode};
use crate::life::{self, Document, LifeColumns};
use crate::record::record;
use crate::row::{FromRow, Row, damaged};
use crate::value::Value;

record! {
    ticket: Ticket in "ticket";
    fields {
        Key id,
        Revision revision,
        Fixed title,
        Fixed thread_key,
        Fixed router_session,
        Fixed intent,
        Fixed origin as CodeOrDefault,
        Fixed source_origin,
        Fixed leads as JsonOrNull,
        Fixed reopened_from,
        Fixed created_at,
        Changing session_id,
        Changing updated_at,
        Changing started_at,
        Changing rounds,
        Changing last_report,
        Changing last_report_state as OptionalCode,
        Changing blocked_retries,
        Changing nudged_at,
        Changing priority as Rank,
        Changing host,
        Changing needs as OptionalCode,
        Changing test,
    }
    computed {
        Changing status: Status as Code = ticket.status(),
        Changing holds: BTreeSet<Hold> as Json = ticket.holds(),
        Changing wake_at: Option<Timestamp> = ticket.wake_at(),
        Changing ended_at: Option<Timestamp> = ticket.ended_at(),
        Changing failure: Option<String> = ticket.failure(),
        Changing state: String = serde_json::to_string(&Document::from(ticket)).map_err(damaged)?,
    }
    read_into {
        life, state = life::read(
            &state,
            LifeColumns { status, holds, wake_at, ended_at: ended_at.unwrap_or(updated_at), failure },
        )?;
    }
    write_only {
        Changing landing as OptionalCode = ticket.state.landing.as_ref().map(|landing| landing.code()),
    }
}

/// A priority as a number, by which the queue is sorted.
struct Rank;

impl Encoding<Priority> for Rank {
    fn read(row: &mut Row) -> StoreResult<Priority> {
        Ok(match row.get::<i64>()? {
            0 => Priority::High,
            1 => Priority::Normal,
            _ => Priority::Low,
        })
    }

    fn write(priority: &Priority) -> StoreResult<Value<'_>> {
        Ok(Value::Int(Some(*priority as i64)))
    }
}

impl FromRow for TicketClass {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { test: row.get()?, status: row.code()?, needy: row.get()? })
    }
}
