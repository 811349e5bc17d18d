//! The webhook kind of Source: events are posted to the Harness's own port, and replies to a URL.

mod auth;
mod body;
mod config;
mod event;
mod map;
mod notify;
mod post;
mod rate;
mod route;

use async_trait::async_trait;
use axum::http::HeaderMap;
use concierge_ports::outbound::notifier::{Bulletin, Notifier, Recipient};
use concierge_ports::outbound::source_kind::{Flag, Flags, KindConfig, OpenPlace, Scope, SourceKind};
use concierge_ports::records::channel::{Outbound, SendFailure};
use concierge_ports::records::source::{Access, Source};
use concierge_ports::records::trigger::Event;
use concierge_ports::why::{self, Why};
use config::Config;
pub use route::router;
use serde_json::{Value, json};

const NAME: &str = "webhook";

pub struct Webhook {
    client: reqwest::Client,
}

impl Webhook {
    /// The client must follow no redirect, which would turn a POST into a GET.
    pub fn new(client: reqwest::Client) -> Self {
        Self { client }
    }
}

#[async_trait]
impl SourceKind for Webhook {
    fn name(&self) -> &'static str {
        NAME
    }

    fn flags(&self) -> &'static [Flag] {
        config::FLAGS
    }

    fn configure(&self, flags: &Flags) -> Result<KindConfig, String> {
        config::from_flags(flags)
    }

    fn warning(&self, flags: &Flags) -> Option<&'static str> {
        ["listen", "format", "map"]
            .iter()
            .all(|flag| flags.all(flag).is_empty())
            .then_some("with no --listen, every event is filtered")
    }

    fn documents(&self) -> &'static [&'static str] {
        &["map"]
    }

    fn implied_bots(&self, flags: &Flags) -> Vec<String> {
        Vec::from_iter(config::map_of(flags).ok().flatten().and_then(|(_, map)| map.machine().map(Into::into)))
    }

    fn sample(&self, source: &Source, raw: &[u8], headers: &[(String, String)]) -> Result<Vec<Event>, String> {
        let header = |(name, value): &(String, String)| {
            name.parse().ok().zip(value.parse().ok()).ok_or(format!("{name:?} is no valid header"))
        };
        let headers = headers.iter().map(header).collect::<Result<HeaderMap, _>>()?;
        let events = Config::of(source).and_then(|config| {
            let map = config.map()?;
            body::events(&source.id, &config, map.as_ref(), &body::parse(map.as_ref(), raw)?, &headers)
        });
        events.map_err(|why| why.english())
    }

    fn check(&self, source: &Source) -> Result<(), Why> {
        Config::of(source)?.check()
    }

    fn endpoint(&self, source: &Source) -> Option<String> {
        let endpoint = source.config["endpoint"].as_str().filter(|endpoint| endpoint.starts_with('/'))?;
        Some(endpoint.trim_end_matches('/').to_owned())
    }

    fn body_limit(&self, source: &Source) -> usize {
        body::limit(source)
    }

    fn scope(&self, source: &Source, address: &Value) -> Scope {
        let conversation = address["conversation"].as_str().unwrap_or_default();
        let listed = Config::of(source).ok().and_then(|config| config.scope(conversation));
        listed.unwrap_or(Scope::Out("conversation_not_listed"))
    }

    /// Each reply goes to the URL that the operator has given.
    async fn open_place(&self, _: &Access, _: &Value) -> Result<Option<OpenPlace>, SendFailure> {
        Ok(None)
    }

    fn text_limit(&self) -> usize {
        20_000
    }

    async fn send(&self, access: &Access, message: &Outbound) -> Result<(), SendFailure> {
        let config = Config::of(&access.source).map_err(SendFailure::Rejected)?;
        let address = &message.address;
        let body = json!({
            "key": message.id,
            "conversation": address["conversation"],
            "reply_to": address["message"],
            // The JavaScript plugin's addresses have no thread.
            "thread": address.get("thread").unwrap_or(&address["message"]),
            "ticket_id": message.ticket_id,
            "text": message.text,
        });
        let url = config.reply_url.as_ref().ok_or_else(|| SendFailure::Gone(why::webhook_without_reply()))?;
        let request = self.client.post(url).timeout(config.send_timeout());
        post::send(post::keyed(request, message.id.as_str(), &body, auth::signer(access.secret.as_ref()))?).await
    }
}

#[async_trait]
impl Notifier for Webhook {
    async fn tell(&self, to: &Recipient, bulletin: &Bulletin) -> Result<String, SendFailure> {
        notify::tell(&self.client, to, bulletin).await
    }
}
