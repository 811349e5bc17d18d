//! The Routers and the Sources of every seed.

pub const ROUTERS: [&str; 2] = ["router", "second"];
pub const CHAT: &str = "team";
pub const FEED: &str = "hub";
