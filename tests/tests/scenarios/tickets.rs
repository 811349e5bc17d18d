use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Reason};
use concierge_ports::inbound::tools::{Ask, NewReport, Tools};
use concierge_ports::outbound::sessions::{Presence, SessionError};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Hold, Permission, Status};
use concierge_ports::why::Why;
use concierge_tests::{ROUTER, World, session, worker};

use crate::{minutes, reason};

async fn statuses(world: &World, tickets: &[TicketId]) -> Vec<Status> {
    futures_util::future::join_all(tickets.iter().map(async |id| world.ticket(id).await.status())).await
}

#[tokio::test]
async fn a_slot_is_reused_only_once_its_worker_has_stopped() {
    let world = World::with(Settings { concurrency: 1, ..Settings::default() }).await;
    let tickets = [world.file("one").await, world.file("two").await, world.file("three").await];
    let done = NewReport {
        ticket_id: tickets[0].clone(),
        state: ReportState::Done,
        summary: "ok".into(),
        ..Default::default()
    };
    world.core.report(&worker(&tickets[0]), done).await.unwrap();
    world.step(concierge_domain::Duty::Queue).await.unwrap();
    assert_eq!(statuses(&world, &tickets).await, [Status::Done, Status::Queued, Status::Queued]);
    world.settle().await;
    assert_eq!(statuses(&world, &tickets).await, [Status::Done, Status::Running, Status::Queued]);
    assert_eq!(world.worker(&tickets[0], |session| session.presence), Presence::Unloaded);
}

#[tokio::test]
async fn done_waits_for_an_unread_follow_up_and_for_its_evidence() {
    let world = World::new().await;
    let ticket = world.file("paint it").await;
    world.send(&ticket, "make it blue").await;
    assert_eq!(reason(world.report(&ticket, ReportState::Done, "red").await), Reason::UnreadMessage);
    assert_eq!(world.worker(&ticket, |session| session.step())[0].text, "make it blue");

    let (state, evidence) = (ReportState::Done, vec!["blue.svg".to_owned()]);
    let done = NewReport { ticket_id: ticket.clone(), state, summary: "blue".into(), evidence, ..Default::default() };
    assert_eq!(reason(world.submit(done.clone()).await), Reason::MissingEvidence);
    world.directories.write(&ticket, "blue.svg");
    assert_eq!(world.submit(done.clone()).await.unwrap().ticket.status, Status::Done);
    assert_eq!(reason(world.submit(done).await), Reason::ClosedTicket);
}

#[tokio::test]
async fn blocked_holds_until_a_send_and_the_brief_carries_the_answer() {
    let world = World::new().await;
    let ticket = world.file("paint it").await;
    world.report(&ticket, ReportState::Blocked, "which colour?").await.unwrap();
    world.pass(minutes(600)).await;
    let held = world.ticket(&ticket).await;
    assert_eq!((held.status(), held.holds(), held.rounds), (Status::Queued, [Hold::Answer].into(), 1));

    world.send(&ticket, &"blue ".repeat(100)).await;
    let brief = world.brief(&ticket);
    assert_eq!((&brief["resumed"], &brief["previous_report_state"]), (&true.into(), &"blocked".into()));
    assert_eq!(brief["recent_messages"][0]["text"], "blue ".repeat(100));
    world.report(&ticket, ReportState::Done, "blue").await.unwrap();
    let states: Vec<_> = world.heard(ROUTER).await.iter().map(|notice| notice["state"].clone()).collect();
    assert_eq!(states, ["blocked", "done"]);
}

#[tokio::test]
async fn a_follow_up_that_crosses_a_question_is_not_left_unread() {
    let world = World::new().await;
    let ticket = world.file("paint it").await;
    world.send(&ticket, "make it blue").await;
    world.report(&ticket, ReportState::Blocked, "which colour?").await.unwrap();
    assert_eq!(world.ticket(&ticket).await.status(), Status::Running);
    assert_eq!(world.brief(&ticket)["recent_messages"][0]["text"], "make it blue");
}

#[tokio::test]
async fn a_continuation_has_the_files_and_reports_but_not_the_grant() {
    let world = World::new().await;
    let first = world.file("draw logo.svg").await;
    let blue = Ask { text: "now make logo.svg blue".into(), continues: Some(first.clone()), ..Ask::default() };
    assert!(matches!(world.core.ask(&session(ROUTER), blue.clone()).await, Err(Error::Invalid(_))));

    world.core.grant(&first, Permission::DangerFullAccess).await.unwrap();
    world.settle().await;
    assert_eq!(
        world.worker(&first, |session| (session.step().len(), session.permission)),
        (1, Some(Permission::DangerFullAccess))
    );
    world.directories.write(&first, "logo.svg");
    world.report(&first, ReportState::Done, "a red logo").await.unwrap();

    let second = world.open(&session(ROUTER), blue).await;
    assert_eq!(world.directories.files(&second), ["logo.svg"]);
    assert_eq!(world.brief(&second)["continues"]["reports"][0]["summary"], "a red logo");
    assert_eq!(world.worker(&second, |session| session.permission), Some(Permission::WorkspaceWrite));
}

#[tokio::test]
async fn a_restart_resumes_what_fits_and_queues_the_rest() {
    let mut world = World::new().await;
    let tickets = [world.file("one").await, world.file("two").await, world.file("three").await];
    world.send(&tickets[0], "and quickly").await;
    world.settings.concurrency = 2;
    world.restart().await;
    assert_eq!(statuses(&world, &tickets).await, [Status::Running, Status::Running, Status::Queued]);
    assert_eq!(world.brief(&tickets[0])["recent_messages"][0]["text"], "and quickly");
    world.report(&tickets[0], ReportState::Done, "ok").await.unwrap();
    assert_eq!(world.brief(&tickets[2])["resumed"], true);
}

#[tokio::test]
async fn a_launch_error_is_tried_twice_more_but_a_harness_that_is_not_ready_fails_nothing() {
    let world = World::new().await;
    *world.sessions.launch_error.lock().unwrap() = Some(SessionError::NotYet(Why::quote("starting")));
    let ticket = world.file("anything").await;
    world.pass(minutes(2)).await;
    assert_eq!(world.ticket(&ticket).await.status(), Status::Running);
    assert_eq!(world.core.situation().await.unwrap().alerts[0].why, "stuck-effect");

    *world.sessions.launch_error.lock().unwrap() = Some(SessionError::Failed(Why::quote("no preset \"x\"")));
    world.pass(minutes(4)).await;
    let heard = world.heard(ROUTER).await;
    assert_eq!(heard.len(), 1);
    assert_eq!(heard[0]["error"], "the worker could not be started: no preset \"x\" (tried 3 times)");
    assert_eq!(world.core.situation().await.unwrap().alerts, []);
}

#[tokio::test]
async fn each_caller_gets_its_refusal_code() {
    let world = World::new().await;
    let (mine, other) = (world.file("mine").await, world.file("other").await);
    let ancestors = vec!["sub".into(), format!("concierge-worker-{mine}").into()];
    let subagent = Caller::Session { id: "sub-sub".into(), ancestors, operator_turn: false };
    let report = |id: &TicketId| NewReport { ticket_id: id.clone(), summary: "x".into(), ..NewReport::default() };
    let code = |error: Error| error.to_string().split(':').next().unwrap().to_owned();

    assert_eq!(code(world.core.send(&worker(&mine), &other, "x", &[]).await.unwrap_err()), "superagent/router-only");
    assert_eq!(code(world.core.ask(&subagent, Ask::default()).await.unwrap_err()), "superagent/router-only");
    assert_eq!(code(world.core.report(&session(ROUTER), report(&mine)).await.unwrap_err()), "superagent/worker-only");
    assert_eq!(code(world.core.report(&subagent, report(&mine)).await.unwrap_err()), "superagent/worker-only");
    assert_eq!(code(world.core.report(&worker(&mine), report(&other)).await.unwrap_err()), "superagent/wrong-ticket");
    assert_eq!(
        code(world.read(&subagent, &format!("ticket:{other}")).await.unwrap_err()),
        "superagent/foreign-reference"
    );
    // The name alone makes no worker.
    world.open(&worker(&"t-none".into()), Ask { text: "hello".into(), ..Ask::default() }).await;
}
