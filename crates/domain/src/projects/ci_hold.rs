//! A change to CI definitions runs with the repository's secrets as soon as it is pushed, so it waits for the operator.

use std::collections::BTreeSet;

use concierge_ports::inbound::refusal::{Reason, Refusal};
use concierge_ports::records::checkout::Checkout;
use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{ci_change, notice};
use crate::projects::ci_files;
use crate::text;
use crate::ticket::machine::Event;
use crate::ticket::{holds, machine, messages, reports};

/// The fewest characters that name a commit, as git shortens it.
const SHORTEST_NAME: usize = 7;
const FILES_LISTED: usize = 20;
const NOTE: &str = "The work is finished, but it changes CI definitions, which would run with the repository's secrets. \
    Nothing of it is pushed. Tell the operator the files, the branch and the commit, and ask whether to accept that \
    commit, to send its worker a message, or to cancel it.";

/// The CI definitions among the versions that the operator has accepted for none of these Tickets.
pub fn unaccepted(versions: Vec<FileVersion>, checkouts: &[&Checkout]) -> BTreeSet<FileVersion> {
    let is_accepted = |version: &FileVersion| checkouts.iter().any(|checkout| checkout.ci.accepted.contains(version));
    versions.into_iter().filter(|version| ci_files::is_definition(&version.path) && !is_accepted(version)).collect()
}

/// Notes what the operator is asked about.
pub fn show(ticket: &mut Ticket, versions: &BTreeSet<FileVersion>) {
    if let Some(checkout) = &mut ticket.state.checkout {
        checkout.ci.shown.clone_from(versions);
    }
}

/// Accepts the CI definitions that were shown. Call it only when the operator has said so.
pub fn accept_shown(ticket: &mut Ticket) {
    if let Some(checkout) = &mut ticket.state.checkout {
        checkout.ci.accepted.append(&mut checkout.ci.shown);
    }
}

/// Holds the Ticket for the operator's decision instead of pushing its commits.
pub fn hold(draft: &mut Draft, ticket: &mut Ticket, versions: &BTreeSet<FileVersion>) {
    // A message came while the files were read, so these are not the worker's last commits.
    if messages::has_unsent(ticket) {
        return machine::apply(draft, ticket, Event::SentBack);
    }
    show(ticket, versions);
    machine::apply(draft, ticket, Event::CiChangeFound);
    let Some((checkout, commit)) = ticket.state.checkout.as_ref().zip(ci_change::commit(ticket)) else { return };
    let report = reports::last(ticket).unwrap_or_default();
    let paths = ci_change::paths(versions);
    let body = NoticeBody::CiChange {
        subject: (&*ticket).into(),
        note: NOTE,
        summary: report.summary,
        read: report.read,
        branch: &checkout.branch,
        commit,
        files: paths.iter().take(FILES_LISTED).map(|path| text::clip(&draft.scrubbed(path), 200)).collect(),
        files_total: paths.len(),
    };
    notice::post(draft, ticket, &format!("ci-change:{}:{}", ticket.id, ticket.state.reports), &body);
}

/// Accepts the change. The operator has to name the commit, since the worker may have made others since they looked.
pub fn accept(
    draft: &mut Draft,
    ticket: &mut Ticket,
    named: Option<&str>,
    is_attended: bool,
) -> Result<String, Refusal> {
    holds::require_operator(is_attended, &why::to_accept_ci_change())?;
    let id = ticket.id.clone();
    let refusal =
        |message| Refusal { ticket_status: Some(ticket.status()), ..Refusal::new(Reason::OtherCommit, message) };
    let Some((commit, why)) = ci_change::commit(ticket).zip(ci_change::why_held(ticket)) else {
        return Err(refusal(why::no_commit_waits(&id)));
    };
    if !named.is_some_and(|named| commit == named || named.len() >= SHORTEST_NAME && commit.starts_with(named)) {
        let why = draft.storable(&why, usize::MAX);
        return Err(refusal(why::name_waiting_commit(why, &id, commit)));
    }
    draft.log(LogKind::ProjectCiAccepted, &id, Why::quote(commit));
    accept_shown(ticket);
    machine::apply(draft, ticket, Event::CiChangeAccepted);
    Ok(format!("The change to CI definitions is accepted, and {id} goes on to its push."))
}
