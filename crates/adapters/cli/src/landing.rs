//! Results on their way to the base, as `status` and `ticket show` print them.

use concierge_ports::inbound::views::landing::{LandingView, MergeQueue, ResultLine};
use concierge_ports::records::landing::LandingState;

use super::output::table;

/// How many of a project's waiting results are listed, counted from the latest.
const WAITING_LISTED: usize = 30;

pub fn describe(LandingView { state, base, why, with_worker, commit, unchecked, .. }: &LandingView) -> String {
    let base = base.as_deref().unwrap_or_default();
    let state = match (state, with_worker, commit) {
        (LandingState::Waiting, ..) => format!("Waits for `ticket land` to put it on {base}."),
        (LandingState::Landing, Some(worker), _) => format!("{worker} is bringing it up to date."),
        (LandingState::Landing, None, _) => format!("In the merge queue for {base}."),
        (LandingState::Landed, _, Some(commit)) => format!("On {base}, at {commit:.12}."),
        (LandingState::Landed, _, None) => format!("On {base}."),
        (LandingState::Discarded, ..) => "Discarded.".into(),
    };
    let state = if *unchecked { format!("Unchecked. {state}") } else { state };
    why.as_ref().map_or(state.clone(), |why| format!("{state} {why}"))
}

pub fn needs_operator(queues: &[MergeQueue]) -> bool {
    queues.iter().any(|queue| !queue.waiting.is_empty() || queue.landing.iter().any(|result| result.needs_operator))
}

fn state(result: &ResultLine) -> String {
    let state = match (&result.landing.with_worker, result.landing.state) {
        (Some(worker), _) => format!("with {worker}"),
        (None, LandingState::Waiting) => "waits for you".into(),
        _ if result.needs_operator => "stuck".into(),
        _ if result.has_turn => "landing".into(),
        _ => "queued".into(),
    };
    if result.landing.unchecked { format!("{state}, unchecked") } else { state }
}

pub fn list(queues: &[MergeQueue]) -> Option<String> {
    let (mut rows, mut notes) = (Vec::new(), Vec::new());
    for MergeQueue { project, landing, waiting } in queues {
        let older = waiting.len().saturating_sub(WAITING_LISTED);
        let is_listed = |(at, result): &(usize, &ResultLine)| *at >= older || result.needs_operator;
        let listed: Vec<_> = waiting.iter().enumerate().filter(is_listed).map(|(_, result)| result).collect();
        for result in landing.iter().chain(listed.iter().copied()) {
            rows.push([result.id.to_string(), project.clone(), state(result), result.title.clone()]);
            notes.extend(result.landing.why.as_ref().map(|why| format!("{}: {why}", result.id)));
        }
        if listed.len() < waiting.len() {
            notes.push(format!(
                "{} older results of {project} wait too. --json lists them.",
                waiting.len() - listed.len()
            ));
        }
    }
    if queues.iter().any(|queue| !queue.waiting.is_empty()) {
        notes.push("Use `concierge ticket land ID` or `concierge ticket discard ID`.".into());
    }
    let table = (!rows.is_empty()).then(|| table(["RESULT", "PROJECT", "STATE", "WHAT"], rows))?;
    Some([vec![table], notes].concat().join("\n"))
}
