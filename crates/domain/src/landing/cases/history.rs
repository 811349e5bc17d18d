//! The earlier results that one builds on, and which land with it.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::landings::Sides;
use concierge_ports::outbound::repositories::{CloneSite, Landings, RepositoryError};
use concierge_ports::records::checkout::Lineage;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::{Landing, LandingState};
use concierge_ports::records::ticket::{Status, Ticket};

use crate::change::draft::Draft;
use crate::change::reply;
use crate::concierge::Concierge;
use crate::landing::{resolver, standing};

/// How many earlier Tickets are looked at.
const FARTHEST: usize = 200;

/// Why work on a result came to no outcome.
pub enum Halt {
    Store(Error),
    Repository(RepositoryError),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Store(error)
    }
}

impl From<RepositoryError> for Halt {
    fn from(error: RepositoryError) -> Self {
        Self::Repository(error)
    }
}

/// What a result builds on.
#[derive(Default)]
pub struct History {
    /// The commits of those that have landed.
    pub landed: Vec<String>,
    /// The others, latest first, with the workers that have had the result itself.
    pub carried: Vec<Ticket>,
}

impl History {
    pub fn sides(&self, branch: &str, tip: String, result: String) -> Sides {
        Sides { branch: branch.into(), tip, result, landed: self.landed.clone() }
    }
}

/// Each with whether the Ticket started from it. The others it has only if its worker has merged them.
fn earlier(ticket: &Ticket) -> Vec<(Lineage, bool)> {
    let Some(checkout) = &ticket.state.checkout else { return Vec::new() };
    let beside = checkout.beside.iter().map(|lineage| (lineage.clone(), false));
    beside.chain(checkout.from.clone().map(|lineage| (lineage, true))).collect()
}

impl Concierge {
    pub(crate) fn landings(&self) -> Result<&dyn Landings, RepositoryError> {
        self.ports.repositories.landings().ok_or_else(|| RepositoryError::Unusable("nothing can land here".into()))
    }

    pub(crate) async fn resolver_of(&self, ticket: &Ticket) -> Result<Option<Ticket>, Error> {
        match ticket.state.landing.as_ref().and_then(|landing| landing.resolver.as_ref()) {
            Some(id) => self.ticket(id).await.map(Some),
            None => Ok(None),
        }
    }

    /// The Ticket whose commit is on offer.
    pub(crate) async fn author_of(&self, ticket: &Ticket) -> Result<Ticket, Error> {
        match ticket.state.landing.as_ref().map(|landing| &landing.offer.ticket).filter(|id| **id != ticket.id) {
            Some(id) => self.ticket(id).await,
            None => Ok(ticket.clone()),
        }
    }

    pub(crate) fn landing_site<'a>(&'a self, author: &'a Ticket) -> Result<CloneSite<'a>, RepositoryError> {
        let site = self.clone_site(author).map_err(|error| RepositoryError::Failed(error.to_string()))?;
        site.ok_or_else(|| RepositoryError::Unusable("it has no project".into()))
    }

    /// `result` is the author's commit. With none, git is not asked, and only what each started from counts.
    pub(crate) async fn history_of(&self, author: &Ticket, result: Option<&str>) -> Result<History, Halt> {
        let has = async |commit: &Option<String>| match commit.as_deref().zip(result) {
            Some((commit, result)) => self.landings()?.contains(self.landing_site(author)?, result, commit).await,
            None => Ok(false),
        };
        let mut history = History { carried: vec![author.clone()], ..History::default() };
        let mut open = earlier(author);
        while let Some((lineage, is_start)) = open.pop().filter(|_| history.carried.len() < FARTHEST) {
            if history.carried.iter().any(|known| known.id == lineage.ticket) {
                continue;
            }
            let ticket = self.ticket(&lineage.ticket).await?;
            // What has landed on another base is not on this one.
            if standing::base_name(&ticket) != standing::base_name(author) {
                continue;
            }
            if standing::is_in(&ticket, LandingState::Landed) {
                if has(&lineage.commit).await? {
                    history.landed.extend(lineage.commit);
                }
            } else if is_start || has(&lineage.commit).await? {
                open.extend(earlier(&ticket));
                history.carried.push(ticket);
            }
        }
        Ok(history)
    }

    /// Records that the result is on the base, with those that it has brought along, and tells the operator.
    pub(crate) async fn record_landing(
        &self,
        draft: &mut Draft<'_>,
        ticket: &mut Ticket,
        carried: &[TicketId],
        commit: Option<&str>,
        how: Option<&str>,
    ) -> Result<(), Error> {
        let mut others = Vec::new();
        for id in carried.iter().filter(|id| **id != ticket.id) {
            let other = self.ticket(id).await?;
            if other.status == Status::Done && !standing::is_in(&other, LandingState::Landed) {
                others.push(other);
            }
        }
        let with: Vec<_> = others.iter().filter(|other| other.state.landing.is_some()).collect();
        standing::tell_of_landing(draft, ticket, commit, how, &with);
        let along = format!("It landed as part of {}.", ticket.id);
        let own = ticket.state.landing.clone();
        for (each, how) in [(ticket, how)].into_iter().chain(others.iter_mut().map(|other| (other, Some(&*along)))) {
            if let Some(mut worker) = self.resolver_of(each).await?.filter(resolver::is_awaited) {
                resolver::call_off(draft, &mut worker, None, &format!("{} has landed without it.", each.id));
            }
            // A pull request shows that by itself.
            if each.state.landing.is_some() && !standing::has_pull_request(each) {
                reply::say_fixed(draft, each, "landed", ["This has been merged.", "已合并。"]);
            }
            // Whoever builds on a worker for the queue starts from the base too.
            let blank = own.clone().map(|own| Box::new(Landing { offer: own.offer, ..Default::default() }));
            each.state.landing = each.state.landing.take().or(blank);
            standing::mark_landed(draft, each, commit, how);
        }
        Ok(())
    }
}
