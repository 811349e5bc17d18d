//! A tool's schema, and reading its arguments. The Harness checks none of them.

use concierge_ports::Error;
use concierge_ports::json::{MOST_VALUES, count_values};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::peer;

/// Serde quotes a wrong value in its message, and that may be huge.
const MESSAGE_CHARS: usize = 400;

/// The description and the parameters, in the plain subset of JSON Schema that every provider takes.
pub fn of<T: JsonSchema>() -> (Value, Value) {
    let settings = SchemaSettings::draft07().with(|settings| settings.meta_schema = None);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for property in properties.into_iter().flat_map(|all| all.values_mut()).filter_map(Value::as_object_mut) {
        property.retain(|key, _| !["format", "default"].contains(&key.as_str()));
        if let Some(plain) = property.get("type").and_then(|nullable| nullable.get(0)).cloned() {
            property.insert("type".into(), plain);
        }
    }
    (schema.remove("description").unwrap_or_default(), schema.to_value())
}

pub fn read<T: DeserializeOwned>(arguments: Option<&RawValue>) -> Result<T, Error> {
    let invalid = |why: String| Error::Invalid(why.chars().take(MESSAGE_CHARS).collect());
    if arguments.is_some_and(|raw| count_values(raw.get().as_bytes()) > MOST_VALUES) {
        return Err(invalid(format!("the arguments are too many: the limit is {MOST_VALUES} values")));
    }
    let arguments: Value = peer::parse(arguments).map_err(|error| invalid(format!("bad arguments: {error}")))?;
    if !arguments.is_object() {
        return Err(invalid("the arguments must be a JSON object".into()));
    }
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        let why = error.inner().to_string();
        match why.strip_prefix("missing field `").and_then(|rest| rest.strip_suffix('`')) {
            Some(name) => invalid(format!("{name} is required")),
            None => invalid(format!("{}: {why}", error.path())),
        }
    })
}
