//! The Slack kind of Source: events come over Socket Mode, and replies go through the Web API.

mod api;
mod audience;
mod catch_up;
mod config;
mod content;
mod files;
mod message;
mod parts;
mod socket;
mod text;
mod workspace;
mod write;

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use api::Api;
use async_trait::async_trait;
use concierge_ports::outbound::conversation::{Conversation, OfferedFile, SharedFile};
use concierge_ports::outbound::listener::{Inbox, Listener};
use concierge_ports::outbound::source_kind::{Flag, Flags, Followed, KindConfig, OpenPlace, Round, Scope, SourceKind};
use concierge_ports::records::channel::{Outbound, SendFailure};
use concierge_ports::records::ids::SourceId;
use concierge_ports::records::source::{Access, SecretPlace, Source};
use concierge_ports::why::{self, Why};
use config::{APP_TOKEN, Config};
use message::Identity;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use workspace::Workspace;

type Identities = BTreeMap<SourceId, (SecretString, Identity)>;

pub struct Slack {
    client: reqwest::Client,
    /// The identity behind each Source's token, as of its last use.
    identities: Mutex<Identities>,
}

impl Slack {
    /// The client must follow no redirect, which could take a token elsewhere.
    pub fn new(client: reqwest::Client) -> Self {
        Self { client, identities: Mutex::default() }
    }

    fn identities(&self) -> MutexGuard<'_, Identities> {
        self.identities.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn workspace<'a>(&'a self, Access { source, secret }: &'a Access) -> Result<Workspace<'a>, SendFailure> {
        let (client, config) = (&self.client, Config::of(source).map_err(SendFailure::Rejected)?);
        let token = secret.as_ref().ok_or_else(|| SendFailure::Rejected(why::slack_needs_token()))?;
        let known = self.identities().get(&source.id).cloned();
        let us = match known.filter(|(old, _)| old.expose_secret() == token.expose_secret()) {
            Some((_, us)) => us,
            None => api::read(&Api { client, base: &config.api_base, token }.call("auth.test", &[]).await?)?,
        };
        if us.bot_id.is_none() {
            return Err(SendFailure::Rejected(why::slack_needs_bot_token()));
        }
        self.identities().insert(source.id.clone(), (token.clone(), us.clone()));
        Ok(Workspace { client, source, token, config, us })
    }
}

#[async_trait]
impl SourceKind for Slack {
    fn name(&self) -> &'static str {
        "slack"
    }

    fn flags(&self) -> &'static [Flag] {
        config::FLAGS
    }

    fn configure(&self, flags: &Flags) -> Result<KindConfig, String> {
        config::from_flags(flags)
    }

    fn check(&self, source: &Source) -> Result<(), Why> {
        let list = source.common().policy;
        if let Some(named) = list.allowed.iter().find(|listed| !config::is_id(&listed.id.to_uppercase())) {
            return Err(why::slack_needs_member_id(&named.id));
        }
        Config::of(source).map(drop)
    }

    fn secrets(&self, source: &Source) -> Vec<(&'static str, SecretPlace)> {
        Vec::from_iter(Config::of(source).ok().map(|config| (APP_TOKEN, config.app_token_at)))
    }

    fn scope(&self, source: &Source, address: &Value) -> Scope {
        let listed = Config::of(source).ok().zip(address["conversation"].as_str());
        listed.and_then(|(config, channel)| config.scope(channel)).unwrap_or(Scope::Out("conversation_not_listed"))
    }

    async fn open_place(&self, access: &Access, address: &Value) -> Result<Option<OpenPlace>, SendFailure> {
        self.workspace(access).await?.open_place(address).await
    }

    fn text_limit(&self) -> usize {
        write::TEXT_LIMIT
    }

    async fn send(&self, access: &Access, message: &Outbound) -> Result<(), SendFailure> {
        self.workspace(access).await?.post(message).await
    }

    fn polls(&self) -> bool {
        true
    }

    async fn poll(&self, access: &Access, followed: &[Followed]) -> Round {
        async { self.workspace(access).await?.catch_up(followed).await }.await.unwrap_or_else(|failure| Round {
            checkpoint: access.source.polling.checkpoint.clone(),
            wait: catch_up::AFTER_FAILURE,
            problem: Some(failure.why().clone()),
            ..Round::default()
        })
    }

    fn listener(&self) -> Option<&dyn Listener> {
        Some(self)
    }

    fn conversation(&self) -> Option<&dyn Conversation> {
        Some(self)
    }
}

#[async_trait]
impl Listener for Slack {
    async fn listen(
        &self,
        access: &Access,
        secrets: &BTreeMap<&'static str, SecretString>,
        inbox: &dyn Inbox,
    ) -> Result<(), Why> {
        let workspace = self.workspace(access).await.map_err(|failure| failure.why().clone())?;
        workspace.listen(secrets.get(APP_TOKEN).ok_or_else(why::slack_needs_app_token)?, inbox).await
    }
}

#[async_trait]
impl Conversation for Slack {
    async fn acknowledge(&self, access: &Access, address: &Value) -> Result<(), SendFailure> {
        self.workspace(access).await?.react(address).await
    }

    async fn show_status(
        &self,
        access: &Access,
        status: &Outbound,
        posted: Option<&str>,
    ) -> Result<String, SendFailure> {
        self.workspace(access).await?.show_status(status, posted).await
    }

    async fn share(&self, access: &Access, message: &Outbound, files: &[SharedFile]) -> Result<(), SendFailure> {
        self.workspace(access).await?.upload(message, files).await
    }

    async fn fetch(&self, access: &Access, file: &OfferedFile, most_bytes: u64) -> Result<Vec<u8>, String> {
        let attempt = async || self.workspace(access).await?.download(file, most_bytes).await;
        match attempt().await {
            Err(SendFailure::Later { .. }) => attempt().await,
            outcome => outcome,
        }
        .map_err(|failure| failure.why().english())
    }
}
