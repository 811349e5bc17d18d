//! An instance that is driven as the core drives it.

use std::collections::HashSet;

use anyhow::{Result, anyhow};
use concierge_github::GitHub;
use concierge_ports::outbound::forge::{Forge, NewPullRequest, OpenedPullRequest, Proposal};
use concierge_ports::outbound::source_kind::{Flags, Followed, Round, SourceKind};
use concierge_ports::records::channel::{Outbound, SendFailure};
use concierge_ports::records::source::{Access, Source};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::Event;
use concierge_testkit::{Call, GitHubMock, http_client};
use serde_json::{Value, json};

pub const REPO: &str = "acme/widgets";
pub const US: &str = GitHubMock::ACCOUNT;

pub struct Instance {
    pub kind: GitHub,
    pub access: Access,
    pub followed: Vec<Followed>,
    stored: HashSet<String>,
}

pub fn flags(pairs: &[(&str, &str)]) -> Flags {
    let mut flags = Flags::default();
    for (name, value) in pairs {
        flags.0.entry((*name).to_owned()).or_default().push((*value).to_owned());
    }
    flags
}

pub fn source(config: Value) -> Source {
    let since = Timestamp(jiff::Timestamp::now().as_millisecond());
    Source { id: "gh".into(), kind: "github".into(), enabled: true, config, since, ..Source::default() }
}

pub async fn start(extra: &[(&str, &str)]) -> Result<(GitHubMock, Instance)> {
    let github = GitHubMock::start().await;
    let (kind, api_base) = (GitHub::new(http_client()?), github.api_base());
    let given = flags(&[&[("account", US), ("api-base", &api_base)], extra].concat());
    let config = kind.configure(&given).map_err(|error| anyhow!(error))?.config;
    let access = Access { source: source(config.into()), secret: Some(GitHubMock::TOKEN.into()) };
    Ok((github, Instance { kind, access, followed: Vec::new(), stored: HashSet::new() }))
}

impl Instance {
    pub fn follow(&mut self, thread: &str, head: Option<&str>) {
        self.followed.retain(|followed| followed.thread != thread);
        self.followed.push(Followed { thread: thread.to_owned(), head: head.map(Into::into) });
    }

    /// Polls, keeps the checkpoint, and leaves out the Events that an earlier round gave.
    pub async fn poll(&mut self) -> Round {
        let mut round = self.kind.poll(&self.access, &self.followed).await;
        self.access.source.polling.checkpoint = round.checkpoint.clone();
        self.access.source.cursor = round.cursor.clone();
        round.events.retain(|event| self.stored.insert(event.id.clone()));
        round
    }

    /// The new Events of a round that must have no problem.
    pub async fn events(&mut self) -> Vec<Event> {
        let round = self.poll().await;
        assert_eq!(round.problem, None);
        round.events
    }

    /// Forgets what the process knew of the rate limits, in place of waiting one out.
    pub fn restart(&mut self) -> Result<()> {
        self.kind = GitHub::new(http_client()?);
        self.access.source.polling.checkpoint.as_object_mut().map(|kept| kept.remove("limited_until"));
        Ok(())
    }

    pub async fn send(&self, key: &str, id: &str, text: &str) -> Result<(), SendFailure> {
        let (repository, number) = key.split_once('#').unwrap_or_default();
        let address = json!({ "repository": repository, "number": number.parse::<u64>().ok(), "kind": "Issue" });
        let created_at = Timestamp(jiff::Timestamp::now().as_millisecond());
        let message = Outbound { id: id.into(), address, text: text.to_owned(), created_at, ..Outbound::default() };
        self.kind.send(&self.access, &message).await
    }

    pub async fn propose(&self, new: &NewPullRequest) -> Result<OpenedPullRequest, SendFailure> {
        let proposal = Proposal { new: new.clone(), origin: None, is_draft: false, answers: None };
        self.kind.propose(&self.access, &proposal).await
    }
}

pub fn new_pull_request(branch: &str) -> NewPullRequest {
    let (title, body) = ("Fix the door".into(), "It squeaked.".into());
    NewPullRequest { repository: REPO.into(), branch: branch.into(), base: "main".into(), title, body }
}

/// One line each: `actor [addressed] [!refusal]: text`.
pub fn lines(events: &[Event]) -> Vec<String> {
    let line = |event: &Event| {
        let addressed = event.addressed.map(|how| format!(" {how}")).unwrap_or_default();
        let refusal = event.refusal.map(|why| format!(" !{why}")).unwrap_or_default();
        format!("{}{addressed}{refusal}: {}", event.actor.as_deref().unwrap_or("nobody"), event.text)
    };
    events.iter().map(line).collect()
}

/// One line each: `status path`.
pub fn requests(calls: &[Call]) -> Vec<String> {
    calls.iter().map(|call| format!("{} {}", call.status, call.path)).collect()
}

pub fn open_many(github: &GitHubMock, count: usize) -> Vec<String> {
    (0..count).map(|each| github.open_issue(REPO, "alice", &format!("Job {each}"), "@concierge-bot")).collect()
}

pub fn threads(events: &[Event]) -> HashSet<String> {
    events.iter().filter(|event| event.refusal.is_none()).map(|event| event.thread.clone()).collect()
}

#[track_caller]
pub fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in: {text}");
}
