//! Work on repositories, with clones and pull requests in memory.

mod adding;
mod bases;
mod blips;
mod checks;
mod low_disk;
mod order;
mod pull_requests;
mod red_base;
mod results;
mod signing;
mod steps;
mod stopping;

use concierge_ports::inbound::tools::Ask;
use concierge_ports::records::checkout::{Project, Stage};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_tests::{ROUTER, World, session};

/// `site` has pull requests and `tool` has none. `docs` is in the same repository as `site`.
async fn world(concurrency: u32) -> World {
    let tool = Project { setup: Some("setup".into()), check: Some("check".into()), ..Project::default() };
    let site = Project { github: Some("acme/site".into()), pull_requests: true, ..tool.clone() };
    let projects = [("docs".into(), site.clone()), ("site".into(), site), ("tool".into(), tool)].into();
    let world = World::with(Settings { projects, concurrency, ..Settings::default() }).await;
    world.add_source("feed", "forge", &["alice"]).await;
    world
}

fn on(project: &str, text: &str) -> Ask {
    Ask { text: text.into(), project: Some(project.into()), ..Ask::default() }
}

async fn file(world: &World, ask: Ask) -> TicketId {
    world.open(&session(ROUTER), ask).await
}

/// The worker reads what waits for it, commits and reports `done`.
async fn claim(world: &World, ticket: &TicketId, commit: &str) {
    world.worker(ticket, |session| session.step());
    world.repositories.commit(ticket, commit);
    world.report(ticket, ReportState::Done, "Finished").await.unwrap();
}

fn slow_down(world: &World, stage: Option<Stage>) {
    *world.repositories.slow.lock().unwrap() = stage;
}

fn head(world: &World, ticket: &TicketId) -> String {
    world.repositories.trees.lock().unwrap()[ticket].commit.to_string()
}

fn pushed(world: &World) -> Vec<String> {
    world.repositories.pushed.lock().unwrap().values().cloned().collect()
}
