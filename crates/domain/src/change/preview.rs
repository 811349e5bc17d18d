//! Which commit of a Ticket can be previewed, and the effect that keeps its preview in step with that.

use concierge_ports::inbound::views::evidence::PreviewView;
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::preview::PreviewState;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::Action;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;

/// The checked commit that waits for a decision.
pub fn commit(ticket: &Ticket) -> Option<&CommitId> {
    if let Some(landing) = &ticket.state.landing {
        return matches!(landing.code(), LandingState::Waiting | LandingState::Landing)
            .then_some(&landing.offer.commit);
    }
    let checkout = ticket.state.checkout.as_ref().filter(|checkout| !checkout.remarks.is_no_change)?;
    checkout.result.as_ref().map(|result| &result.commit).filter(|_| ticket.life.stage() > Some(Stage::Check))
}

pub fn is_active(ticket: &Ticket) -> bool {
    ticket.state.preview.as_ref().is_some_and(|preview| preview.is_active())
}

/// Has the preview's host look at it now, and give up any start that is under way.
pub fn look_now(draft: &mut Draft, ticket: &Ticket) {
    let Some(preview) = &ticket.state.preview else { return };
    let lane = format!("preview:{}", ticket.id);
    draft.write(Write::VoidLane { host: preview.host.clone(), lane: lane.clone() });
    draft.enqueue(preview.host.clone(), lane, Action::Preview { ticket: ticket.id.clone() });
}

/// Whether a preview is starting or running for a commit that no longer waits for a decision.
pub fn is_outdated(ticket: &Ticket) -> bool {
    ticket.state.preview.as_ref().is_some_and(|preview| preview.is_active() && commit(ticket) != Some(&preview.commit))
}

pub fn view(ticket: &Ticket, words: &dyn Fn(&Why) -> String) -> Option<PreviewView> {
    let preview = ticket.state.preview.as_ref()?;
    Some(PreviewView { state: preview.state, url: preview.url.clone(), why: preview.why.as_ref().map(words) })
}

/// Has an outdated preview stopped. Another host may be down, so its preview counts as stopped from now on.
pub fn end_outdated(draft: &mut Draft, ticket: &mut Ticket) {
    look_now(draft, ticket);
    if let Some(preview) = ticket.state.preview.as_mut().filter(|preview| preview.host != draft.settings.host) {
        preview.state = PreviewState::Stopped;
        preview.url = None;
        preview.why = Some(why::preview_decided());
    }
}
