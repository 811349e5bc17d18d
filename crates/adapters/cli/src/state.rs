//! A Ticket's state, and what the operator can do with it, as the terminal shows them.

use concierge_ports::inbound::panel_query::PanelAction;
use concierge_ports::inbound::views::answers::TicketView;
use concierge_ports::inbound::views::state::State;
use concierge_ports::records::ticket::Hold;

use super::output::listed;

/// The state's name. For a held Ticket, what it waits for follows.
pub fn label(state: State, awaits: &[&str], not_before: Option<&str>) -> String {
    if state != State::Held {
        return state.to_string();
    }
    let holds = awaits.iter().map(|hold| match not_before {
        Some(time) if *hold == <&str>::from(Hold::NotBefore) => format!("{hold} {time}"),
        _ => (*hold).to_owned(),
    });
    format!("{state} ({})", listed(holds))
}

pub fn of(ticket: &TicketView) -> String {
    label(ticket.state, &ticket.awaits, ticket.not_before.as_deref())
}

/// The command for each of the Ticket's actions, one a line.
pub fn commands(ticket: &TicketView) -> String {
    let commit = ticket.commit_to_accept.as_ref().map(|commit| format!("{commit:.12}"));
    let revision = ticket.goal.as_ref().map_or(0, |goal| goal.revision);
    let commands =
        ticket.actions.iter().filter_map(|action| command(*action, ticket.id.as_str(), commit.as_deref(), revision));
    Vec::from_iter(commands).join("\n")
}

/// Unset for an action that the state of a Ticket never offers.
fn command(action: PanelAction, id: &str, commit_to_accept: Option<&str>, plan_revision: u32) -> Option<String> {
    use PanelAction::{
        Accept, Answer, Approve, Cancel, Disable, Discard, Dismiss, Drop, EditPlan, Enable, FollowUp, Land, Pause,
        Preview, Reopen, Restore, Resume, Retry, Revert, Revise, Run, Skip, StopPreview,
    };
    let arguments = match (action, commit_to_accept) {
        (Accept, Some(commit)) => format!("ticket accept {id} {commit}"),
        (Accept | Land | Discard | Revert | Preview | Cancel | Reopen | Dismiss | Skip, _) => {
            format!("ticket {action} {id}")
        }
        (Approve, _) => format!("ticket approve {id} --revision {plan_revision}"),
        (EditPlan, _) => format!("ticket plan {id} --edit"),
        (FollowUp, _) => format!("ticket follow-up {id}"),
        (StopPreview, _) => format!("ticket preview {id} --stop"),
        (Pause | Resume, _) => format!("{action} {id}"),
        (Answer, _) => format!("ticket send {id} TEXT"),
        (Revise, _) => format!("ticket add --continues {id} TEXT"),
        (Retry | Drop | Restore | Run | Enable | Disable, _) => return None,
    };
    Some(format!("concierge {arguments}"))
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use strum::VariantNames;

    use super::*;
    use crate::Arguments;

    #[test]
    fn only_a_held_ticket_names_what_it_waits_for() {
        assert_eq!(label(State::Held, &["paused", "not_before"], Some("Monday")), "held (paused, not_before Monday)");
        assert_eq!(label(State::Checking, &["check"], None), "checking");
    }

    #[test]
    fn every_command_that_is_offered_parses() {
        let actions = PanelAction::VARIANTS.iter().map(|name| name.parse::<PanelAction>().unwrap());
        for commit in [None, Some("ba4fad013b59")] {
            let commands = Vec::from_iter(actions.clone().filter_map(|action| command(action, "t-1", commit, 2)));
            assert_eq!(commands.len(), 17);
            for command in commands {
                assert!(Arguments::try_parse_from(command.split(' ')).is_ok(), "{command}");
            }
        }
    }
}
