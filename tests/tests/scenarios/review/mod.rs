//! A second opinion, with the test playing the reviewer.

mod brief;
mod landing;
mod supervision;
mod verdicts;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{Ask, NewVerdict, Tools};
use concierge_ports::outbound::sessions::REVIEWER_PREFIX;
use concierge_ports::records::checkout::Project;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_tests::{FakeSession, ROUTER, World, session, unattended};

const REASONING: &str = "I took a short cut";

/// `site` has pull requests and `tool` has none. Both want reviews, and `plain` does not.
pub fn settings() -> Settings {
    let plain = Project { check: Some("npm test".into()), ..Project::default() };
    let tool = Project { review: true, ..plain.clone() };
    let site = Project { github: Some("acme/site".into()), pull_requests: true, ..tool.clone() };
    let projects = [("plain".into(), plain), ("site".into(), site), ("tool".into(), tool)].into();
    Settings { projects, ..Settings::default() }
}

async fn world() -> World {
    let world = World::with(settings()).await;
    world.add_source("feed", "forge", &["alice"]).await;
    world
}

pub fn on(project: &str, text: &str) -> Ask {
    Ask { text: text.into(), project: Some(project.into()), new: true, ..Ask::default() }
}

pub async fn claim<S>(world: &World<S>, ticket: &TicketId, commit: &str) {
    world.worker(ticket, |session| session.step());
    world.repositories.commit(ticket, commit);
    world.report(ticket, ReportState::Done, REASONING).await.unwrap();
}

/// Its commit is `c1`, and its first reviewer is at work.
async fn submitted<S>(world: &World<S>, ask: Ask) -> TicketId {
    let ticket = world.open(&session(ROUTER), ask).await;
    claim(world, &ticket, "c1").await;
    ticket
}

fn reviewer(ticket: &TicketId, number: u32) -> Caller {
    unattended(&format!("{REVIEWER_PREFIX}{ticket}-{number}"))
}

fn in_session<S, T>(world: &World<S>, ticket: &TicketId, number: u32, act: impl FnOnce(&mut FakeSession) -> T) -> T {
    let id = format!("{REVIEWER_PREFIX}{ticket}-{number}").into();
    assert!(world.sessions.get(&id).is_some(), "{id} was not started");
    world.sessions.with(&id, act)
}

pub fn brief<S>(world: &World<S>, ticket: &TicketId, number: u32) -> String {
    in_session(world, ticket, number, |session| session.log[0].text.clone())
}

/// With no finding, it approves.
pub async fn judge<S>(world: &World<S>, ticket: &TicketId, number: u32, findings: &[&str]) -> Result<(), Error> {
    let findings: Vec<_> = findings.iter().map(ToString::to_string).collect();
    let verdict = NewVerdict { approves: findings.is_empty(), summary: format!("Opinion {number}"), findings };
    let outcome = world.core.give_verdict(&reviewer(ticket, number), verdict).await;
    world.settle().await;
    outcome
}

/// Three reviewers have asked for changes.
pub async fn disputed(world: &World, project: &str) -> TicketId {
    let ticket = submitted(world, on(project, "Paint")).await;
    for number in 1..=2 {
        judge(world, &ticket, number, &["It is not blue"]).await.unwrap();
        assert_eq!(world.told(&ticket, &format!("({number} of 2 times)")), 1);
        claim(world, &ticket, &format!("c{}", number + 1)).await;
    }
    judge(world, &ticket, 3, &["It is still not blue"]).await.unwrap();
    assert_eq!(world.state(&ticket).await, "review");
    ticket
}

async fn is_held_by_review(world: &World, ticket: &TicketId) -> bool {
    world.ticket(ticket).await.state.checkout.unwrap().is_held_by_review()
}
