//! The Routers, the workers and the Sources of every seed.

use concierge_ports::{SessionId, TicketId, WORKER_PREFIX};

pub const ROUTERS: [&str; 2] = ["router", "second"];
pub const CHAT: &str = "team";
pub const FEED: &str = "hub";

pub fn session_of(ticket: &TicketId) -> SessionId {
    format!("{WORKER_PREFIX}{ticket}").into()
}
