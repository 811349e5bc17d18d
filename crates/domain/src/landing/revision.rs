//! Sending a result back. It cannot land from then on, and the Ticket that revises it takes its record over.

use concierge_ports::records::landing::{Entry, LandingState, ResultState, Revises};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::{Origin, Status, Ticket};
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::landing::{record, resolver};

/// Makes `reviser` the one Ticket that works on the result. `worker` is the one that had it, for a conflict or a revision.
pub fn begin(draft: &mut Draft, holder: &mut Ticket, reviser: &mut Ticket, worker: Option<&mut Ticket>) {
    let Some(landing) = &holder.state.landing else { return };
    // The operator's own request for changes has withdrawn their `land`, so a later reviser does not inherit that.
    let before = worker.as_ref().and_then(|worker| {
        worker.state.revises.as_ref().filter(|it| worker.origin == Origin::Source || it.was == LandingState::Discarded)
    });
    reviser.state.revises = Some(Box::new(Revises {
        ticket: holder.id.clone(),
        revisions: landing.revisions().cloned().collect(),
        workers: landing.workers.iter().chain([&holder.id]).cloned().collect(),
        was: before.map_or(landing.code(), |before| before.was),
        was_ordered: before.is_some_and(|before| before.was_ordered)
            || landing.entry().is_some_and(|entry| entry.is_ordered),
    }));
    draft.save(reviser);
    // The caller closes a Ticket that it reopens.
    if let Some(worker) = worker.filter(|worker| reviser.reopened_from.as_ref() != Some(&worker.id)) {
        resolver::call_off(draft, worker, None, why::sent_back_for_revision(&holder.id));
    }
    draft.log(LogKind::LandingRevising, &holder.id, Why::quote(&reviser.id));
    record::edit(draft, holder, |landing| landing.workers.push(reviser.id.clone()));
    record::enter(draft, holder, ResultState::BeingRevised(reviser.id.clone()));
}

/// Settles what becomes of the result once its reviser has ended.
pub fn follow(draft: &mut Draft, holder: &mut Ticket, reviser: &Ticket) {
    if reviser.state.landing.is_some() {
        return record::enter(draft, holder, ResultState::Revised(reviser.id.clone()));
    }
    // A Ticket that reopens it takes its place, unless that could not start from its commits.
    let is_awaited = resolver::is_awaited(reviser) && reviser.state.reopened_as.is_none();
    let Some(revises) = reviser.state.revises.as_ref().filter(|_| !is_awaited) else { return };
    let has_finished = reviser.state.checkout.as_ref().is_some_and(|checkout| checkout.is_all_collected);
    let was_queued = revises.was == LandingState::Landing && reviser.status() == Status::Done && has_finished;
    if reviser.state.is_given_up || revises.was == LandingState::Discarded {
        record::discard(draft, holder, &Why::default());
    } else if was_queued && reviser.origin == Origin::Source && record::has_pull_request(holder) {
        // A remark on a pull request need not ask for a change, and the forge's own rules hold back one that does.
        draft.log(LogKind::LandingQueued, &holder.id, Why::quote(&reviser.id));
        record::enter(
            draft,
            holder,
            ResultState::Queued(Entry { is_ordered: revises.was_ordered, ..Entry::default() }),
        );
    } else if has_finished {
        record::give_back(
            draft,
            holder,
            &why::revision_made_no_commit(&reviser.id),
            was_queued || reviser.state.lands_when_done,
        );
    } else {
        record::give_back(draft, holder, &why::revision_given_up(&reviser.id), false);
    }
}

/// The operator has asked for changes too, so the result does not go back into the queue as it is.
pub fn withdraw_order(reviser: &mut Ticket) {
    if let Some(revises) = reviser.state.revises.as_mut().filter(|revises| revises.was == LandingState::Landing) {
        (revises.was, revises.was_ordered) = (LandingState::Waiting, false);
    }
}
