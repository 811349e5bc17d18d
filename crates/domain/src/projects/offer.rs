//! A fresh result waits for the operator, or enters its project's merge queue.

use concierge_ports::records::checkout::Checkout;
use concierge_ports::records::landing::{LandPolicy, Landing, LandingState, Offer};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::Ticket;

use crate::change::draft::Draft;
use crate::change::prompts;
use crate::projects::project;
use crate::text;

pub const UNCHECKED: &str =
    "It is unchecked, as the project has no check and no review, so it does not land by itself.";

/// The commit with which the Ticket has ended, if that changes anything.
pub fn of(draft: &Draft, ticket: &Ticket) -> Option<Offer> {
    let checkout = ticket.state.checkout.as_ref().filter(|own| own.is_all_collected && !own.remarks.is_no_change)?;
    // Somebody else's pull request is theirs to merge.
    let result = checkout.result.as_ref().filter(|result| !result.diffstat.is_empty() && checkout.theirs.is_none())?;
    Some(Offer { ticket: ticket.id.clone(), commit: result.commit.clone(), host: prompts::host(draft, ticket) })
}

/// Why the Ticket's result, which is in `checkout`, may land only on the operator's word.
pub fn objection(ticket: &Ticket, checkout: &Checkout) -> Option<String> {
    let unapproved = || "Its review did not approve it, so it does not land by itself.".into();
    let unchecked = (checkout.is_unchecked() && !ticket.state.lands_when_done).then(|| UNCHECKED.into());
    protection(&checkout.remarks.protected).or(checkout.is_held_by_review().then(unapproved)).or(unchecked)
}

pub fn protection(files: &[String]) -> Option<String> {
    let names = text::summarize(&files.join(", "), 300);
    (!files.is_empty()).then(|| format!("It changes protected files ({names}), so it does not land by itself."))
}

/// Call it just before the Ticket ends. What a worker has done for the queue belongs to the first Ticket's landing.
pub fn make(draft: &mut Draft, ticket: &mut Ticket) {
    let offer = of(draft, ticket).filter(|_| ticket.state.resolves.is_none());
    let Some((offer, checkout)) = offer.zip(ticket.state.checkout.as_ref()) else { return };
    let policy = project::named(&draft.settings.projects, &checkout.project).map(|(_, project)| project.land);
    let is_wanted = !ticket.state.is_given_up && (ticket.state.lands_when_done || policy == Ok(LandPolicy::Auto));
    let why = objection(ticket, checkout).filter(|_| is_wanted);
    let state = match is_wanted && why.is_none() {
        true => LandingState::Landing,
        false if ticket.state.is_given_up => LandingState::Discarded,
        false => LandingState::Waiting,
    };
    if is_wanted {
        let kind = if why.is_some() { LogKind::LandingWaits } else { LogKind::LandingQueued };
        draft.log(kind, &ticket.id, why.as_deref().unwrap_or_default());
    }
    let landing = Landing { state, since: draft.now, offer, needs_operator: why.is_some(), why, ..Landing::default() };
    ticket.state.landing = Some(landing.into());
}
