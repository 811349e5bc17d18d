//! The only writer of a result's state once it exists, and what the operator hears of each change.

use concierge_ports::records::destination::Occasion;
use concierge_ports::records::ids::{CommitId, ThreadKey};
use concierge_ports::records::landing::{Entry, Holder, Landing, LandingState, ResultState};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::router::RouterId;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::change::Write;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{leftovers, notice, preview, result, steps, stored_result};
use crate::projects::{project, revert};
use crate::text;
use crate::ticket::goal;

const WHY_CHARS: usize = 700;

/// The states of a result that may yet land.
pub const UNLANDED: [LandingState; 3] = [LandingState::Landing, LandingState::Waiting, LandingState::BeingRevised];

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
    UNLANDED.iter().any(|state| is_in(ticket, *state))
}

/// Whether its result is being checked or merged, alone or in a batch.
pub fn is_in_turn(ticket: &Ticket) -> bool {
    ticket.state.landing.as_deref().is_some_and(Landing::has_turn)
}

pub fn has_pull_request(ticket: &Ticket) -> bool {
    ticket.state.checkout.as_ref().is_some_and(|checkout| checkout.pull_request.is_some())
}

pub fn base_name(ticket: &Ticket) -> &str {
    result::base_name(ticket).unwrap_or_default()
}

pub fn entry(ticket: &Ticket) -> Option<&Entry> {
    ticket.state.landing.as_ref()?.entry()
}

/// Changes what a result has in any state, and saves the Ticket.
pub fn edit(draft: &mut Draft, ticket: &mut Ticket, change: impl FnOnce(&mut Landing)) {
    if let Some(landing) = &mut ticket.state.landing {
        change(landing);
        draft.save_quietly(ticket);
    }
}

/// Changes a result's entry, if it is in the queue, and saves the Ticket.
pub fn edit_entry(draft: &mut Draft, ticket: &mut Ticket, change: impl FnOnce(&mut Entry)) {
    if let Some(Landing { state: ResultState::Queued(entry), .. }) = ticket.state.landing.as_deref_mut() {
        change(entry);
        draft.save_quietly(ticket);
    }
}

/// Makes way for the next in the queue. Work that is under way for the turn is given up.
pub fn end_turn(draft: &mut Draft, ticket: &mut Ticket) {
    let Some(landing) = ticket.state.landing.as_ref().filter(|landing| landing.has_turn()) else { return };
    if let Some(host) = landing.turn_on().cloned() {
        draft.write(Write::VoidLane { host, lane: lane(ticket) });
    }
    edit_entry(draft, ticket, |entry| (entry.holder, entry.checking) = (Holder::Nobody, None));
}

/// Whether the forge's own queue had it when the forge last answered.
pub fn is_left_to_forge(ticket: &Ticket) -> bool {
    entry(ticket).is_some_and(|entry| entry.why == Some(why::pull_request_being_merged()))
}

/// Whether the base may be moving to it at this moment. An answer that was lost leaves that open until the next turn. If
/// that cannot find out either, the operator may decide.
pub fn is_moving(ticket: &Ticket) -> bool {
    entry(ticket).is_some_and(|entry| entry.is_moving && (is_in_turn(ticket) || !entry.is_stuck))
}

pub fn enter(draft: &mut Draft, ticket: &mut Ticket, state: ResultState) {
    end_turn(draft, ticket);
    let Some(landing) = &mut ticket.state.landing else { return };
    match state {
        ResultState::Waiting { .. } => {}
        ResultState::Queued(_) => landing.rounds = 0,
        ResultState::Landed { .. } | ResultState::Reverted { .. } => landing.candidate = None,
        ResultState::Discarded(_) | ResultState::BeingRevised(_) | ResultState::Revised(_) => {
            (landing.rounds, landing.candidate) = (0, None)
        }
    }
    (landing.state, landing.since) = (state, draft.now);
    if preview::is_outdated(ticket) {
        preview::end_outdated(draft, ticket);
    }
    steps::wake_dependents(draft, ticket);
    draft.save(ticket);
}

/// The reason as a result stores it.
pub fn storable(draft: &Draft, why: &Why) -> Why {
    why.map_quotes(&|quote| {
        let quote = draft.scrubbed(quote);
        // The output of a check keeps its lines and its end, where the failure is.
        if text::exceeds(&quote, WHY_CHARS) {
            text::head(&quote, WHY_CHARS / 4).to_owned() + &text::tail(&quote, WHY_CHARS - WHY_CHARS / 4)
        } else {
            quote
        }
    })
}

/// On the operator's word.
pub fn enqueue(draft: &mut Draft, ticket: &mut Ticket, through: Option<&RouterId>) {
    draft.log(LogKind::LandingQueued, &ticket.id, Why::default());
    let entry = Entry { is_ordered: true, ordered_through: through.cloned(), ..Entry::default() };
    enter(draft, ticket, ResultState::Queued(entry));
}

/// Takes it out of the queue. `is_stuck` is false if the operator has seen to that themselves.
pub fn give_back(draft: &mut Draft, ticket: &mut Ticket, why: &Why, is_stuck: bool) {
    let why = storable(draft, why);
    draft.log(LogKind::LandingWaits, &ticket.id, &why);
    if is_stuck {
        tell_of_wait(draft, ticket, &why, "It is out of the merge queue. They can land it again, or discard it.");
    }
    enter(draft, ticket, ResultState::Waiting { why: Some(why).filter(|why| !why.is_empty()), is_stuck });
}

pub fn discard(draft: &mut Draft, ticket: &mut Ticket, why: &Why) {
    let why = storable(draft, why);
    draft.log(LogKind::LandingDiscarded, &ticket.id, &why);
    enter(draft, ticket, ResultState::Discarded(Some(why).filter(|why| !why.is_empty())));
    leftovers::search(draft, ticket);
}

/// `how` is unset if the merge queue has landed it.
pub fn mark_landed(
    draft: &mut Draft,
    ticket: &mut Ticket,
    commit: Option<&CommitId>,
    from: Option<&CommitId>,
    how: Option<&Why>,
) {
    let detail = match (commit, how) {
        (Some(commit), Some(how)) => why::landed_at(commit, how),
        _ => commit.map(Why::quote).or(how.cloned()).unwrap_or_default(),
    };
    draft.log(LogKind::LandingLanded, &ticket.id, detail);
    if !goal::is_step(ticket) {
        revert::watch_closely(draft);
    }
    enter(draft, ticket, ResultState::Landed { commit: commit.cloned(), from: from.cloned(), how: how.cloned() });
    if from.is_some() {
        stored_result::refresh_result(draft, ticket);
    }
    leftovers::search(draft, ticket);
}

/// The filers, and the Router through which the operator has said `land`.
pub fn audience(draft: &Draft, ticket: &Ticket) -> Vec<RouterId> {
    let mut routers = ticket.state.filers.clone();
    let through = entry(ticket).and_then(|entry| entry.ordered_through.clone());
    routers.extend(through.filter(|router| !routers.contains(router)));
    if routers.is_empty() { notice::audience(draft.settings, ticket) } else { routers }
}

/// One reason is told once for each time in the queue.
pub fn tell_of_wait(draft: &mut Draft, ticket: &Ticket, why: &Why, then: &str) {
    let why = why.english();
    let since = ticket.state.landing.as_ref().map_or(0, |landing| landing.since.0);
    let key = format!("not-landed:{}:{since}:{}", ticket.id, text::digest(&why));
    let note = format!("{why} It has not landed. Tell the operator. {then}");
    let body = NoticeBody::NotLanded { subject: ticket.into(), note };
    notice::post_to(draft, &audience(draft, ticket), &key, &body);
}

/// Call it before the record is changed. `with` are the earlier results that it has brought along.
pub fn tell_of_landing(
    draft: &mut Draft,
    ticket: &Ticket,
    commit: Option<&CommitId>,
    how: Option<&Why>,
    with: &[&Ticket],
) {
    if goal::is_step(ticket) {
        return;
    }
    let base = base_name(ticket);
    let summary = how.map_or(format!("It has landed on {base}."), |how| format!("It is on {base}. {}", how.english()));
    let body = NoticeBody::Landed {
        subject: ticket.into(),
        state: LandingState::Landed,
        summary: summary + if result::is_unchecked(ticket) { " It is unchecked." } else { "" },
        project: project::name(ticket).unwrap_or_default(),
        base,
        commit,
        with: with
            .iter()
            .filter(|it| it.state.landing.as_ref().is_some_and(|it| it.reviser().is_none()))
            .map(|earlier| &earlier.id)
            .collect(),
    };
    let mut routers = audience(draft, ticket);
    routers.extend(with.iter().flat_map(|earlier| audience(draft, earlier)));
    routers.sort();
    routers.dedup();
    notice::post_to(draft, &routers, &format!("landed:{}", ticket.id), &body);
    draft.announce_ticket(&[Occasion::Landed], ticket, "landed");
}

/// Gives the result another base. Only its own commits land there, as on a base that was rewritten.
pub fn move_to(draft: &mut Draft, ticket: &mut Ticket, branch: &str) {
    let Some(base) = ticket.state.checkout.as_mut().and_then(|checkout| checkout.base.as_mut()) else { return };
    let former = std::mem::replace(&mut base.name, branch.into());
    draft.log(LogKind::LandingMoved, &ticket.id, why::moved_to_base(branch, former));
    edit(draft, ticket, |landing| landing.candidate = None);
}
