//! Putting a result on the newest base, checking that, and moving a local base to it.

use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::checks::CheckPlace;
use concierge_ports::outbound::landings::{Advance, Combined, Landings, Sides};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::checkout::{Base, Checkout};
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::landing::{Candidate, Entry, Landing, LandingState};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why;
use serde_json::json;

use crate::change::draft::Draft;
use crate::concierge::Concierge;
use crate::landing::outcome::{Clash, Outcome, Trouble};
use crate::landing::{queue, record, resolver};
use crate::projects::cases::check::{CheckRequest, Checked};
use crate::projects::cases::history::History;
use crate::projects::claim_outcome::Failure;
use crate::projects::{ci_hold, memory, offer};
use crate::text;

/// The cause of a red base may lie outside the repository, so one that has not moved is tried again after this.
const RED_BASE_REST: Duration = Duration::from_mins(30);
const TITLE_CHARS: usize = 100;

/// One turn of one result.
pub struct Attempt<'a> {
    pub core: &'a Concierge,
    pub git: &'a dyn Landings,
    /// That of the Ticket whose commit is on offer.
    pub site: CloneSite<'a>,
    pub ticket: &'a Ticket,
    /// As it was when the turn began.
    pub landing: &'a Landing,
    pub entry: &'a Entry,
    pub turn: u32,
    pub result: CommitId,
    pub history: History,
}

impl Attempt<'_> {
    pub async fn move_base(&self) -> Result<Outcome, RepositoryError> {
        let sides = self.sides(record::base_name(self.ticket)).await?;
        // An earlier turn may have moved it, and not lived to say so.
        if let Some(Candidate { commit, .. }) = &self.landing.candidate
            && self.git.contains(self.site, &sides.tip, commit).await?
        {
            return Ok(Outcome::Landed { commit: Some(commit.clone()), how: None });
        }
        if self.git.is_merged(self.site, &sides).await? {
            return Ok(Outcome::Landed { commit: Some(sides.tip), how: Some(why::merged_by_hand()) });
        }
        let candidate = match self.candidate(&sides).await? {
            Ok(candidate) => candidate,
            Err(outcome) => return Ok(outcome),
        };
        if !self.may_move(&candidate).await? {
            return Ok(Outcome::Again);
        }
        Ok(match self.git.advance(self.site, &sides, &candidate.commit).await? {
            Advance::Done => Outcome::Landed { commit: Some(candidate.commit), how: None },
            Advance::Stale => Outcome::Again,
            Advance::Refused(why) => Outcome::blocked(why),
        })
    }

    pub async fn sides(&self, branch: &str) -> Result<Sides, RepositoryError> {
        let base = Base { name: branch.into(), commit: self.git.tip(self.site, branch).await? };
        self.history.sides(self.git, self.site, base, self.result.clone()).await
    }

    /// Changes the record, unless the turn has been taken away. Returns whether it has.
    pub async fn note(&self, change: impl Fn(&mut Draft, &mut Ticket)) -> Result<bool, RepositoryError> {
        let noted = self.core.change_ticket(&self.ticket.id, |draft, ticket| {
            let has_turn = queue::has_turn(ticket, self.turn);
            if has_turn {
                change(draft, ticket);
            }
            Ok(has_turn)
        });
        Ok(noted.await?.1)
    }

    /// Stores what is about to be done, so that the next turn can tell whether it was, and no `discard` comes between.
    pub async fn may_move(&self, candidate: &Candidate) -> Result<bool, RepositoryError> {
        let installation = self.core.store().installation().await.map_err(Error::from)?;
        // The operator may have discarded one of them during the check.
        let mut carried = Vec::new();
        for each in &self.history.carried {
            carried.push(self.core.ticket(&each.id).await?);
        }
        if self.held_by_earlier_work(&carried).is_some() {
            return Ok(false);
        }
        let intend = |draft: &mut Draft, ticket: &mut Ticket| {
            record::edit(draft, ticket, |landing| landing.candidate = Some(candidate.clone()));
            record::edit_entry(draft, ticket, |entry| entry.is_moving = true);
        };
        Ok(installation.state.paused_at.is_none() && self.note(intend).await?)
    }

    pub fn recipe(&self, sides: &Sides) -> String {
        let project = self.site.project;
        let commits = json!([sides.tip, sides.result, sides.dropped]);
        let parts = json!([commits, memory::commands(project), project.land_as, project.pushes()]);
        text::digest(&parts.to_string())
    }

    /// The result on top of the base, once that has passed the check. Or else what comes of the turn.
    pub async fn candidate(&self, sides: &Sides) -> Result<Result<Candidate, Outcome>, RepositoryError> {
        if let Some(outcome) = self.held_by_earlier_work(&self.history.carried).or_else(|| self.held_as_unchecked()) {
            return Ok(Err(outcome));
        }
        let recipe = self.recipe(sides);
        if let Some(candidate) = self.landing.candidate.clone().filter(|candidate| candidate.recipe == recipe) {
            return Ok(Ok(candidate));
        }
        let is_fresh = |at| self.core.ports.clock.now().since(at) < RED_BASE_REST;
        if self.entry.red_base.as_ref().is_some_and(|(tried, at)| *tried == recipe && is_fresh(*at)) {
            return Ok(Err(Outcome::blocked(why::base_is_red(&sides.branch))));
        }
        let (id, secrets) = (&self.ticket.id, self.core.screen().await?);
        let title = text::summarize(&self.core.title_for_outside(&secrets, id, &self.ticket.title).await?, TITLE_CHARS);
        let commit = match self.git.combine(self.site, sides, id.as_str(), &title).await? {
            Combined::Commit(commit) => commit,
            Combined::Conflict(files) => return self.clash(sides, Trouble::Conflict(files)).await.map(Err),
            Combined::NothingNew => {
                return Ok(Err(Outcome::Landed { commit: Some(sides.tip.clone()), how: Some(why::nothing_new()) }));
            }
        };
        if let Some(outcome) = self.held_by_protection(sides, &commit).await? {
            return Ok(Err(outcome));
        }
        if let Some(outcome) = self.held_by_ci(sides, &commit).await? {
            return Ok(Err(outcome));
        }
        Ok(self.check(sides, &commit).await?.map_or(Ok(Candidate { commit, recipe }), Err))
    }

    /// A result brings along the ones that it builds on, which `land: auto` must not slip past the operator.
    fn held_by_earlier_work(&self, carried: &[Ticket]) -> Option<Outcome> {
        carried.iter().filter(|each| each.id != self.ticket.id).find_map(|each| {
            let (id, landing) = (&each.id, each.state.landing.as_ref());
            let is_carried = |id: &&TicketId| carried.iter().any(|known| known.id == **id);
            if let Some(worker) = landing.and_then(|it| it.resolver()).filter(|worker| !is_carried(worker)) {
                return Some(Outcome::pending(why::builds_on_resolving(id, worker)));
            }
            let why = why::brings_discarded(id);
            // One that was reopened has passed the operator's word on to its successor.
            let is_given_up = each.state.is_given_up && each.state.reopened_as.is_none();
            let is_discarded = landing.map_or(is_given_up, |landing| landing.code() == LandingState::Discarded);
            let is_overruled = self.entry.is_ordered && landing.is_none_or(|it| it.since <= self.landing.since);
            (is_discarded && !is_overruled).then_some(Outcome::GivenBack { why, is_stuck: true })
        })
    }

    /// The project may have lost its check since the result entered the queue.
    fn held_as_unchecked(&self) -> Option<Outcome> {
        let is_judged = self.site.project.check.is_some() || self.site.checkout.needs_approval;
        let is_ordered = self.entry.is_ordered || self.ticket.state.lands_when_done;
        (!is_judged && !is_ordered).then(|| Outcome::GivenBack { why: why::unchecked_result(), is_stuck: true })
    }

    /// Against the newest base a result may change more than against its own, as when it undoes an earlier one.
    async fn held_by_protection(&self, sides: &Sides, commit: &CommitId) -> Result<Option<Outcome>, RepositoryError> {
        if self.entry.is_ordered {
            return Ok(None);
        }
        let base = Some(Base { name: sides.branch.clone(), commit: sides.tip.clone() });
        let checkout = Checkout { base, ..self.site.checkout.clone() };
        let site = CloneSite { checkout: &checkout, ..self.site };
        let protected = self.core.ports.checks.protected(site, commit).await?;
        Ok(offer::protection(&protected).map(|why| Outcome::GivenBack { why, is_stuck: true }))
    }

    /// A merge can make CI definitions that no branch has had. Even `land` counts only for those that were shown.
    async fn held_by_ci(&self, sides: &Sides, commit: &CommitId) -> Result<Option<Outcome>, RepositoryError> {
        if !self.site.project.push && self.site.checkout.pull_request.is_none() {
            return Ok(None);
        }
        let tickets = self.history.carried.iter().chain([self.ticket]);
        let checkouts: Vec<_> = tickets.filter_map(|ticket| ticket.state.checkout.as_ref()).collect();
        let versions = ci_hold::unaccepted(self.git.new_versions(self.site, sides, commit).await?, &checkouts);
        Ok((!versions.is_empty()).then_some(Outcome::ChangesCi { versions, commit: commit.clone() }))
    }

    /// What stands in the way of that commit, if anything.
    async fn check(&self, sides: &Sides, commit: &CommitId) -> Result<Option<Outcome>, RepositoryError> {
        if self.site.project.check.is_none() {
            return Ok(None);
        }
        // The last round, and a second look at one result, are not left to what earlier checks have built.
        let is_cold = self.entry.failed.as_ref() == Some(&sides.result) || self.landing.rounds >= resolver::ROUNDS;
        let place = if is_cold { CheckPlace::EmptiedTree } else { CheckPlace::Tree };
        let request = CheckRequest { commit, place, base: Some(&sides.tip), force_recheck: true };
        let trouble = match self.core.check_and_blame(self.site, request).await? {
            Checked::Passed(_) => return Ok(None),
            Checked::RedBase { of_base, .. } => return self.wait_for_base(sides, of_base.as_deref()).await.map(Some),
            Checked::Rewrote(files) => Trouble::Rewrites(files),
            Checked::Failed(failure) => Trouble::Fails(Box::new(failure)),
        };
        self.clash(sides, trouble).await.map(Some)
    }

    /// A base that fails by itself goes to no worker. Even a good one fails while a package registry is away.
    async fn wait_for_base(&self, sides: &Sides, failure: Option<&Failure>) -> Result<Outcome, RepositoryError> {
        // Once a failure of `setup` has lasted, the base rests like any red one, or it would keep the check tree busy.
        if let Some(failure) = failure.filter(|failure| failure.run.has_setup_failed && !self.entry.is_stuck) {
            return Ok(Outcome::transient_failure(why::setup_fails_on_base(&sides.branch, failure.short())));
        }
        let tried = (self.recipe(sides), self.core.ports.clock.now());
        self.note(|draft, ticket| record::edit_entry(draft, ticket, |entry| entry.red_base = Some(tried.clone())))
            .await?;
        Ok(Outcome::blocked(why::base_is_red(&sides.branch)))
    }

    async fn clash(&self, sides: &Sides, trouble: Trouble) -> Result<Outcome, RepositoryError> {
        let news = self.git.new_base_commits(self.site, sides).await?;
        Ok(Outcome::Clash(Box::new(Clash { sides: sides.clone(), news, trouble })))
    }
}
