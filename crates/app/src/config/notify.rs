//! The `notify` key. An error completes the sentence "… must be".

use concierge_ports::records::destination::{Destination, Occasion};
use concierge_ports::records::source::SecretPlace;
use concierge_ports::why::{self, Why};
use serde_json::Value;

use super::values::{code, path, variable};

const KEYS: [&str; 6] = ["kind", "urlFile", "urlEnv", "secretFile", "secretEnv", "events"];

pub fn destinations(value: &Value) -> Result<Vec<Destination>, Why> {
    let mut all: Vec<Destination> = Vec::new();
    for (number, entry) in (1..).zip(value.as_array().ok_or_else(why::expected_destinations)?) {
        let new = destination(entry).and_then(|new| match all.iter().any(|earlier| earlier.url == new.url) {
            true => Err(why::destination_repeated()),
            false => Ok(new),
        });
        all.push(new.map_err(|why| why::expected_valid_destination(number, why))?);
    }
    Ok(all)
}

fn destination(value: &Value) -> Result<Destination, Why> {
    let fields = value.as_object().ok_or_else(why::destination_not_a_mapping)?;
    match fields.keys().find(|key| !KEYS.contains(&key.as_str())).map(String::as_str) {
        Some(key @ ("url" | "secret")) => return Err(why::secret_in_config(key)),
        Some(key) => return Err(why::must_be(key, why::expected_one_of(KEYS.join(", ")))),
        None => {}
    }
    let occasions = match &value["events"] {
        Value::Null => Ok(Occasion::ALL.into()),
        Value::Array(events) => events.iter().map(code).collect(),
        one => code(one).map(|occasion| [occasion].into()),
    };
    Ok(Destination {
        kind: code(&value["kind"]).map_err(|allowed| why::must_be("kind", allowed))?,
        url: place(value, "url")?.ok_or_else(why::destination_without_url)?,
        secret: place(value, "secret")?,
        occasions: occasions.map_err(|allowed: Why| why::must_be("events", allowed))?,
    })
}

fn place(value: &Value, name: &str) -> Result<Option<SecretPlace>, Why> {
    let (file_key, variable_key) = (format!("{name}File"), format!("{name}Env"));
    let (key, place) = match (&value[&file_key], &value[&variable_key]) {
        (Value::Null, Value::Null) => return Ok(None),
        (file, Value::Null) => (file_key, path(file).map(|path| SecretPlace::File(path.display().to_string()))),
        (Value::Null, name) => (variable_key, variable(name).map(SecretPlace::Variable)),
        _ => return Err(why::only_one_of_keys(file_key, variable_key)),
    };
    place.map(Some).map_err(|allowed| why::must_be(key, allowed))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_wrong_destination_is_named_and_its_secret_is_not() {
        let good = json!({"kind": "Feishu", "urlEnv": "A_TOKEN", "events": "done"});
        assert_eq!(destinations(&json!([good])).unwrap()[0].occasions, [Occasion::Done].into());
        for (wrong, expected) in [
            (json!({"kind": "ntfy", "url": "https://hunter2"}), "url is a secret: give urlFile or urlEnv"),
            (
                json!({"kind": "ntfy", "urlEnv": "https://hunter2"}),
                "urlEnv must be the name of an environment variable",
            ),
            (json!({"kind": "ntfy"}), "urlFile or urlEnv is required"),
            (json!({"urlEnv": "B"}), "kind must be one of feishu, dingtalk, wecom, slack, ntfy, webhook"),
            (
                json!({"kind": "ntfy", "urlEnv": "B", "events": ["all"]}),
                "events must be one of needs_you, ready_to_review, done, landed",
            ),
            (good.clone(), "the URL is that of an earlier one"),
        ] {
            let refusal = destinations(&json!([good, wrong])).unwrap_err();
            assert_eq!(refusal.english(), format!("valid, but for destination 2, {expected}"));
        }
    }
}
