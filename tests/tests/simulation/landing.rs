//! The merge queue: the base moves only to a checked commit (invariant 11), and a result lands once (invariant 12).

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use concierge_ports::outbound::landings::{Advance, Combined, LandedChange, Landings, Reversal, Sides, Undoing};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::ticket::Ticket;
use concierge_tests::unbatched;

use crate::World;
use crate::cast::ROUTERS;
use crate::orders::{self, Orders};
use crate::ports::Sabotage;
use crate::projects::{RED, UnreliableRepositories};
use crate::reverts::Reverts;
use crate::rewrites::Ancestry;

/// What has really happened in the repositories and on the forge, whatever the store says.
#[derive(Default)]
pub struct Merges {
    /// By the commit that the queue has made.
    made: BTreeMap<String, Made>,
    /// The Tickets whose results a base has got.
    pub landed: BTreeSet<TicketId>,
    /// The trees of the queue's commits that have passed the check.
    passed: BTreeSet<String>,
    pub ancestry: Ancestry,
    pub orders: Orders,
    pub reverts: Reverts,
}

struct Made {
    ticket: TicketId,
    sides: Sides,
    branch: String,
    tree: String,
    /// The result of other work that it starts from, unless that is left out.
    carried: Option<CommitId>,
    /// Some results fail only on top of a base, and so does each commit on top of those.
    is_good: bool,
    /// Whether its next check in the queue fails by chance.
    will_flake: bool,
}

impl Merges {
    fn tree(&self, commit: &str) -> String {
        self.made.get(commit).map_or_else(|| commit.into(), |made| made.tree.clone())
    }

    fn make(&mut self, site: CloneSite<'_>, sides: &Sides, ticket: &str) -> CommitId {
        let is_tip_good = self.made.get(sides.tip.as_str()).map_or(!sides.tip.starts_with(RED), |tip| tip.is_good);
        let start = site.checkout.from.as_ref().and_then(|from| from.commit.clone());
        let is_other_work =
            |start: &CommitId| site.checkout.builds_on.iter().any(|earlier| earlier.commit.as_ref() == Some(start));
        let made = Made {
            ticket: ticket.into(),
            sides: sides.clone(),
            branch: site.checkout.branch.clone(),
            tree: format!("{} with {}", self.tree(&sides.tip), sides.result),
            carried: start.filter(|start| is_other_work(start) && sides.left_out().all(|commit| commit != start)),
            is_good: is_tip_good && !sides.result.ends_with('7'),
            will_flake: self.made.len() % 4 == 1,
        };
        let commit = format!("queued@{}", self.made.len());
        self.made.insert(commit.clone(), made);
        commit.into()
    }

    /// Whether the check fails, if the queue has made that commit. It never flakes when it is checked as a base.
    pub fn check(&mut self, commit: &str, is_base: bool) -> Option<bool> {
        let made = self.made.get_mut(commit)?;
        let is_flake = !is_base && std::mem::take(&mut made.will_flake);
        let passes = made.is_good && !is_flake;
        self.passed.extend(passes.then(|| made.tree.clone()));
        Some(!passes)
    }

    pub fn is_protected(&self, commit: &str) -> bool {
        orders::is_protected(self.made.get(commit).map_or(commit, |made| made.sides.result.as_str()))
    }

    /// The queue's commits that lead from `from` to `to`, from the lowest up.
    fn stack(&self, from: &str, to: &str) -> Vec<String> {
        if from == to {
            return Vec::new();
        }
        let made = self.made.get(to).unwrap_or_else(|| panic!("invariant 11: the base has left {from} for {to}"));
        let mut commits = self.stack(from, &made.sides.tip);
        commits.push(to.into());
        commits
    }

    /// Returns the commits that the base has gained.
    fn base_moved(&mut self, from: &str, to: &str) -> Vec<String> {
        let has_passed = self.passed.contains(&self.tree(to));
        assert!(has_passed, "invariant 11: the base has moved from {from} to the unchecked {to}");
        let stack = self.stack(from, to);
        for commit in &stack {
            let Made { ticket, sides, carried, .. } = &self.made[commit];
            assert!(self.landed.insert(ticket.clone()), "invariant 12: {ticket} has landed twice");
            self.orders.check_landing(ticket, &sides.result, carried.as_ref());
            self.reverts.check_landing(ticket);
            self.ancestry.check_landing(sides);
            self.ancestry.base_moved(&sides.tip, commit, false);
        }
        stack
    }

    fn has_lost(&self, change: &LandedChange) -> bool {
        self.made.get(change.to.as_str()).is_some_and(|made| self.reverts.is_lost(&made.ticket))
    }

    /// Every Ticket of a landed result that is wrong about whether the base still has it.
    pub fn misread(&self, tickets: &BTreeMap<TicketId, Ticket>) -> Vec<TicketId> {
        let record = |id: &TicketId| tickets[id].state.landing.as_deref().filter(|landing| landing.has_landed());
        let mut wrong = Vec::new();
        for holder in &self.landed {
            let Some(landing) = record(holder) else { continue };
            let truth = if self.reverts.is_lost(holder) { LandingState::Reverted } else { LandingState::Landed };
            let ids = landing.revisions().map(|revision| &revision.ticket).chain([holder]);
            wrong.extend(ids.filter(|id| record(id).is_some_and(|own| own.code() != truth)).cloned());
        }
        wrong
    }

    pub fn pull_request_merged(&mut self, branch: &str, head: &str) {
        let mut passed = self.made.values().filter(|made| self.passed.contains(&made.tree));
        let made = passed.find(|made| made.branch == branch && made.sides.result == head);
        let made = made.unwrap_or_else(|| panic!("invariant 11: {branch} was merged at the unchecked {head}"));
        self.orders.check_landing(&made.ticket, &made.sides.result, None);
    }

    /// The store has to agree, and the Routers have to have heard of it once.
    pub fn at_the_end(&self, worlds: &[&World], stored: &[Ticket], has_lost_host: bool) {
        for ticket in stored {
            let (id, Some(landing)) = (&ticket.id, &ticket.state.landing) else { continue };
            let is_local = ticket.state.checkout.as_ref().is_some_and(|checkout| checkout.pull_request.is_none());
            let is_ours = landing.code() == LandingState::Landed && landing.why().is_none();
            assert!(!(is_ours && is_local) || self.landed.contains(id), "invariant 12: {id} has only landed on paper");
            let is_recorded = !self.landed.contains(id) || landing.has_landed();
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

    async fn tree(&self, _: CloneSite<'_>, commit: &CommitId) -> Result<String, RepositoryError> {
        Ok(self.0.weather.lock().unwrap().merges.tree(commit))
    }

    /// Each result changes the file in which some of them conflict.
    async fn changed_files(&self, site: CloneSite<'_>, _: &Sides) -> Result<Vec<String>, RepositoryError> {
        self.call(site, async { Ok(vec!["page".into()]) }).await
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
            if self.0.weather.lock().unwrap().merges.reverts.is_overtaken(&ticket.into()) {
                return Ok(Combined::NothingNew);
            }
            if sides.result.ends_with('3') {
                return Ok(Combined::Conflict(vec!["page".into()]));
            }
            Ok(Combined::Commit(self.0.weather.lock().unwrap().merges.make(site, sides, ticket)))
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

    /// Some reverts conflict at once, some conflict in the queue, and some fail its check.
    async fn revert(&self, site: CloneSite<'_>, change: &LandedChange, _: &str) -> Result<Reversal, RepositoryError> {
        self.call(site, async {
            let roll = self.0.state.lock().unwrap().rng.usize(..8);
            let base = &site.checkout.base.as_ref().unwrap().commit;
            let history = self.bases_in(base);
            let merges = &mut self.0.weather.lock().unwrap().merges;
            let ending = match roll {
                _ if merges.has_lost(change) => return Ok(Reversal::NothingLeft),
                0 => return Ok(Reversal::Conflict(vec!["page".into()])),
                1 => '3',
                2 => '7',
                _ => 'x',
            };
            let commit = format!("revert-{}-on-{}-{ending}", site.ticket, base.replace('@', "-"));
            merges.ancestry.collected(&commit, history);
            Ok(Reversal::Made { commit: commit.into(), diffstat: "1 file changed".into(), paths: Vec::new() })
        })
        .await
    }

    async fn undone(
        &self,
        site: CloneSite<'_>,
        _: Option<&CommitId>,
        tip: &CommitId,
        changes: &[LandedChange],
    ) -> Result<Vec<Option<Undoing>>, RepositoryError> {
        self.call(site, async {
            let is_blind = self.0.sabotage == Some(Sabotage::BlindToReverts);
            let merges = &self.0.weather.lock().unwrap().merges;
            let undoing = || Undoing::Reverted { commit: tip.clone(), subject: "Take it back".into() };
            Ok(changes.iter().map(|change| (merges.has_lost(change) && !is_blind).then(undoing)).collect())
        })
        .await
    }

    async fn advance(&self, site: CloneSite<'_>, sides: &Sides, to: &CommitId) -> Result<Advance, RepositoryError> {
        self.call(site, async {
            let from = self.1.base_commit();
            let outcome = self.1.advance(site, sides, to).await?;
            if outcome == Advance::Done {
                let stack = self.0.weather.lock().unwrap().merges.base_moved(&from, to);
                // The fake has not made these commits, so it knows only of the top one.
                let mut base = self.1.base.lock().unwrap();
                base.line.pop();
                base.line.extend(stack);
            }
            Ok(outcome)
        })
        .await
    }
}
