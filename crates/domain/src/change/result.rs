//! The facts and sentences about a Ticket's result on a project, for notices, Threads and views.

use concierge_ports::records::checkout::{Checkout, FOR_OPERATOR, Pushed, Remarks, TheirPullRequest, unchecked_of};
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::landing::{LandingState, QueueCheck};
use concierge_ports::records::report::Report;
use concierge_ports::records::ticket::{Hold, Status, Ticket};
use concierge_ports::why::{self, Why};

use crate::text;

const NAMES_CHARS: usize = 400;

/// The remarks on the result with which the Ticket has ended, or which is being published.
pub fn remarks(ticket: &Ticket) -> Option<&Remarks> {
    let is_final = |checkout: &&Checkout| checkout.is_all_collected || ticket.has(Hold::Publish);
    ticket.state.checkout.as_ref().filter(is_final).map(|checkout| &checkout.remarks)
}

pub fn with_warning(ticket: &Ticket, summary: &str) -> String {
    let Some(Remarks { protected, .. }) = remarks(ticket).filter(|remarks| !remarks.protected.is_empty()) else {
        return summary.into();
    };
    let names = text::summarize(&protected.join(", "), NAMES_CHARS);
    format!("Warning: this changes protected files, which judge the work: {names}.\n\n{summary}")
}

fn has_branch(checkout: &Checkout) -> bool {
    checkout.pull_request.is_some() || checkout.result.is_some() && !checkout.remarks.is_no_change
}

/// The Ticket's branch, if that exists or the work under way will make it.
pub fn branch(ticket: &Ticket) -> Option<&str> {
    let checkout = ticket.state.checkout.as_ref()?;
    let is_coming = ticket.is_open() && !ticket.has(Hold::RedBase);
    (is_coming || has_branch(checkout)).then_some(&checkout.branch)
}

pub fn base_name(ticket: &Ticket) -> Option<&str> {
    Some(&ticket.state.checkout.as_ref()?.base.as_ref()?.name)
}

pub fn is_unchecked(ticket: &Ticket) -> bool {
    // The engine's own revert has no check but the merge queue's.
    let has_passed_in_queue = queue_check(ticket).is_some_and(|check| check.passed);
    !has_passed_in_queue && ticket.state.checkout.as_ref().is_some_and(Checkout::is_unchecked)
}

/// Whether it has revised a result so that nothing is left of it.
pub fn is_undone(ticket: &Ticket) -> bool {
    let result = ticket.state.checkout.as_ref().and_then(|checkout| checkout.result.as_ref());
    ticket.state.landing.is_some()
        && ticket.state.revises.is_some()
        && result.is_some_and(|result| result.diffstat.is_empty())
}

pub fn landing_state(ticket: &Ticket) -> Option<LandingState> {
    ticket.state.landing.as_ref().map(|landing| landing.code())
}

/// The merge queue's last check of the result. A failure no longer counts once the queue has landed the result, since it
/// lands only files that have passed.
pub fn queue_check(ticket: &Ticket) -> Option<&QueueCheck> {
    let check = ticket.state.landing.as_ref()?.latest_check.as_ref()?;
    (check.passed || landed_range(ticket).is_none()).then_some(check)
}

/// Where the base was before and after the merge queue moved it to the result.
pub fn landed_range(ticket: &Ticket) -> Option<(&CommitId, &CommitId)> {
    let landing = ticket.state.landing.as_ref()?;
    landing.landed_from().zip(landing.landed_at())
}

/// Whether its result has been on the base, even if it was reverted since.
pub fn has_landed(ticket: &Ticket) -> bool {
    ticket.state.landing.as_ref().is_some_and(|landing| landing.has_landed())
}

/// Whether its result is a revert that no worker has had a part in.
pub fn is_own_revert(ticket: &Ticket) -> bool {
    ticket.state.reverts.is_some() && ticket.rounds == 0
}

/// What the notice of a Ticket's end says about landing. It is unset for a result that simply waits.
pub fn landing_note(ticket: &Ticket) -> Option<String> {
    if let Some(first) = ticket.state.resolves.as_ref().filter(|_| ticket.status() == Status::Done) {
        return Some(format!("This was work on {first} for the merge queue. A notice follows when that has landed."));
    }
    let landing = ticket.state.landing.as_ref()?;
    match landing.code() {
        LandingState::Landing => Some("It is in the merge queue. A notice follows when it has landed.".into()),
        LandingState::Discarded if is_undone(ticket) => landing.why().map(Why::english),
        LandingState::Discarded => Some("The operator has discarded it, so it does not land.".into()),
        _ => landing.why().map(|why| format!("{} The operator can land it or discard it.", why.english())),
    }
}

/// Where the Ticket's commits were pushed, if that was not to a pull request of ours.
pub fn where_pushed(ticket: &Ticket) -> Option<Why> {
    let checkout = ticket.state.checkout.as_ref().filter(|own| own.is_all_collected && !own.remarks.is_no_change)?;
    let branch = &checkout.branch;
    let commit = &checkout.result.as_ref()?.commit;
    Some(match (&checkout.pushed, &checkout.theirs) {
        (Some(Pushed { is_on_theirs: true, .. }), _) => why::pushed_to_pull_request(commit),
        (Some(Pushed { link, .. }), Some(TheirPullRequest { clone_url, .. })) => {
            why::pushed_for_pulling(link.as_ref().unwrap_or(clone_url), branch)
        }
        (Some(Pushed { link: Some(link), .. }), None) => why::two_sentences(why::pushed_as(branch), link),
        (Some(Pushed { link: None, .. }), None) => why::pushed_as(branch),
        (None, Some(_)) if !checkout.result.as_ref()?.diffstat.is_empty() => why::nothing_pushed(branch),
        (None, _) => return None,
    })
}

pub fn unchecked(ticket: &Ticket) -> Option<String> {
    ticket.state.checkout.as_ref()?.unchecked.as_ref().map(|_| unchecked_of(&ticket.id))
}

pub fn may_have_unchecked(ticket: &Ticket) -> bool {
    let has_clone = ticket.state.checkout.as_ref().is_some_and(|checkout| checkout.is_set_up);
    ticket.status() == Status::Failed && has_clone
}

/// Where a failed Ticket's commits can be read. They are fetched only after the failure, so it is not known yet whether
/// there are any.
pub fn where_unchecked(ticket: &Ticket) -> Option<String> {
    may_have_unchecked(ticket).then(|| {
        format!("Any commits that may leave its clone can be reviewed, unchecked, at {}", unchecked_of(&ticket.id))
    })
}

/// The folder of the files that the report names and no branch has.
pub fn files_for_operator(ticket: &Ticket, report: &Report) -> Option<String> {
    let directory = ticket.state.directory.as_ref().filter(|_| !report.evidence.is_empty())?;
    if ticket.state.checkout.is_none() {
        return Some(directory.clone());
    }
    report.evidence.iter().any(|name| name.contains(FOR_OPERATOR)).then(|| format!("{directory}/{FOR_OPERATOR}"))
}
