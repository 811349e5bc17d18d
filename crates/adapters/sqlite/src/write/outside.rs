//! Writing Sources and outbound messages.

use concierge_ports::records::channel::Outbound;
use concierge_ports::records::ids::SourceId;
use concierge_ports::records::source::Source;
use rusqlite::{Connection, Result, params};

use crate::sql::{Json, Sql, starting_with};

/// A config that could not be read is left as it is.
pub fn put_source(db: &Connection, source: &Source) -> Result<bool> {
    let Source { id, revision, kind, enabled, config, bot_id, token_fingerprint, since, updated_at, .. } = source;
    db.run(
        "INSERT INTO source (id, revision, kind, enabled, config, bot_id, token_fingerprint, since, updated_at)
         SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9 WHERE ?2 = 1 OR EXISTS (SELECT 1 FROM source WHERE id = ?1)
         ON CONFLICT DO UPDATE SET revision = ?2, kind = ?3, enabled = ?4, config = iif(?5 = 'null', config, ?5),
           bot_id = ?6, token_fingerprint = ?7, since = ?8, updated_at = ?9 WHERE revision = ?2 - 1",
        params![id.0, revision, kind, enabled, Json(config), bot_id, token_fingerprint, since.0, updated_at.0],
    )
}

pub fn remove_source(db: &Connection, id: &SourceId, prefix: &str) -> Result<bool> {
    db.run("DELETE FROM source WHERE id = ?", [&id.0])?;
    db.run("DELETE FROM subscription WHERE thread_key BETWEEN ? AND ?", starting_with(prefix))?;
    let unwatch = "UPDATE thread SET watched = 0, revision = revision + 1 WHERE watched AND key BETWEEN ? AND ?";
    db.run(unwatch, starting_with(prefix)).map(|_| true)
}

pub fn queue(db: &Connection, message: &Outbound, unless_raised: Option<&str>) -> Result<bool> {
    db.run(
        "INSERT INTO channel_message (id, ticket_id, channel, thread, address, text, next_at, created_at, updated_at)
         SELECT ?, ?, ?, ?, ?, ?, ?, ?, ? WHERE NOT EXISTS (SELECT 1 FROM alert WHERE id = ?) ON CONFLICT DO NOTHING",
        params![
            message.id.0,
            message.ticket_id.0,
            message.channel.0,
            message.thread.0,
            Json(&message.address),
            message.text,
            message.next_at.0,
            message.created_at.0,
            message.updated_at.0,
            unless_raised
        ],
    )
    .map(|_| true)
}
