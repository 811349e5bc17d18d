//! The `grant` key, of the config and of a project. An error completes the sentence "… must be".

use concierge_ports::records::grant::{Grant, GrantKind};
use concierge_ports::why::{self, Why};
use serde_json::Value;
use strum::VariantNames;

pub fn grants(value: &Value) -> Result<Vec<Grant>, Why> {
    let expected = || why::expected_grants(GrantKind::VARIANTS.join(", "));
    let mut grants = Vec::new();
    for (key, entries) in value.as_object().ok_or_else(expected)? {
        let kind: GrantKind = key.parse().map_err(|_| expected())?;
        for written in written(kind, entries) {
            let grant = Grant::parse(kind, &written.unwrap_or_default());
            grants.push(grant.map_err(|form| why::expected_valid_grants(kind, form))?);
        }
    }
    Ok(grants)
}

/// One entry may stand without its list, and variables may be a mapping of names to values.
fn written(kind: GrantKind, entries: &Value) -> Vec<Option<String>> {
    let scalar = |value: &Value| match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    };
    let variable = |(name, value): (&String, &Value)| match value {
        Value::Null => Some(name.clone()),
        value => Some(format!("{name}={}", scalar(value)?)),
    };
    match entries {
        Value::Null => Vec::new(),
        Value::Array(entries) => entries.iter().flat_map(|entry| written(kind, entry)).collect(),
        Value::Object(variables) if kind == GrantKind::Env => variables.iter().map(variable).collect(),
        entry => vec![scalar(entry)],
    }
}

/// Leaves only the names of the variables, since a value may be a secret.
pub fn withhold_values(holder: &mut Value) {
    if let Some(variables) = holder.pointer_mut("/grant/env") {
        let entries = written(GrantKind::Env, variables).into_iter().flatten();
        *variables = entries.filter_map(|entry| entry.split('=').next().map(String::from)).collect();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::config::known_part;
    use crate::config::tests::errors_in_english;

    #[test]
    fn grants_are_read_as_people_write_yaml() {
        let read =
            grants(&json!({"ports": 5432, "hosts": ["A.test"], "env": ["HOME_URL", {"DEBUG": 1}], "read": null}));
        let listed: Vec<_> = read.unwrap().iter().map(|grant| format!("{} {}", grant.kind, grant.what)).collect();
        assert_eq!(listed, ["ports 5432", "hosts a.test", "env HOME_URL", "env DEBUG=1"]);
    }

    #[test]
    fn a_wrong_grant_is_named_without_its_text() {
        assert_eq!(
            errors_in_english(&json!({"grant": {"env": ["1=hunter2"]}})),
            ["config key grant must be valid, but each entry of env must be a variable's name, or NAME=value"]
        );
        let unknown = grants(&json!({"host": "a.test"})).unwrap_err().english();
        assert_eq!(unknown, "a mapping with some of the keys read, hosts, ports, sockets, env, tools");
    }

    #[test]
    fn the_value_of_a_variable_is_not_stored() {
        let raw = json!({"grant": {"env": "A=hunter2"}, "projects": {"p": {"grant": {"env": {"B": "hunter2"}}}}});
        assert_eq!(known_part(&raw), json!({"grant": {"env": ["A"]}, "projects": {"p": {"grant": {"env": ["B"]}}}}));
    }
}
