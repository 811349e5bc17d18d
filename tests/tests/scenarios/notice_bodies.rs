//! What Routers read, byte for byte. Their prompts and users' presets rely on these keys.

use std::time::Duration;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::ControlAction::{Cancel, Land, Preview};
use concierge_ports::inbound::tools::{Ask, Control, NewReport, Tools};
use concierge_ports::outbound::clock::Clock;
use concierge_ports::outbound::model::ModelError;
use concierge_ports::outbound::sessions::{Presence, TurnEnding};
use concierge_ports::records::checkout::Project;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::tokens::Tokens;
use concierge_ports::records::trigger::{Closure, ClosureOutcome};
use concierge_tests::{ROUTER, World, mention, session, worker};

use crate::{goals, minutes};

/// Every message to the two Routers, a line each.
async fn transcript(world: &World) -> String {
    let mut lines = String::new();
    for router in [ROUTER, "concierge-router"] {
        world.heard(router).await;
        lines.extend(world.messages_to(router).iter().map(|message| format!("{message}\n")));
    }
    lines
}

fn report(ticket: &TicketId, state: ReportState) -> NewReport {
    NewReport { ticket_id: ticket.clone(), state, summary: format!("It is {state}"), ..NewReport::default() }
}

async fn reports() -> String {
    let world = World::with(Settings { blocked_retries: 2, ..Settings::default() }).await;
    let [busy, done, failed] = [world.file("Paint").await, world.file("Mow").await, world.file("Rake").await];
    world.submit(report(&busy, ReportState::Progress)).await.unwrap();
    let (next, workspace) = (Some("Water it".into()), Some("garden".into()));
    world.submit(NewReport { next, workspace, ..report(&done, ReportState::Done) }).await.unwrap();
    let (summary, evidence) = ("long ".repeat(600), vec!["rake.log".into()]);
    world.submit(NewReport { summary, evidence, ..report(&failed, ReportState::Failed) }).await.unwrap();
    world.submit(NewReport { retry_after_s: Some(60), ..report(&busy, ReportState::Blocked) }).await.unwrap();
    world.pass(minutes(2)).await;
    world.submit(report(&busy, ReportState::Blocked)).await.unwrap();
    world.heard(ROUTER).await;

    let crossed = world.file("Sweep").await;
    world.send(&crossed, "The porch too").await;
    world.submit(report(&crossed, ReportState::Blocked)).await.unwrap();
    transcript(&world).await
}

async fn projects() -> String {
    let site = Project { check: Some("check".into()), github: Some("acme/site".into()), ..Project::default() };
    let projects = [("site".into(), Project { pull_requests: true, ..site }), ("tool".into(), Project::default())];
    let world = World::with(Settings { projects: projects.into(), ..Settings::default() }).await;
    world.add_source("feed", "forge", &["alice"]).await;
    for (project, commit) in [("site", "c1"), ("tool", "base")] {
        let ask = Ask { text: format!("Paint the {project}"), project: Some(project.into()), ..Ask::default() };
        let ticket = world.open(&session(ROUTER), ask).await;
        world.repositories.commit(&ticket, commit);
        world.submit(report(&ticket, ReportState::Done)).await.unwrap();
    }
    for (thread, outcome) in [("ops:a", ClosureOutcome::Merged), ("ops:b", ClosureOutcome::Closed)] {
        world.feed.far().events.push(mention(thread, thread, "alice", "Mend the door"));
        world.pass(minutes(2)).await;
        world.ask(&format!("The hinge too, on feed:forge:{thread}")).await;
        world.feed.far().closures.push(Closure { thread: thread.into(), outcome, at: world.clock.now() });
        world.pass(minutes(2)).await;
    }
    transcript(&world).await
}

async fn holds() -> String {
    let mut world = World::with(Settings { ticket_token_budget: 10, ..Settings::default() }).await;
    let [dear, first, second] = [world.file("Paint").await, world.file("Mow").await, world.file("Rake").await];
    world.core.may_call_model(&worker(&dear), Tokens { input: 11, ..Tokens::default() }, None, 0).await.unwrap();
    world.open(&session(ROUTER), Ask { text: "Water".into(), after: vec![first.clone()], ..Ask::default() }).await;
    world.control(&Caller::Operator, Cancel, Some(&first)).await.unwrap();
    let cancel = Control {
        action: Cancel,
        ticket_id: Some(second),
        reason: Some("It rains".into()),
        commit: None,
        onto: None,
        revision: None,
        drop: Vec::new(),
        number: None,
    };
    world.core.control(&Caller::Operator, cancel).await.unwrap();
    world.heard(ROUTER).await;

    world.file("Sweep").await;
    world.clock.set(world.clock.now() + Duration::from_hours(100));
    world.restart().await;
    transcript(&world).await
}

async fn outage() -> String {
    let world = World::new().await;
    let ticket = world.file("Paint").await;
    let refused = ModelError::Provider { detail: "503".into(), retry_after: None };
    *world.model.error.lock().unwrap() = Some(refused.clone());
    world.worker(&ticket, |session| session.end_turn(TurnEnding::Failed(refused)));
    transcript(&world).await
}

async fn silent_workers() -> String {
    let world = World::new().await;
    let [lost, gone] = [world.file("Paint").await, world.file("Mow").await];
    world.worker(&gone, |session| session.presence = Presence::Gone);
    world.core.request_status(&session(ROUTER), &lost).await.unwrap();
    world.pass(minutes(6)).await;
    world.send(&lost, "Report").await;
    world.heard(ROUTER).await;
    world.pass(minutes(6)).await;
    world.reopen(&Caller::Operator, &lost).await.unwrap();
    world.pass(minutes(30)).await;
    world.sessions.with(&ROUTER.into(), |router| router.end_turn(TurnEnding::Interrupted));
    world.pass(minutes(1)).await;
    world.sessions.with(&ROUTER.into(), |router| router.end_turn(TurnEnding::Interrupted));
    world.pass(minutes(1)).await;
    transcript(&world).await
}

async fn a_crowd() -> String {
    let world = World::with(Settings { concurrency: 30, ticket_token_budget: 10, ..Settings::default() }).await;
    world.sessions.with(&ROUTER.into(), |router| router.step());
    for number in 0..21 {
        let ticket = world.file(&format!("Job {number}")).await;
        match number {
            0 => world.worker(&ticket, |session| session.presence = Presence::Gone),
            1..8 => drop(
                world.core.may_call_model(&worker(&ticket), Tokens { input: 11, ..Tokens::default() }, None, 0).await,
            ),
            _ => drop(world.submit(report(&ticket, ReportState::Done)).await),
        }
    }
    world.sessions.with(&ROUTER.into(), |router| router.end_turn(TurnEnding::Completed));
    transcript(&world).await
}

async fn a_preview_and_a_revert() -> String {
    let tool = Project { preview: Some("serve".into()), ..Project::default() };
    let world = World::with(Settings { projects: [("tool".into(), tool)].into(), ..Settings::default() }).await;
    let ask = Ask { text: "Paint".into(), project: Some("tool".into()), ..Ask::default() };
    let ticket = world.open(&session(ROUTER), ask).await;
    world.repositories.commit(&ticket, "c1");
    world.submit(report(&ticket, ReportState::Done)).await.unwrap();
    for action in [Preview, Land] {
        world.control(&session(ROUTER), action, Some(&ticket)).await.unwrap();
    }
    world.repositories.revert_by_hand("c1");
    world.pass(minutes(1)).await;
    let mut notices = world.heard(ROUTER).await;
    notices.retain(|notice| notice["kind"] == "preview" || notice["kind"] == "reverted");
    notices.iter().map(|notice| format!("{notice}\n")).collect()
}

async fn a_plan() -> String {
    let world = World::new().await;
    let goal = world.open(&session(ROUTER), Ask { text: "Paint".into(), plan: true, ..Ask::default() }).await;
    goals::propose(&world, &goal, "a b:a").await.unwrap();
    transcript(&world).await
}

#[tokio::test]
async fn every_kind_of_notice_keeps_its_json() {
    // In a debug build, these futures together would fill a test's stack.
    let parts = [
        Box::pin(reports()).await,
        Box::pin(projects()).await,
        Box::pin(holds()).await,
        Box::pin(outage()).await,
        Box::pin(silent_workers()).await,
        Box::pin(a_crowd()).await,
        Box::pin(a_preview_and_a_revert()).await,
        Box::pin(a_plan()).await,
    ];
    let (heard, pinned) = (parts.join("\n"), include_str!("notice_bodies.jsonl"));
    heard.lines().zip(pinned.lines()).for_each(|(heard, pinned)| assert_eq!(heard, pinned));
    assert_eq!(heard.lines().count(), pinned.lines().count());
}
