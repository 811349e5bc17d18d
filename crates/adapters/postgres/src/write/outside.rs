//! Writing Sources and outbound messages.

use concierge_ports::records::channel::Outbound;
use concierge_ports::records::ids::SourceId;
use concierge_ports::records::source::{Health, Polling, Source};
use concierge_ports::store::error::StoreResult;

use super::{Step, guarded, plain};
use crate::sql::json;

/// A config that could not be read is left as it is.
pub fn put_source(source: &Source) -> StoreResult<Step> {
    let Source { id, revision, kind, enabled, config, bot_id, token_fingerprint, since, updated_at, .. } = source;
    Ok(guarded(
        "INSERT INTO source (id, revision, kind, enabled, config, bot_id, token_fingerprint, since, updated_at)
         SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9 WHERE $2 = 1 OR EXISTS (SELECT FROM source WHERE id = $1)
         ON CONFLICT (id) DO UPDATE SET revision = $2, kind = $3, enabled = $4,
           config = coalesce(nullif($5, 'null'), source.config), bot_id = $6, token_fingerprint = $7, since = $8,
           updated_at = $9 WHERE source.revision = $2 - 1",
        &[id, revision, kind, enabled, &json(config)?, bot_id, token_fingerprint, since, updated_at],
    ))
}

pub fn move_source(
    id: &SourceId,
    cursor: &Option<String>,
    health: Option<&Health>,
    polling: Option<&Polling>,
) -> StoreResult<Step> {
    Ok(plain(
        "UPDATE source SET cursor = coalesce($2, cursor), health = coalesce($3, health),
           health_at = coalesce($4, health_at), polling = coalesce($5, polling) WHERE id = $1",
        &[id, cursor, &health.map(json).transpose()?, &health.map(|health| health.at), &polling.map(json).transpose()?],
    ))
}

pub fn queue(message: &Outbound, unless_raised: &Option<String>) -> StoreResult<Step> {
    let Outbound { id, ticket_id, channel, thread, address, text, next_at, created_at, updated_at, .. } = message;
    Ok(plain(
        "INSERT INTO channel_message (id, ticket_id, channel, thread, address, text, next_at, created_at, updated_at)
         SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9 WHERE NOT EXISTS (SELECT FROM alert WHERE id = $10)
         ON CONFLICT DO NOTHING",
        &[id, ticket_id, channel, thread, &json(address)?, text, next_at, created_at, updated_at, unless_raised],
    ))
}
