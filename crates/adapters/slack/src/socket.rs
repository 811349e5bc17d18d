//! Socket Mode: one WebSocket, which we open, brings the events.

use std::time::Duration;

use concierge_ports::outbound::listener::Inbox;
use concierge_ports::records::channel::SendFailure;
use concierge_ports::why::{self, Why};
use futures_util::{SinkExt, StreamExt};
use reqwest_websocket::{Message as Frame, Upgrade};
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::unbounded_channel;
use tokio::time::timeout;

use crate::api::Api;
use crate::message::Message;
use crate::workspace::Workspace;

/// After this much silence we send a ping. After as much again, the connection counts as dead.
const PING_AFTER: Duration = Duration::from_secs(30);

/// The socket's URL holds a credential, so an error names only its cause.
fn broken(error: reqwest_websocket::Error) -> Why {
    SendFailure::unreachable(&error).why().clone()
}

impl Workspace<'_> {
    pub async fn listen(&self, app_token: &SecretString, inbox: &dyn Inbox) -> Result<(), Why> {
        let opened = Api { token: app_token, ..self.api() }.call("apps.connections.open", &[]).await;
        let opened = opened.map_err(|failure| failure.why().clone())?;
        let connect = async {
            self.client.get(opened["url"].as_str().unwrap_or_default()).upgrade().send().await?.into_websocket().await
        };
        let mut socket =
            timeout(PING_AFTER, connect).await.map_err(|_| why::slack_refuses_connection())?.map_err(broken)?;
        // Frames are read while earlier ones are stored, or Slack would take a long download for a dead connection.
        let ((arrived, mut waiting), (stored, mut to_acknowledge)) =
            (unbounded_channel::<Value>(), unbounded_channel());
        let store = async {
            while let Some(envelope) = waiting.recv().await {
                match envelope["type"].as_str().unwrap_or_default() {
                    "hello" => inbox.connected().await?,
                    "events_api" => self.take(&envelope["payload"]["event"], inbox).await?,
                    _ => {}
                }
                envelope.get("envelope_id").map(|id| stored.send(json!({"envelope_id": id})));
            }
            Ok(())
        };
        let read = async move {
            let mut has_pinged = false;
            loop {
                let frame = tokio::select! {
                    Some(answer) = to_acknowledge.recv() => {
                        socket.send(Frame::Text(answer.to_string())).await.map_err(broken)?;
                        continue;
                    }
                    frame = timeout(PING_AFTER, socket.next()) => frame,
                };
                let was_silent = std::mem::replace(&mut has_pinged, frame.is_err());
                let frame = match frame {
                    Ok(frame) => frame.ok_or_else(why::slack_closed_connection)?.map_err(broken)?,
                    Err(_) if was_silent => return Err(why::slack_is_silent()),
                    Err(_) => socket
                        .send(Frame::Ping(Default::default()))
                        .await
                        .map(|()| Frame::Pong(Default::default()))
                        .map_err(broken)?,
                };
                let Frame::Text(text) = frame else { continue };
                let envelope: Value = serde_json::from_str(&text).unwrap_or_default();
                match (envelope["type"].as_str(), envelope["reason"].as_str()) {
                    (Some("disconnect"), Some("link_disabled")) => {
                        return Err(why::slack_socket_mode_off());
                    }
                    (Some("disconnect"), _) => return Ok(()),
                    _ => drop(arrived.send(envelope)),
                }
            }
        };
        // Events that have arrived are stored even if the connection ends. A failure to store one ends the connection.
        tokio::try_join!(store, async { Ok::<_, Why>(read.await) })?.1
    }

    async fn take(&self, event: &Value, inbox: &dyn Inbox) -> Result<(), Why> {
        if ["message", "app_mention"].iter().any(|kind| event["type"] == *kind)
            && let (Some(channel), Ok(message)) = (event["channel"].as_str(), Message::deserialize(event))
            && let Some(event) = self.event(channel, &message).await
        {
            inbox.receive(event).await?;
        }
        Ok(())
    }
}
