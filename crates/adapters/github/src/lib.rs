//! The GitHub kind of Source: it polls an account's notifications or its repositories, and answers in comments.

mod api;
mod audience;
mod ci;
mod config;
mod merge;
mod merge_queue;
mod names;
mod place;
mod poll;
mod proposal;
mod read;
mod review;
mod rules;
mod stack;
mod text;
mod wire;
mod write;

use std::time::Duration;

use async_trait::async_trait;
use concierge_ports::outbound::conversation::{Conversation, OfferedFile, SharedFile};
use concierge_ports::outbound::forge::{
    Forge, MergeAnswer, MergeRequest, OpenedPullRequest, Proposal, PullRequestState,
};
use concierge_ports::outbound::source_kind::{Flag, Flags, Followed, KindConfig, OpenPlace, Round, Scope, SourceKind};
use concierge_ports::records::address::REPOSITORY;
use concierge_ports::records::channel::{Outbound, SendFailure};
use concierge_ports::records::source::{Access, Source};
use concierge_ports::why::{self, Why};
use serde_json::Value;

use crate::api::{Accounts, Api};
use crate::config::Config;

const REPOSITORY_NOT_LISTED: &str = "repository_not_listed";

pub struct GitHub {
    client: reqwest::Client,
    accounts: Accounts,
}

impl GitHub {
    /// The client must follow no redirect, or it would turn a redirected POST into a GET.
    pub fn new(client: reqwest::Client) -> Self {
        Self { client, accounts: Accounts::default() }
    }

    fn api(&self, access: &Access) -> Result<Api, Why> {
        let config = Config::of(&access.source)?;
        let token = access.secret.clone().ok_or_else(why::github_needs_token)?;
        Ok(Api::new(self.client.clone(), &self.accounts, config, token, poll::limited_until(&access.source)))
    }

    fn to_send(&self, access: &Access) -> Result<Api, SendFailure> {
        self.api(access).map_err(SendFailure::Rejected)
    }
}

#[async_trait]
impl SourceKind for GitHub {
    fn name(&self) -> &'static str {
        "github"
    }

    fn flags(&self) -> &'static [Flag] {
        config::FLAGS
    }

    fn configure(&self, flags: &Flags) -> Result<KindConfig, String> {
        config::from_flags(flags)
    }

    fn listed_id<'a>(&self, written: &'a str) -> &'a str {
        written.trim_start_matches('@')
    }

    fn check(&self, source: &Source) -> Result<(), Why> {
        Config::of(source).map(drop)
    }

    fn scope(&self, source: &Source, address: &Value) -> Scope {
        match address[REPOSITORY].as_str() {
            Some(repository) if self.hosts_repository(source, repository) => Scope::All,
            _ => Scope::Out(REPOSITORY_NOT_LISTED),
        }
    }

    async fn open_place(&self, access: &Access, address: &Value) -> Result<Option<OpenPlace>, SendFailure> {
        Ok(audience::open_place(&self.to_send(access)?, address).await?)
    }

    fn text_limit(&self) -> usize {
        write::TEXT_LIMIT
    }

    async fn send(&self, access: &Access, message: &Outbound) -> Result<(), SendFailure> {
        Ok(write::reply(&self.to_send(access)?, message).await?)
    }

    fn polls(&self) -> bool {
        true
    }

    async fn poll(&self, access: &Access, followed: &[Followed]) -> Round {
        match self.api(access) {
            Ok(api) => poll::round(&api, &access.source, followed).await,
            Err(problem) => Round {
                checkpoint: access.source.polling.checkpoint.clone(),
                wait: Duration::from_secs(config::DEFAULT_POLL_SECONDS),
                problem: Some(problem),
                ..Round::default()
            },
        }
    }

    fn threads_in(&self, source: &Source, text: &str) -> Vec<String> {
        Config::of(source).map(|config| place::linked_in(&config, text)).unwrap_or_default()
    }

    fn hosts_repository(&self, source: &Source, repository: &str) -> bool {
        Config::of(source).is_ok_and(|config| config.watched(repository).is_some())
    }

    fn forge(&self) -> Option<&dyn Forge> {
        Some(self)
    }

    fn conversation(&self) -> Option<&dyn Conversation> {
        Some(self)
    }
}

#[async_trait]
impl Conversation for GitHub {
    async fn acknowledge(&self, access: &Access, address: &Value) -> Result<(), SendFailure> {
        Ok(write::react(&self.to_send(access)?, address).await?)
    }

    async fn show_status(
        &self,
        access: &Access,
        status: &Outbound,
        posted: Option<&str>,
    ) -> Result<String, SendFailure> {
        Ok(write::status(&self.to_send(access)?, status, posted.and_then(|id| id.parse().ok())).await?.to_string())
    }

    async fn share(&self, access: &Access, message: &Outbound, files: &[SharedFile]) -> Result<(), SendFailure> {
        Ok(write::files(&self.to_send(access)?, message, files).await?)
    }

    async fn fetch(&self, _: &Access, _: &OfferedFile, _: u64) -> Result<Vec<u8>, String> {
        Err("this kind of Source has no files".into())
    }
}

#[async_trait]
impl Forge for GitHub {
    async fn propose(&self, access: &Access, proposal: &Proposal) -> Result<OpenedPullRequest, SendFailure> {
        Ok(proposal::open(&self.to_send(access)?, proposal).await?)
    }

    async fn withdraw(&self, access: &Access, proposal: &Proposal) -> Result<Option<OpenedPullRequest>, SendFailure> {
        Ok(proposal::close(&self.to_send(access)?, proposal).await?)
    }

    async fn pull_request_state(&self, access: &Access, thread: &str) -> Result<PullRequestState, SendFailure> {
        Ok(merge::state(&self.to_send(access)?, thread).await?)
    }

    async fn merge_pull_request(
        &self,
        access: &Access,
        request: &MergeRequest<'_>,
    ) -> Result<MergeAnswer, SendFailure> {
        Ok(merge::merge(&self.to_send(access)?, request).await?)
    }
}
