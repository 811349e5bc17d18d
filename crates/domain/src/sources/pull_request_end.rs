//! A pull request has ended, and with it the work on it.

use std::time::Duration;

use concierge_ports::records::ids::ThreadKey;
use concierge_ports::records::report::{Report, ReportState};
use concierge_ports::records::ticket::{Origin, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::{Closure, ClosureOutcome};
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::Followers;

use crate::change::draft::Draft;
use crate::landing::standing;
use crate::projects::lineage;
use crate::sources::{instance, muting};
use crate::ticket::ending::{self, TicketEnding};
use crate::ticket::messages::{self, CONCIERGE};
use crate::ticket::reports;

/// Closures are timed to the second.
const PRECISION: Duration = Duration::from_secs(1);

pub fn precedes(closure: &Closure, moment: Timestamp) -> bool {
    closure.at + PRECISION <= moment
}

pub fn apply(draft: &mut Draft, followers: &mut Followers, closure: &Closure) {
    let Closure { thread, outcome, at } = closure;
    let summary = format!("Thread closed: {thread} was {outcome}.");
    let mut is_news = std::mem::take(&mut followers.thread.watched);
    for (ticket, origin) in &mut followers.live {
        // What was asked on a pull request that had ended already is new work.
        if precedes(closure, ticket.state.reply_to.as_ref().map_or(ticket.created_at, |to| to.asked_at)) {
            lineage::leave_pull_request(draft, ticket, &followers.thread.key);
            continue;
        }
        if *origin != Origin::Source && !lineage::pushes_to(ticket, &followers.thread.key) {
            is_news |= tell_onlooker(draft, ticket, &followers.thread.key, closure);
            continue;
        }
        is_news = true;
        draft.log("ticket/thread-closed", &ticket.id, &summary);
        match outcome {
            ClosureOutcome::Merged => {
                let done = Report { state: ReportState::Done, summary: summary.clone(), ..Report::default() };
                let done = reports::record(draft, ticket, done);
                ending::end(draft, ticket, TicketEnding::Merged(&done));
            }
            ClosureOutcome::Closed => {
                ending::end(draft, ticket, TicketEnding::Cancelled { by: None, reason: Some(&summary) })
            }
        }
    }
    if is_news {
        if followers.thread.state.pushed_by.is_some() {
            draft.remember(standing::end_key(&followers.thread.key), outcome.to_string());
        }
        draft.write(Write::ClearAlert(instance::follow_up_alert(&followers.thread.key)));
        muting::withdraw(draft, &followers.thread);
        draft.log("thread/closed", &"".into(), &format!("{} ({outcome})", followers.thread.key));
        draft.write(Write::CloseThread {
            key: followers.thread.key.clone(),
            outcome: *outcome,
            at: *at,
            now: draft.now,
        });
        draft.save_thread(&mut followers.thread);
    }
}

/// A Ticket that only quotes the pull request may have been waiting for this. Returns whether it is news, since each
/// poll reports the end again.
fn tell_onlooker(draft: &mut Draft, ticket: &mut Ticket, thread: &ThreadKey, closure: &Closure) -> bool {
    let end = format!("{thread} {} {}", closure.outcome, closure.at.0);
    let is_news = !ticket.state.ends_told.contains(&end);
    if is_news {
        ticket.state.ends_told.push(end);
        let Closure { thread, outcome, .. } = closure;
        let text = format!("Pull request {thread}, which your task quotes, was {outcome}. Your task goes on.");
        messages::tell(draft, ticket, CONCIERGE, &text);
    }
    is_news
}
