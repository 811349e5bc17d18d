//! The `superagent_*` tools. Each is one type that implements [`tool::Tool`], listed at the top of its subject's file.

mod advice;
mod arguments;
mod asking;
mod attaching;
mod noting;
mod planning;
mod projects;
mod reading;
mod reporting;
mod reviewing;
mod scheduling;
mod schema;
mod shown;
mod sources;
mod stats;
mod steering;
mod tool;

use concierge_ports::inbound::caller::Audience;
use tool::Entry;

use crate::wire::handshake;

fn all() -> impl Iterator<Item = &'static Entry> {
    [
        asking::TOOLS,
        noting::TOOLS,
        planning::TOOLS,
        projects::TOOLS,
        reading::TOOLS,
        reporting::TOOLS,
        reviewing::TOOLS,
        steering::TOOLS,
        scheduling::TOOLS,
        sources::TOOLS,
        stats::TOOLS,
    ]
    .into_iter()
    .flatten()
}

pub fn named(name: &str) -> Result<&'static Entry, String> {
    all().find(|tool| tool.name == name).ok_or_else(|| format!("the engine has no tool {name}"))
}

/// Every tool, as the shim registers it.
pub fn described() -> Vec<handshake::Tool> {
    all().map(Entry::describe).collect()
}

pub fn of(audience: Audience) -> Vec<&'static str> {
    all().filter(|tool| [audience, Audience::Everyone].contains(&tool.audience)).map(|tool| tool.name).collect()
}

pub fn of_reports() -> Vec<&'static str> {
    all().filter(|tool| tool.is_report).map(|tool| tool.name).collect()
}
