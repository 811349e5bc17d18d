//! How an attachment's bytes are stored: in pieces, under a key of the hour and their digest.
//!
//! They are committed before the Ticket that names them. The hour lets `gc` tell what a refused or interrupted ask has
//! left from what an ask is about to name.

use std::time::Duration;

use concierge_ports::records::attachment::CONTENT_PREFIX;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::time::Timestamp;
use sha2::{Digest, Sha256};

/// Each piece is committed in a Change of its own, so that no other commit waits long behind a large file.
pub const PIECE_BYTES: usize = 4_000_000;
const HOUR_MS: i64 = 3_600_000;
/// How long content is safe from `gc`, counted from the start of the hour in its key. By then, the ask that stored it
/// is over on any host's clock.
pub const IN_USE: Duration = Duration::from_hours(3);

pub fn key(content: &[u8], now: Timestamp) -> TicketId {
    format!("{CONTENT_PREFIX}{}/{}", now.0 / HOUR_MS, hex::encode(Sha256::digest(content))).into()
}

pub fn hour_of(key: &TicketId) -> Option<Timestamp> {
    let (hour, _) = key.as_str().strip_prefix(CONTENT_PREFIX)?.split_once('/')?;
    Some(Timestamp(hour.parse::<i64>().ok()?.checked_mul(HOUR_MS)?))
}

pub fn pieces(bytes: u64) -> std::ops::Range<u64> {
    0..bytes.div_ceil(PIECE_BYTES as u64)
}
