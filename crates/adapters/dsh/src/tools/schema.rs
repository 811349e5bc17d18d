//! A tool's schema.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

/// The description and the parameters, in the plain subset of JSON Schema that every provider takes.
pub fn of<T: JsonSchema>() -> (Value, Value) {
    let mut settings = SchemaSettings::draft07();
    settings.meta_schema = None;
    settings.inline_subschemas = true;
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    let description = schema.remove("description").unwrap_or_default();
    let mut parameters = schema.to_value();
    simplify_properties(&mut parameters);
    (description, parameters)
}

fn simplify_properties(object: &mut Value) {
    // A call with an unknown parameter is refused with the list of known ones, so each request need not say so.
    if let Some(keys) = object.as_object_mut() {
        keys.retain(|key, _| key != "additionalProperties");
    }
    let properties = object.get_mut("properties").and_then(Value::as_object_mut);
    for property in properties.into_iter().flat_map(|all| all.values_mut()).filter_map(Value::as_object_mut) {
        property.retain(|key, _| !["format", "default"].contains(&key.as_str()));
        if let Some(plain) = property.get("type").and_then(|nullable| nullable.get(0)).cloned() {
            property.insert("type".into(), plain);
        }
        if let Some(item) = property.get_mut("items") {
            simplify_properties(item);
        }
    }
}
