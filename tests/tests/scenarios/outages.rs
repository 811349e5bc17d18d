//! One thing fails while the rest is healthy.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::{Ask, Control, ControlAction, Tools};
use concierge_ports::outbound::clock::Clock;
use concierge_ports::outbound::model::ModelError;
use concierge_ports::outbound::sessions::TurnEnding;
use concierge_ports::records::checkout::Project;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::tokens::Tokens;
use concierge_ports::why;
use concierge_tests::{ROUTER, World, remark, session, worker};

use crate::{minutes, seconds};

fn provider(detail: &str) -> ModelError {
    ModelError::Provider { detail: detail.into(), retry_after: None }
}

async fn refuse(world: &World, ticket: &TicketId, error: &ModelError) {
    world.worker(ticket, |session| session.end_turn(TurnEnding::Failed(error.clone())));
    world.settle().await;
}

async fn states(world: &World, tickets: &[TicketId]) -> Vec<String> {
    futures_util::future::join_all(tickets.iter().map(|ticket| world.state(ticket))).await
}

async fn jobs(world: &World, count: usize, project: Option<&str>) -> Vec<TicketId> {
    let mut tickets = Vec::new();
    for number in 0..count {
        let ask = Ask { text: format!("Job {number}"), project: project.map(Into::into), new: true, ..Ask::default() };
        tickets.push(world.open(&session(ROUTER), ask).await);
    }
    tickets
}

async fn with_project(pull_requests: bool) -> World {
    let site = Project { path: "site".into(), github: Some("acme/site".into()), pull_requests, ..Project::default() };
    let world = World::with(Settings { projects: [("site".into(), site)].into(), ..Settings::default() }).await;
    world.add_source("feed", "forge", &["alice"]).await;
    world
}

#[tokio::test]
async fn a_ticket_whose_own_calls_fail_waits_and_fails_alone() {
    for (error, rests) in
        [(provider("SERVER: 500 boom"), &[5, 15, 45][..]), (ModelError::Other("400 boom".into()), &[0, 0])]
    {
        let world = World::new().await;
        let tickets = jobs(&world, 3, None).await;
        for rest in rests {
            refuse(&world, &tickets[0], &error).await;
            if *rest > 0 {
                world.pass(seconds(rest - 1)).await;
                let held = world.core.detail(&tickets[0]).await.unwrap().ticket.held_because;
                assert_eq!(held.as_deref(), Some("the model call failed: SERVER: 500 boom"));
                world.pass(seconds(1)).await;
            }
            assert_eq!(states(&world, &tickets).await, ["running"; 3]);
        }
        refuse(&world, &tickets[0], &error).await;
        let heard = world.heard(ROUTER).await;
        assert_eq!((heard.len(), &heard[0]["ticket_id"]), (1, &tickets[0].as_str().into()));
        assert_eq!(heard[0]["error"], format!("the model call failed: {error} (tried {} times)", rests.len() + 1));
        assert_eq!((world.ticket(&tickets[1]).await.rounds, world.alerts().await.len()), (1, 0));
    }
}

#[tokio::test]
async fn a_rate_limit_that_spares_the_trial_is_borne_for_long_and_work_forgives_it() {
    let (world, limit) = (World::new().await, provider("RATE_LIMIT: tokens per minute"));
    let ticket = world.file("Paint").await;
    for round in 0..18 {
        world.worker(&ticket, |session| session.activity.work = round / 9);
        refuse(&world, &ticket, &limit).await;
        world.pass(minutes(5)).await;
    }
    assert_eq!(world.state(&ticket).await, "running");
    refuse(&world, &ticket, &limit).await;
    assert_eq!(world.state(&ticket).await, "failed");
}

#[tokio::test]
async fn an_outage_under_any_code_fails_nothing_and_lets_a_command_finish() {
    for error in [provider("QUOTA"), ModelError::Other("PI_AI_ERROR: 402 add credits".into())] {
        let world = World::with(Settings { concurrency: 4, ..Settings::default() }).await;
        let tickets = jobs(&world, 7, None).await;
        world.worker(&tickets[3], |session| session.activity.call = Some("make".into()));
        *world.model.error.lock().unwrap() = Some(error.clone());
        for ticket in &tickets[..3] {
            refuse(&world, ticket, &error).await;
        }
        world.pass(minutes(60)).await;
        assert_eq!(
            states(&world, &tickets).await.join(" "),
            "provider provider provider running provider provider provider"
        );
        assert_eq!((world.ticket(&tickets[3]).await.rounds, world.alerts().await), (1, vec!["provider".into()]));

        *world.model.error.lock().unwrap() = None;
        world.pass(minutes(5)).await;
        assert_eq!(states(&world, &tickets[..4]).await, ["running"; 4]);
        assert_eq!((world.ticket(&tickets[0]).await.state.errors, world.alerts().await.len()), (0, 0));
    }
}

#[tokio::test]
async fn a_provider_that_refuses_only_the_trial_holds_no_other_ticket() {
    let (world, error) = (World::new().await, ModelError::Other("INVALID_REQUEST".into()));
    let tickets = jobs(&world, 4, None).await;
    *world.model.error.lock().unwrap() = Some(error.clone());
    refuse(&world, &tickets[0], &error).await;
    assert_eq!(states(&world, &tickets).await, ["provider", "running", "running", "running"]);
    assert!(world.core.may_call_model(&worker(&tickets[1]), Tokens::default(), None, 0).await.unwrap());
    world.core.spent(&worker(&tickets[1]), Tokens { output: 5, ..Tokens::default() }, None).await.unwrap();
    world.settle().await;
    assert_eq!((world.state(&tickets[0]).await, world.alerts().await.len()), ("queued".into(), 0));

    refuse(&world, &tickets[2], &error).await;
    world.control(&Caller::Operator, ControlAction::Resume, Some(&tickets[2])).await.unwrap();
    assert_eq!(world.state(&tickets[2]).await, "queued");
}

#[tokio::test]
async fn answers_from_before_an_outage_do_not_blame_the_ticket_that_met_it() {
    let (world, error) =
        (World::with(Settings { concurrency: 4, ..Settings::default() }).await, ModelError::Other("402".into()));
    let tickets = jobs(&world, 4, None).await;
    *world.model.error.lock().unwrap() = Some(error.clone());
    refuse(&world, &tickets[0], &error).await;
    // Each of the others had a call under way when the credit ran out.
    for other in &tickets[1..] {
        assert!(
            world
                .core
                .may_call_model(&worker(other), Tokens { output: 5, ..Tokens::default() }, None, 0)
                .await
                .unwrap()
        );
        world.settle().await;
        assert_eq!(
            (world.state(&tickets[0]).await, world.ticket(&tickets[0]).await.state.errors),
            ("provider".into(), 0)
        );
    }
}

#[tokio::test]
async fn resume_under_a_clock_that_is_ahead_puts_no_trial_off() {
    let world = with_project(false).await;
    world.repositories.unreachable.lock().unwrap().push("site".into());
    let tickets = jobs(&world, 1, Some("site")).await;
    world.repositories.unreachable.lock().unwrap().clear();
    let time = world.clock.now();
    world.clock.set(time + minutes(180));
    world.core.control(&Caller::Operator, Control::new(ControlAction::Resume, None)).await.unwrap();
    world.clock.set(time);
    world.pass(minutes(1)).await;
    assert_eq!(states(&world, &tickets).await, ["running"]);
}

#[tokio::test]
async fn an_outage_is_of_one_model() {
    let (world, error) = (World::new().await, provider("QUOTA"));
    *world.model.name.lock().unwrap() = "one/old".into();
    let on_old = world.file("Paint").await;
    *world.model.name.lock().unwrap() = "two/new".into();
    let on_new = jobs(&world, 2, None).await;
    *world.model.error.lock().unwrap() = Some(error.clone());
    refuse(&world, &on_new[0], &error).await;
    assert_eq!((world.state(&on_old).await, world.state(&on_new[1]).await), ("running".into(), "provider".into()));
    assert!(world.core.situation().await.unwrap().alerts[0].detail.english().contains("two/new: QUOTA"));

    *world.model.name.lock().unwrap() = "one/old".into();
    world.pass(seconds(10)).await;
    assert_eq!((states(&world, &on_new).await.join(" "), world.alerts().await.len()), ("running running".into(), 0));
}

#[tokio::test]
async fn a_message_that_the_provider_refuses_to_assess_holds_no_work() {
    let world = World::new().await;
    world.add_source("chat", "team", &["alice"]).await;
    let ticket = world.file("Paint").await;
    (*world.model.error.lock().unwrap(), *world.model.spares_trials.lock().unwrap()) =
        (Some(provider("AUTH: 403")), true);
    world.post("team", remark("1", "ops:1", "alice", "A word that a gateway dislikes")).await;
    assert_eq!((world.ticket(&ticket).await.rounds, world.state(&ticket).await), (1, "running".into()));
    assert_eq!(world.model.calls.lock().unwrap().len(), 2);
}

#[tokio::test]
async fn work_that_needs_a_remote_waits_with_no_slot_and_one_alert() {
    let mut world = with_project(true).await;
    let finished = jobs(&world, 2, Some("site")).await;
    world.repositories.unreachable.lock().unwrap().push("site".into());
    for ticket in &finished {
        world.repositories.commit(ticket, "c1");
        world.report(ticket, ReportState::Done, "Done").await.unwrap();
    }
    let fresh = jobs(&world, 12, Some("site")).await;
    world.pass(minutes(90)).await;
    world.restart().await;
    let others = jobs(&world, 3, None).await;
    assert_eq!(states(&world, &others).await, ["running"; 3]);
    assert_eq!(states(&world, &finished).await, ["publish+project"; 2]);
    assert_eq!(states(&world, &fresh).await, ["project"; 12]);
    let why = world.core.detail(&fresh[11]).await.unwrap().ticket.held_because;
    assert_eq!(why.as_deref(), Some("a remote of project site cannot be reached: Could not resolve host"));
    assert_eq!(
        (world.alerts().await, world.kinds_heard(ROUTER).await),
        (vec!["remote".into()], vec!["project_hold".into()])
    );

    world.repositories.unreachable.lock().unwrap().clear();
    world.pass(minutes(5)).await;
    world.report(&others[0], ReportState::Done, "Done").await.unwrap();
    assert_eq!(states(&world, &finished).await, ["done"; 2]);
    assert_eq!((states(&world, &fresh[..2]).await.join(" "), world.alerts().await.len()), ("running queued".into(), 0));
}

#[tokio::test]
async fn a_project_that_leaves_the_config_is_waited_for_by_name() {
    let mut world = with_project(false).await;
    let tickets = jobs(&world, 4, Some("site")).await;
    let projects = std::mem::take(&mut world.settings.projects);
    world.restart().await;
    world.pass(minutes(120)).await;
    assert_eq!(states(&world, &tickets).await, ["project"; 4]);
    let heard = world.heard(ROUTER).await;
    assert_eq!((heard.len(), &heard[0]["project"]), (1, &"site".into()));
    assert_eq!(world.alerts().await, ["project-missing"]);

    world.settings.projects = projects;
    world.restart().await;
    assert_eq!((world.state(&tickets[0]).await, world.alerts().await.len()), ("running".into(), 0));
    world.report(&tickets[0], ReportState::Done, "Done").await.unwrap();
    assert_eq!(states(&world, &tickets).await, ["done", "running", "running", "running"]);
}

#[tokio::test]
async fn a_duty_that_keeps_failing_is_shown_until_it_works() {
    let (world, duty) = (World::new().await, concierge_domain::Duty::ALL[0]);
    world.core.duty_fails(duty, Some(&why::labelled(why::duty_watch("t-1"), "no such method"))).await.unwrap();
    assert_eq!(world.alerts().await, ["duty-failing"]);
    world.core.duty_fails(duty, None).await.unwrap();
    assert!(world.alerts().await.is_empty());
}
