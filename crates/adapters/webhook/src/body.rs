//! From the bytes that were posted to a Source, to its events.

use axum::http::HeaderMap;
use concierge_ports::json::MOST_VALUES;
use concierge_ports::outbound::source_kind::EVENT_BYTES;
use concierge_ports::records::address::NO_REPLY;
use concierge_ports::records::ids::SourceId;
use concierge_ports::records::source::Source;
use concierge_ports::records::trigger::Event;
use concierge_ports::why::Why;
use serde_json::Value;

use crate::config::Config;
use crate::event;
use crate::map::Map;

/// The largest body for a Source with a map. A monitoring tool sends many alerts in one body, and its secret is checked
/// before that is parsed.
const MAPPED_BYTES: usize = 5_000_000;
const MOST_MAPPED_VALUES: usize = 10 * MOST_VALUES;

pub fn limit(source: &Source) -> usize {
    if source.config["map"].is_null() { EVENT_BYTES } else { MAPPED_BYTES }
}

pub fn parse(map: Option<&Map>, raw: &[u8]) -> Result<Value, Why> {
    if map.is_none() {
        return event::parse(raw, MOST_VALUES);
    }
    // GitHub sends a form by default.
    let in_form = url::form_urlencoded::parse(raw).next().filter(|(name, _)| name == "payload");
    event::parse(in_form.as_ref().map_or(raw, |(_, json)| json.as_bytes()), MOST_MAPPED_VALUES)
}

pub fn events(
    source: &SourceId,
    config: &Config,
    map: Option<&Map>,
    body: &Value,
    headers: &HeaderMap,
) -> Result<Vec<Event>, Why> {
    let mut events = match map {
        Some(map) => map.events(source, config.bot(), body, headers)?,
        None => vec![event::translate(source, config.bot(), body)?],
    };
    for address in events.iter_mut().filter_map(|event| event.address.as_object_mut()) {
        address.extend(config.reply_url.is_none().then(|| (NO_REPLY.into(), true.into())));
    }
    Ok(events)
}
