//! The commands in a manifest, such as the `scripts` of a package.json. Its other keys are the worker's to change.

use std::collections::{BTreeMap, BTreeSet};

use glob::Pattern;
use serde_json::Value;

/// The JSON pointer of a table, and a name in it, which may be a glob such as `lint:*`.
pub type Entry = (&'static str, String);

/// `None` if the text cannot be read.
fn selected(path: &str, wanted: &BTreeSet<Entry>, text: &str) -> Option<BTreeMap<(&'static str, String), Value>> {
    let is_json = path.ends_with(".json") || path.ends_with(".jsonc");
    let manifest: Value = if is_json { serde_json::from_str(text).ok()? } else { toml::from_str(text).ok()? };
    let mut found = BTreeMap::new();
    for (table, name) in wanted {
        // In Hatch's `test:cov`, the first part is an environment. They inherit entries, so each one counts.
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

/// A manifest that is new or unreadable counts as changed.
pub fn differ(path: &str, wanted: &BTreeSet<Entry>, before: Option<&str>, after: Option<&str>) -> bool {
    let [before, after] = [before, after].map(|text| selected(path, wanted, text?));
    before.is_none() || before != after
}

pub fn names(path: &str, wanted: &BTreeSet<Entry>, text: &str) -> Vec<String> {
    selected(path, wanted, text).unwrap_or_default().into_keys().map(|(_, name)| name).collect()
}

/// Every string in those entries, since some tools allow a list or a table of commands.
pub fn commands(path: &str, wanted: &BTreeSet<Entry>, text: &str) -> Vec<String> {
    let (mut waiting, mut found) =
        (Vec::from_iter(selected(path, wanted, text).unwrap_or_default().into_values()), Vec::new());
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
