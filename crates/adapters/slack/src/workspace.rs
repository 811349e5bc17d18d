//! A Source's workspace, as its bot sees it.

use concierge_ports::outbound::conversation::{OfferedFile, STATUS_PREFIX};
use concierge_ports::outbound::source_kind::Scope;
use concierge_ports::records::channel::SendFailure;
use concierge_ports::records::source::Source;
use concierge_ports::records::trigger::{Addressed, Event, OWN_MESSAGE, Remark};
use concierge_ports::text::clip_words;
use reqwest::Client;
use secrecy::SecretString;
use serde_json::json;

use crate::api::Api;
use crate::config::{Config, is_direct};
use crate::message::{Identity, Message, Ts};
use crate::{content, text};

const TITLE_CHARS: usize = 200;
/// How many of the files that a thread had before the request are offered with it.
const EARLIER_FILES: usize = 10;

pub struct Workspace<'a> {
    pub client: &'a Client,
    pub source: &'a Source,
    pub token: &'a SecretString,
    pub config: Config,
    pub us: Identity,
}

impl Workspace<'_> {
    pub fn api(&self) -> Api<'_> {
        Api { client: self.client, base: &self.config.api_base, token: self.token }
    }

    /// A thread's first message, and its messages after `oldest`.
    pub async fn thread(&self, channel: &str, root: &Ts, oldest: &Ts) -> Result<Vec<Message>, SendFailure> {
        let arguments = [("channel", channel), ("ts", &root.0), ("oldest", &oldest.0)];
        self.api().list(("conversations.replies", "messages"), &arguments, |_| false).await
    }

    fn is_status(&self, message: &Message) -> bool {
        message.is_by(&self.us) && message.block_ids().any(|id| id.starts_with(STATUS_PREFIX))
    }

    /// The Event for a message. Unset if it has no new text, or is talk in a channel that cannot be meant for us, which
    /// is never stored.
    pub async fn event(&self, channel: &str, message: &Message) -> Option<Event> {
        let Message { ts, files, .. } = message;
        let (root, is_ours) = (message.root(), message.is_by(&self.us));
        let markup = content::written(message);
        let is_mentioned = [&message.text, &markup].iter().any(|it| text::mentions(it, &self.us.user_id));
        let mention = is_mentioned.then_some(Addressed::Mention);
        let addressed = mention.or(is_direct(channel).then_some(Addressed::Direct));
        let scope = self.config.scope(channel);
        let may_count = addressed.is_some() || scope == Some(Scope::All) || scope.is_some() && root != ts;
        if !may_count || !message.is_new_text() || self.is_status(message) || ts.time() < self.source.since {
            return None;
        }
        let plain_text = text::plain(&markup, &self.us.user_id);
        let title = plain_text.trim_start_matches("@concierge").trim();
        let title = Some(title)
            .filter(|title| !title.is_empty())
            .or(files.first().and_then(|file| file.name.as_deref()))
            .map(|title| clip_words(title, TITLE_CHARS));
        let mut meta = json!({"instance": self.source.id, "title": title});
        let wants_background = mention.is_some() && root != ts && scope.is_some() && !is_ours;
        let earlier = if wants_background { self.before(channel, message).await } else { Vec::new() };
        let files = [files.clone(), self.files_of(&earlier)].concat();
        if !files.is_empty() {
            meta["files"] = json!(files);
        }
        let mut background: Vec<_> = earlier.iter().flat_map(|it| self.remarks(it)).collect();
        background.extend(self.attached(message));
        Some(Event {
            // The id is the message's own, because a mention comes as two events, and again with each edit.
            id: format!("{channel}:{}", ts.0),
            thread: format!("{channel}:{}", root.0),
            actor: message.author().cloned(),
            human: message.bot_id.is_none(),
            addressed,
            at: Some(ts.time()),
            url: Some(format!("{}archives/{channel}/p{}?thread_ts={}", self.us.url, ts.0.replace('.', ""), root.0)),
            meta,
            address: json!({"conversation": channel, "thread": root, "message": ts}),
            refusal: is_ours.then_some(OWN_MESSAGE),
            background: background.into(),
            text: plain_text,
            ..Event::default()
        })
    }

    /// The earlier messages of the thread. If they cannot be read, the request goes on without them.
    async fn before(&self, channel: &str, message: &Message) -> Vec<Message> {
        let mut thread = self.thread(channel, message.root(), &Ts::default()).await.unwrap_or_default();
        thread.retain(|other| other.ts < message.ts && !self.is_status(other));
        thread
    }

    /// The latest files that others have shared in those messages.
    fn files_of(&self, earlier: &[Message]) -> Vec<OfferedFile> {
        let files = earlier.iter().rev().filter(|it| !it.is_by(&self.us)).flat_map(|it| &it.files);
        files.take(EARLIER_FILES).map(|file| OfferedFile { is_earlier: true, ..file.clone() }).collect()
    }

    /// An earlier message as background. It names its files, so that the worker knows who shared which.
    fn remarks(&self, message: &Message) -> Vec<Remark> {
        let mut text = text::plain(&content::written(message), &self.us.user_id);
        for name in message.files.iter().filter_map(|file| file.name.as_deref()) {
            text += &format!("\n📎 {name}");
        }
        let own = Remark { author: message.author().cloned(), text: text.trim().into(), at: message.ts.time() };
        [own].into_iter().chain(self.attached(message)).filter(|it| !it.text.is_empty()).collect()
    }

    /// Forwarded and attached texts. They have no author, since whoever forwards a text has not written it.
    fn attached(&self, message: &Message) -> Vec<Remark> {
        let remark = |markup: String| Remark {
            author: None,
            text: text::plain(&markup, &self.us.user_id),
            at: message.ts.time(),
        };
        content::attached(message).map(remark).collect()
    }
}
