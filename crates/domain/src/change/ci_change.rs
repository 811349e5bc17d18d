//! The text about commits that are held because they change CI definitions.

use std::collections::BTreeSet;

use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::life::FinalStep;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};

use crate::text;

/// The most characters for the list of files. The whole sentence has to fit into one line of the panel.
const NAMES_CHARS: usize = 150;

/// The commit that waits for the operator to accept its CI definitions.
pub fn commit(ticket: &Ticket) -> Option<&CommitId> {
    match ticket.life.final_step()? {
        FinalStep::CiDecision(claim) => Some(&claim.commit),
        _ => None,
    }
}

pub fn paths(versions: &BTreeSet<FileVersion>) -> Vec<&str> {
    BTreeSet::from_iter(versions.iter().map(|version| version.path.as_str())).into_iter().collect()
}

/// Lists the paths. A list that is cut ends with the total, so the operator sees that there are more.
pub fn names(versions: &BTreeSet<FileVersion>) -> String {
    let paths = paths(versions);
    let all = paths.join(", ");
    if text::exceeds(&all, NAMES_CHARS) {
        format!("{} [{}]", text::summarize(&all, NAMES_CHARS), paths.len())
    } else {
        all
    }
}

pub fn why_held(ticket: &Ticket) -> Option<Why> {
    Some(why::waits_for_ci_decision(commit(ticket)?, names(&ticket.state.checkout.as_ref()?.ci.shown)))
}
