//! The merge queue: the base moves only to a checked commit (invariant 11), and a result lands once (invariant 12).

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use concierge_ports::outbound::landings::{Advance, Combined, Landings, Sides};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::ticket::Ticket;
use concierge_tests::unbatched;

use crate::World;
use crate::cast::ROUTERS;
use crate::ports::Sabotage;
use crate::projects::{RED, UnreliableRepositories};
use crate::rewrites::Ancestry;

/// What has really happened in the repositories and on the forge, whatever the store says.
#[derive(Default)]
pub struct Merges {
    /// By the commit that the queue has made.
    made: BTreeMap<String, Made>,
    /// The Tickets whose results a base has got.
    landed: BTreeSet<TicketId>,
    pub ancestry: Ancestry,
}

struct Made {
    ticket: TicketId,
    sides: Sides,
    branch: String,
    has_passed: bool,
}

impl Merges {
    /// Whether the check fails, if the queue has made that commit. Some results fail only on top of a base.
    pub fn check(&mut self, commit: &str) -> Option<bool> {
        let made = self.made.get_mut(commit)?;
        made.has_passed = !made.sides.tip.starts_with(RED) && !made.sides.result.ends_with('7');
        Some(!made.has_passed)
    }

    fn base_moved(&mut self, from: &str, to: &str) {
        let made = self.made.get(to).filter(|made| made.has_passed && made.sides.tip == from);
        let made = made.unwrap_or_else(|| panic!("invariant 11: the base has moved from {from} to the unchecked {to}"));
        assert!(self.landed.insert(made.ticket.clone()), "invariant 12: {} has landed twice", made.ticket);
        self.ancestry.check_landing(&made.sides);
        self.ancestry.base_moved(from, to, false);
    }

    pub fn pull_request_merged(&mut self, branch: &str, head: &str) {
        let mut made = self.made.values().filter(|made| made.has_passed);
        let is_checked = made.any(|made| made.branch == branch && made.sides.result == head);
        assert!(is_checked, "invariant 11: {branch} was merged at the unchecked {head}");
    }

    /// The store has to agree, and the Routers have to have heard of it once.
    pub fn at_the_end(&self, worlds: &[&World], stored: &[Ticket], has_lost_host: bool) {
        for ticket in stored {
            let (id, Some(landing)) = (&ticket.id, &ticket.state.landing) else { continue };
            let is_local = ticket.state.checkout.as_ref().is_some_and(|checkout| checkout.pull_request.is_none());
            let is_ours = landing.code() == LandingState::Landed && landing.why().is_none();
            assert!(!(is_ours && is_local) || self.landed.contains(id), "invariant 12: {id} has only landed on paper");
            let is_recorded = !self.landed.contains(id) || landing.code() == LandingState::Landed;
            assert!(is_recorded || has_lost_host, "invariant 12: {id} has landed, and is {}", landing.code());
            for (world, router) in worlds.iter().flat_map(|world| ROUTERS.map(|router| (world, router))) {
                let notices: Vec<_> = world.messages_to(router).iter().flat_map(unbatched).collect();
                let heard =
                    notices.iter().filter(|it| it["state"] == "landed" && it["ticket_id"] == id.as_str()).count();
                let mut filers = ticket.state.filers.iter();
                let has_filed =
                    filers.any(|filer| filer.host == world.settings.host && filer.session.as_str() == router);
                let least = usize::from(is_ours && has_filed && !has_lost_host);
                assert!(
                    (least..=1).contains(&heard),
                    "invariant 12: {router} heard {heard} times that {id} has landed"
                );
            }
        }
    }
}

#[async_trait]
impl Landings for UnreliableRepositories {
    async fn tip(&self, site: CloneSite<'_>, branch: &str) -> Result<CommitId, RepositoryError> {
        self.call(site, self.1.tip(site, branch)).await
    }

    async fn result(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<CommitId, RepositoryError> {
        self.1.result(site, commit).await
    }

    async fn contains(&self, site: CloneSite<'_>, tip: &CommitId, commit: &CommitId) -> Result<bool, RepositoryError> {
        self.1.contains(site, tip, commit).await
    }

    async fn dropped(
        &self,
        _: CloneSite<'_>,
        tip: &CommitId,
        result: &CommitId,
        former: &[CommitId],
    ) -> Result<Vec<CommitId>, RepositoryError> {
        let former = if self.0.sabotage == Some(Sabotage::BlindToRewrite) { &[] } else { former };
        Ok(self.0.weather.lock().unwrap().merges.ancestry.dropped(tip, result, former))
    }

    /// Git would often know a result that has landed by its changes. Here nothing hides a second landing.
    async fn is_merged(&self, _: CloneSite<'_>, _: &Sides) -> Result<bool, RepositoryError> {
        Ok(false)
    }

    async fn combine(
        &self,
        site: CloneSite<'_>,
        sides: &Sides,
        ticket: &str,
        _: &str,
    ) -> Result<Combined, RepositoryError> {
        self.call(site, async {
            if sides.result.ends_with('3') {
                return Ok(Combined::Conflict(vec!["page".into()]));
            }
            let merges = &mut self.0.weather.lock().unwrap().merges;
            let (commit, branch) = (format!("queued@{}", merges.made.len()), site.checkout.branch.clone());
            merges.made.insert(
                commit.clone(),
                Made { ticket: ticket.into(), sides: sides.clone(), branch, has_passed: false },
            );
            Ok(Combined::Commit(commit.into()))
        })
        .await
    }

    async fn new_base_commits(&self, _: CloneSite<'_>, _: &Sides) -> Result<Vec<String>, RepositoryError> {
        Ok(Vec::new())
    }

    async fn new_versions(
        &self,
        site: CloneSite<'_>,
        sides: &Sides,
        _: &CommitId,
    ) -> Result<Vec<FileVersion>, RepositoryError> {
        self.call(site, async { Ok(crate::ci_changes::versions(&sides.result)) }).await
    }

    async fn advance(&self, site: CloneSite<'_>, sides: &Sides, to: &CommitId) -> Result<Advance, RepositoryError> {
        self.call(site, async {
            let from = self.1.base_commit();
            let outcome = self.1.advance(site, sides, to).await?;
            if outcome == Advance::Done {
                self.0.weather.lock().unwrap().merges.base_moved(&from, to);
            }
            Ok(outcome)
        })
        .await
    }
}
