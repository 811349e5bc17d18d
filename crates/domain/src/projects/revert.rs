//! The Ticket that takes a landed result back. The engine makes its commit, and a worker only if that is not possible.

use concierge_ports::outbound::landings::{LandedChange, Reversal};
use concierge_ports::records::checkout::{Base, Checkout, Claim, Collected, Lineage};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::report::{Report, ReportState};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::result;
use crate::projects::{lineage, project, verification};
use crate::text;
use crate::ticket::ending::{self, TicketEnding};
use crate::ticket::machine::{self, Event};
use crate::ticket::{messages, reports};

/// Under this key is the time at which a base last gained or lost a result.
pub const LATEST_LANDING: &str = "latest-landing";

/// Has the bases looked at soon, and then ever more rarely, for results that were taken off them.
pub fn watch_closely(draft: &mut Draft) {
    draft.remember(LATEST_LANDING.into(), draft.now.0.to_string());
}

/// What the result has brought to the base. Unless the merge queue has landed it, that is its own change. `author` has
/// made its newest revision.
pub fn landed_change(holder: &Ticket, author: &Ticket) -> Option<LandedChange> {
    let landing = holder.state.landing.as_ref()?;
    let landed_at = landing.landed_at().cloned();
    if let Some((from, to)) = result::landed_range(holder) {
        return Some(LandedChange { bases: vec![from.clone()], to: to.clone(), landed_at });
    }
    let checkout = author.state.checkout.as_ref()?;
    let built_on = checkout.builds_on.iter().filter_map(|earlier| earlier.commit.as_ref());
    // The merge queue notes on the holder each base that it has merged into a pull request.
    let merged = holder.state.checkout.iter().flat_map(Checkout::bases);
    let bases = checkout.bases().chain(merged).chain(built_on).cloned().collect();
    Some(LandedChange { bases, to: landing.offer.commit.clone(), landed_at })
}

/// Says who has reverted the result, and why.
pub fn reason(revert: &Ticket) -> Why {
    let reason = revert.state.reverts.as_ref().and_then(|reverts| reverts.reason.as_ref());
    reason.map(why::revert_reason).into_iter().fold(why::reverted_by(&revert.id), why::two_sentences)
}

/// Goes on from the engine's attempt. An error says why there could be none.
pub fn attempted(draft: &mut Draft, ticket: &mut Ticket, base: &Base, reversal: &Result<Reversal, Why>) {
    let Some(reverts) = ticket.state.reverts.clone() else { return };
    let locale = text::ticket_locale(ticket);
    let Some(checkout) = &mut ticket.state.checkout else { return };
    match reversal {
        Ok(Reversal::Made { commit, diffstat, paths }) => {
            checkout.accepted_tests.clone_from(paths);
            checkout.base = Some(base.clone());
            checkout.result = Some(Collected { commit: commit.clone(), diffstat: diffstat.clone(), checked: false });
            // A worker that gets this Ticket later, as after a hook has declined the push, starts from the commit.
            checkout.from = Some(Lineage { ticket: ticket.id.clone(), commit: Some(commit.clone()) });
            let pushes = project::named(&draft.settings.projects, &checkout.project).is_ok_and(|(_, it)| it.pushes());
            lineage::name_branch(draft, ticket);
            let summary = reverts
                .reason
                .iter()
                .map(why::revert_reason)
                .fold(why::revert_summary(&reverts.ticket), why::two_sentences)
                .words(locale);
            report_done(draft, ticket, &summary);
            machine::apply(
                draft,
                ticket,
                Event::RevertMade(Claim { commit: commit.clone(), summary, round: ticket.rounds }),
            );
            verification::publish_or_finish(draft, ticket, pushes);
        }
        Ok(Reversal::NothingLeft) => {
            checkout.remarks.is_no_change = true;
            watch_closely(draft);
            let summary = why::revert_has_nothing_left(&reverts.ticket).words(locale);
            let report = report_done(draft, ticket, &summary);
            ending::end(
                draft,
                ticket,
                TicketEnding::Done { report: &report, summary: &summary, unread_message: false },
            );
        }
        Ok(Reversal::Conflict(paths)) => {
            // Taking a change back takes its tests back too.
            checkout.accepted_tests.clone_from(paths);
            give_to_worker(draft, ticket, &why::revert_conflicts());
        }
        Err(cause) => give_to_worker(draft, ticket, &why::revert_needs_worker(cause)),
    }
}

fn report_done(draft: &mut Draft, ticket: &mut Ticket, summary: &str) -> Report {
    reports::record(draft, ticket, Report { state: ReportState::Done, summary: summary.into(), ..Report::default() })
}

fn give_to_worker(draft: &mut Draft, ticket: &mut Ticket, why: &Why) {
    draft.log(LogKind::LandingToWorker, &ticket.id, why);
    let why = draft.storable(why, usize::MAX);
    messages::tell(draft, ticket, &why);
}
