//! Errors in the command line's terms. The core words its advice for a Router, with the names of tools and parameters.

use std::collections::BTreeMap;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::why::{self, Why};

/// The parameters that an error may name, each with its flag.
const FLAGS: [(&str, &str); 11] = [
    ("base", "--base"),
    ("cron", "--cron"),
    ("not_before", "--not-before"),
    ("reason", "--reason"),
    ("revision", "--revision"),
    ("since", "--since"),
    ("task", "--task"),
    ("title", "--title"),
    ("tz", "--tz"),
    ("until", "--until"),
    ("words", "--search"),
];

/// The error and its causes, on one line.
pub fn worded(error: &anyhow::Error) -> String {
    let causes = error.chain().map(|cause| match cause.downcast_ref::<Error>() {
        Some(error @ (Error::Invalid(_) | Error::Refused(_))) => with_flags(&error.why()).english(),
        _ => cause.to_string(),
    });
    Vec::from_iter(causes).join(": ")
}

fn with_flags(reason: &Why) -> Why {
    let Why::Coded { code, args } = reason else { return reason.clone() };
    let args: BTreeMap<_, _> = args.iter().map(|(name, value)| (name.clone(), with_flags(value))).collect();
    let arg = |name: &str| args.get(name).cloned().unwrap_or_default();
    match code.as_str() {
        "ticket_closed" => why::flag_ticket_closed(arg("ticket"), arg("status")),
        "no_such_ticket" => why::flag_how_to_find_ticket(reason),
        "already_done" => why::flag_already_done(arg("ticket")),
        "continues_open_ticket" => why::flag_continues_open_ticket(arg("ticket"), arg("status")),
        "already_landed" => why::flag_already_landed(arg("ticket"), arg("base")),
        "not_before_invalid" => why::flag_not_before_invalid(arg("problem"), arg("now")),
        "base_invalid" => why::flag_base_invalid(arg("name")),
        "base_needs_project" => why::flag_base_needs_project(),
        "too_many_dependencies" => why::flag_too_many_dependencies(arg("limit")),
        "too_many_leads" => why::flag_too_many_leads(arg("limit")),
        "zone_has_no_name" => why::flag_zone_has_no_name(),
        "schedule_id_invalid" => why::flag_schedule_id_invalid(),
        "ask_status_first" | "send_message_first" | "wait_for_worker" => why::flag_cancel_before_reopen(),
        // These quote only a parameter's name and a number.
        "value_required" | "value_too_long" | "must_be_a_day" | "must_be_a_past_time" => reason.map_quotes(&flag_of),
        _ => Why::Coded { code: code.clone(), args },
    }
}

fn flag_of(parameter: &str) -> String {
    FLAGS.iter().find(|(name, _)| *name == parameter).map_or(parameter, |(_, flag)| flag).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_names_the_flag_or_the_command() {
        for (reason, expected) in [
            (
                why::ticket_closed("t-1", "done"),
                "t-1 is done; to build on its files, run `concierge ticket add --continues t-1",
            ),
            (why::already_done("t-1"), "--continues t-1"),
            (why::continues_open_ticket("t-1", "running"), "--continues needs a closed ticket, and t-1 is running"),
            (why::already_landed("t-1", "main"), "on main; to undo that, run `concierge ticket revert t-1`"),
            (why::not_before_invalid("too late", "noon"), "--not-before: too late. It is now noon"),
            (why::base_invalid("a b"), "--onto take the name of a branch, tag or commit, not a b"),
            (why::base_needs_project(), "--base needs"),
            (why::too_many_dependencies(20), "--after may name at most 20"),
            (why::too_many_leads(20), "--lead may be given at most 20"),
            (why::zone_has_no_name(), "--tz"),
            (why::schedule_id_invalid(), "--id must"),
            (why::ask_status_first(), "`concierge ticket cancel`"),
            (why::must_be_a_day("since"), "--since must"),
            (why::value_too_long("words", 200), "--search"),
            (why::no_such_ticket("since"), "no ticket \"since\". Find its id with `concierge ticket list`"),
        ] {
            let words = worded(&anyhow::Error::from(Error::Invalid(reason)).context("it failed"));
            assert!(words.starts_with("it failed: ") && words.contains(expected), "{words}");
        }
    }
}
