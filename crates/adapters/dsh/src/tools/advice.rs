//! What a Router is told to do about a name that nothing has. The core's errors leave this out, since the CLI shows them too.

use concierge_ports::inbound::refusal::{Error, Refusal};
use concierge_ports::why::{self, Why};

pub fn added_to_error(error: Error) -> Error {
    match error {
        Error::Invalid(reason) => Error::Invalid(added_to(reason)),
        Error::Refused(refusal) => Error::Refused(Refusal { message: added_to(refusal.message), ..refusal }),
        other => other,
    }
}

pub fn added_to(reason: Why) -> Why {
    let Why::Coded { code, .. } = &reason else { return reason };
    match code.as_str() {
        "no_such_ticket" => why::how_to_find_ticket(&reason),
        "no_such_project" | "project_not_among" => why::leave_project_out(&reason),
        _ => reason,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unknown_ticket_or_project_gets_advice() {
        assert!(added_to(why::no_such_ticket("t-0")).english().contains("superagent_list"));
        for unknown in [why::no_such_project("sight", why::no_projects()), why::project_not_among("sight", "[]")] {
            assert!(added_to(unknown).english().contains("leave project out"));
        }
        assert_eq!(added_to(why::join_or_open()), why::join_or_open());
    }
}
