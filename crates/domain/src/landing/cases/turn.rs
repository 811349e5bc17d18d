//! A result's turn in the merge queue: it is attempted, and then its outcome is committed.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why;

use crate::change::ci_change;
use crate::change::draft::Draft;
use crate::concierge::{Concierge, retrying};
use crate::landing::cases::attempt::Attempt;
use crate::landing::outcome::{self, Clash, Outcome};
use crate::landing::{queue, record, resolver};
use crate::projects::ci_hold;

impl Concierge {
    pub(crate) async fn take_turn_to_land(&self, id: &TicketId, turn: u32) -> Result<(), Error> {
        let ticket = self.ticket(id).await?;
        if !queue::has_turn(&ticket, turn) {
            return Ok(());
        }
        let mut carried = Vec::new();
        let outcome = match self.attempt_landing(&ticket, turn, &mut carried).await {
            Ok(outcome) => outcome,
            Err(RepositoryError::Store(why)) => return Err(Error::Unavailable(why)),
            Err(error @ (RepositoryError::Unusable(_) | RepositoryError::Lost(_))) => {
                Outcome::GivenBack { why: why::cannot_land(error.why()), is_stuck: true }
            }
            Err(error) => Outcome::transient_failure(why::landing_failed(error.why())),
        };
        // From here on, each Draft knows them.
        self.known_secrets().await?;
        retrying(|| async {
            let (mut ticket, mut draft) = (self.ticket(id).await?, self.draft());
            if queue::has_turn(&ticket, turn) {
                record::end_turn(&mut draft, &mut ticket);
                self.absorb_turn(&mut draft, &mut ticket, &carried, &outcome).await?;
            }
            self.commit(draft).await
        })
        .await
    }

    async fn attempt_landing(
        &self,
        ticket: &Ticket,
        turn: u32,
        carried: &mut Vec<TicketId>,
    ) -> Result<Outcome, RepositoryError> {
        let Some((landing, entry)) = ticket.state.landing.as_deref().zip(record::entry(ticket)) else {
            return Ok(Outcome::Again);
        };
        let author = self.author_of(ticket).await?;
        let (site, git) = (self.landing_site(&author)?, &*self.ports.landings);
        let result = git.result(site, &landing.offer.commit).await?;
        let history = self.history_of(&author, Some(&result)).await?;
        carried.extend(history.carried.iter().map(|each| each.id.clone()));
        let attempt = Attempt { core: self, git, site, ticket, landing, entry, turn, result, history };
        match &site.checkout.pull_request {
            Some(opened) => attempt.merge_pull_request(opened).await,
            None => attempt.move_base().await,
        }
    }

    async fn absorb_turn(
        &self,
        draft: &mut Draft<'_>,
        ticket: &mut Ticket,
        carried: &[TicketId],
        outcome: &Outcome,
    ) -> Result<(), Error> {
        match outcome {
            Outcome::Landed { commit, how } => {
                self.record_landing(draft, ticket, carried, commit.as_ref(), how.as_ref()).await?
            }
            Outcome::Again => {
                record::edit(draft, ticket, |landing| landing.candidate = None);
                record::edit_entry(draft, ticket, |entry| entry.is_moving = false);
            }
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
        if first.state.landing.as_ref().is_some_and(|landing| landing.rounds >= resolver::ROUNDS) {
            let why = why::resolved_too_often(resolver::ROUNDS, resolver::describe(clash));
            record::give_back(draft, first, &why, true);
            return Ok(());
        }
        let mut worker = resolver::open(draft, first, &self.request_of(first).await?, clash);
        self.carry_on(draft, &mut worker, first).await?;
        resolver::hand_over(draft, first, &mut worker, clash);
        Ok(())
    }
}
