//! Polls, receivers, the assessor and trial calls. As with the other ports, the process may die before and after each call.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use concierge_ports::outbound::assessor::{Assessor, Opinion, Question};
use concierge_ports::outbound::conversation::{Conversation, OfferedFile, SharedFile};
use concierge_ports::outbound::forge::{
    Forge, MergeAnswer, MergeRequest, OpenedPullRequest, Proposal, PullRequestState,
};
use concierge_ports::outbound::model::{Completion, Model, ModelCall, ModelError, OfferedModel};
use concierge_ports::outbound::notifier::{Bulletin, Notifier, Recipient};
use concierge_ports::outbound::source_kind::{Flag, Flags, Followed, KindConfig, OpenPlace, Round, Scope, SourceKind};
use concierge_ports::records::assessment::Verdict;
use concierge_ports::records::channel::{Outbound, SendFailure};
use concierge_ports::records::source::{Access, Source};
use concierge_ports::records::tokens::Tokens;
use concierge_ports::why::Why;
use concierge_tests::{FakeKind, FakeModel, FakeOutside};
use serde_json::Value;

use crate::engine::pause;
use crate::leaks;
use crate::ports::{Sabotage, Unreliable};

pub struct UnreliableKind(pub Arc<Unreliable>, pub Arc<FakeKind>);
pub struct UnreliableNotifier(pub Arc<Unreliable>, pub Arc<FakeOutside>);
pub struct UnreliableModel(pub Arc<Unreliable>, pub Arc<FakeModel>);

impl Unreliable {
    /// Below ten for a call that fails. The far side fails three times as often as the Harness.
    fn far_fault(&self) -> u8 {
        let mut state = self.state.lock().unwrap();
        if state.rng.u8(..100) < 3 * state.fault_rate { state.rng.u8(..10) } else { u8::MAX }
    }
}

#[async_trait]
impl SourceKind for UnreliableKind {
    fn name(&self) -> &'static str {
        self.1.name()
    }

    fn flags(&self) -> &'static [Flag] {
        self.1.flags()
    }

    fn configure(&self, flags: &Flags) -> Result<KindConfig, String> {
        self.1.configure(flags)
    }

    fn check(&self, source: &Source) -> Result<(), Why> {
        self.1.check(source)
    }

    fn scope(&self, source: &Source, address: &Value) -> Scope {
        self.1.scope(source, address)
    }

    async fn open_place(&self, access: &Access, address: &Value) -> Result<Option<OpenPlace>, SendFailure> {
        let place = self.1.open_place(access, address).await?;
        if place.is_some() {
            pause().await;
        }
        Ok(place)
    }

    fn text_limit(&self) -> usize {
        self.1.text_limit()
    }

    fn endpoint(&self, source: &Source) -> Option<String> {
        self.1.endpoint(source)
    }

    fn polls(&self) -> bool {
        self.1.polls()
    }

    fn threads_in(&self, source: &Source, text: &str) -> Vec<String> {
        self.1.threads_in(source, text)
    }

    fn hosts_repository(&self, source: &Source, repository: &str) -> bool {
        self.1.hosts_repository(source, repository)
    }

    fn forge(&self) -> Option<&dyn Forge> {
        Some(self)
    }

    fn conversation(&self) -> Option<&dyn Conversation> {
        self.1.conversation().and(Some(self))
    }

    async fn send(&self, access: &Access, message: &Outbound) -> Result<(), SendFailure> {
        leaks::check_place(&self.1, access, message);
        let later = |why: &str, retry_after| Err(SendFailure::Later { why: Why::quote(why), retry_after });
        pause().await;
        let outcome = match self.0.far_fault() {
            0 => Err(SendFailure::Gone(Why::quote("HTTP 410"))),
            1..3 => Err(SendFailure::Rejected(Why::quote("HTTP 400"))),
            3 => later("HTTP 429", Some(Duration::from_secs(30))),
            4..7 => later("refused", None),
            7..10 => self.1.send(access, message).await.and(later("it arrived, and the answer was lost", None)),
            _ => self.1.send(access, message).await,
        };
        pause().await;
        outcome
    }

    async fn poll(&self, access: &Access, followed: &[Followed]) -> Round {
        pause().await;
        self.1.far().problem = (self.0.far_fault() < 10).then(|| Why::quote("HTTP 502"));
        // Nothing new comes in the calm, which may have to last until the next day's budget.
        let wait =
            if self.0.state.lock().unwrap().is_calm { Duration::from_hours(24) } else { Duration::from_secs(15) };
        let round = self.1.poll(access, followed).await;
        pause().await;
        Round { wait, ..round }
    }
}

#[async_trait]
impl Forge for UnreliableKind {
    async fn propose(&self, access: &Access, proposal: &Proposal) -> Result<OpenedPullRequest, SendFailure> {
        pause().await;
        let opened = self.1.propose(access, proposal).await;
        pause().await;
        if self.0.far_fault() < 10 { Err(SendFailure::Rejected(Why::quote("the answer was lost"))) } else { opened }
    }

    async fn pull_request_state(&self, access: &Access, thread: &str) -> Result<PullRequestState, SendFailure> {
        pause().await;
        let state = self.1.pull_request_state(access, thread).await;
        pause().await;
        state
    }

    async fn merge_pull_request(
        &self,
        access: &Access,
        request: &MergeRequest<'_>,
    ) -> Result<MergeAnswer, SendFailure> {
        pause().await;
        let merged = self.1.merge_pull_request(access, request).await;
        if let Ok(MergeAnswer::Merged(_)) = merged {
            let branch = self.1.far().branch_of(request.thread).to_owned();
            self.0.weather.lock().unwrap().merges.pull_request_merged(&branch, request.head);
        }
        pause().await;
        let lost = SendFailure::Later { why: Why::quote("the answer was lost"), retry_after: None };
        if self.0.far_fault() < 10 { Err(lost) } else { merged }
    }

    async fn withdraw(&self, access: &Access, proposal: &Proposal) -> Result<Option<OpenedPullRequest>, SendFailure> {
        pause().await;
        let closed = self.1.withdraw(access, proposal).await;
        pause().await;
        closed
    }
}

#[async_trait]
impl Conversation for UnreliableKind {
    async fn acknowledge(&self, _: &Access, _: &Value) -> Result<(), SendFailure> {
        Ok(())
    }

    async fn show_status(
        &self,
        access: &Access,
        status: &Outbound,
        posted: Option<&str>,
    ) -> Result<String, SendFailure> {
        pause().await;
        let shown = self.1.show_status(access, status, posted).await;
        pause().await;
        if self.0.far_fault() < 10 { Err(SendFailure::Rejected(Why::quote("the answer was lost"))) } else { shown }
    }

    async fn share(&self, access: &Access, message: &Outbound, _: &[SharedFile]) -> Result<(), SendFailure> {
        self.send(access, message).await
    }

    async fn fetch(&self, access: &Access, file: &OfferedFile, most_bytes: u64) -> Result<Vec<u8>, String> {
        self.1.fetch(access, file, most_bytes).await
    }
}

#[async_trait]
impl Notifier for UnreliableNotifier {
    async fn tell(&self, to: &Recipient, bulletin: &Bulletin) -> Result<String, SendFailure> {
        pause().await;
        let outcome = match self.0.far_fault() {
            ..5 => Err(SendFailure::Rejected(Why::quote("feishu answered 19021"))),
            5..10 => self
                .1
                .tell(to, bulletin)
                .await
                .and(Err(SendFailure::Later { why: Why::quote("lost"), retry_after: None })),
            _ => self.1.tell(to, bulletin).await,
        };
        pause().await;
        outcome
    }
}

#[async_trait]
impl Model for UnreliableModel {
    async fn complete(&self, model: Option<&str>, call: &ModelCall) -> Result<Completion, ModelError> {
        pause().await;
        let last_refusal = self.0.weather.lock().unwrap().last_own_refusal.take();
        last_refusal.filter(|_| self.0.sabotage == Some(Sabotage::OneForAll)).map_or(Ok(()), Err)?;
        let outcome = self.1.complete(model, call).await;
        pause().await;
        outcome
    }

    async fn name(&self) -> Result<String, ModelError> {
        self.1.name().await
    }

    async fn offered(&self) -> Result<Vec<OfferedModel>, ModelError> {
        self.1.offered().await
    }
}

#[async_trait]
impl Assessor for UnreliableModel {
    async fn assess(&self, _: &Question) -> Result<Opinion, ModelError> {
        pause().await;
        self.1.error.lock().unwrap().clone().map_or(Ok(()), Err)?;
        let verdicts = [Verdict::Accept, Verdict::Accept, Verdict::Ignore, Verdict::NeedContext];
        let verdict = self.0.state.lock().unwrap().rng.choice(verdicts).unwrap();
        let answer = match self.0.far_fault() {
            ..3 => return Err(ModelError::TimedOut),
            3..10 => Err("Well…".into()),
            _ => Ok((verdict, "Just so".into())),
        };
        pause().await;
        Ok(Opinion { answer, tokens: Tokens { input: 20, ..Tokens::default() } })
    }
}
