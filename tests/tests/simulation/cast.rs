//! The Routers, the workers and the Sources of every seed.

use concierge_ports::outbound::sessions::WORKER_PREFIX;
use concierge_ports::records::ids::{SessionId, TicketId};

pub const ROUTERS: [&str; 2] = ["router", "second"];
pub const CHAT: &str = "team";
pub const FEED: &str = "hub";

pub fn session_of(ticket: &TicketId) -> SessionId {
    format!("{WORKER_PREFIX}{ticket}").into()
}
