//! How each Ticket that works for a goal stands, and what the goal passes on to it.

use concierge_ports::inbound::views::state::State;
use concierge_ports::records::goal::{FiledStep, StepState};
use concierge_ports::records::router::RouterId;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::why::Why;

use crate::change::draft::Draft;
use crate::change::{result, steps};
use crate::landing::{record, resolver};
use crate::ticket::ending::{self, TicketEnding};
use crate::ticket::{goal, holds, outside, state};

const WHY_CHARS: usize = 200;

/// The latest attempt at a step, and any Ticket that is revising its result or bringing that up to date.
pub struct Member {
    pub ticket: Ticket,
    pub helper: Option<Ticket>,
}

impl Member {
    pub fn state(&self) -> StepState {
        let ticket = &self.ticket;
        let needs_operator =
            ticket.needs.is_some() || self.helper.as_ref().is_some_and(|helper| helper.needs.is_some());
        match state::name(ticket) {
            _ if goal::is_skipped(ticket) => StepState::Skipped,
            State::Failed | State::Cancelled | State::Discarded | State::Reverted => StepState::Failed,
            State::Done | State::Landed => StepState::Done,
            State::ReadyToLand | State::Landing if !goal::is_step(ticket) => StepState::Done,
            _ if needs_operator => StepState::NeedsOperator,
            State::ReadyToLand | State::Landing => StepState::Landing,
            State::Queued => StepState::Queued,
            State::Held if ticket.has(Hold::Dependency) => StepState::Waiting,
            State::Held => StepState::Held,
            _ => StepState::Working,
        }
    }

    /// Brings the goal's note of the step up to date.
    pub fn note_in(&self, draft: &Draft, step: &mut FiledStep) {
        let ticket = &self.ticket;
        let of_result = ticket.state.landing.as_ref().and_then(|landing| landing.why());
        let why = ticket.life.failure().or(of_result).cloned().or_else(|| state::held_because(ticket));
        step.ticket = ticket.id.clone();
        step.state = self.state();
        step.why = why
            .filter(|_| step.state <= StepState::NeedsOperator || step.state == StepState::Held)
            .map(|why| draft.storable_line(&why, WHY_CHARS));
        step.has_commit = result::has_landed(ticket);
    }

    /// Passes the goal's pause and its priority on.
    pub fn follow(&mut self, draft: &mut Draft, whole: &Ticket) {
        for ticket in [&mut self.ticket].into_iter().chain(&mut self.helper).filter(|ticket| ticket.is_open()) {
            let was_paused = ticket.state.part_of.as_ref().is_some_and(|part| part.is_paused_with_goal);
            let is_newly_excused = whole.state.excused_from_pause > ticket.state.excused_from_pause;
            if goal::is_stopped(whole) {
                // The operator may resume a single step of a paused goal.
                if !was_paused {
                    holds::pause_with_goal(draft, ticket);
                }
            } else if let Some(part) = ticket.state.part_of.as_mut().filter(|_| was_paused || is_newly_excused) {
                part.is_paused_with_goal = false;
                ticket.state.excused_from_pause = ticket.state.excused_from_pause.max(whole.state.excused_from_pause);
                holds::lift(draft, ticket, Hold::Paused);
                draft.save_quietly(ticket);
            }
            // A worker for the merge queue always goes first.
            if ticket.priority != whole.priority && ticket.state.resolves.is_none() {
                ticket.priority = whole.priority;
                draft.save_quietly(ticket);
            }
        }
    }

    /// Nobody is told of a step's end, so the work that it suggests is listed with its goal's result instead.
    pub fn pass_follow_ups(&mut self, draft: &mut Draft, whole: &mut Ticket) {
        if self.state() != StepState::Done || outside::is_outside(&self.ticket) && !outside::is_outside(whole) {
            return;
        }
        let unfiled: Vec<_> = self.ticket.state.follow_ups.extract_if(.., |each| each.filed_as.is_none()).collect();
        if unfiled.is_empty() {
            return;
        }
        for suggested in unfiled {
            if whole.state.follow_ups.iter().all(|known| known.text != suggested.text) {
                whole.state.follow_ups.push(suggested);
            }
        }
        draft.save_quietly(&mut self.ticket);
        draft.save_quietly(whole);
    }

    /// Ends its work, and keeps its result from landing. One that the base is being moved to lands all the same.
    pub fn stop(&mut self, draft: &mut Draft, by: Option<&RouterId>, reason: &Why) {
        if record::is_moving(&self.ticket) {
            return;
        }
        if let Some(helper) = &mut self.helper {
            resolver::call_off(draft, helper, by, reason.clone());
        }
        if self.ticket.is_open() {
            ending::end(draft, &mut self.ticket, TicketEnding::Cancelled { by, reason: Some(reason.clone()) });
        } else if record::is_unlanded(&self.ticket) {
            record::discard(draft, &mut self.ticket, reason);
        }
    }

    /// As `stop`, and the steps that come after it no longer wait for it.
    pub fn skip(&mut self, draft: &mut Draft, by: Option<&RouterId>, reason: &Why) {
        self.stop(draft, by, reason);
        if let Some(part) = &mut self.ticket.state.part_of {
            part.is_skipped = true;
        }
        steps::wake_dependents(draft, &self.ticket);
        draft.save(&mut self.ticket);
    }
}
