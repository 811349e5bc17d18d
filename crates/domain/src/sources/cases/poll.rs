//! Polling the Sources that cannot be posted to.

use std::collections::BTreeMap;
use std::sync::PoisonError;
use std::time::Duration;

use concierge_ports::inbound::intake::{Intake, IntakeOutcome};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::source_kind::{Followed, Round};
use concierge_ports::records::source::{Access, Source};
use concierge_ports::records::trigger::{Closure, Event};
use concierge_ports::store::error::StoreError;

use crate::concierge::agenda::{Agenda, Job, Work};
use crate::concierge::{Concierge, retrying};
use crate::sources::{instance, pull_request_end};

/// How long to leave a Source that cannot be used.
const UNUSABLE: Duration = Duration::from_mins(1);

impl Concierge {
    pub(crate) async fn due_polls(&self) -> Result<Agenda, Error> {
        let (mut agenda, now) = (Agenda::default(), self.ports.clock.now());
        for source in self.store().sources().await? {
            if !source.enabled || !self.kind(&source.kind).is_ok_and(|kind| kind.polls()) {
                continue;
            }
            match instance::poll_due(&source, now) {
                due if due > now => agenda.no_later_than(Some(due)),
                _ => {
                    let attempt = format!("{}/{}", source.revision, source.polling.polled_at.0);
                    agenda.jobs.push(Job::new(&format!("poll:{}", source.id), attempt, Work::Poll(Box::new(source))));
                }
            }
        }
        Ok(agenda)
    }

    pub(crate) async fn poll(&self, source: &Source) -> Result<(), Error> {
        let kind = self.kind(&source.kind).map_err(Error::Invalid)?;
        let (mut stored, mut filtered) = (0, 0);
        let round = match self.access(source.clone()).await {
            Err(problem) => {
                let checkpoint = source.polling.checkpoint.clone();
                Round { checkpoint, wait: UNUSABLE, problem: Some(problem), ..Round::default() }
            }
            Ok(access) => {
                let mut round = kind.poll(&access, &self.followed(source).await?).await;
                (stored, filtered) = self.take_round(&access, &mut round).await?;
                let disconnected_sources =
                    self.disconnected_sources.lock().unwrap_or_else(PoisonError::into_inner).get(&source.id).cloned();
                round.problem = round.problem.or(disconnected_sources);
                round
            }
        };
        let mut draft = self.draft();
        instance::end_round(&mut draft, source, &round, stored, filtered);
        match self.commit(draft).await {
            // The operator has changed the Source, which is due again from its old checkpoint.
            Err(Error::Store(StoreError::Conflict)) => Ok(()),
            outcome => outcome,
        }
    }

    /// Returns how many events were stored and how many refused.
    async fn take_round(&self, access: &Access, round: &mut Round) -> Result<(usize, usize), Error> {
        let (mut stored, mut filtered) = (0, 0);
        // In the order in which they happened: what is asked after a merge must not end with it.
        round.closures.sort_by_key(|closure| closure.at);
        for closure in round.closures.iter().map(Some).chain([None]) {
            let is_later =
                |event: &Event| closure.zip(event.at).is_some_and(|(end, at)| pull_request_end::precedes(end, at));
            for event in round.events.extract_if(.., |event| !is_later(event)).collect::<Vec<_>>() {
                match self.receive(access, event, None).await?.outcome {
                    IntakeOutcome::Stored => stored += 1,
                    IntakeOutcome::Filtered | IntakeOutcome::Own => filtered += 1,
                    IntakeOutcome::Duplicate => {}
                }
            }
            if let Some(closure) = closure {
                retrying(|| self.close_thread(&access.source, closure)).await?;
            }
        }
        Ok((stored, filtered))
    }

    async fn followed(&self, source: &Source) -> Result<Vec<Followed>, Error> {
        let prefix = source.prefix();
        let live = self.store().open_subscriptions(&prefix).await?.into_iter().map(|each| (each.thread_key, None));
        let watched = self.store().watched_threads(&prefix).await?.into_iter().map(|each| (each.key, each.state.head));
        let heads: BTreeMap<_, _> = live.chain(watched).collect();
        let followed = heads
            .into_iter()
            .filter_map(|(key, head)| Some(Followed { thread: key.as_str().strip_prefix(&prefix)?.into(), head }));
        Ok(followed.collect())
    }

    async fn close_thread(&self, source: &Source, closure: &Closure) -> Result<(), Error> {
        let mut followers = self.store().followers(&source.thread_key(&closure.thread)).await?;
        let mut draft = self.draft();
        pull_request_end::apply(&mut draft, &mut followers, closure);
        self.commit(draft).await
    }
}
