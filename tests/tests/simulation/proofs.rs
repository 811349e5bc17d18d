//! Workers who write, omit and weaken tests. A change to what the old tests expect lands only on a reviewer's approval or
//! the operator's word (invariant 21).

use std::collections::BTreeSet;

use concierge_ports::outbound::checks::Edit;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Ticket;

const OLD_TEST: &str = "tests/old.py";

/// What a commit does about tests.
#[derive(Clone, Copy, PartialEq)]
enum Testing {
    Omits,
    Proves,
    AssertsNothing,
    Weakens,
}

/// It is fixed by the name of a worker's commit, and a merge of the base keeps it.
fn testing(commit: &str) -> Testing {
    use Testing::*;
    let own = commit.split_once('+').map_or(commit, |(own, _)| own);
    let sum: usize = own.bytes().map(usize::from).sum();
    if own.starts_with("sound") {
        [Omits, Omits, Omits, Proves, Proves, AssertsNothing, Weakens][sum % 7]
    } else {
        Omits
    }
}

pub fn test_file(commit: &str) -> Option<(String, Edit)> {
    match testing(commit) {
        Testing::Omits => None,
        Testing::Proves | Testing::AssertsNothing => Some(("tests/new.py".into(), Edit::Added)),
        Testing::Weakens => Some((OLD_TEST.into(), Edit::Modified)),
    }
}

/// Whether this is the code of one commit with the tests of another, and those tests fail.
pub fn fails(commit: &str) -> bool {
    commit
        .split_once('~')
        .is_some_and(|(code, tests)| testing(code) == Testing::Weakens || testing(tests) == Testing::Proves)
}

/// Who has really agreed to a change to the old tests, whether or not the engine took it.
#[derive(Default)]
pub struct OldTests {
    /// The briefs that showed such a change to a reviewer who then approved.
    approvals: Vec<String>,
    /// The results that had such a change when the operator said `land`.
    accepted: BTreeSet<TicketId>,
}

impl OldTests {
    pub fn note_approval(&mut self, brief: &str) {
        self.approvals.extend(brief.contains(OLD_TEST).then(|| brief.to_owned()));
    }

    /// A call by the operator has written the Ticket. Their word for a result that is being revised is with its reviser.
    pub fn note_order(&mut self, ticket: &Ticket) {
        let queued = ticket.state.landing.as_ref().filter(|it| it.entry().is_some_and(|entry| entry.is_ordered));
        let ordered = match (queued, &ticket.state.revises) {
            (Some(landing), _) => Some((&ticket.id, &landing.offer)),
            (None, Some(revises)) if revises.was_ordered => Some(&revises.ticket).zip(revises.revisions.last()),
            (None, _) => None,
        };
        let weakened = ordered.filter(|(_, revision)| testing(&revision.commit) == Testing::Weakens);
        self.accepted.extend(weakened.map(|(id, _)| id.clone()));
    }

    pub fn check_landing(&self, ticket: &TicketId, result: &str) {
        let is_approved = self.approvals.iter().any(|brief| brief.contains(&format!("+{result}\n")));
        let may_land = testing(result) != Testing::Weakens || is_approved || self.accepted.contains(ticket);
        assert!(may_land, "invariant 21: {ticket} changes what the old tests expect, and has landed by itself");
    }
}
