//! One Session, from the operator's side. Reading never loads it.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Api;
use crate::model::text_of;
use crate::{Notice, eventually};

#[derive(Clone)]
pub struct Session {
    api: Api,
    id: String,
}

/// An entry in a Session's log.
#[derive(Clone, Debug, Deserialize)]
pub struct Event {
    #[serde(rename = "type")]
    pub kind: String,
    pub seq: u64,
    /// Milliseconds since the epoch.
    pub time: u64,
    #[serde(default)]
    pub data: Value,
}

#[derive(Clone, Debug, Default)]
pub struct Turn {
    /// What the operator typed.
    pub typed: Vec<String>,
    pub notices: Vec<Notice>,
    /// The names of the tools called.
    pub calls: Vec<String>,
    /// The last thing that the model said.
    pub answer: String,
    /// `completed`, `aborted`, `error` and so on; `None` while it runs.
    pub end: Option<String>,
}

impl Session {
    pub(super) fn new(api: Api, id: &str) -> Self {
        Self { api, id: id.to_owned() }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// Types a message, which gets a turn of its own.
    pub async fn prompt(&self, text: &str) -> Result<()> {
        self.type_in(None, text, Vec::new()).await
    }

    /// The same from a browser, which names its time zone.
    pub async fn prompt_from(&self, zone: Option<&str>, text: &str) -> Result<()> {
        self.type_in(zone, text, Vec::new()).await
    }

    /// Uploads a file as the page does, and returns the part of a message that attaches it.
    pub async fn upload(&self, name: &str, content: Vec<u8>) -> Result<Value> {
        let mut url = self.api.login_url()?.join("/api/session/uploadFileBinary")?;
        url.query_pairs_mut().append_pair("sessionId", &self.id).append_pair("name", name);
        let request = self.api.logged_in(reqwest::Method::POST, url.as_str())?.body(content);
        let answer: Value = request.header("content-type", "application/octet-stream").send().await?.json().await?;
        anyhow::ensure!(answer["ok"] == true, "the upload failed: {answer}");
        Ok(json!({ "type": "file", "receiptId": answer["value"]["receiptId"] }))
    }

    /// Types a message with pictures or uploaded files.
    pub async fn prompt_with(&self, text: &str, content: Vec<Value>) -> Result<()> {
        self.type_in(None, text, content).await
    }

    pub(crate) async fn type_in(&self, zone: Option<&str>, text: &str, mut content: Vec<Value>) -> Result<()> {
        content.push(json!({ "type": "text", "text": text }));
        let mut request = json!({
            "sessionId": self.id,
            "requestId": format!("typed-{}", SystemTime::now().duration_since(UNIX_EPOCH)?.as_nanos()),
            "mode": "queue",
            "content": content,
        });
        if let Some(zone) = zone {
            request["clientTimeZone"] = zone.into();
        }
        self.api.request("session/prompt", request).await.map(drop)
    }

    /// Types a message and waits for its turn to end.
    pub async fn converse(&self, text: &str) -> Result<Turn> {
        let earlier = self.turns().await?.len();
        self.prompt(text).await?;
        eventually(&format!("{} to answer {text:.60}", self.id), async || {
            let mut turns = self.turns().await?.into_iter().skip(earlier);
            Ok(turns.find(|turn| turn.end.is_some() && turn.typed.iter().any(|typed| typed == text)))
        })
        .await
    }

    /// Presses Stop.
    pub async fn cancel(&self) -> Result<()> {
        self.api.request("session/cancel", json!({ "sessionId": self.id })).await.map(drop)
    }

    pub async fn rename(&self, title: &str) -> Result<()> {
        self.api.request("session/rename", json!({ "sessionId": self.id, "title": title })).await.map(drop)
    }

    pub async fn is_loaded(&self) -> Result<bool> {
        Ok(self.api.sessions().await?.iter().any(|each| each["sessionId"] == self.id && each["agentAvailable"] == true))
    }

    /// The whole log, which is empty for a Session that does not exist.
    pub async fn events(&self) -> Result<Vec<Event>> {
        let projections = self.api.request("session/projections", json!({ "sessionId": self.id })).await?;
        let Some(latest) = projections["asOfSeq"].as_u64() else { return Ok(Vec::new()) };
        let address = json!({ "kind": "session", "sessionId": self.id });
        let request = json!({ "address": address, "throughSeq": latest, "maxMessages": latest + 1 });
        let page = self.api.request("session/page", request).await?;
        page["records"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|record| Ok(Event::deserialize(&record["event"])?))
            .collect()
    }

    pub async fn turns(&self) -> Result<Vec<Turn>> {
        let mut turns = Vec::new();
        for event in self.events().await? {
            if event.kind == "turn/start" {
                turns.push(Turn::default());
            } else if let Some(turn) = turns.last_mut() {
                turn.record(&event);
            }
        }
        Ok(turns)
    }

    /// All that the plugin has told this Session, oldest first.
    pub async fn notices(&self) -> Result<Vec<Notice>> {
        Ok(self.events().await?.iter().flat_map(|event| [event.posted(), event.told()]).flatten().collect())
    }

    /// Waits until this Session has been told that a Ticket is in `state`, and has finished any turn that this started.
    pub async fn hears(&self, ticket_id: &str, state: &str) -> Result<Notice> {
        eventually(&format!("{} to hear that {ticket_id} is {state}", self.id), async || {
            let answered = self.turns().await?.into_iter().filter(|turn| turn.end.is_some());
            let events = self.events().await?;
            let mut heard = answered.flat_map(|turn| turn.notices).chain(events.iter().flat_map(Event::posted));
            Ok(heard.find(|notice| notice.ticket_id == ticket_id && notice.state == state))
        })
        .await
    }
}

impl Event {
    /// The notices that this event shows in the chat, with no model call.
    fn posted(&self) -> Vec<Notice> {
        let inserted = self.data["inserted"].as_array().into_iter().flatten();
        let posts = inserted.filter(|message| message["source"]["kind"] == "concierge-posted");
        posts.filter_map(|post| Notice::all_in(&text_of(&post["content"]))).flatten().collect()
    }

    /// The notices that this event gives the model.
    fn told(&self) -> Vec<Notice> {
        let is_message = self.kind == "user/message" && self.data["source"]["kind"] != "user";
        is_message.then(|| Notice::all_in(&text_of(&self.data["content"]))).flatten().unwrap_or_default()
    }
}

impl Turn {
    fn record(&mut self, event @ Event { kind, data, .. }: &Event) {
        match kind.as_str() {
            "user/message" if data["source"]["kind"] == "user" => self.typed.push(text_of(&data["content"])),
            "user/message" => self.notices.extend(event.told()),
            "tool/call" => self.calls.push(data["name"].as_str().unwrap_or_default().to_owned()),
            "assistant/message" => self.answer = text_of(&data["message"]["content"]),
            "turn/end" => self.end = data["reason"]["kind"].as_str().map(str::to_owned),
            _ => {}
        }
    }
}
