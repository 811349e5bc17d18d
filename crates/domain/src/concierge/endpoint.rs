//! The path on the Harness's port at which a Source is posted to.

use concierge_ports::why::{self, Why};

/// The first path segments that the Harness serves itself.
const OF_THE_HARNESS: [&str; 9] =
    ["", "api", "assets", "connect", "index.html", "inspector", "oauth", "open-in-app", "plugins"];

/// An endpoint covers the paths below it too.
pub fn covers(endpoint: &str, path: &str) -> bool {
    path.strip_prefix(endpoint).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub fn check(endpoint: &str) -> Result<(), Why> {
    let first = endpoint.split('/').nth(1).unwrap_or_default();
    if OF_THE_HARNESS.iter().any(|taken| taken.eq_ignore_ascii_case(first)) {
        return Err(why::endpoint_of_harness(endpoint, first));
    }
    Ok(())
}
