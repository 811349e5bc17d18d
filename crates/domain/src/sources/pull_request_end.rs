//! A pull request has ended. What was asked on it ends too, unless it is a change that the base can still get.

use std::time::Duration;

use concierge_ports::records::checkout::{Checkout, Stage};
use concierge_ports::records::ids::ThreadKey;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::report::{Report, ReportState};
use concierge_ports::records::ticket::{Origin, Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::{Closure, ClosureOutcome, Thread};
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::Followers;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::landing::record;
use crate::projects::lineage;
use crate::sources::{instance, muting};
use crate::ticket::ending::{self, TicketEnding};
use crate::ticket::messages;
use crate::ticket::reports;

/// Closures are timed to the second.
const PRECISION: Duration = Duration::from_secs(1);

pub fn precedes(closure: &Closure, moment: Timestamp) -> bool {
    closure.at + PRECISION <= moment
}

pub fn apply(draft: &mut Draft, followers: &mut Followers, closure: &Closure) {
    let Closure { thread, outcome, at } = closure;
    let reason = match outcome {
        ClosureOutcome::Merged => why::thread_was_merged(thread),
        ClosureOutcome::Closed => why::thread_was_closed(thread),
    };
    let mut is_news = std::mem::take(&mut followers.thread.watched);
    let was_merged = *outcome == ClosureOutcome::Merged;
    for (ticket, origin) in &mut followers.live {
        // A clone that is being made would come back with the old base. The next poll reports the end again.
        if was_merged && is_cloning_theirs(ticket) {
            continue;
        }
        // What was asked on a pull request that had ended already is new work.
        if precedes(closure, ticket.state.reply_to.as_ref().map_or(ticket.created_at, |to| to.asked_at)) {
            lineage::leave_pull_request(draft, ticket, &followers.thread, was_merged);
            continue;
        }
        if *origin != Origin::Source && !lineage::pushes_to(ticket, &followers.thread.key) {
            is_news |= tell_quoting_ticket(draft, ticket, &followers.thread.key, closure);
            continue;
        }
        if was_merged && ticket.state.checkout.as_ref().is_some_and(outlives_merge) && ticket.state.resolves.is_none() {
            is_news |= continue_after_merge(draft, ticket, &followers.thread, closure);
            continue;
        }
        is_news = true;
        draft.log(LogKind::TicketThreadClosed, &ticket.id, &reason);
        match outcome {
            ClosureOutcome::Merged => {
                let done = Report { state: ReportState::Done, summary: reason.english(), ..Report::default() };
                let done = reports::record(draft, ticket, done);
                ending::end(draft, ticket, TicketEnding::Merged(&done));
            }
            ClosureOutcome::Closed => {
                ending::end(draft, ticket, TicketEnding::Cancelled { by: None, reason: Some(reason.clone()) })
            }
        }
    }
    if is_news {
        if followers.thread.state.pushed_by.is_some() {
            draft.remember(record::end_key(&followers.thread.key), outcome.to_string());
        }
        draft.write(Write::ClearAlert(instance::follow_up_alert(&followers.thread.key)));
        muting::clear_alert(draft, &followers.thread);
        draft.log_general(LogKind::ThreadClosed, why::with_remark(&followers.thread.key, outcome));
        draft.write(Write::CloseThread {
            key: followers.thread.key.clone(),
            outcome: *outcome,
            at: *at,
            now: draft.now,
        });
        draft.save_thread(&mut followers.thread);
    }
}

fn is_cloning_theirs(ticket: &Ticket) -> bool {
    let is_theirs = ticket.state.checkout.as_ref().is_some_and(|it| it.theirs.is_some() && it.base.is_none());
    is_theirs && ticket.status() == Status::Running
}

/// A merge leaves nothing to do for a review of the pull request, or for a merge of the base into it.
fn outlives_merge(checkout: &Checkout) -> bool {
    !checkout.merges_base && checkout.theirs.as_ref().is_none_or(|theirs| !theirs.is_review)
}

/// Returns whether the end is news to the Ticket, since each poll reports it again.
fn note_end(ticket: &mut Ticket, thread: &ThreadKey, closure: &Closure) -> bool {
    let end = format!("{thread} {} {}", closure.outcome, closure.at.0);
    let is_news = !ticket.state.ends_told.contains(&end);
    ticket.state.ends_told.extend(is_news.then_some(end));
    is_news
}

fn continue_after_merge(draft: &mut Draft, ticket: &mut Ticket, ended: &Thread, closure: &Closure) -> bool {
    if !note_end(ticket, &ended.key, closure) {
        return false;
    }
    lineage::leave_pull_request(draft, ticket, ended, true);
    // A message would end the check or the review of work that is finished.
    if ticket.life.stage() < Some(Stage::Check) {
        let text = why::own_pull_request_merged(&closure.thread);
        messages::tell(draft, ticket, &text);
    }
    draft.save(ticket);
    true
}

/// Tells a Ticket that only quotes the pull request of its end, for which it may be waiting. Returns whether that is
/// news to it.
fn tell_quoting_ticket(draft: &mut Draft, ticket: &mut Ticket, thread: &ThreadKey, closure: &Closure) -> bool {
    let is_news = note_end(ticket, thread, closure);
    if is_news {
        let Closure { thread, outcome, .. } = closure;
        let text = why::quoted_pull_request_ended(thread, outcome);
        messages::tell(draft, ticket, &text);
    }
    is_news
}
