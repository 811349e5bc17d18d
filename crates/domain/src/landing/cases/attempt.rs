//! One result's part in a turn: putting it on the base, and all that may hold it back from there.

use std::time::Duration;

use crate::concierge::{Concierge, retrying};
use crate::landing::cases::precedence::{Contest, Precedence};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::checks::CheckPlace;
use concierge_ports::outbound::landings::{Combined, Landings, Sides};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::checkout::{Base, Checkout};
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::landing::{Candidate, Entry, Landing, LandingState};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why;
use serde_json::json;

use crate::change::draft::Draft;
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

/// A result on top of the base, or of the results before it in its batch.
pub struct Layer<'a> {
    pub attempt: &'a Attempt<'a>,
    pub sides: Sides,
    pub candidate: Candidate,
    /// Whether an earlier turn has checked this very commit.
    pub is_checked: bool,
}

/// Stores what is about to be done, so that the next turn can tell whether it was, and no `discard` comes between.
/// Returns false if any of the results may no longer land.
pub async fn may_move(results: &[(&Attempt<'_>, &Candidate)]) -> Result<bool, RepositoryError> {
    let Some(core) = results.first().map(|(attempt, _)| attempt.core) else { return Ok(false) };
    let intended = retrying(|| async {
        let mut draft = core.draft();
        for (place, (attempt, candidate)) in results.iter().enumerate() {
            let mut ticket = core.ticket(&attempt.ticket.id).await?;
            // The operator may have discarded or sent back earlier work during the check.
            let mut carried = Vec::new();
            for each in &attempt.history.carried {
                carried.push(core.ticket(&each.id).await?);
            }
            let is_held = attempt.held_by_earlier_work(&carried).is_some()
                || !matches!(core.precedence(&ticket).await?, Precedence::Free);
            if is_held || !queue::has_turn(&ticket, attempt.turn) {
                return Ok(false);
            }
            // Only the top of a stack has passed the check. Without its recipe, no later turn takes a lower one for checked.
            let recipe = if place + 1 == results.len() { candidate.recipe.clone() } else { String::new() };
            let candidate = Candidate { recipe, ..(*candidate).clone() };
            record::edit(&mut draft, &mut ticket, |landing| landing.candidate = Some(candidate));
            record::edit_entry(&mut draft, &mut ticket, |entry| entry.is_moving = true);
        }
        if core.store().installation().await?.state.paused_at.is_some() {
            return Ok(false);
        }
        core.commit(draft).await.map(|()| true)
    });
    Ok(intended.await?)
}

impl<'a> Attempt<'a> {
    /// How the result came to be on a local base, if it is there already.
    pub async fn found_on_base(&self, sides: &Sides) -> Result<Option<Outcome>, RepositoryError> {
        // An earlier turn may have moved the base, and not lived to say so.
        if let Some(Candidate { commit, from, .. }) = &self.landing.candidate
            && self.git.contains(self.site, &sides.tip, commit).await?
        {
            return Ok(Some(Outcome::Landed { commit: Some(commit.clone()), from: from.clone(), how: None }));
        }
        let is_merged = self.git.is_merged(self.site, sides).await?;
        Ok(is_merged.then(|| Outcome::found_landed(Some(sides.tip.clone()), Some(why::merged_by_hand()))))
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

    pub fn recipe(&self, sides: &Sides) -> String {
        let project = self.site.project;
        let commits = json!([sides.tip, sides.result, sides.dropped]);
        let parts = json!([commits, memory::commands(project), project.land_as, project.pushes()]);
        text::digest(&parts.to_string())
    }

    /// Puts the result on `sides.tip`, or says what comes of its turn instead.
    pub async fn layer(
        &'a self,
        sides: Sides,
        contests: &[Contest],
    ) -> Result<Result<Layer<'a>, Outcome>, RepositoryError> {
        if let Some(outcome) = self.held_by_earlier_work(&self.history.carried).or_else(|| self.held_as_unchecked()) {
            return Ok(Err(outcome));
        }
        if let Some(outcome) = self.held_by_contest(&sides, contests).await? {
            return Ok(Err(outcome));
        }
        let recipe = self.recipe(&sides);
        if let Some(candidate) = self.landing.candidate.clone().filter(|candidate| candidate.recipe == recipe) {
            return Ok(Ok(Layer { attempt: self, sides, candidate, is_checked: true }));
        }
        let is_fresh = |at| self.core.ports.clock.now().since(at) < RED_BASE_REST;
        if self.entry.red_base.as_ref().is_some_and(|(tried, at)| *tried == recipe && is_fresh(*at)) {
            return Ok(Err(Outcome::blocked(why::base_is_red(&sides.branch))));
        }
        let commit = match self.git.combine(self.site, &sides, self.ticket.id.as_str(), &self.title().await?).await? {
            Combined::Commit(commit) => commit,
            Combined::Conflict(files) => return self.clash(&sides, Trouble::Conflict(files)).await.map(Err),
            Combined::NothingNew => return Ok(Err(Outcome::found_landed(Some(sides.tip), Some(why::nothing_new())))),
        };
        if let Some(outcome) = self.held_by_protection(&sides, &commit).await? {
            return Ok(Err(outcome));
        }
        if let Some(outcome) = self.held_by_ci(&sides, &commit).await? {
            return Ok(Err(outcome));
        }
        let candidate = Candidate { commit, recipe, from: Some(sides.tip.clone()) };
        Ok(Ok(Layer { attempt: self, sides, candidate, is_checked: self.site.project.check.is_none() }))
    }

    /// That of the result's first Ticket, since a later one is titled after the changes that were asked for.
    async fn title(&self) -> Result<String, Error> {
        let first =
            self.core.ticket(self.landing.earlier.first().map_or(&self.ticket.id, |first| &first.ticket)).await?;
        let title = self.core.title_for_outside(&self.core.screen().await?, &first.id, &first.title).await?;
        Ok(text::summarize(&title, TITLE_CHARS))
    }

    /// If it landed now, the worker who is settling a conflict in the same files would have to start again.
    async fn held_by_contest(&self, sides: &Sides, contests: &[Contest]) -> Result<Option<Outcome>, RepositoryError> {
        if contests.is_empty() {
            return Ok(None);
        }
        let changed = self.git.changed_files(self.site, sides).await?;
        let first = contests.iter().find(|(_, files)| changed.iter().any(|file| files.contains(file)));
        Ok(first.map(|(id, _)| Outcome::Behind(id.clone())))
    }

    /// A result brings along the ones that it builds on, which `land: auto` must not slip past the operator.
    fn held_by_earlier_work(&self, carried: &[Ticket]) -> Option<Outcome> {
        carried.iter().filter(|each| each.id != self.ticket.id).find_map(|each| {
            let (id, landing) = (&each.id, each.state.landing.as_ref());
            let is_carried = |id: &&TicketId| carried.iter().any(|known| known.id == **id);
            if let Some(worker) = landing.and_then(|it| it.resolver()).filter(|worker| !is_carried(worker)) {
                return Some(Outcome::pending(why::builds_on_resolving(id, worker)));
            }
            // A revision that was sent back lands only as a part of its own result.
            let is_own = self.landing.earlier.iter().any(|revision| revision.ticket == *id);
            if !is_own && landing.is_some_and(|landing| landing.reviser().is_some()) {
                return Some(Outcome::pending(why::waits_for_result(id)));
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

    /// Runs the check on a commit that has this result on top. With `base`, a failure is compared with that commit.
    pub async fn check(
        &self,
        layer: &Layer<'_>,
        tip: &CommitId,
        place: CheckPlace,
        base: Option<&CommitId>,
    ) -> Result<Checked, RepositoryError> {
        // A sparse check tree has to hold the files of every result in the commit, so all of them count as the claim.
        let commit = &layer.candidate.commit;
        let checkout = Checkout {
            base: Some(Base { name: layer.sides.branch.clone(), commit: tip.clone() }),
            ..self.site.checkout.clone()
        };
        let site = CloneSite { checkout: &checkout, claim: Some(commit), ..self.site };
        // The base may have passed long ago, and a service that the tests need may have gone down since.
        let force_recheck = base == Some(tip);
        self.core.check_and_blame(site, CheckRequest { commit, place, base, force_recheck }).await
    }

    /// The last round, and a second look at one result, are not left to what earlier checks have built.
    pub fn place(&self) -> CheckPlace {
        let is_cold =
            self.entry.failed.as_ref() == Some(&self.result) || self.entry.conflicts.failures + 1 >= resolver::FAILURES;
        if is_cold { CheckPlace::EmptiedTree } else { CheckPlace::Tree }
    }

    /// A base that fails by itself goes to no worker. Even a good one fails while a package registry is away.
    pub async fn wait_for_base(&self, sides: &Sides, failure: Option<&Failure>) -> Result<Outcome, RepositoryError> {
        // Once a failure of `setup` has lasted, the base rests like any red one, or it would keep the check tree busy.
        if let Some(failure) = failure.filter(|failure| failure.run.has_setup_failed && !self.entry.is_stuck) {
            return Ok(Outcome::transient_failure(why::setup_fails_on_base(&sides.branch, failure.short())));
        }
        let tried = (self.recipe(sides), self.core.ports.clock.now());
        self.note(|draft, ticket| record::edit_entry(draft, ticket, |entry| entry.red_base = Some(tried.clone())))
            .await?;
        Ok(Outcome::blocked(why::base_is_red(&sides.branch)))
    }

    pub async fn clash(&self, sides: &Sides, trouble: Trouble) -> Result<Outcome, RepositoryError> {
        let news = self.git.new_base_commits(self.site, sides).await?;
        let is_workers_fault = match &self.entry.conflicts.base {
            Some(given) => *given == sides.tip || !self.git.contains(self.site, &sides.result, given).await?,
            None => false,
        };
        Ok(Outcome::Clash(Box::new(Clash { sides: sides.clone(), news, trouble, is_workers_fault })))
    }
}
