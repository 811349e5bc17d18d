//! A result's turn in the merge queue: it is attempted, and then its outcome is committed.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Ticket;

use crate::change::draft::Draft;
use crate::concierge::{Concierge, retrying};
use crate::landing::cases::attempt::Attempt;
use crate::landing::outcome::{self, Clash, Outcome};
use crate::landing::{queue, resolver, standing};
use crate::projects::cases::history::Halt;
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
            Err(Halt::Store(error)) => return Err(error),
            Err(Halt::Repository(error @ (RepositoryError::Unusable(_) | RepositoryError::Lost(_)))) => {
                Outcome::GivenBack { why: format!("It cannot land: {error}."), needs_operator: true }
            }
            Err(Halt::Repository(error)) => Outcome::transient_failure(format!("Landing it failed: {error}.")),
        };
        // From here on, each Draft knows them.
        self.known_secrets().await?;
        retrying(|| async {
            let (mut ticket, mut draft) = (self.ticket(id).await?, self.draft());
            if queue::has_turn(&ticket, turn) {
                standing::end_turn(&mut draft, &mut ticket);
                self.absorb_turn(&mut draft, &mut ticket, &carried, &outcome).await?;
            }
            self.commit(draft).await
        })
        .await
    }

    async fn attempt_landing(&self, ticket: &Ticket, turn: u32, carried: &mut Vec<TicketId>) -> Result<Outcome, Halt> {
        let Some(landing) = ticket.state.landing.as_deref() else { return Ok(Outcome::Again) };
        let author = self.author_of(ticket).await?;
        let (site, git) = (self.landing_site(&author)?, &*self.ports.landings);
        let result = git.result(site, &landing.offer.commit).await?;
        let history = self.history_of(&author, Some(&result)).await?;
        carried.extend(history.carried.iter().map(|each| each.id.clone()));
        let attempt = Attempt { core: self, git, site, ticket, landing, turn, result, history };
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
                self.record_landing(draft, ticket, carried, commit.as_deref(), *how).await?
            }
            Outcome::Again => standing::edit(draft, ticket, |landing| {
                (landing.candidate, landing.is_moving) = (None, false);
            }),
            Outcome::Delayed(obstacle) => outcome::delay(draft, ticket, obstacle),
            Outcome::Clash(clash) => self.give_to_worker(draft, ticket, clash).await?,
            Outcome::GivenBack { why, needs_operator } => standing::give_back(draft, ticket, why, *needs_operator),
            Outcome::ChangesCi { versions, commit } => {
                ci_hold::show(ticket, versions);
                standing::give_back(draft, ticket, &ci_hold::why_not_landed(versions, commit), true);
            }
            Outcome::Closed => {
                standing::tell_of_wait(draft, ticket, outcome::CLOSED_THERE, "It counts as discarded.");
                standing::discard(draft, ticket, Some(outcome::CLOSED_THERE));
            }
        }
        Ok(())
    }

    async fn give_to_worker(&self, draft: &mut Draft<'_>, first: &mut Ticket, clash: &Clash) -> Result<(), Error> {
        if first.state.landing.as_ref().is_some_and(|landing| landing.rounds >= resolver::ROUNDS) {
            let why = format!("A worker has had it {} times. {}", resolver::ROUNDS, resolver::describe(clash));
            standing::give_back(draft, first, &why, true);
            return Ok(());
        }
        let mut worker = resolver::open(draft, first, &self.request_of(first).await?, clash);
        self.carry_on(draft, &mut worker, first).await?;
        resolver::hand_over(draft, first, &mut worker, clash);
        Ok(())
    }
}
