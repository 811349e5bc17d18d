//! What is said of commits that wait because they change CI definitions, wherever that is shown.

use std::collections::BTreeSet;

use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::ticket::{Hold, Ticket};

use crate::text;

/// The sentence around the names has to fit into one line of the panel.
const NAMES_CHARS: usize = 150;

/// The commit that waits.
pub fn commit(ticket: &Ticket) -> Option<&str> {
    let claim = ticket.state.checkout.as_ref()?.claim.as_ref()?;
    ticket.holds.contains(&Hold::CiChange).then_some(&claim.commit)
}

pub fn paths(versions: &BTreeSet<FileVersion>) -> Vec<&str> {
    BTreeSet::from_iter(versions.iter().map(|version| version.path.as_str())).into_iter().collect()
}

/// The count shows that there is more to read when the list is cut.
pub fn names(versions: &BTreeSet<FileVersion>) -> String {
    let paths = paths(versions);
    let all = paths.join(", ");
    if text::exceeds(&all, NAMES_CHARS) {
        format!("{} [{}]", text::summarize(&all, NAMES_CHARS), paths.len())
    } else {
        all
    }
}

pub fn why_held(ticket: &Ticket) -> Option<String> {
    let commit = commit(ticket)?;
    let names = names(&ticket.state.checkout.as_ref()?.ci.shown);
    Some(format!(
        "Its commits up to {commit:.12} change CI definitions ({names}), which would run with the repository's secrets. \
         They are pushed once you accept them."
    ))
}
