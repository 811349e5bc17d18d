//! What a result builds on: earlier results, and the commits of its base.

use concierge_ports::outbound::landings::{Landings, Sides};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::checkout::{Base, Checkout, Lineage};
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why;

use crate::change::result;
use crate::concierge::Concierge;

/// How many earlier Tickets are looked at.
const FARTHEST: usize = 200;

/// What a result builds on.
#[derive(Default)]
pub struct History {
    /// The commits of the earlier results that have landed, each with the base's commit that got it.
    pub landed: Vec<(CommitId, Option<CommitId>)>,
    /// The base's commits that got a later revision of an earlier result than the one that this result has.
    pub superseding: Vec<CommitId>,
    /// Every commit at which the base has been for the result or for an earlier one, and the commits of the earlier
    /// results that were undone. Those that the base lacks count as dropped.
    pub former: Vec<CommitId>,
    /// The Tickets whose commits would land with the result, latest first. Its own workers are among them.
    pub carried: Vec<Ticket>,
}

impl History {
    pub async fn sides(
        &self,
        git: &dyn Landings,
        site: CloneSite<'_>,
        Base { name: branch, commit: tip }: Base,
        result: CommitId,
    ) -> Result<Sides, RepositoryError> {
        let mut former = self.former.clone();
        for (commit, landed_at) in &self.landed {
            if let Some(landed_at) = landed_at
                && !git.contains(site, &tip, landed_at).await?
            {
                former.push(commit.clone());
            }
        }
        let dropped = git.dropped(site, &tip, &result, &former).await?;
        let landed = self.landed.iter().map(|(commit, _)| commit.clone()).collect();
        Ok(Sides { branch, tip, result, landed, dropped })
    }

    /// The bases, revisions and results that the Tickets know by their ids, so that none may be made again.
    pub fn recorded_commits(&self) -> Vec<CommitId> {
        let mut commits = self.former.clone();
        for checkout in self.carried.iter().filter_map(|ticket| ticket.state.checkout.as_ref()) {
            let lineages = checkout.from.iter().chain(&checkout.beside).chain(&checkout.builds_on);
            commits.extend(lineages.filter_map(|lineage| lineage.commit.clone()));
            commits.extend(checkout.result.as_ref().map(|result| result.commit.clone()));
            commits.extend_from_slice(&checkout.leaves_behind);
        }
        commits
    }

    fn add_bases_of(&mut self, ticket: &Ticket) {
        self.former.extend(ticket.state.checkout.iter().flat_map(Checkout::bases).cloned());
    }
}

/// The Ticket's earlier work, each with whether the Ticket started from it. It has the others only if its worker has
/// merged them.
fn earlier(ticket: &Ticket) -> Vec<(Lineage, bool)> {
    let Some(checkout) = &ticket.state.checkout else { return Vec::new() };
    let beside = checkout.beside.iter().map(|lineage| (lineage.clone(), false));
    beside.chain(checkout.from.clone().map(|lineage| (lineage, true))).collect()
}

impl Concierge {
    pub(crate) fn landing_site<'a>(&'a self, author: &'a Ticket) -> Result<CloneSite<'a>, RepositoryError> {
        let site = self.clone_site(author).map_err(|error| RepositoryError::Failed(error.why()))?;
        site.ok_or_else(|| RepositoryError::Unusable(why::has_no_project()))
    }

    /// Finds what the author's commit `result` builds on. Without a commit, git is not asked, and only each Ticket's
    /// starting point counts.
    pub(crate) async fn history_of(
        &self,
        author: &Ticket,
        result: Option<&CommitId>,
    ) -> Result<History, RepositoryError> {
        let has = async |commit: &Option<CommitId>| match commit.as_ref().zip(result) {
            Some((commit, result)) => self.ports.landings.contains(self.landing_site(author)?, result, commit).await,
            None => Ok(false),
        };
        let mut history = History { carried: vec![author.clone()], ..History::default() };
        history.add_bases_of(author);
        let mut open = earlier(author);
        while let Some((mut lineage, is_start)) = open.pop().filter(|_| history.carried.len() < FARTHEST) {
            if history.carried.iter().any(|known| known.id == lineage.ticket) {
                continue;
            }
            let ticket = self.ticket(&lineage.ticket).await?;
            // The loss of a host clears the commit, but the new clone may still have started from that result.
            let collected = ticket.state.checkout.as_ref().and_then(|checkout| checkout.result.as_ref());
            lineage.commit = lineage.commit.or_else(|| collected.map(|result| result.commit.clone()));
            // What has landed on another base is not on this one. A Ticket starts only from work on its own base.
            if !is_start && result::base_name(&ticket) != result::base_name(author) {
                continue;
            }
            if result::has_landed(&ticket) {
                if has(&lineage.commit).await? {
                    let landed_at = ticket.state.landing.as_ref().and_then(|landing| landing.landed_at().cloned());
                    let was_revised = ticket.state.landing.as_ref().is_some_and(|landing| !landing.workers.is_empty());
                    history.superseding.extend(landed_at.clone().filter(|_| was_revised));
                    history.landed.extend(lineage.commit.map(|commit| (commit, landed_at)));
                    history.add_bases_of(&ticket);
                }
            } else if result::landing_state(&ticket) == Some(LandingState::Revised)
                && result::is_undone(&self.holder_of(ticket.clone()).await?)
            {
                // Its commits count as dropped, so the later work does not bring back what was undone.
                if has(&lineage.commit).await? {
                    history.former.extend(lineage.commit);
                    history.add_bases_of(&ticket);
                }
            } else if is_start || has(&lineage.commit).await? {
                open.extend(earlier(&ticket));
                history.add_bases_of(&ticket);
                history.carried.push(ticket);
            }
        }
        Ok(history)
    }
}
