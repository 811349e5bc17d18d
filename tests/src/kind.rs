//! Two kinds of Source whose far side is in memory: `chat` is posted to, and `feed` is polled.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_trait::async_trait;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::outbound::conversation::{Conversation, OfferedFile, SharedFile};
use concierge_ports::outbound::forge::{
    Forge, MergeAnswer, MergeRequest, Mergeability, OpenedPullRequest, Proposal, PullRequestState,
};
use concierge_ports::outbound::source_kind::{Flag, Flags, Followed, KindConfig, OpenPlace, Round, Scope, SourceKind};
use concierge_ports::records::channel::{Outbound, SendFailure};
use concierge_ports::records::ids::{CommitId, SourceId, TicketId};
use concierge_ports::records::source::{Access, Source};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::{Closure, ClosureOutcome, Event};
use concierge_ports::why::Why;
use serde_json::{Map, Value, json};
use tokio::sync::Notify;

use crate::VirtualClock;

pub const POLL_INTERVAL: Duration = Duration::from_mins(1);
pub const TEXT_LIMIT: usize = 500;

pub struct FakeKind {
    name: &'static str,
    clock: Arc<VirtualClock>,
    far: Mutex<FarSide>,
    /// Tells of each call that gets no answer.
    pub hangs: Notify,
}

#[derive(Default)]
pub struct FarSide {
    /// Every send, whether it arrived or not.
    pub attempts: Vec<(Timestamp, Outbound)>,
    pub posted: Vec<Outbound>,
    /// How each send to that Source fails.
    pub failures: BTreeMap<SourceId, SendFailure>,
    /// The whole feed. The checkpoint is a position in it.
    pub events: Vec<Event>,
    /// Each is reported for as long as its Thread is followed.
    pub closures: Vec<Closure>,
    /// While set, polls fail with it.
    pub problem: Option<Why>,
    /// As of the last poll.
    pub followed: Vec<Followed>,
    /// The branch of each pull request. The first has the Thread `ops:pull-1`.
    pub pull_requests: Vec<String>,
    pub pull_request_bodies: Vec<String>,
    /// The commit of each branch.
    pub heads: Arc<Mutex<BTreeMap<String, String>>>,
    /// Of every pull request, if merging is not simply allowed.
    pub mergeability: Option<Mergeability>,
    /// Whether a pull request goes into the forge's own queue when it is to be merged.
    pub has_merge_queue: bool,
    /// When the pull requests were taken out of that queue.
    pub dequeued_at: Option<Timestamp>,
    /// Whether the pull requests go to a branch on which a merge closes no issue.
    pub leaves_issues_open: bool,
    /// The address of each message that has got a reaction.
    pub acknowledged: Vec<Value>,
    /// The head with which somebody has merged a pull request, if its branch may have moved since.
    pub merged_at: Option<String>,
    /// The Thread and the commit of each pull request that was merged on our request.
    pub merges: Vec<(String, String)>,
    /// Those that outsiders can read.
    pub open_rooms: Vec<&'static str>,
    pub pull_request_titles: Vec<String>,
    /// Whether it shows statuses and takes files.
    pub converses: bool,
    /// While set, an edit of a status gets no answer.
    pub statuses_hang: bool,
    /// Each text that a Ticket's status has had, and when.
    pub statuses: BTreeMap<TicketId, Vec<(Timestamp, String)>>,
}

impl FarSide {
    pub fn branch_of(&self, pull_request: &str) -> &str {
        &self.pull_requests[pull_request.strip_prefix("ops:pull-").unwrap().parse::<usize>().unwrap() - 1]
    }
}

impl FakeKind {
    pub fn new(name: &'static str, clock: &Arc<VirtualClock>) -> Arc<Self> {
        Arc::new(Self { name, clock: clock.clone(), far: Mutex::default(), hangs: Notify::new() })
    }

    pub fn far(&self) -> MutexGuard<'_, FarSide> {
        self.far.lock().unwrap()
    }

    pub fn posted_texts(&self) -> Vec<String> {
        self.far().posted.iter().map(|message| message.text.clone()).collect()
    }
}

#[async_trait]
impl SourceKind for FakeKind {
    fn name(&self) -> &'static str {
        self.name
    }

    fn flags(&self) -> &'static [Flag] {
        &[Flag { name: "room", help: "A room. One called `quiet` takes only mentions", repeatable: true }]
    }

    fn configure(&self, flags: &Flags) -> Result<KindConfig, String> {
        let mut config = Map::from_iter([("rooms".into(), json!(flags.all("room")))]);
        let hourly = flags.one("tickets-per-hour").and_then(|limit| limit.parse::<u64>().ok());
        config.extend(hourly.map(|limit| ("ticketsPerHour".into(), limit.into())));
        Ok(KindConfig { config, bot_id: "us".into() })
    }

    fn check(&self, _: &Source) -> Result<(), Why> {
        Ok(())
    }

    fn scope(&self, source: &Source, address: &Value) -> Scope {
        match source.config["rooms"].as_array().is_some_and(|rooms| rooms.contains(&address["room"])) {
            true if address["room"] == "quiet" => Scope::Mentions,
            true => Scope::All,
            false => Scope::Out("room_not_listed"),
        }
    }

    async fn open_place(&self, _: &Access, address: &Value) -> Result<Option<OpenPlace>, SendFailure> {
        let room = address["room"].as_str().filter(|room| self.far().open_rooms.contains(room));
        Ok(room.map(|room| OpenPlace { name: room.into(), why: Why::quote(format!("anyone can read {room}")) }))
    }

    fn text_limit(&self) -> usize {
        TEXT_LIMIT
    }

    async fn send(&self, access: &Access, message: &Outbound) -> Result<(), SendFailure> {
        let mut far = self.far();
        far.attempts.push((self.clock.now(), message.clone()));
        far.failures.get(&access.source.id).cloned().map_or(Ok(()), Err)?;
        far.posted.push(message.clone());
        Ok(())
    }

    fn endpoint(&self, source: &Source) -> Option<String> {
        (!self.polls()).then(|| format!("/chat/{}", source.id))
    }

    fn polls(&self) -> bool {
        self.name == "feed"
    }

    async fn poll(&self, access: &Access, followed: &[Followed]) -> Round {
        let (mut far, checkpoint) = (self.far(), access.source.polling.checkpoint.clone());
        far.followed = followed.to_vec();
        if far.problem.is_some() {
            return Round { checkpoint, wait: POLL_INTERVAL, problem: far.problem.clone(), ..Round::default() };
        }
        let events = far.events[checkpoint.as_u64().unwrap_or(0) as usize..].to_vec();
        let is_followed = |closure: &&Closure| followed.iter().any(|each| each.thread == closure.thread);
        Round {
            notifications: events.len(),
            events,
            closures: far.closures.iter().filter(is_followed).cloned().collect(),
            checkpoint: far.events.len().into(),
            cursor: Some(far.events.len().to_string()),
            wait: POLL_INTERVAL,
            problem: None,
        }
    }

    fn hosts_repository(&self, _: &Source, _: &str) -> bool {
        self.polls()
    }

    fn threads_in(&self, _: &Source, text: &str) -> Vec<String> {
        let link = format!("{}://", self.name);
        text.split_whitespace().filter_map(|word| word.strip_prefix(&link)).map(Into::into).collect()
    }

    fn forge(&self) -> Option<&dyn Forge> {
        Some(self)
    }

    fn conversation(&self) -> Option<&dyn Conversation> {
        self.far().converses.then_some(self)
    }
}

#[async_trait]
impl Conversation for FakeKind {
    async fn acknowledge(&self, _: &Access, address: &Value) -> Result<(), SendFailure> {
        self.far().acknowledged.push(address.clone());
        Ok(())
    }

    async fn show_status(&self, access: &Access, status: &Outbound, _: Option<&str>) -> Result<String, SendFailure> {
        if self.far().statuses_hang {
            self.hangs.notify_one();
            std::future::pending::<()>().await;
        }
        let mut far = self.far();
        far.failures.get(&access.source.id).cloned().map_or(Ok(()), Err)?;
        far.statuses
            .entry(status.ticket_id.clone().unwrap())
            .or_default()
            .push((self.clock.now(), status.text.clone()));
        Ok(status.id.to_string())
    }

    async fn share(&self, access: &Access, message: &Outbound, files: &[SharedFile]) -> Result<(), SendFailure> {
        let text = files.iter().fold(message.text.clone(), |text, file| format!("{text} {}", file.name));
        self.send(access, &Outbound { text, ..message.clone() }).await
    }

    async fn fetch(&self, _: &Access, _: &OfferedFile, _: u64) -> Result<Vec<u8>, String> {
        Err("this kind of Source has no files".into())
    }
}

#[async_trait]
impl Forge for FakeKind {
    async fn propose(
        &self,
        access: &Access,
        Proposal { new, .. }: &Proposal,
    ) -> Result<OpenedPullRequest, SendFailure> {
        let mut far = self.far();
        far.failures.get(&access.source.id).cloned().map_or(Ok(()), Err)?;
        if !far.pull_requests.contains(&new.branch) {
            far.pull_requests.push(new.branch.clone());
            far.pull_request_titles.push(new.title.clone());
            far.pull_request_bodies.push(new.body.clone());
        }
        let thread = format!("ops:pull-{}", far.pull_requests.iter().position(|each| *each == new.branch).unwrap() + 1);
        Ok(OpenedPullRequest { url: format!("feed://{thread}"), thread, leaves_issue_open: far.leaves_issues_open })
    }

    async fn withdraw(&self, access: &Access, proposal: &Proposal) -> Result<Option<OpenedPullRequest>, SendFailure> {
        if !self.far().pull_requests.contains(&proposal.new.branch) {
            return Ok(None);
        }
        let opened = self.propose(access, proposal).await?;
        self.far().closures.push(Closure {
            thread: opened.thread.clone(),
            outcome: ClosureOutcome::Closed,
            at: self.clock.now(),
        });
        Ok(Some(opened))
    }

    async fn pull_request_state(&self, access: &Access, thread: &str) -> Result<PullRequestState, SendFailure> {
        let far = self.far();
        far.failures.get(&access.source.id).cloned().map_or(Ok(()), Err)?;
        let head = CommitId(far.heads.lock().unwrap()[far.branch_of(thread)].clone());
        let mergeability = far.mergeability.clone().unwrap_or(Mergeability::Allowed);
        Ok(match far.closures.iter().find(|closure| closure.thread == thread).map(|closure| closure.outcome) {
            Some(ClosureOutcome::Merged) => {
                let head = far.merged_at.clone().map_or(head, CommitId);
                PullRequestState::Merged { commit: Some(format!("merged-{head}").into()), head }
            }
            Some(ClosureOutcome::Closed) => PullRequestState::Closed,
            None => {
                let dequeued_ago = far.dequeued_at.map(|at| self.clock.now().since(at));
                PullRequestState::Open { head, base: "main".into(), mergeability, can_rebase: true, dequeued_ago }
            }
        })
    }

    async fn merge_pull_request(
        &self,
        access: &Access,
        &MergeRequest { thread, head: wanted, .. }: &MergeRequest<'_>,
    ) -> Result<MergeAnswer, SendFailure> {
        match self.pull_request_state(access, thread).await? {
            PullRequestState::Open { head, mergeability: Mergeability::Allowed, .. } if head == *wanted => {}
            _ => return Ok(MergeAnswer::Refused(Why::quote("it is not mergeable"))),
        }
        let mut far = self.far();
        far.merges.push((thread.into(), wanted.to_string()));
        if far.has_merge_queue {
            (far.mergeability, far.dequeued_at) = (Some(Mergeability::Queued), None);
            return Ok(MergeAnswer::Accepted);
        }
        far.closures.push(Closure { thread: thread.into(), outcome: ClosureOutcome::Merged, at: self.clock.now() });
        Ok(MergeAnswer::Merged(format!("merged-{wanted}").into()))
    }
}
