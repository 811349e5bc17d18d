//! The rows that belong to the whole installation: hosts, alerts, schedules and spending.

use concierge_ports::records::host::Host;
use concierge_ports::records::installation::{Alert, Installation, Tally};
use concierge_ports::records::schedule::Schedule;
use concierge_ports::records::tokens::{Spending, Tokens};
use concierge_ports::store::error::StoreResult;
use concierge_ports::why::Why;

use crate::encoding::{EmptyIfNone, Encoding, Json};
use crate::record::record;
use crate::row::{FromRow, Row};

/// The clauses of [`next_schedule`](concierge_ports::store::traits::InstallationStore::next_schedule).
pub const NEXT_SCHEDULE: &str = "WHERE next_at IS NOT NULL
       OR (SELECT status NOT IN ('queued', 'running') FROM ticket WHERE ticket.id = awaited)
    ORDER BY coalesce((SELECT status NOT IN ('queued', 'running') FROM ticket WHERE ticket.id = awaited), false) DESC,
       next_at NULLS FIRST, id LIMIT 1";

/// What all Tickets together spent on the days from `$1` until `$2`, on the project `$3` or on any.
pub const SPENDING_SUMS: &str =
    "SELECT day, '', nullif(project, ''), model, input, output, cache_read FROM spending_sum
    WHERE day >= $1 AND day < $2 AND ($3 IS NULL OR nullif(project, '') = $3)";

record! {
    installation: Installation in "standing";
    fields {
        Revision revision,
        Changing state as Json,
    }
}

record! {
    host: Host in "host";
    fields {
        Key id,
        Revision revision,
        Changing state as Json,
    }
}

record! {
    alert: Alert in "alert";
    fields {
        Key id,
        Changing why,
        Fixed raised_at,
    }
    computed {
        Changing detail: String = alert.detail.english(),
        Changing coded_detail: Option<String> = alert.detail.to_coded(),
    }
    read_into {
        detail = Why::from_columns(detail, coded_detail.as_deref());
    }
}

record! {
    schedule: Schedule in "schedule";
    fields {
        Key id,
        Key nonce,
        Revision revision,
        Changing next_at,
        Changing awaited,
        Changing state as Json,
    }
}

record! {
    tokens: Tokens in "daily_spend";
    fields {
        Separate input,
        Separate output,
        Separate cache_read,
    }
}

impl FromRow for Spending {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self {
            day: row.get()?,
            ticket: EmptyIfNone::read(row)?,
            project: row.get()?,
            model: row.get()?,
            tokens: row.get()?,
        })
    }
}

impl FromRow for Tally {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        row.code()
    }
}
