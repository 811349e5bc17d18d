//! A result that does not go with the base is given to a worker, whose commit then takes its place in the queue.

use concierge_ports::records::checkout::Lineage;
use concierge_ports::records::landing::{Holder, Landing};
use concierge_ports::records::life::Hold;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::router::RouterId;
use concierge_ports::records::ticket::{Origin, Priority, Status, Ticket};
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::proof;
use crate::landing::outcome::{Clash, Trouble};
use crate::landing::record;
use crate::projects::offer;
use crate::text::{self, fence};
use crate::ticket::ending::{self, TicketEnding};
use crate::ticket::filing::{self, Request};

/// How many workers may fail to make a result go with the base before it needs the operator.
pub const FAILURES: u32 = 3;
/// How many workers one result gets at most, since a base that keeps changing the same lines would cost money without end.
const WORKERS: u32 = 10;
const NAMES_CHARS: usize = 400;

fn names(files: &[String]) -> String {
    text::summarize(&files.join(", "), NAMES_CHARS)
}

/// For the operator.
pub fn describe(Clash { sides, trouble, .. }: &Clash) -> Why {
    let base = &sides.branch;
    match trouble {
        Trouble::Conflict(files) => why::conflicts_with(base, names(files)),
        Trouble::Fails(failure) => why::fails_on_top_of(base, failure.short()),
        Trouble::Rewrites(files) => why::rewrites_on_top_of(base, names(files)),
    }
}

fn task(first: &Ticket, request: &str, clash: &Clash) -> Why {
    let (id, base) = (&first.id, &clash.sides.branch);
    let trouble = match &clash.trouble {
        Trouble::Fails(failure) => why::fail_together(failure.for_worker()),
        Trouble::Conflict(_) | Trouble::Rewrites(_) => describe(clash),
    };
    let how = match clash.sides.dropped.is_empty() {
        true => why::resolve_by_merge(base),
        false => why::resolve_by_rebase(base, why::keep_dropped_out()),
    };
    why::resolver_task(id, base, trouble, how, fence::wrap("git log", &clash.news.join("\n")), request)
}

/// Why the result gets no further worker, if it does not.
pub fn why_exhausted(landing: &Landing, clash: &Clash) -> Option<Why> {
    let failures = landing.entry()?.conflicts.failures + u32::from(clash.is_workers_fault);
    (failures >= FAILURES || landing.rounds >= WORKERS)
        .then(|| why::resolved_too_often(landing.rounds, describe(clash)))
}

/// Whether the worker is getting on by itself, so that other results may wait for it.
pub fn is_at_work(worker: &Ticket) -> bool {
    worker.is_open() && worker.needs.is_none() && !worker.has(Hold::Paused)
}

/// The caller has it carry on `first`, and then calls [`hand_over`].
pub fn open(draft: &mut Draft, first: &Ticket, request: &str, clash: &Clash) -> Ticket {
    // A title from outside is marked as such only on a Ticket of that origin.
    let origin = if first.origin == Origin::Source { Origin::Source } else { Origin::Router };
    let locale = text::ticket_locale(first);
    let title = why::resolver_title(&first.id, &first.title).words(locale);
    let request = Request {
        text: &draft.scrubbed(&task(first, request, clash).words(locale)),
        subject: Some(""),
        title: Some(&title),
        origin,
        source_origin: first.source_origin.clone(),
        filer: first.state.filers.first(),
        reopens: None,
    };
    let mut worker = filing::open(draft, &request);
    filing::forget_artefacts(draft, &mut worker);
    worker
}

pub fn hand_over(draft: &mut Draft, first: &mut Ticket, worker: &mut Ticket, clash: &Clash) {
    let Some(landing) = &first.state.landing else { return };
    worker.state.resolves = Some(first.id.clone());
    worker.state.filers.clone_from(&first.state.filers);
    worker.state.spend.token_budget = first.state.spend.token_budget;
    // The longer it waits, the further the base moves on.
    (worker.priority, worker.host) = (Priority::High, Some(draft.settings.host.clone()));
    if let Some(checkout) = &mut worker.state.checkout {
        checkout.asked_base = Some(clash.sides.branch.clone());
        // The result would not be in the queue unless its own changes to the old tests had been accepted.
        checkout.accepted_tests = first.state.checkout.iter().flat_map(|own| own.accepted_tests.clone()).collect();
        checkout
            .accepted_tests
            .extend(proof::of(first).and_then(|it| it.old_tests.clone()).into_iter().flat_map(|old| old.files));
        checkout.leaves_behind = clash.sides.left_out().filter(|_| !clash.sides.dropped.is_empty()).cloned().collect();
        checkout.from =
            Some(Lineage { ticket: landing.offer.ticket.clone(), commit: Some(clash.sides.result.clone()) });
    }
    draft.save(worker);
    let why = record::storable(draft, &describe(clash));
    draft.log(LogKind::LandingToWorker, &first.id, why::about_ticket(&worker.id, &why));
    record::edit(draft, first, |landing| {
        landing.rounds += 1;
        landing.workers.push(worker.id.clone());
    });
    record::edit_entry(draft, first, |entry| {
        (entry.holder, entry.why) = (Holder::Worker(worker.id.clone()), Some(why));
        entry.failed = matches!(clash.trouble, Trouble::Fails(_)).then(|| clash.sides.result.clone());
        (entry.delay, entry.is_stuck, entry.is_moving) = (None, false, false);
        entry.conflicts.base = Some(clash.sides.tip.clone());
        entry.conflicts.failures += u32::from(clash.is_workers_fault);
        if let Trouble::Conflict(files) = &clash.trouble {
            entry.conflicts.files.extend(files.iter().cloned());
        }
    });
}

pub fn has_given_up(worker: &Ticket) -> bool {
    matches!(worker.status(), Status::Failed | Status::Cancelled)
}

/// Whether the result still waits for that worker. A failure is on the attention list, and may be reopened.
pub fn is_awaited(worker: &Ticket) -> bool {
    worker.is_open() || worker.status() == Status::Failed && !worker.state.dismissed
}

/// Takes the result back from its worker, if that has ended.
pub fn follow(draft: &mut Draft, first: &mut Ticket, worker: &Ticket) {
    if let Some(successor) = worker.state.reopened_as.as_ref().filter(|_| is_awaited(worker)) {
        record::edit(draft, first, |landing| landing.workers.push(successor.clone()));
        return record::edit_entry(draft, first, |entry| {
            (entry.holder, entry.why) = (Holder::Worker(successor.clone()), None)
        });
    }
    if is_awaited(worker) {
        let why = Some(why::resolver_has_failed(&worker.id));
        if !worker.is_open() && record::entry(first).is_some_and(|entry| entry.why != why) {
            record::edit_entry(draft, first, |entry| entry.why = why);
        }
        return;
    }
    if has_given_up(worker) {
        let why = match worker.status() {
            Status::Failed => why::resolver_failed(&worker.id),
            _ => why::resolver_cancelled(&worker.id),
        };
        return record::give_back(draft, first, &why, false);
    }
    let offer = offer::of(draft, worker);
    let is_ordered = record::entry(first).is_some_and(|entry| entry.is_ordered);
    let checkout = offer.as_ref().and(worker.state.checkout.as_ref());
    let objection = // The operator's `land` does not cover old tests that the worker has changed since.
checkout.and_then(|checkout| match is_ordered { true => offer::changed_expectations(checkout), false => offer::objection(draft.settings, first, checkout) });
    record::edit_entry(draft, first, |entry| (entry.holder, entry.why) = (Holder::Nobody, None));
    if let Some(offer) = offer {
        record::edit(draft, first, |landing| {
            landing.earlier.push(std::mem::replace(&mut landing.offer, offer));
            landing.latest_check = None;
            landing.proof = proof::of(worker).cloned();
        });
    }
    match objection {
        Some(why) => record::give_back(draft, first, &why::resolved_but(&worker.id, why), true),
        None => draft.log(LogKind::LandingQueued, &first.id, Why::quote(&worker.id)),
    }
}

/// Its work is no longer needed.
pub fn call_off(draft: &mut Draft, worker: &mut Ticket, by: Option<&RouterId>, reason: Why) {
    if worker.is_open() {
        ending::end(draft, worker, TicketEnding::Cancelled { by, reason: Some(reason) });
    } else if is_awaited(worker) {
        worker.state.dismissed = true;
        draft.save_quietly(worker);
    }
}

/// Takes a result out of the queue, and calls off any worker that has it.
pub fn leave_queue(draft: &mut Draft, ticket: &mut Ticket, worker: Option<&mut Ticket>, why: &Why, is_stuck: bool) {
    if let Some(worker) = worker {
        call_off(draft, worker, None, why.clone());
    }
    record::give_back(draft, ticket, why, is_stuck);
}
