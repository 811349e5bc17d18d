//! Which project a Ticket works on.

use std::collections::BTreeMap;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::address::REPOSITORY;
use concierge_ports::records::checkout::{Checkout, Project, branch_of};
use concierge_ports::records::host::ProjectNames;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::source::Source;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::trigger::Trigger;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::text;
use crate::ticket::machine::Event;
use crate::ticket::{machine, test_markers};

pub fn named<'a, T>(projects: &'a BTreeMap<String, T>, name: &str) -> Result<(&'a String, &'a T), Error> {
    let found = projects.get_key_value(name);
    found.or_else(|| projects.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))).ok_or_else(|| {
        let known: Vec<_> = projects.keys().map(String::as_str).collect();
        let known = if known.is_empty() { why::no_projects() } else { why::project_choices(known.join(", ")) };
        Error::Invalid(why::no_such_project(text::clip(name, 80), known))
    })
}

/// The project whose `github` is the Trigger's repository, or else the Source's own.
pub fn of_trigger(projects: &ProjectNames, source: &Source, trigger: &Trigger) -> Option<String> {
    let is_there = |github: &Option<String>| {
        github.as_deref().zip(repository(trigger)).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    projects.iter().find(|(_, github)| is_there(github)).map(|(name, _)| name.clone()).or(source.common().project)
}

pub fn repository(trigger: &Trigger) -> Option<&str> {
    trigger.channel.as_ref()?.address[REPOSITORY].as_str()
}

pub fn assign(draft: &mut Draft, ticket: &mut Ticket, project: String) {
    test_markers::presume_real(ticket);
    ticket.state.checkout = Some(Checkout { project, branch: branch_of(&ticket.id), ..Checkout::default() });
    machine::apply(draft, ticket, Event::ProjectAssigned);
}

pub fn name(ticket: &Ticket) -> Option<&str> {
    ticket.state.checkout.as_ref().map(|checkout| checkout.project.as_str())
}

/// The config that applies to work in that checkout, if this host has it.
pub fn config(settings: &Settings, checkout: &Checkout) -> Option<Project> {
    let (_, project) = named(&settings.projects, &checkout.project).ok()?;
    Some(if checkout.goal_branch.is_some() { project.for_steps() } else { project.clone() })
}
