//! The merge queue: the base moves only to a checked commit (invariant 11), and a result lands once (invariant 12).

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use concierge_ports::outbound::landings::{
    Advance, Combined, GoalTip, LandedChange, Landings, Reversal, Sides, Undoing,
};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::ticket::Ticket;
use concierge_tests::{is_candidate, unbatched};

use crate::World;
use crate::cast::ROUTERS;
use crate::goal_invariants::{Bringer, Steps};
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
    pub steps: Steps,
}

struct Made {
    ticket: TicketId,
    sides: Sides,
    branch: String,
    tree: String,
    /// The result of other work that it starts from, unless that is left out.
    carried: Option<CommitId>,
    bringer: Bringer,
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
            bringer: Bringer::of(site, ticket),
            is_good: is_tip_good && !sides.result.ends_with('7'),
            will_flake: self.made.len() % 4 == 1,
        };
        let commit = format!("queued@{}", self.made.len());
        let step = site.checkout.goal_branch.as_ref().map(|_| &made.ticket);
        self.steps.committed(&commit, &[sides.tip.as_str(), sides.result.as_str()], step);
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

    fn is_below(&self, commit: &str, tip: &str) -> bool {
        commit == tip || self.made.get(tip).is_some_and(|made| self.is_below(commit, &made.sides.tip))
    }

    /// What holds for the base and for a goal's branch alike. Returns the commits that the branch has gained.
    fn branch_moved(&mut self, from: &str, to: &str) -> Vec<String> {
        let has_passed = self.passed.contains(&self.tree(to));
        assert!(has_passed, "invariant 11: the base has moved from {from} to the unchecked {to}");
        let stack = self.stack(from, to);
        for commit in &stack {
            let ticket = &self.made[commit].ticket;
            assert!(self.landed.insert(ticket.clone()), "invariant 12: {ticket} has landed twice");
        }
        stack
    }

    /// A step's commit is no commit of a base, so it has only those that its branch had.
    fn goal_branch_moved(&mut self, from: &str, to: &str) {
        for commit in self.branch_moved(from, to) {
            let bases = self.ancestry.of(from);
            self.ancestry.collected(&commit, bases);
        }
    }

    /// Returns the commits that the base has gained.
    fn base_moved(&mut self, from: &str, to: &str) -> Vec<String> {
        let stack = self.branch_moved(from, to);
        for commit in &stack {
            let Made { ticket, sides, carried, bringer, .. } = &self.made[commit];
            self.steps.check_landing(ticket, commit, *bringer);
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
        self.steps.check_landing(&made.ticket, head, made.bringer);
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
                let least = usize::from(is_ours && has_filed && !has_lost_host && ticket.state.part_of.is_none());
                assert!(
                    (least..=1).contains(&heard),
                    "invariant 12: {router} heard {heard} times that {id} has landed"
                );
            }
        }
    }
}

impl UnreliableRepositories {
    /// The branch that a call really reaches.
    fn reached<'a>(&self, branch: &'a str) -> &'a str {
        if self.0.sabotage == Some(Sabotage::StepOnBase) { "main" } else { branch }
    }
}

#[async_trait]
impl Landings for UnreliableRepositories {
    async fn tip(&self, site: CloneSite<'_>, branch: &str) -> Result<CommitId, RepositoryError> {
        self.call(site, self.1.tip(site, self.reached(branch))).await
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
        if site.checkout.goal_branch.is_some() && is_candidate(tip) && is_candidate(commit) {
            return Ok(self.0.weather.lock().unwrap().merges.is_below(commit, tip));
        }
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
            // A step that has landed unrecorded may have been rebased with its branch since, and git finds its change.
            if self.0.weather.lock().unwrap().merges.steps.of(&sides.tip).contains(&TicketId::from(ticket)) {
                return Ok(Combined::NothingNew);
            }
            if sides.result.ends_with('3') {
                return Ok(Combined::Conflict(vec!["page".into()]));
            }
            let merges = &mut self.0.weather.lock().unwrap().merges;
            let commit = merges.make(site, sides, ticket);
            if self.0.sabotage == Some(Sabotage::LostStep) && site.checkout.goal_branch.is_some() {
                merges.steps.committed(&commit, &[], Some(&ticket.into()));
            }
            Ok(Combined::Commit(commit))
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
            let sides = &Sides { branch: self.reached(&sides.branch).into(), ..sides.clone() };
            let outcome = self.1.advance(site, sides, to).await?;
            if outcome == Advance::Done && self.1.goal_branch(&site.checkout.project, &sides.branch).is_some() {
                self.0.weather.lock().unwrap().merges.goal_branch_moved(&sides.tip, to);
            } else if outcome == Advance::Done {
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

    async fn goal_tip(&self, site: CloneSite<'_>, branch: &str) -> Result<Option<GoalTip>, RepositoryError> {
        self.call(site, self.1.goal_tip(site, branch)).await
    }

    async fn move_goal_branch(
        &self,
        site: CloneSite<'_>,
        branch: &str,
        from: Option<&GoalTip>,
        to: &GoalTip,
    ) -> Result<bool, RepositoryError> {
        let bases = self.bases_in(&to.base);
        self.0.weather.lock().unwrap().merges.ancestry.collected(&to.commit, bases);
        self.call(site, self.1.move_goal_branch(site, branch, from, to)).await
    }
}
