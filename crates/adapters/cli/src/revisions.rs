//! A result as a whole, as `ticket show` prints it.

use concierge_ports::inbound::views::answers::TicketView;
use concierge_ports::inbound::views::revisions::{Prerequisite, RevisionView, WholeResult};

use super::output::{cost, tokens};
use super::proof;

fn related(Prerequisite { id, title, state }: &Prerequisite) -> String {
    format!("{id} ({state}) {title}")
}

pub fn built_on_it(whole: &WholeResult) -> String {
    Vec::from_iter(whole.built_on_it.iter().map(related)).join("\n")
}

pub fn builds_on(whole: &WholeResult) -> String {
    let mut lines: Vec<_> = whole.builds_on.iter().map(related).collect();
    if !lines.is_empty() {
        lines.push("`ticket land` brings these along, each as a commit of its own.".into());
    }
    lines.join("\n")
}

/// It is empty unless there are several.
pub fn list(whole: &WholeResult) -> String {
    if whole.revisions.len() < 2 {
        return String::new();
    }
    let line = |RevisionView { number, ticket, commit, is_for_queue, proof, .. }: &RevisionView| {
        let purpose = if *is_for_queue { ", for the merge queue" } else { "" };
        format!("{number}. {commit:.12} by {ticket}{purpose}{}", proof::marks(proof.as_ref()))
    };
    let hint = format!("`concierge ticket diff {} --from N --to N` compares two.", whole.newest);
    Vec::from_iter(whole.revisions.iter().map(line).chain([hint])).join("\n")
}

/// It is empty unless other Tickets have added to the Ticket's own cost.
pub fn total(whole: &WholeResult, ticket: &TicketView) -> String {
    if whole.tokens.counted() <= ticket.tokens.counted() {
        return String::new();
    }
    format!("{}; tokens: {}", cost(whole.cost.as_ref()), tokens(whole.tokens))
}
