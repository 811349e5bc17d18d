//! Messages and reactions. Slack has no idempotency key, so each message is looked for before it is posted.

use concierge_ports::records::channel::{Outbound, SendFailure};
use concierge_ports::text::{clip, head};
use concierge_ports::why;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::message::{Message, Ts};
use crate::workspace::Workspace;
use crate::{api, text};

/// The most characters in a Markdown block.
pub const TEXT_LIMIT: usize = 12_000;
const SECTION_CHARS: usize = 3_000;
/// The most characters in the text that a notification shows.
const PREVIEW_CHARS: usize = 300;

#[derive(Deserialize)]
pub struct Address {
    #[serde(rename = "conversation")]
    pub channel: String,
    pub thread: Ts,
    message: Ts,
}

impl Address {
    pub fn of(address: &Value) -> Result<Self, SendFailure> {
        Self::deserialize(address).map_err(|_| SendFailure::Gone(why::slack_address_incomplete()))
    }
}

fn preview(message: &Outbound) -> String {
    text::escaped(&clip(&message.text, PREVIEW_CHARS))
}

/// The name under a message: its Ticket's id, if it has a Ticket.
pub fn signature(message: &Outbound) -> &str {
    message.ticket_id.as_ref().map_or("Concierge", |id| id.as_str())
}

/// A message's blocks. Slack keeps the id of a context block, so that id carries the message's key.
fn blocks(message: &Outbound, is_markdown: bool) -> String {
    let signature = signature(message);
    let text = clip(&text::without_mentions(&message.text), TEXT_LIMIT);
    let mut rest = if text.trim().is_empty() { "…" } else { &text };
    let mut blocks = Vec::new();
    if is_markdown {
        blocks.push(json!({"type": "markdown", "text": std::mem::take(&mut rest)}));
    }
    while let Some(part) = Some(head(rest, SECTION_CHARS)).filter(|part| !part.is_empty()) {
        blocks.push(json!({"type": "section", "text": {"type": "plain_text", "text": part}}));
        rest = rest.split_at(part.len()).1;
    }
    blocks.push(
        json!({"type": "context", "block_id": message.id, "elements": [{"type": "plain_text", "text": signature}]}),
    );
    json!(blocks).to_string()
}

impl Workspace<'_> {
    /// Finds a message of ours that was posted after the request.
    pub async fn find(&self, to: &Address, is_it: impl Fn(&Message) -> bool) -> Result<Option<Ts>, SendFailure> {
        let later = self.thread(&to.channel, &to.thread, &to.message).await?;
        Ok(later.into_iter().find(|it| it.is_by(&self.us) && is_it(it)).map(|it| it.ts))
    }

    /// Returns the message's id, and whether it had been posted already.
    pub async fn post(&self, message: &Outbound) -> Result<(Ts, bool), SendFailure> {
        let to = Address::of(&message.address)?;
        if let Some(ts) =
            self.find(&to, |it| it.blocks.iter().any(|block| block.block_id == message.id.as_str())).await?
        {
            return Ok((ts, true));
        }
        let post = async |is_markdown| {
            let (text, blocks) = (preview(message), blocks(message, is_markdown));
            let content =
                [("text", text.as_str()), ("blocks", &blocks), ("unfurl_links", "false"), ("unfurl_media", "false")];
            self.api()
                .call(
                    "chat.postMessage",
                    &[&[("channel", to.channel.as_str()), ("thread_ts", &to.thread.0)], &content[..]].concat(),
                )
                .await
        };
        let posted = match post(true).await {
            // Slack makes a block of each heading, list and table, and takes only 50.
            Err(failure) if ["invalid_blocks", "msg_blocks_too_long"].iter().any(|code| api::is(&failure, code)) => {
                post(false).await
            }
            outcome => outcome,
        };
        Ok((api::read(&posted?["ts"])?, false))
    }

    /// Posts or edits the status message. One that somebody has deleted is not posted again.
    pub async fn show_status(&self, status: &Outbound, posted: Option<&str>) -> Result<String, SendFailure> {
        let (Ts(ts), is_stale) = match posted {
            Some(ts) => (Ts(ts.into()), true),
            None => self.post(status).await?,
        };
        if !is_stale {
            return Ok(ts);
        }
        let (to, text, blocks) = (Address::of(&status.address)?, preview(status), blocks(status, true));
        match self
            .api()
            .call("chat.update", &[("channel", &to.channel), ("ts", &ts), ("text", &text), ("blocks", &blocks)])
            .await
        {
            Err(failure) if !api::is(&failure, "message_not_found") => Err(failure),
            _ => Ok(ts),
        }
    }

    pub async fn react(&self, address: &Value) -> Result<(), SendFailure> {
        let Address { channel, message, .. } = Address::of(address)?;
        match self
            .api()
            .call("reactions.add", &[("channel", &channel), ("timestamp", &message.0), ("name", "eyes")])
            .await
        {
            Err(failure) if !api::is(&failure, "already_reacted") => Err(failure),
            _ => Ok(()),
        }
    }
}
