//! Keys that the config does not have.

use concierge_ports::why::{self, Why};

use super::keys::KEYS;
use super::projects;

/// Without one of these, work would run with less of a limit. Another plugin is unlikely to have them, while it may well
/// have `concurrency` or `language`.
pub const LIMIT_KEYS: [&str; 6] = [
    "ticketTokenBudget",
    "dailyTokenBudget",
    "ticketCostBudget",
    "dailyCostBudget",
    "ticketRunLimitMs",
    "workerPermission",
];
/// Without one of these, work would run in another place, or with nobody told.
const PLACE_KEYS: [&str; 5] = ["projects", "stateDir", "database", "notify", "notifyUrl"];
/// A shorter name may be a part of a key by chance.
const SHORTEST_PART: usize = 6;

fn plain(name: &str) -> String {
    name.to_lowercase().replace(['_', '-', ' '], "")
}

fn distance(known: &str, name: &str) -> usize {
    strsim::osa_distance(&plain(known), &plain(name))
}

pub fn is_near(known: &str, name: &str) -> bool {
    distance(known, name) <= known.len() / 3
}

pub fn nearest(name: &str) -> &'static str {
    KEYS.iter().map(|key| key.name).min_by_key(|known| distance(known, name)).unwrap_or_default()
}

/// Set if going on without the key is unsafe. It completes the sentence "… must be".
pub fn correction(name: &str) -> Option<Why> {
    if projects::is_key(name) {
        return Some(why::expected_under_project());
    }
    let has_as_part = |known: &&str| name.len() >= SHORTEST_PART && plain(known).contains(&plain(name));
    let misspelt = Some(nearest(name)).filter(|known| is_near(known, name));
    let safety_keys = [&LIMIT_KEYS[..], &PLACE_KEYS].concat();
    let meant = misspelt.or(safety_keys.iter().copied().filter(has_as_part).min_by_key(|known| known.len()))?;
    safety_keys.contains(&meant).then(|| why::expected_spelling(meant))
}
