//! A Ticket's state machine. [`apply`] is the only writer of a Ticket's life.
//!
//! `transition` says which state follows. This file stops what the old state had under way and starts what the new one
//! needs, so no rule can change the state and forget an effect.

mod event;
#[cfg(test)]
mod tests;
mod transition;

use concierge_ports::inbound::refusal::{Reason, Refusal};
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::life::{Blocker, FinalStep, Life, Step};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::records::watch::Watch;
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::Action;
use concierge_ports::why::{self, Why};

pub use self::event::Event;
use crate::change::draft::Draft;
use crate::change::{outbox, prompts, steps};
use crate::ticket::brief::{self, Background};
use crate::ticket::{run_time, scheduled};

/// What the outbox is doing for a Ticket in some state.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Activity {
    Nothing,
    Worker,
    StepInSlot(Stage),
    StepWithoutSlot(Stage),
    WatchingBase,
}

impl Activity {
    fn of(life: &Life) -> Self {
        match life {
            Life::Running(_) => life.active_stage().map_or(Self::Worker, Self::StepInSlot),
            // Looking at the base spends nothing, so it goes on during a pause.
            Life::Finishing(FinalStep::RedBase(..), _) => Self::WatchingBase,
            _ => life.active_stage().map_or(Self::Nothing, Self::StepWithoutSlot),
        }
    }
}

pub fn require_open(ticket: &Ticket) -> Result<(), Refusal> {
    if ticket.is_open() {
        return Ok(());
    }
    let status = ticket.status();
    let message = why::ticket_closed(&ticket.id, status.why());
    Err(Refusal { ticket_status: Some(status), ..Refusal::new(Reason::ClosedTicket, message) })
}

/// Moves the Ticket on, adds the effects of that to the draft, and saves the Ticket.
///
/// A rule turns down a caller's request before it comes here. An event that the state does not allow is therefore a
/// fault of ours, and fails the whole Change.
pub fn apply(draft: &mut Draft, ticket: &mut Ticket, event: Event) {
    let Some(next) = transition::next(&ticket.life, &event, draft.now) else {
        let name: &str = (&event).into();
        let stage = ticket.life.stage();
        return draft.abort(why::event_not_allowed(&ticket.id, ticket.status().why(), format!("{stage:?}"), name));
    };
    let next = with_clone_first(ticket, next);
    // The brief tells of the rounds so far, so it is composed before the next one is counted.
    let brief = event.background().filter(|_| next.is_working()).map(|background| brief::compose(ticket, background));
    let leaves_slot = ticket.status() == Status::Running && next.status() != Status::Running;
    if leaves_slot {
        run_time::add_run_time(draft, ticket);
    }
    let before = std::mem::replace(&mut ticket.life, next);
    note_holds(draft, ticket, &before);
    keep_records(draft, ticket, &before, &event);

    let old = Activity::of(&before);
    let new = Activity::of(&ticket.life);
    if old != new || event.restarts_step() {
        stop(draft, ticket, old, new);
        start(draft, ticket, new, brief);
    }
    // A Session may be loaded for a Ticket that is not running, since the operator can talk to its worker.
    if leaves_slot || matches!(event, Event::Ended(..) | Event::HostLost { .. }) {
        prompts::stop(draft, ticket, event.stop_manner());
    }
    if matches!(event, Event::Blocked(Blocker::Answer(None))) && ticket.state.checkout.is_some() {
        // This follows the stop in the same lane, and the next brief voids it.
        draft.enqueue(
            prompts::host(draft, ticket),
            prompts::lane(&ticket.id),
            Action::KeepWorkSoFar { ticket: ticket.id.clone() },
        );
    }
    if before != ticket.life {
        steps::wake_goal(draft, ticket);
    }
    if leaves_slot && ticket.is_open() {
        draft.log(LogKind::TicketRequeued, &ticket.id, Why::default());
    }
    draft.save(ticket);
}

/// A revert that the engine began has no clone, and a goal may have lost its own, so each gets one before a worker.
fn with_clone_first(ticket: &Ticket, next: Life) -> Life {
    let has_no_clone = (ticket.state.reverts.is_some() || ticket.state.goal.is_some())
        && ticket.state.checkout.as_ref().is_some_and(|it| !it.is_set_up);
    match next {
        Life::Queued(Step::Work, blockers) if has_no_clone => Life::Queued(Step::Clone, blockers),
        next => next,
    }
}

fn note_holds(draft: &mut Draft, ticket: &mut Ticket, before: &Life) {
    if !ticket.is_open() {
        return;
    }
    let old = before.holds();
    let new = ticket.holds();
    for hold in old.difference(&new) {
        draft.log(LogKind::TicketReleased, &ticket.id, Why::quote(hold));
    }
    for hold in new.difference(&old) {
        draft.log(LogKind::TicketHeld, &ticket.id, Why::quote(hold));
        scheduled::held(ticket, *hold);
    }
}

/// Updates the counters and notes that belong to a round, a reviewer or a step.
fn keep_records(draft: &mut Draft, ticket: &mut Ticket, before: &Life, event: &Event) {
    match event {
        Event::SlotTaken(background) => {
            let host = draft.settings.host.clone();
            let limit = draft.settings.concurrency;
            draft.write(Write::TakeSlot { host, ticket: ticket.id.clone(), round: ticket.rounds + 1, limit });
            draft.log(LogKind::TicketStarted, &ticket.id, Why::default());
            begin_round(draft, ticket, background);
        }
        Event::Restarted(background) => begin_round(draft, ticket, background),
        Event::Blocked(Blocker::Answer(_)) => {
            if let Some(checkout) = &mut ticket.state.checkout {
                checkout.so_far = None;
            }
        }
        Event::Submitted(_) | Event::ReviewerFailed | Event::ReviewAgain => {
            ticket.state.review.reviewers += 1;
            ticket.state.review.model = None;
            ticket.state.errors = 0;
            draft.log(LogKind::ReviewRequested, &ticket.id, Why::default());
        }
        _ => {}
    }
    // A reviewer's errors do not count against the worker.
    if before.submission().is_some() && ticket.life.submission().is_none() {
        ticket.state.errors = 0;
    }
    let awaits_ci = |life: &Life| matches!(life.final_step(), Some(FinalStep::CiDecision(_)));
    if let Some(checkout) = &mut ticket.state.checkout
        && awaits_ci(before)
        && !awaits_ci(&ticket.life)
    {
        checkout.ci.shown.clear();
    }
}

fn begin_round(draft: &Draft, ticket: &mut Ticket, background: &Background) {
    ticket.rounds += 1;
    ticket.started_at = Some(draft.now);
    ticket.host = Some(draft.settings.host.clone());
    ticket.session_id = Some(prompts::session(ticket));
    ticket.state.directory = Some(background.directory.clone());
    ticket.state.review.in_round = ticket.life.is_reviewing().then_some(ticket.state.review.reviewers);
    ticket.state.watch = Watch { probed_at: draft.now, active_at: draft.now, ..Watch::default() };
}

/// Ends the old activity. The other cases need nothing here, because the next effect in the worker's lane replaces what
/// that lane holds.
fn stop(draft: &mut Draft, ticket: &mut Ticket, old: Activity, new: Activity) {
    let host = prompts::host(draft, ticket);
    match (old, new) {
        (Activity::StepWithoutSlot(_) | Activity::WatchingBase, _) => {
            let lane = steps::publish_lane(ticket);
            draft.write(Write::ClearAlert(outbox::stuck_alert(&host, &lane)));
            draft.write(Write::VoidLane { host, lane });
        }
        (Activity::StepInSlot(Stage::Check), Activity::Worker) => {
            draft.write(Write::VoidLane { host, lane: prompts::lane(&ticket.id) });
            // The time of the check does not count as the worker's silence.
            ticket.state.watch.probed_at = draft.now;
        }
        _ => {}
    }
}

fn start(draft: &mut Draft, ticket: &mut Ticket, activity: Activity, brief: Option<String>) {
    let id = ticket.id.clone();
    let round = ticket.rounds;
    match (activity, brief) {
        (Activity::Worker, Some(brief)) => prompts::launch(draft, ticket, brief),
        // A worker that gets its Ticket back from a check is still loaded, and reads the message that sent it back.
        (Activity::Worker, None) | (Activity::Nothing, _) => {}
        (Activity::StepInSlot(stage), _) => {
            prompts::replace_pending(draft, ticket, Action::Step { ticket: id, round, stage })
        }
        (Activity::StepWithoutSlot(stage), _) => {
            steps::without_slot(draft, ticket, Action::Step { ticket: id, round, stage });
        }
        (Activity::WatchingBase, _) => steps::without_slot(draft, ticket, Action::WatchBase { ticket: id }),
    }
}
