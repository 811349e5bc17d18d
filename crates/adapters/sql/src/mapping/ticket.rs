//! The row of a Ticket.

use concierge_ports::records::ticket::{Priority, Ticket};
use concierge_ports::store::board::TicketClass;
use concierge_ports::store::error::StoreResult;

use crate::encoding::{Code, CodeOrDefault, Encoding, Json, JsonOrNull, OptionalCode};
use crate::record::record;
use crate::row::{FromRow, Row};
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
        Changing status as Code,
        Changing holds as Json,
        Changing wake_at,
        Changing ended_at,
        Changing failure,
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
        Changing state as Json,
    }
    write_only {
        Changing landing as OptionalCode = ticket.state.landing.as_ref().map(|landing| landing.state),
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
