//! The commands in a manifest, such as the `scripts` of a package.json. A worker may change a manifest's other keys
//! freely.

use std::collections::{BTreeMap, BTreeSet};

use glob::Pattern;
use serde_json::Value;

/// The JSON pointer of a table, and a name in it, which may be a glob such as `lint:*`.
pub type Entry = (&'static str, String);

/// Returns the wanted entries of a manifest, or `None` if its text cannot be parsed.
fn selected(path: &str, wanted: &BTreeSet<Entry>, text: &str) -> Option<BTreeMap<(&'static str, String), Value>> {
    let is_json = path.ends_with(".json") || path.ends_with(".jsonc");
    let manifest: Value = if is_json { serde_json::from_str(text).ok()? } else { toml::from_str(text).ok()? };
    let mut found = BTreeMap::new();
    for (table, name) in wanted {
        // In a Hatch name such as `test:cov`, the first part is an environment. Environments inherit entries, so the
        // entry counts in every environment.
        let (name, tables) = match table.split_once("/*") {
            Some((environments, inner)) => {
                let environments = manifest.pointer(environments).and_then(Value::as_object).into_iter().flatten();
                let tables = environments.map(|(environment, it)| (format!("{environment}:"), it.pointer(inner)));
                (name.rsplit(':').next().unwrap_or(name), tables.collect())
            }
            None => (name.as_str(), vec![(String::new(), manifest.pointer(table))]),
        };
        let glob = Pattern::new(&name.replace("**", "*"));
        for (prefix, entries) in tables {
            let entries = entries.and_then(Value::as_object).into_iter().flatten();
            let matching = entries.filter(|(key, _)| *key == name || glob.as_ref().is_ok_and(|glob| glob.matches(key)));
            found.extend(matching.map(|(key, value)| ((*table, format!("{prefix}{key}")), value.clone())));
        }
    }
    Some(found)
}

/// Whether the wanted entries differ between two versions of a manifest. A new or unreadable manifest counts as
/// changed.
pub fn differ(path: &str, wanted: &BTreeSet<Entry>, before: Option<&str>, after: Option<&str>) -> bool {
    let [before, after] = [before, after].map(|text| selected(path, wanted, text?));
    before.is_none() || before != after
}

pub fn names(path: &str, wanted: &BTreeSet<Entry>, text: &str) -> Vec<String> {
    selected(path, wanted, text).unwrap_or_default().into_keys().map(|(_, name)| name).collect()
}

/// Returns every string in the wanted entries, since some tools allow a list or a table of commands.
pub fn commands(path: &str, wanted: &BTreeSet<Entry>, text: &str) -> Vec<String> {
    let mut waiting = Vec::from_iter(selected(path, wanted, text).unwrap_or_default().into_values());
    let mut found = Vec::new();
    while let Some(value) = waiting.pop() {
        match value {
            Value::String(command) => found.push(command),
            Value::Array(values) => waiting.extend(values),
            Value::Object(table) => waiting.extend(table.into_values()),
            _ => {}
        }
    }
    found
}
