//! What is lost when a Source is added under an id that is taken.

use concierge_ports::records::source::Source;
use concierge_ports::why::{self, Why};
use serde_json::Value;

/// The keys that say where the secret is. Each `source add` has to give them, so they never change by an oversight.
const OF_THE_SECRET: [&str; 5] = ["token", "tokenFile", "tokenEnv", "appTokenFile", "appTokenEnv"];

/// Why `new` may not take the place of `old` unasked. It may if it only adds to it. Settings are named without their
/// values, as a URL may hold a secret.
pub fn objection(old: &Source, new: &Source) -> Option<Why> {
    if old.kind != new.kind {
        return Some(why::source_of_other_kind(&old.kind));
    }
    let settings =
        old.config.as_object().into_iter().flatten().filter(|(key, _)| !OF_THE_SECRET.contains(&key.as_str()));
    let lost: Vec<_> = settings.flat_map(|(key, value)| lost(key, value, &new.config[key])).collect();
    if !lost.is_empty() {
        return Some(why::source_would_lose(lost.join(", ")));
    }
    (!old.enabled).then(why::source_would_be_enabled)
}

fn lost(name: &str, old: &Value, new: &Value) -> Vec<String> {
    let is_kept = match old {
        Value::Null => true,
        Value::Object(parts) if name == "policy" => {
            return parts.iter().flat_map(|(key, part)| lost(&format!("{name}.{key}"), part, &new[key])).collect();
        }
        Value::Object(parts) => parts.iter().all(|(key, part)| *part == new[key]),
        Value::Array(items) => items.iter().all(|item| new.as_array().is_some_and(|all| all.contains(item))),
        _ if name == "hasToken" => *old == false || old == new,
        _ => old == new,
    };
    if is_kept { Vec::new() } else { vec![name.into()] }
}
