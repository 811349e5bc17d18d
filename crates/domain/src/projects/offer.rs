//! A fresh result waits for the operator, or enters its project's merge queue.

use concierge_ports::records::checkout::Checkout;
use concierge_ports::records::landing::{Entry, LandPolicy, Landing, LandingState, ResultState, Revision};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::proof::ProvePolicy;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::{prompts, proof, result};
use crate::projects::project;
use crate::text;

/// The commit with which the Ticket has ended, if that changes anything. A revision counts even if it undoes the result.
pub fn of(draft: &Draft, ticket: &Ticket) -> Option<Revision> {
    let checkout = ticket.state.checkout.as_ref().filter(|own| own.is_all_collected && !own.remarks.is_no_change)?;
    let result =
        checkout.result.as_ref().filter(|result| !result.diffstat.is_empty() || ticket.state.revises.is_some())?;
    let revision =
        Revision { ticket: ticket.id.clone(), commit: result.commit.clone(), host: prompts::host(draft, ticket) };
    // A reviser that was reopened, or moved to another host, may not know that it has made no commit of its own.
    let sent_back = ticket.state.revises.as_ref().and_then(|revises| revises.revisions.last());
    let is_new = sent_back.is_none_or(|sent_back| sent_back.commit != result.commit);
    // Somebody else's pull request is theirs to merge.
    (is_new && checkout.theirs.is_none()).then_some(revision)
}

/// Why the Ticket's result, which is in `checkout`, may land only on the operator's word.
pub fn objection(settings: &Settings, ticket: &Ticket, checkout: &Checkout) -> Option<Why> {
    let unapproved = checkout.is_held_by_review().then(why::unapproved_result);
    let unchecked = (checkout.is_unchecked() && !ticket.state.lands_when_done).then(why::unchecked_result);
    let revived = ticket.state.revises.as_ref().filter(|it| it.was == LandingState::Discarded);
    let revived = revived.map(|revises| why::brings_discarded(&revises.ticket));
    let is_required =
        project::named(&settings.projects, &checkout.project).is_ok_and(|(_, it)| it.prove == ProvePolicy::Required);
    let unproven =
        checkout.remarks.proof.as_ref().filter(|it| it.is_unproven() && is_required && !ticket.state.lands_when_done);
    let unproven = unproven.map(|it| why::proof_required(proof::finding(it)));
    protection(&checkout.remarks.protected)
        .or(unapproved)
        .or(changed_expectations(checkout))
        .or(unchecked)
        .or(unproven)
        .or(revived)
}

/// Says which old tests the result changes, unless a reviewer has approved that or the operator has accepted it.
pub fn changed_expectations(checkout: &Checkout) -> Option<Why> {
    let found = checkout.remarks.proof.as_ref().filter(|found| checkout.approved.as_ref() != Some(&found.commit))?;
    let old =
        found.old_tests.as_ref().filter(|old| old.files.iter().any(|file| !checkout.accepted_tests.contains(file)))?;
    Some(proof::old_tests(old))
}

pub fn protection(files: &[String]) -> Option<Why> {
    (!files.is_empty()).then(|| why::changes_protected_files(text::summarize(&files.join(", "), 300)))
}

/// Offers the Ticket's result for landing. Call it just before the Ticket ends. A worker for the merge queue makes no
/// offer of its own, since its commit replaces that of the first Ticket.
pub fn make(draft: &mut Draft, ticket: &mut Ticket) {
    let offer = of(draft, ticket).filter(|_| ticket.state.resolves.is_none());
    let Some((offer, checkout)) = offer.zip(ticket.state.checkout.as_ref()) else { return };
    let policy = project::named(&draft.settings.projects, &checkout.project).map(|(_, project)| project.land);
    let is_undone = checkout.result.as_ref().is_some_and(|result| result.diffstat.is_empty());
    let is_wanted =
        !is_undone && !ticket.state.is_given_up && (ticket.state.lands_when_done || policy == Ok(LandPolicy::Auto));
    // The operator's `revert` is their word for exactly the commit that the engine has made.
    let is_ordered = result::is_own_revert(ticket);
    let why = objection(draft.settings, ticket, checkout).filter(|_| is_wanted && !is_ordered);
    if is_wanted {
        let kind = if why.is_some() { LogKind::LandingWaits } else { LogKind::LandingQueued };
        draft.log(kind, &ticket.id, why.clone().unwrap_or_default());
    }
    let state = match is_wanted && why.is_none() {
        true => ResultState::Queued(Entry { is_ordered, ..Entry::default() }),
        false if is_undone => ResultState::Discarded(Some(why::undone_by_revision())),
        false if ticket.state.is_given_up => ResultState::Discarded(None),
        false => ResultState::Waiting { is_stuck: why.is_some(), why },
    };
    let mut landing = Landing::new(state, draft.now, offer);
    if let Some(revises) = &ticket.state.revises {
        landing.earlier.clone_from(&revises.revisions);
        landing.workers.clone_from(&revises.workers);
    }
    ticket.state.landing = Some(landing.into());
}
