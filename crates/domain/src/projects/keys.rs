//! The keys of an added project, as the operator writes and reads them.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::project_folders::ProjectKeys;
use concierge_ports::why;
use serde_json::{Value, json};

use crate::text::screen::Screen;

/// These keys take their value as it is written, even if it reads as JSON, as the command `true` does.
const TEXTS: [&str; 6] = ["path", "base", "setup", "check", "preview", "branchPrefix"];

/// Reads each `key=value`. An empty value becomes null.
pub fn parse(written: &[String]) -> Result<ProjectKeys, Error> {
    let pair = |written: &String| {
        let (key, value) = written.split_once('=').ok_or_else(|| Error::Invalid(why::project_key_malformed()))?;
        let value = match value.trim() {
            "" => Value::Null,
            text if TEXTS.contains(&key.trim()) => text.into(),
            text => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
        };
        Ok((key.trim().to_owned(), value))
    };
    written.iter().map(pair).collect()
}

pub fn overlaid(mut keys: ProjectKeys, changes: &ProjectKeys) -> ProjectKeys {
    keys.extend(changes.clone());
    keys.retain(|_, value| !value.is_null());
    keys
}

/// The name that a project gets from its folder.
pub fn name_of(path: &str) -> String {
    let folder = path.rsplit(['/', '\\']).next().unwrap_or(path);
    folder.trim().replace(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter), "-")
}

pub fn refuse_secrets(screen: &Screen, keys: &ProjectKeys) -> Result<(), Error> {
    match keys.iter().find(|(_, value)| has_secret(screen, value)) {
        Some((key, _)) => Err(Error::Invalid(why::project_holds_secret(key))),
        None => Ok(()),
    }
}

fn has_secret(screen: &Screen, value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| has_secret(screen, item)),
        value => value.as_str().is_some_and(|text| screen.finds_any_in(text.as_bytes())),
    }
}

/// A row for the config. A value in JSON is one in YAML too.
pub fn yaml(name: &str, keys: &ProjectKeys) -> String {
    let lines: String = keys.iter().map(|(key, value)| format!("\n        {key}: {value}")).collect();
    format!("- id: concierge\n  config:\n    projects:\n      {}:{lines}", json!(name))
}
