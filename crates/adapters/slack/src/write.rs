//! Messages and reactions. Slack has no idempotency key, so each message is looked for before it is posted.

use concierge_ports::records::channel::{Outbound, SendFailure};
use concierge_ports::text::{clip, head};
use concierge_ports::why;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::message::{Message, Ts};
use crate::parts::PART_CHARS;
use crate::workspace::Workspace;
use crate::{api, parts, text};

/// The most characters in a reply, which may take several messages.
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

/// One message in Slack.
struct Part<'a> {
    key: String,
    markdown: String,
    signature: &'a str,
}

/// The name under a message: its Ticket's id, if it has a Ticket.
pub fn signature(message: &Outbound) -> &str {
    message.ticket_id.as_ref().map_or("Concierge", |id| id.as_str())
}

impl<'a> Part<'a> {
    /// `index` counts from zero. The first part has the message's own key.
    fn of(message: &'a Outbound, index: usize, markdown: String) -> Self {
        let key = if index == 0 { message.id.to_string() } else { format!("{}-{}", message.id, index + 1) };
        Self { key, markdown, signature: signature(message) }
    }

    fn preview(&self) -> String {
        text::escaped(&clip(&self.markdown, PREVIEW_CHARS))
    }

    /// Slack keeps the id of a context block, so that id carries the key.
    fn blocks(&self, is_markdown: bool) -> String {
        let text = text::without_mentions(&self.markdown);
        let mut rest = if text.trim().is_empty() { "…" } else { &text };
        let mut blocks = Vec::new();
        if is_markdown {
            blocks.push(json!({"type": "markdown", "text": std::mem::take(&mut rest)}));
        }
        while let Some(section) = Some(head(rest, SECTION_CHARS)).filter(|section| !section.is_empty()) {
            blocks.push(json!({"type": "section", "text": {"type": "plain_text", "text": section}}));
            rest = rest.split_at(section.len()).1;
        }
        let signature = json!({"type": "plain_text", "text": self.signature});
        blocks.push(json!({"type": "context", "block_id": self.key, "elements": [signature]}));
        json!(blocks).to_string()
    }

    fn is(&self, message: &Message) -> bool {
        message.block_ids().any(|id| id == self.key)
    }
}

impl Workspace<'_> {
    /// Our messages that were posted after the request.
    pub async fn posted(&self, to: &Address) -> Result<Vec<Message>, SendFailure> {
        let mut later = self.thread(&to.channel, &to.thread, &to.message).await?;
        later.retain(|it| it.is_by(&self.us));
        Ok(later)
    }

    /// Posts those parts of the message that are not there yet.
    pub async fn post(&self, message: &Outbound) -> Result<(), SendFailure> {
        let to = Address::of(&message.address)?;
        let posted = self.posted(&to).await?;
        for (index, markdown) in parts::split(&message.text).into_iter().enumerate() {
            let part = Part::of(message, index, markdown);
            if !posted.iter().any(|it| part.is(it)) {
                self.post_part(&to, &part).await?;
            }
        }
        Ok(())
    }

    async fn post_part(&self, to: &Address, part: &Part<'_>) -> Result<Ts, SendFailure> {
        let post = async |is_markdown| {
            let (text, blocks) = (part.preview(), part.blocks(is_markdown));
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
            // Slack makes a block of each heading, list and table. It takes only 50, and limits their size together.
            Err(failure) if ["invalid_blocks", "msg_blocks_too_long"].iter().any(|code| api::is(&failure, code)) => {
                post(false).await
            }
            outcome => outcome,
        };
        api::read(&posted?["ts"])
    }

    /// Posts or edits the status message. One that somebody has deleted is not posted again.
    pub async fn show_status(&self, status: &Outbound, posted: Option<&str>) -> Result<String, SendFailure> {
        let to = Address::of(&status.address)?;
        let part = Part::of(status, 0, clip(&status.text, PART_CHARS));
        let found = match posted {
            Some(ts) => Some(Ts(ts.into())),
            None => self.posted(&to).await?.into_iter().find(|it| part.is(it)).map(|it| it.ts),
        };
        let Some(Ts(ts)) = found else { return Ok(self.post_part(&to, &part).await?.0) };
        let (text, blocks) = (part.preview(), part.blocks(true));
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
