//! A workspace's messages, and the envelopes that they send.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;

pub const US: &str = "U0BOT";
pub const BOT: &str = "B0BOT";

#[derive(Default)]
pub struct State {
    pub base: String,
    pub socket_url: String,
    /// Each with its channel, oldest first.
    pub messages: Vec<(String, Value)>,
    /// By id: the name and the content.
    pub files: BTreeMap<String, (String, Vec<u8>)>,
    /// By channel: the fields of its conversation object that are true, such as `is_ext_shared`.
    pub sharing: BTreeMap<String, Vec<&'static str>>,
    pub reactions: BTreeSet<String>,
    pub socket: Option<UnboundedSender<Value>>,
    pub refuses_sockets: bool,
    pub unacknowledged: BTreeSet<String>,
    /// The HTTP status of each post.
    pub failure: Option<u16>,
    /// The next post with this text is made, and never answered.
    pub stalled_text: Option<String>,
    /// How many more reads are answered before the rate limit.
    pub reads_left: Option<u32>,
    pub ahead_s: i64,
    pub envelopes: u64,
}

impl State {
    pub fn add(&mut self, channel: &str, mut message: Value) -> Value {
        let micros = jiff::Timestamp::now().as_microsecond() + self.ahead_s * 1_000_000 + self.messages.len() as i64;
        let ts = format!("{}.{:06}", micros / 1_000_000, micros % 1_000_000);
        (message["type"], message["ts"], message["team"]) = ("message".into(), ts.as_str().into(), "T0TEAM".into());
        if let Some(fields) = message.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        if let Some(root) = message["thread_ts"].as_str().and_then(|root| self.find(channel, root)) {
            let count = root["reply_count"].as_u64().unwrap_or(0) + 1;
            (root["thread_ts"], root["latest_reply"], root["reply_count"]) =
                (root["ts"].clone(), ts.into(), count.into());
        }
        self.messages.push((channel.into(), message.clone()));
        let is_direct = channel.starts_with('D');
        let mut event = message.clone();
        (event["channel"], event["event_ts"]) = (channel.into(), message["ts"].clone());
        if !is_direct && message["text"].as_str().is_some_and(|text| text.contains(&format!("<@{US}>"))) {
            let mut mention = event.clone();
            mention["type"] = "app_mention".into();
            self.announce(mention);
        }
        event["channel_type"] = if is_direct { "im" } else { "channel" }.into();
        self.announce(event);
        message
    }

    pub fn find(&mut self, channel: &str, ts: &str) -> Option<&mut Value> {
        self.messages.iter_mut().find(|(at, message)| at == channel && message["ts"] == ts).map(|(_, message)| message)
    }

    /// Slack's conversation object. That of a direct message has fewer fields.
    pub fn conversation(&self, id: &str) -> Value {
        let mut conversation = match id.starts_with('D') {
            true => json!({
                "id": id, "created": 1_700_000_000, "is_archived": false, "is_im": true, "is_org_shared": false,
                "context_team_id": "T0TEAM", "user": "ALICE", "is_open": true, "priority": 0,
            }),
            false => json!({
                "id": id, "name": id.to_lowercase(), "created": 1_700_000_000, "creator": "ALICE", "is_channel": true,
                "is_group": false, "is_im": false, "is_mpim": false, "is_private": false, "is_archived": false,
                "is_member": true, "is_shared": false, "is_org_shared": false, "is_ext_shared": false,
                "is_pending_ext_shared": false, "context_team_id": "T0TEAM",
            }),
        };
        self.sharing.get(id).into_iter().flatten().for_each(|field| conversation[field] = true.into());
        conversation
    }

    /// With no connection, the event is lost.
    pub fn announce(&mut self, event: Value) {
        self.envelopes += 1;
        let id = format!("00000000-0000-4000-8000-{:012}", self.envelopes);
        let payload = json!({
            "type": "event_callback", "team_id": "T0TEAM", "api_app_id": "A0APP", "event": event,
            "event_id": format!("Ev{:08}", self.envelopes), "event_time": jiff::Timestamp::now().as_second(),
            "authorizations": [{"team_id": "T0TEAM", "user_id": US, "is_bot": true}], "is_ext_shared_channel": false,
        });
        let envelope = json!({
            "envelope_id": id, "type": "events_api", "payload": payload, "accepts_response_payload": false,
            "retry_attempt": 0, "retry_reason": "",
        });
        if self.socket.as_ref().is_some_and(|socket| socket.send(envelope).is_ok()) {
            self.unacknowledged.insert(id);
        }
    }

    pub fn new_file(&mut self, name: &str, content: &[u8]) -> String {
        let id = format!("F{:08}", self.files.len());
        self.files.insert(id.clone(), (name.into(), content.into()));
        id
    }

    pub fn file(&self, id: &str) -> Option<Value> {
        let (name, content) = self.files.get(id)?;
        Some(
            json!({"id": id, "name": name, "size": content.len(), "url_private_download": format!("{}/files-pri/{id}", self.base)}),
        )
    }
}
