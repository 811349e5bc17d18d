//! Reading one config value. An error completes the sentence "… must be".

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use concierge_ports::why::{self, Why, WhyError};
use serde_json::Value;
use strum::VariantNames;

/// Fractions are rounded down.
pub fn number(value: &Value, least: u64) -> Result<u64, Why> {
    let number = value.as_f64().filter(|number| *number >= least as f64);
    number.map(|number| number as u64).ok_or_else(|| why::expected_number(least))
}

pub fn count(value: &Value, least: u64) -> Result<u32, Why> {
    Ok(u32::try_from(number(value, least)?).unwrap_or(u32::MAX))
}

pub fn millis(value: &Value, least: u64) -> Result<Duration, Why> {
    number(value, least).map(Duration::from_millis)
}

pub fn flag(value: &Value) -> Result<bool, Why> {
    value.as_bool().ok_or_else(why::expected_flag)
}

pub fn text(value: &Value) -> Result<String, Why> {
    value.as_str().map(|text| text.trim().to_owned()).ok_or_else(why::expected_string)
}

pub fn texts(value: &Value) -> Result<Vec<String>, Why> {
    let filled = |item| text(item).ok().filter(|text| !text.is_empty());
    let items = value.as_array().and_then(|items| items.iter().map(filled).collect());
    items.ok_or_else(why::expected_strings)
}

/// One name or a list of them, as one string with commas between the names.
pub fn models(value: &Value) -> Result<String, Why> {
    text(value).or_else(|_| texts(value).map(|names| names.join(", "))).map_err(|_| why::expected_models())
}

pub fn code<T: FromStr + VariantNames>(value: &Value) -> Result<T, Why> {
    text(value).ok().and_then(|code| code.parse().ok()).ok_or_else(|| why::expected_one_of(T::VARIANTS.join(", ")))
}

/// A relative path would depend on where the Harness happened to be started.
pub fn path(value: &Value) -> Result<PathBuf, Why> {
    Some(crate::system::with_home(text(value).unwrap_or_default().into()))
        .filter(|path| path.is_absolute())
        .ok_or_else(why::expected_path)
}

pub fn url(value: &Value) -> Result<String, Why> {
    let is_http =
        |written: &String| reqwest::Url::parse(written).is_ok_and(|url| ["http", "https"].contains(&url.scheme()));
    text(value).ok().filter(is_http).ok_or_else(why::expected_url)
}

/// It goes into messages, and the URL that the Harness prints has its login in the query.
pub fn public_url(value: &Value) -> Result<String, Why> {
    url(value).ok().filter(|url| !url.contains(['?', '#', '@'])).ok_or_else(why::expected_public_url)
}

pub fn database(value: &Value) -> Result<String, Why> {
    let url = text(value).unwrap_or_default();
    let address = url.parse::<concierge_postgres::Address>();
    address.map(|_| url).map_err(|WhyError(why)| why::expected_database_url(why))
}

pub fn variable(value: &Value) -> Result<String, Why> {
    let is_name = |name: &String| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    text(value).ok().filter(is_name).ok_or_else(why::expected_variable)
}

pub fn host_id(value: &Value) -> Result<concierge_ports::records::ids::HostId, Why> {
    concierge_ports::records::host::parse_id(&text(value).unwrap_or_default()).map_err(|WhyError(why)| why)
}
