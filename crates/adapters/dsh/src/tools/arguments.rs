//! Reading a call's arguments. The Harness checks none of them.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::json::{MOST_VALUES, count_values};
use concierge_ports::records::ids::TicketId;
use concierge_ports::text::clip;
use concierge_ports::why::Why;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::wire;

/// Serde quotes a wrong value in its message, and that may be huge.
const MESSAGE_CHARS: usize = 400;

pub fn read<T: DeserializeOwned>(arguments: Option<&RawValue>) -> Result<T, Error> {
    let invalid = |why: String| Error::Invalid(Why::quote(clip(&why, MESSAGE_CHARS)));
    if arguments.is_some_and(|raw| count_values(raw.get().as_bytes()) > MOST_VALUES) {
        return Err(invalid(format!("the arguments are too many: the limit is {MOST_VALUES} values")));
    }
    let mut arguments: Value = wire::parse(arguments).map_err(|error| invalid(format!("bad arguments: {error}")))?;
    if !arguments.is_object() {
        return Err(invalid("the arguments must be a JSON object".into()));
    }
    join_models(&mut arguments);
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        let why = error.inner().to_string();
        match why.strip_prefix("missing field `").and_then(|rest| rest.strip_suffix('`')) {
            Some(name) => invalid(format!("{name} is required")),
            None => invalid(format!("{}: {why}", error.path())),
        }
    })
}

/// Each `model` is a string in the schemas, with commas between several names. A model may send a list all the same.
fn join_models(value: &mut Value) {
    if let Some(model) = value.get_mut("model")
        && let Ok(names) = Vec::<String>::deserialize(&*model)
    {
        *model = names.join(",").into();
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(join_models),
        Value::Object(fields) => fields.values_mut().for_each(join_models),
        _ => {}
    }
}

/// Models fill optional parameters with empty strings.
pub fn ticket(id: Option<String>) -> Option<TicketId> {
    id.as_deref().map(str::trim).filter(|id| !id.is_empty()).map(Into::into)
}

pub fn positive(number: Option<f64>) -> Option<u64> {
    number.filter(|number| *number > 0.0).map(|number| number.ceil() as u64)
}

pub fn filled(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

/// The names in a list, trimmed and without the empty ones.
pub fn names(list: Option<Vec<String>>) -> Vec<String> {
    list.iter().flatten().map(|name| name.trim()).filter(|name| !name.is_empty()).map(Into::into).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_list_of_models_becomes_one_string_wherever_it_stands() {
        let mut given = json!({"model": ["a", "b"], "steps": [{"model": [], "after": ["x"]}, {"model": ["a", 1]}]});
        join_models(&mut given);
        assert_eq!(given, json!({"model": "a,b", "steps": [{"model": "", "after": ["x"]}, {"model": ["a", 1]}]}));
    }
}
