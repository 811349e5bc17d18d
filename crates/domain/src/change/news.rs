//! What the operator's destinations are told, each on a channel of its own.

use concierge_ports::records::channel::Outbound;
use concierge_ports::records::destination::{Destination, Occasion};
use concierge_ports::records::ids::SourceId;
use concierge_ports::records::settings::Settings;
use serde_json::json;

use crate::text;

/// The channel of `notifyUrl`. Stored messages have this name, and it says nothing of the URL, which is a secret.
pub const NOTIFY_URL: &str = "(notifyUrl)";

/// The destination's channel. The name does not depend on the order of `notify`, and is no valid id for a Source.
pub fn channel(destination: &Destination) -> SourceId {
    if destination.is_notify_url() {
        return NOTIFY_URL.into();
    }
    format!("({} {:.6})", destination.kind, text::digest(&json!(destination.url).to_string())).into()
}

pub fn is_for_operator(channel: &SourceId) -> bool {
    channel.as_str().starts_with('(')
}

/// A Ticket or an alert that the operator is notified of.
pub struct Item<'a> {
    /// `ticket` or `alert`.
    pub kind: &'static str,
    pub id: &'a str,
    pub why: &'a str,
    pub title: &'a str,
}

/// One message for each destination, under the first of the occasions that the destination subscribes to.
pub fn messages(settings: &Settings, occasions: &[Occasion], Item { kind, id, why, title }: &Item) -> Vec<Outbound> {
    let message = |channel, address| Outbound {
        ticket_id: (*kind == "ticket").then(|| (*id).into()),
        channel,
        thread: (*id).into(),
        address,
        text: (*title).into(),
        ..Outbound::default()
    };
    let listed = settings.notify.iter().filter_map(|destination| {
        let event = occasions.iter().find(|occasion| destination.occasions.contains(occasion))?;
        Some(message(channel(destination), json!({"kind": kind, "id": id, "why": why, "event": event})))
    });
    listed.collect()
}
