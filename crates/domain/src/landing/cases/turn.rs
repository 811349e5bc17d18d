//! A turn in the merge queue: the results that share it are attempted, and then the outcome of each is committed.

use crate::change::{ci_change, prompts};
use crate::landing::cases::batch;
use crate::landing::cases::precedence::Precedence;
use crate::projects::{ci_hold, trust};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::repositories::{RepositoryError, Trust};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::{Behind, LandingState};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::concierge::{Concierge, retrying};
use crate::landing::cases::attempt::Attempt;
use crate::landing::outcome::{self, Clash, Outcome};
use crate::landing::{queue, record, resolver};

/// The most results that are checked together.
const BATCH: usize = 20;

/// A result that has a share in the turn.
struct Member {
    ticket: Ticket,
    /// The Ticket that made its newest revision.
    author: Ticket,
}

impl Member {
    fn turn(&self) -> u32 {
        self.ticket.state.landing.as_ref().map_or(0, |landing| landing.turns)
    }
}

impl Concierge {
    pub(crate) async fn take_turn_to_land(&self, id: &TicketId, turn: u32) -> Result<(), Error> {
        let members = retrying(|| self.gather_batch(id, turn)).await?;
        let (mut attempts, mut settled) = (Vec::new(), Vec::new());
        for member in &members {
            match self.attempt_of(member).await {
                Ok(attempt) => attempts.push(attempt),
                Err(error) => settled.push((&member.ticket.id, member.turn(), Vec::new(), Outcome::of_error(&error)?)),
            }
        }
        let (outcomes, ended) = match &attempts[..] {
            [only] if let Some(opened) = &only.site.checkout.pull_request => {
                match only.merge_pull_request(opened).await {
                    Ok(outcome) => (vec![Some(outcome)], Ok(())),
                    Err(error) => (vec![None], Err(error)),
                }
            }
            attempts => batch::land(attempts).await,
        };
        for (attempt, outcome) in attempts.iter().zip(outcomes) {
            let outcome = match (outcome, &ended) {
                (Some(outcome), _) => outcome,
                (None, Ok(())) => Outcome::Again,
                (None, Err(error)) => Outcome::of_error(error)?,
            };
            let carried = attempt.history.carried.iter().map(|each| each.id.clone()).collect();
            settled.push((&attempt.ticket.id, attempt.turn, carried, outcome));
        }
        // From here on, each Draft knows them.
        self.known_secrets().await?;
        // The end of the first result's turn ends this job, so that comes last.
        settled.sort_by_key(|(member, ..)| *member == id);
        for (id, turn, carried, outcome) in &settled {
            retrying(|| async {
                let (mut ticket, mut draft) = (self.ticket(id).await?, self.draft());
                if queue::has_turn(&ticket, *turn) {
                    record::end_turn(&mut draft, &mut ticket);
                    self.absorb_turn(&mut draft, &mut ticket, carried, outcome).await?;
                }
                self.commit(draft).await
            })
            .await?;
        }
        Ok(())
    }

    /// The result that has the turn, and the ready ones that can be checked with it. None if it has lost the turn.
    async fn gather_batch(&self, id: &TicketId, turn: u32) -> Result<Vec<Member>, Error> {
        let ticket = self.ticket(id).await?;
        if !queue::has_turn(&ticket, turn) {
            return Ok(Vec::new());
        }
        let first = Member { author: self.author_of(&ticket).await?, ticket };
        // A batch runs in one sandbox, so no result's code may get more there than it had in its own check.
        let sandbox = |author: &Ticket| (trust::of(author), prompts::permission(&self.settings, author));
        let own = sandbox(&first.author);
        if !queue::suits_batch(&self.settings, &first.ticket) || own.0 == Trust::Granted {
            return Ok(vec![first]);
        }
        let mut queued = self.store().tickets(TicketQuery::Landing(LandingState::Landing), u32::MAX).await?;
        queued.retain(|other| {
            other.id != *id && queue::is_same_queue(&first.ticket, other) && queue::suits_batch(&self.settings, other)
        });
        queued.retain(|other| record::base_name(other) == record::base_name(&first.ticket));
        queue::sort(&mut queued);
        let (mut members, mut draft) = (vec![first], self.draft());
        for mut ticket in queued {
            let author = self.author_of(&ticket).await?;
            if sandbox(&author) == own && matches!(self.precedence(&ticket).await?, Precedence::Free) {
                queue::join_batch(&mut draft, &mut ticket, id);
                members.push(Member { ticket, author });
            }
            if members.len() == BATCH {
                break;
            }
        }
        self.commit(draft).await.map(|()| members)
    }

    async fn attempt_of<'a>(
        &'a self,
        member @ Member { ticket, author }: &'a Member,
    ) -> Result<Attempt<'a>, RepositoryError> {
        let queued = ticket.state.landing.as_deref().zip(record::entry(ticket));
        let (landing, entry) = queued.ok_or_else(|| RepositoryError::Failed(why::queued_again()))?;
        let (site, git) = (self.landing_site(author)?, &*self.ports.landings);
        let result = git.result(site, &landing.offer.commit).await?;
        let history = self.history_of(author, Some(&result)).await?;
        Ok(Attempt { core: self, git, site, ticket, landing, entry, turn: member.turn(), result, history })
    }

    async fn absorb_turn(
        &self,
        draft: &mut Draft<'_>,
        ticket: &mut Ticket,
        carried: &[TicketId],
        outcome: &Outcome,
    ) -> Result<(), Error> {
        match outcome {
            Outcome::Landed { commit, from, how } => {
                self.record_landing(draft, ticket, carried, commit.as_ref(), from.as_ref(), how.as_ref()).await?
            }
            Outcome::Again => {
                record::edit(draft, ticket, |landing| landing.candidate = None);
                record::edit_entry(draft, ticket, |entry| entry.is_moving = false);
            }
            Outcome::Alone => {
                record::edit_entry(draft, ticket, |entry| (entry.goes_alone, entry.is_moving) = (true, false))
            }
            Outcome::Behind(first) => {
                record::edit_entry(draft, ticket, |entry| {
                    (entry.is_moving, entry.delay, entry.is_stuck) = (false, None, false)
                });
                queue::put_behind(draft, ticket, Some(Behind::Conflict(first.clone())), false);
            }
            Outcome::NewBase(branch) => record::move_to(draft, ticket, branch),
            Outcome::Delayed(obstacle) => outcome::delay(draft, ticket, obstacle),
            Outcome::Clash(clash) => self.give_to_worker(draft, ticket, clash).await?,
            Outcome::GivenBack { why, is_stuck } => record::give_back(draft, ticket, why, *is_stuck),
            Outcome::ChangesCi { versions, commit } => {
                ci_hold::show(ticket, versions);
                record::give_back(draft, ticket, &why::brings_ci_definitions(ci_change::names(versions), commit), true);
            }
            Outcome::Closed => {
                record::tell_of_wait(draft, ticket, &why::pull_request_closed(), "It counts as discarded.");
                record::discard(draft, ticket, &why::pull_request_closed());
            }
        }
        Ok(())
    }

    async fn give_to_worker(&self, draft: &mut Draft<'_>, first: &mut Ticket, clash: &Clash) -> Result<(), Error> {
        if let Some(why) = first.state.landing.as_ref().and_then(|landing| resolver::why_exhausted(landing, clash)) {
            record::give_back(draft, first, &why, true);
            return Ok(());
        }
        let mut worker = resolver::open(draft, first, &self.task_of(first).await?, clash);
        self.carry_on(draft, &mut worker, first).await?;
        resolver::hand_over(draft, first, &mut worker, clash);
        Ok(())
    }
}
