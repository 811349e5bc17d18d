//! Results on their way to the base, as `status` and `ticket show` print them.

use concierge_ports::inbound::views::answers::TicketLine;
use concierge_ports::inbound::views::landing::{LandingView, MergeQueue, ResultLine};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandingState;

use super::output::{listed, table};
use super::proof::{self, Proofs};

pub fn describe(landing @ LandingView { state, base, place, commit, unchecked, .. }: &LandingView) -> String {
    let base = base.as_deref().unwrap_or_default();
    let state = match (state, place, commit) {
        (LandingState::Waiting, ..) => format!("Waits for `ticket land` to put it on {base}."),
        (LandingState::Landing, Some(place), _) => format!("Number {place} in the merge queue for {base}."),
        (LandingState::Landing, None, _) => format!("In the merge queue for {base}."),
        (LandingState::Landed, _, Some(commit)) => format!("On {base}, at {commit:.12}."),
        (LandingState::Landed, _, None) => format!("On {base}."),
        (LandingState::Reverted, ..) => format!("No longer on {base}."),
        (LandingState::Discarded, ..) => "Discarded.".into(),
        (LandingState::BeingRevised, ..) => "Sent back. Only its next revision can land.".into(),
        (LandingState::Revised, ..) => "Replaced by a later revision.".into(),
    };
    let state = if *unchecked { format!("Unchecked. {state}") } else { state };
    explanation(landing).map_or(state.clone(), |why| format!("{state} {why}"))
}

fn explanation(landing: &LandingView) -> Option<&String> {
    landing.activity.as_ref().or(landing.why.as_ref())
}

/// The words that follow the state of a Ticket's result, each after a comma.
pub fn marks(queues: &[MergeQueue], ticket: &TicketId) -> String {
    let mut results = queues.iter().flat_map(|queue| queue.landing.iter().chain(&queue.waiting));
    results.find(|result| result.id == *ticket).map(marks_of).unwrap_or_default()
}

fn marks_of(result: &ResultLine) -> String {
    let marks = [(", stuck", result.needs_operator), (", unchecked", result.landing.unchecked)];
    marks.into_iter().filter_map(|(mark, applies)| applies.then_some(mark)).collect()
}

fn reason(result: &ResultLine) -> Option<String> {
    explanation(&result.landing).map(|why| format!("{}: {why}", result.id))
}

/// The results in the merge queues, and what the queue does with each.
pub fn list(queues: &[MergeQueue], proofs: &Proofs) -> Option<String> {
    let mut rows = Vec::new();
    let mut reasons = Vec::new();
    for MergeQueue { project, landing, .. } in queues {
        for result in landing {
            let proof = proof::marks(proofs.get(&result.id));
            let place = format!("{}{}{proof}", listed(result.landing.place), marks_of(result));
            rows.push([result.id.to_string(), project.clone(), place, result.title.clone()]);
            reasons.extend(reason(result));
        }
    }
    let table = (!rows.is_empty()).then(|| table(["LANDING", "PROJECT", "PLACE", "WHAT"], rows))?;
    Some([vec![table], reasons].concat().join("\n"))
}

/// The lines about waiting results that go under the table of `listed` Tickets.
pub fn notes_on_waiting(queues: &[MergeQueue], listed: &[TicketLine]) -> Vec<String> {
    let waiting = queues.iter().flat_map(|queue| &queue.waiting);
    let (shown, left_out): (Vec<&ResultLine>, Vec<&ResultLine>) =
        waiting.partition(|result| listed.iter().any(|ticket| ticket.id == result.id));
    let mut notes = Vec::from_iter(shown.iter().copied().filter_map(reason));
    if !left_out.is_empty() {
        notes.push(format!("Results that wait too: {}. --json lists them.", left_out.len()));
    }
    if !shown.is_empty() {
        notes.push("For a result, use `concierge ticket land ID` or `concierge ticket discard ID`.".into());
    }
    notes
}
