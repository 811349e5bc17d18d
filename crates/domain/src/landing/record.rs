//! The moves between a result's states, and what the operator hears of each.

use concierge_ports::records::destination::Occasion;
use concierge_ports::records::ids::ThreadKey;
use concierge_ports::records::landing::{Landing, LandingState};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::router::RouterId;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::change::Write;

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, result, steps};
use crate::projects::project;
use crate::text;

const WHY_CHARS: usize = 700;

pub fn lane(ticket: &Ticket) -> String {
    format!("land:{}", ticket.id)
}

/// Under which it is remembered how a pull request of ours has ended.
pub fn end_key(thread: &ThreadKey) -> String {
    format!("ended:{thread}")
}

pub fn is_in(ticket: &Ticket, state: LandingState) -> bool {
    result::landing_state(ticket) == Some(state)
}

pub fn is_unlanded(ticket: &Ticket) -> bool {
    is_in(ticket, LandingState::Waiting) || is_in(ticket, LandingState::Landing)
}

pub fn has_pull_request(ticket: &Ticket) -> bool {
    ticket.state.checkout.as_ref().is_some_and(|checkout| checkout.pull_request.is_some())
}

pub fn base_name(ticket: &Ticket) -> &str {
    result::base_name(ticket).unwrap_or_default()
}

/// Changes the record, and saves the Ticket.
pub fn edit(draft: &mut Draft, ticket: &mut Ticket, change: impl FnOnce(&mut Landing)) {
    if let Some(landing) = &mut ticket.state.landing {
        change(landing);
        draft.save_quietly(ticket);
    }
}

/// Makes way for the next in the queue. Work that is under way for the turn is given up.
pub fn end_turn(draft: &mut Draft, ticket: &mut Ticket) {
    if let Some(host) = ticket.state.landing.as_mut().and_then(|landing| landing.turn_on.take()) {
        draft.write(Write::VoidLane { host, lane: lane(ticket) });
        draft.save_quietly(ticket);
    }
}

/// Keeps only the offer, the count of turns and what `keep` takes over from the old record.
fn enter(draft: &mut Draft, ticket: &mut Ticket, state: LandingState, keep: impl FnOnce(Landing, &mut Landing)) {
    end_turn(draft, ticket);
    let Some(old) = ticket.state.landing.take() else { return };
    let mut new = Landing { state, since: draft.now, offer: old.offer.clone(), turns: old.turns, ..Landing::default() };
    keep(*old, &mut new);
    ticket.state.landing = Some(new.into());
    steps::wake_dependents(draft, ticket);
    draft.save(ticket);
}

pub fn in_words(draft: &Draft, why: &str) -> String {
    text::summarize(&draft.scrubbed(why), WHY_CHARS)
}

/// On the operator's word.
pub fn enqueue(draft: &mut Draft, ticket: &mut Ticket, through: Option<&RouterId>) {
    draft.log(LogKind::LandingQueued, &ticket.id, "");
    enter(draft, ticket, LandingState::Landing, |old, new| {
        (new.is_ordered, new.ordered_through, new.candidate) = (true, through.cloned(), old.candidate);
    });
}

/// Takes it out of the queue. `needs_operator` is false if they have seen to that themselves.
pub fn give_back(draft: &mut Draft, ticket: &mut Ticket, why: &str, needs_operator: bool) {
    let why = in_words(draft, why);
    draft.log(LogKind::LandingWaits, &ticket.id, &why);
    if needs_operator {
        tell_of_wait(draft, ticket, &why, "It is out of the merge queue. They can land it again, or discard it.");
    }
    enter(draft, ticket, LandingState::Waiting, |old, new| {
        (new.why, new.needs_operator, new.rounds) =
            (Some(why).filter(|why| !why.is_empty()), needs_operator, old.rounds);
        new.candidate = old.candidate;
    });
}

pub fn discard(draft: &mut Draft, ticket: &mut Ticket, why: Option<&str>) {
    let why = why.map(|why| in_words(draft, why)).filter(|why| !why.is_empty());
    draft.log(LogKind::LandingDiscarded, &ticket.id, why.as_deref().unwrap_or_default());
    enter(draft, ticket, LandingState::Discarded, |_, new| new.why = why);
}

/// `how` is unset for the queue's own doing.
pub fn mark_landed(draft: &mut Draft, ticket: &mut Ticket, commit: Option<&str>, how: Option<&str>) {
    let detail: Vec<_> = commit.into_iter().chain(how).collect();
    draft.log(LogKind::LandingLanded, &ticket.id, detail.join(" "));
    enter(draft, ticket, LandingState::Landed, |old, new| {
        (new.landed_at, new.why, new.rounds) = (commit.map(Into::into), how.map(Into::into), old.rounds);
    });
}

/// The filers, and the Router through which the operator has said `land`.
fn audience(draft: &Draft, ticket: &Ticket) -> Vec<RouterId> {
    let mut routers = ticket.state.filers.clone();
    let through = ticket.state.landing.as_ref().and_then(|landing| landing.ordered_through.clone());
    routers.extend(through.filter(|router| !routers.contains(router)));
    if routers.is_empty() { notice::audience(draft.settings, ticket) } else { routers }
}

/// One reason is told once for each time in the queue.
pub fn tell_of_wait(draft: &mut Draft, ticket: &Ticket, why: &str, then: &str) {
    let since = ticket.state.landing.as_ref().map_or(0, |landing| landing.since.0);
    let key = format!("not-landed:{}:{since}:{}", ticket.id, text::digest(why));
    let note = format!("{why} It has not landed. Tell the operator. {then}");
    let body = NoticeBody::NotLanded { subject: ticket.into(), note };
    notice::post_to(draft, &audience(draft, ticket), &key, &body);
}

/// Call it before the record is changed. `with` are the earlier results that it has brought along.
pub fn tell_of_landing(draft: &mut Draft, ticket: &Ticket, commit: Option<&str>, how: Option<&str>, with: &[&Ticket]) {
    let base = base_name(ticket);
    let summary = how.map_or(format!("It has landed on {base}."), |how| format!("It is on {base}. {how}"));
    let body = NoticeBody::Landed {
        subject: ticket.into(),
        state: LandingState::Landed,
        summary: summary + if result::is_unchecked(ticket) { " It is unchecked." } else { "" },
        project: project::name(ticket).unwrap_or_default(),
        base,
        commit,
        with: with.iter().map(|earlier| &earlier.id).collect(),
    };
    let mut routers = audience(draft, ticket);
    routers.extend(with.iter().flat_map(|earlier| audience(draft, earlier)));
    routers.sort();
    routers.dedup();
    notice::post_to(draft, &routers, &format!("landed:{}", ticket.id), &body);
    draft.announce_ticket(&[Occasion::Landed], ticket, "landed");
}
