//! What the merge queue is doing with a result, or what the result waits for.

use std::collections::BTreeMap;

use concierge_ports::inbound::views::landing::LandingView;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::Entry;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::why::{self, Why};

use crate::landing::record;
use crate::text::redactor::Redactor;

const ACTIVITY_CHARS: usize = 1_500;

pub struct Activity {
    /// The first is 1.
    pub place: usize,
    pub why: Why,
    /// Whether the worker that it was given to has ended.
    pub has_lost_worker: bool,
}

/// The activity of each queued result.
#[derive(Default)]
pub struct Activities(pub BTreeMap<TicketId, Activity>);

impl Activities {
    /// Adds the place and the activity to the view of a queued result.
    pub fn show(&self, redactor: &Redactor, id: &TicketId, view: Option<&mut LandingView>) {
        let Some((activity, view)) = self.0.get(id).zip(view) else { return };
        view.place = Some(activity.place);
        view.activity = Some(redactor.why(&activity.why, ACTIVITY_CHARS));
        if activity.has_lost_worker {
            view.with_worker = None;
        }
    }

    /// The place and the activity of a queued result, as one text.
    pub fn in_words(&self, id: &TicketId) -> Option<Why> {
        self.0.get(id).map(|activity| why::two_sentences(why::queue_place(activity.place), &activity.why))
    }
}

pub fn with_worker(worker: &Ticket) -> Why {
    let id = &worker.id;
    match worker.status() {
        Status::Failed => why::resolver_has_failed(id),
        Status::Done | Status::Cancelled => why::queue_worker_has_ended(id),
        _ if worker.needs.is_some() => why::queue_worker_needs_operator(id),
        Status::Queued if worker.life.active_stage().is_none() => why::queue_worker_waits(id),
        Status::Queued | Status::Running => why::queue_worker_works(id),
    }
}

/// For a result that has its turn. `queue` is its project's. `has_begun` says whether its check has got a check tree.
pub fn in_turn(ticket: &Ticket, entry: &Entry, queue: &[Ticket], has_begun: bool) -> Why {
    let base = record::base_name(ticket);
    let batch: Vec<_> = queue.iter().filter(|each| record::is_in_turn(each)).filter_map(record::entry).collect();
    let step = match &entry.checking {
        _ if entry.is_moving => why::queue_is_moving(base),
        Some(_) if has_begun => why::queue_is_checking(base),
        Some(_) => why::queue_waits_for_tree(),
        None if batch.iter().any(|member| member.checking.is_some()) => why::queue_checks_others(),
        None => why::queue_has_turn(base),
    };
    if batch.len() > 1 { why::two_sentences(why::queue_in_batch(batch.len()), step) } else { step }
}

/// For a result that waits only for its turn. It names the nearest result that goes first.
pub fn before_turn(queue: &[Ticket], index: usize) -> Why {
    let is_ready = |each: &&Ticket| record::entry(each).is_some_and(|entry| entry.why.is_none());
    let ahead = queue[..index].iter().rfind(is_ready).or_else(|| queue.iter().find(|each| record::is_in_turn(each)));
    ahead.map_or_else(why::queue_is_next, |ahead| why::queue_waits_behind(&ahead.id))
}
