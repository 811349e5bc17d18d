//! Reading one config value. An error completes the sentence "… must be".

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use serde_json::Value;
use strum::VariantNames;

/// Fractions are rounded down.
pub fn number(value: &Value, least: u64) -> Result<u64, String> {
    let number = value.as_f64().filter(|number| *number >= least as f64);
    number.map(|number| number as u64).ok_or_else(|| format!("a number of at least {least}"))
}

pub fn count(value: &Value, least: u64) -> Result<u32, String> {
    Ok(u32::try_from(number(value, least)?).unwrap_or(u32::MAX))
}

pub fn millis(value: &Value, least: u64) -> Result<Duration, String> {
    number(value, least).map(Duration::from_millis)
}

pub fn flag(value: &Value) -> Result<bool, String> {
    value.as_bool().ok_or_else(|| "true or false".into())
}

pub fn text(value: &Value) -> Result<String, String> {
    value.as_str().map(|text| text.trim().to_owned()).ok_or_else(|| "a string".into())
}

pub fn texts(value: &Value) -> Result<Vec<String>, String> {
    let filled = |item| text(item).ok().filter(|text| !text.is_empty());
    let items = value.as_array().and_then(|items| items.iter().map(filled).collect());
    items.ok_or_else(|| "a list of strings, none of them blank".into())
}

pub fn code<T: FromStr + VariantNames>(value: &Value) -> Result<T, String> {
    text(value).ok().and_then(|code| code.parse().ok()).ok_or_else(|| format!("one of {}", T::VARIANTS.join(", ")))
}

/// A relative path would depend on where the Harness happened to be started.
pub fn path(value: &Value) -> Result<PathBuf, String> {
    Some(crate::system::with_home(text(value).unwrap_or_default().into()))
        .filter(|path| path.is_absolute())
        .ok_or_else(|| "an absolute path, or one that starts with ~/".into())
}

pub fn url(value: &Value) -> Result<String, String> {
    let is_http =
        |written: &String| reqwest::Url::parse(written).is_ok_and(|url| ["http", "https"].contains(&url.scheme()));
    text(value).ok().filter(is_http).ok_or_else(|| "an http or https URL".into())
}

/// It goes into messages, and the URL that the Harness prints has its login in the query.
pub fn public_url(value: &Value) -> Result<String, String> {
    url(value)
        .ok()
        .filter(|url| !url.contains(['?', '#', '@']))
        .ok_or_else(|| "an http or https URL with no ?, # or @".into())
}

pub fn database(value: &Value) -> Result<String, String> {
    let url = text(value).unwrap_or_default();
    let address = url.parse::<concierge_postgres::Address>();
    address.map(|_| url).map_err(|why| format!("the URL of a PostgreSQL database ({why})"))
}

pub fn variable(value: &Value) -> Result<String, String> {
    let is_name = |name: &String| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    text(value).ok().filter(is_name).ok_or_else(|| "the name of an environment variable".into())
}

pub fn host_id(value: &Value) -> Result<concierge_ports::records::ids::HostId, String> {
    concierge_ports::records::host::parse_id(&text(value).unwrap_or_default())
}
