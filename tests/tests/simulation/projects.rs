//! Clones, checks and pushes, around which the process may die too, and what must hold of them and of `after`.

use std::sync::Arc;

use async_trait::async_trait;
use concierge_ports::{
    Base, Environment, Hold, Project, Ran, Repositories, RepositoryError, Site, Status, Ticket, TicketId, WorkTree,
};
use concierge_tests::FakeRepositories;

use crate::World;
use crate::engine::{now, pause};
use crate::fairness::Fault;
use crate::ports::{Sabotage, Unreliable};

pub const PROJECT: &str = "site";
/// A commit whose name begins with this fails the check.
pub const BROKEN: &str = "broken";

pub fn project(pull_requests: bool) -> Project {
    Project { check: Some("check".into()), github: Some("acme/site".into()), pull_requests, ..Project::default() }
}

pub struct UnreliableRepositories(pub Arc<Unreliable>, pub Arc<FakeRepositories>);

impl UnreliableRepositories {
    async fn call<T>(
        &self,
        site: Site<'_>,
        call: impl Future<Output = Result<T, RepositoryError>>,
    ) -> Result<T, RepositoryError> {
        pause().await;
        let outcome = call.await;
        let hit = |fault| self.0.weather.lock().unwrap().hit(site.ticket, fault);
        if let Err(RepositoryError::Unreachable(_)) = outcome {
            hit(Fault::Remote);
        }
        pause().await;
        match outcome {
            Err(RepositoryError::Unreachable(why)) if self.0.sabotage == Some(Sabotage::OutageIsFailure) => {
                Err(RepositoryError::Failed(why))
            }
            _ if self.0.strikes() => {
                hit(Fault::Once);
                Err(RepositoryError::Failed("lost".into()))
            }
            outcome => outcome,
        }
    }
}

#[async_trait]
impl Repositories for UnreliableRepositories {
    fn environment(&self, ticket: &TicketId) -> Environment {
        self.1.environment(ticket)
    }

    async fn check_out(&self, site: Site<'_>) -> Result<Base, RepositoryError> {
        self.call(site, self.1.check_out(site)).await
    }

    async fn run(&self, site: Site<'_>, _: &str) -> Result<Ran, RepositoryError> {
        let is_broken = self.work_tree(site).await?.commit.starts_with(BROKEN);
        Ok(Ran { exit_code: Some(is_broken.into()), ..Ran::default() })
    }

    async fn work_tree(&self, site: Site<'_>) -> Result<WorkTree, RepositoryError> {
        self.call(site, self.1.work_tree(site)).await
    }

    async fn collect(&self, site: Site<'_>, commit: &str) -> Result<String, RepositoryError> {
        self.call(site, async {
            let is_head = self.1.work_tree(site).await?.commit == commit;
            if is_head { self.1.collect(site, commit).await } else { Err(RepositoryError::Failed("it moved".into())) }
        })
        .await
    }

    async fn push(&self, site: Site<'_>, commit: &str) -> Result<(), RepositoryError> {
        assert!(!commit.starts_with(BROKEN), "invariant 5: {} pushed what fails its check", site.ticket);
        self.call(site, self.1.push(site, commit)).await
    }

    async fn reach(&self, project: &Project) -> Result<(), RepositoryError> {
        pause().await;
        let outcome = self.1.reach(project).await;
        pause().await;
        outcome
    }

    async fn keeps(&self, project: &Project, commit: &str) -> bool {
        self.1.keeps(project, commit).await
    }
}

pub fn check_move(world: &World, before: &Ticket, after: &Ticket, was_merged: bool) {
    let id = &after.id;
    if before.holds.contains(&Hold::Dependency) && !after.holds.contains(&Hold::Dependency) && after.status.is_open() {
        let is_done = |earlier| now(world.ticket(earlier)).status == Status::Done;
        assert!(after.state.after.iter().all(is_done), "invariant 5: {id} was released too early");
    }
    let has_finished = before.status.is_open() && after.status == Status::Done && !was_merged;
    let Some(checkout) = after.state.checkout.as_ref().filter(|_| has_finished) else { return };
    let result = checkout.result.as_ref().filter(|result| !result.commit.starts_with(BROKEN));
    let result = result.unwrap_or_else(|| panic!("invariant 5: {id} is done with no checked commit"));
    if world.settings.projects[PROJECT].pull_requests && !result.diffstat.is_empty() {
        let is_pushed = world.repositories.pushed.lock().unwrap().contains_key(&checkout.branch);
        let is_opened = world.feed.far().pull_requests.contains(&checkout.branch);
        assert!(is_pushed && is_opened, "invariant 5: {id} is done with no pull request");
    }
}
