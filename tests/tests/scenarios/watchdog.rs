//! Turn ends, the watchdog, blocked workers and the provider.

use std::time::Duration;

use concierge_domain::Duty;
use concierge_ports::inbound::tools::{ControlAction, NewReport, Tools};
use concierge_ports::outbound::clock::Clock;
use concierge_ports::outbound::model::ModelError;
use concierge_ports::outbound::sessions::{SessionError, TurnEnding};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::why::Why;
use concierge_tests::{FakeSession, ROUTER, World, session, unattended};

use crate::{minutes, reason, seconds};

const NUDGE: &str = "without a closing report";
const DEMAND: &str = "sees no progress";

async fn end_turn(world: &World, ticket: &TicketId, ending: TurnEnding) {
    world.worker(ticket, |session| session.end_turn(ending));
    world.settle().await;
}

#[tokio::test]
async fn a_silent_worker_is_nudged_again_only_after_new_work_and_then_fails() {
    let world = World::new().await;
    let ticket = world.file("Paint").await;
    for (work, nudges) in [(1, 1), (2, 2), (2, 2)] {
        world.worker(&ticket, |session| session.activity.work = work);
        end_turn(&world, &ticket, TurnEnding::Completed).await;
        assert_eq!(world.told(&ticket, NUDGE), nudges);
    }
    world.pass(minutes(20)).await;
    assert_eq!((world.told(&ticket, DEMAND), world.state(&ticket).await.as_str()), (1, "running"));
    world.pass(minutes(5)).await;
    assert_eq!(
        world.ticket(&ticket).await.failure().unwrap(),
        "watchdog: no state change across 3 idle probes; superagent_report was requested 300s ago and no report arrived"
    );
    assert_eq!(world.kinds_heard(ROUTER).await, ["ticket_failed"]);
    assert_eq!(world.kinds_heard("concierge-router").await, ["watchdog"]);
}

#[tokio::test]
async fn a_demand_that_has_not_gone_out_fails_nobody() {
    let world = World::new().await;
    let ticket = world.file("Paint").await;
    for _ in 0..60 {
        world.clock.set(world.clock.now() + minutes(1));
        world.step(Duty::Watch).await.unwrap();
    }
    assert!(world.ticket(&ticket).await.state.watch.demand.is_some());
    assert_eq!((world.told(&ticket, DEMAND), world.state(&ticket).await.as_str()), (0, "running"));
}

/// With periods so short that several pass while a prompt is being tried again.
async fn impatient_world() -> World {
    World::with(Settings { watchdog_interval: seconds(5), loop_repeat_limit: 1, ..Settings::default() }).await
}

fn refuse_prompts(world: &World, refuses: bool) {
    *world.sessions.launch_error.lock().unwrap() = refuses.then(|| SessionError::NotYet(Why::quote("lost")));
}

#[tokio::test]
async fn a_worker_that_waits_for_our_prompt_is_not_judged_for_it() {
    let world = impatient_world().await;
    let ticket = world.file("Paint").await;
    refuse_prompts(&world, true);
    end_turn(&world, &ticket, TurnEnding::Completed).await;
    world.pass(seconds(25)).await;
    let waiting = world.ticket(&ticket).await;
    assert_eq!((waiting.failure(), waiting.state.watch.demand), (None, None));

    refuse_prompts(&world, false);
    world.pass(seconds(7)).await;
    assert_eq!(world.told(&ticket, NUDGE), 1);
    world.report(&ticket, ReportState::Done, "Painted").await.unwrap();
    assert_eq!(world.state(&ticket).await, "done");
}

#[tokio::test]
async fn a_demand_that_cannot_be_delivered_is_tried_again_and_in_the_end_fails_the_ticket() {
    let world = impatient_world().await;
    let ticket = world.file("Paint").await;
    refuse_prompts(&world, true);
    world.pass(seconds(30)).await;
    assert!(world.ticket(&ticket).await.state.watch.demand.is_some());
    assert_eq!(world.state(&ticket).await, "running");
    world.pass(minutes(1)).await;
    assert!(world.ticket(&ticket).await.failure().unwrap().starts_with("watchdog: no state change"));
}

#[tokio::test]
async fn a_worker_that_waits_for_its_subagent_is_left_alone() {
    let world = World::new().await;
    let ticket = world.file("Paint").await;
    world.worker(&ticket, |session| session.activity.background = Some("subagent".into()));
    end_turn(&world, &ticket, TurnEnding::Completed).await;
    world.pass(minutes(60)).await;
    assert_eq!(world.worker(&ticket, |session| session.log.len()), 1);
}

#[tokio::test]
async fn a_silent_command_a_slow_set_up_and_sleep_fail_nothing() {
    let world = World::new().await;
    *world.sessions.launch_error.lock().unwrap() = Some(SessionError::NotYet(Why::quote("still loading")));
    let ticket = world.file("Build").await;
    world.pass(minutes(60)).await;
    *world.sessions.launch_error.lock().unwrap() = None;
    world.pass(minutes(1)).await;

    world.worker(&ticket, |session| session.activity.call = Some("make".into()));
    world.pass(minutes(40)).await;
    world.clock.set(world.clock.now() + Duration::from_hours(8));
    world.pass(minutes(10)).await;
    world.worker(&ticket, |session| session.activity.call = None);
    world.clock.set(world.clock.now() + Duration::from_hours(8));
    world.pass(minutes(10)).await;

    assert_eq!((world.told(&ticket, DEMAND), world.state(&ticket).await.as_str()), (0, "running"));
    assert!(world.messages_to(ROUTER).is_empty() && world.messages_to("concierge-router").is_empty());
}

/// Lets the worker do the same thing once a minute, and returns why it failed.
async fn fate(each_minute: impl Fn(&mut FakeSession), progress: Option<&str>) -> String {
    let world = World::new().await;
    let ticket = world.file("Paint").await;
    for _ in 0..45 {
        world.worker(&ticket, &each_minute);
        if let Some(summary) = progress {
            drop(world.report(&ticket, ReportState::Progress, summary).await);
        }
        world.pass(minutes(1)).await;
    }
    assert_eq!(world.kinds_heard(ROUTER).await, ["ticket_failed"]);
    world.ticket(&ticket).await.failure().unwrap()
}

#[tokio::test]
async fn hanging_looping_and_repeating_all_end_in_failure() {
    let again = |session: &mut FakeSession| {
        session.activity.output += 1;
        session.activity.work += 1;
        session.activity.repeats += 1;
    };
    assert!(fate(|_| (), None).await.contains("no state change"));
    assert!(fate(again, None).await.contains("the same result"));
    assert!(fate(again, Some("Still at it")).await.contains("was requested 300s ago"));
    assert!(fate(|_| (), Some("Still at it")).await.contains("no state change"));
}

#[tokio::test]
async fn a_new_report_answers_a_demand() {
    let world = World::new().await;
    let ticket = world.file("Paint").await;
    world.pass(minutes(16)).await;
    assert_eq!(world.told(&ticket, DEMAND), 1);
    world.report(&ticket, ReportState::Progress, "The paint is drying").await.unwrap();
    world.pass(minutes(14)).await;
    assert_eq!(world.state(&ticket).await, "running");
}

#[tokio::test]
async fn three_unanswered_timed_waits_fail_the_ticket() {
    let world = World::new().await;
    let ticket = world.file("Deploy").await;
    let wait = |retry_after_s| NewReport {
        ticket_id: ticket.clone(),
        state: ReportState::Blocked,
        summary: "CI is red".into(),
        retry_after_s: Some(retry_after_s),
        ..NewReport::default()
    };
    assert!(world.submit(wait(59)).await.unwrap_err().to_string().contains("60"));
    for closed_by in [None, None, Some("blocked-limit")] {
        assert_eq!(world.state(&ticket).await, "running");
        world.report(&ticket, ReportState::Progress, "Looking").await.unwrap();
        assert_eq!(world.submit(wait(60)).await.unwrap().closed_by, closed_by);
        world.pass(seconds(59)).await;
        assert_ne!(world.state(&ticket).await, "running");
        world.pass(seconds(1)).await;
    }
    assert_eq!(world.ticket(&ticket).await.failure().unwrap(), "blocked 3 times in a row; last reason: CI is red");
    assert_eq!(world.kinds_heard(ROUTER).await, ["worker_report", "worker_report", "ticket_failed"]);
}

#[tokio::test]
async fn only_a_person_answers_a_question() {
    let world = World::new().await;
    let ticket = world.file("Paint").await;
    for _ in 0..5 {
        world.report(&ticket, ReportState::Progress, "Looking").await.unwrap();
        world.report(&ticket, ReportState::Blocked, "Which colour?").await.unwrap();
        assert_eq!(
            reason(world.report(&ticket, ReportState::Blocked, "Which colour?").await).to_string(),
            "already-blocked"
        );
        assert_eq!(
            reason(world.core.send(&unattended(ROUTER), &ticket, "Red", &[]).await).to_string(),
            "operator-needed"
        );
        world.pass(minutes(600)).await;
        assert_eq!(world.state(&ticket).await, "answer");
        world.send(&ticket, "Red").await;
    }
    assert_eq!(world.ticket(&ticket).await.rounds, 6);
}

#[tokio::test]
async fn a_model_error_is_retried_twice_and_the_stop_button_pauses() {
    let world = World::new().await;
    let (broken, stopped) = (world.file("Paint").await, world.file("Mow").await);
    for state in ["running", "running", "failed"] {
        end_turn(&world, &broken, TurnEnding::Failed(ModelError::Other("INVALID_REQUEST".into()))).await;
        assert_eq!(world.state(&broken).await, state);
    }
    end_turn(&world, &stopped, TurnEnding::StoppedByOperator).await;
    assert_eq!(world.state(&stopped).await, "paused");
    world.control(&session(ROUTER), ControlAction::Resume, Some(&stopped)).await.unwrap();
    assert_eq!(world.state(&stopped).await, "running");
}

#[tokio::test]
async fn an_outage_holds_everything_with_one_notice_and_few_calls() {
    let mut world = World::new().await;
    let down = ModelError::Provider { detail: "QUOTA".into(), retry_after: None };
    let mut tickets = Vec::new();
    for number in 0..20 {
        tickets.push(world.file(&format!("Job {number}")).await);
    }
    *world.model.error.lock().unwrap() = Some(down.clone());
    end_turn(&world, &tickets[0], TurnEnding::Failed(down.clone())).await;
    world.sessions.with(&ROUTER.into(), |router| router.end_turn(TurnEnding::Failed(down.clone())));
    world.pass(minutes(30)).await;
    world.restart().await;
    world.pass(minutes(30)).await;
    for ticket in &tickets {
        assert_eq!(world.state(ticket).await, "provider");
        assert!(world.ticket(ticket).await.rounds <= 1);
    }
    assert_eq!(world.model.calls.lock().unwrap().len(), 16, "after 5, 10, … 160 s, then every 5 minutes");
    assert_eq!(world.messages_to(ROUTER).len(), 1);

    // A Ticket that fails again so soon rests for as long as the last trial did, while the others go on.
    *world.model.error.lock().unwrap() = None;
    world.control(&unattended(ROUTER), ControlAction::Resume, None).await.unwrap();
    end_turn(&world, &tickets[0], TurnEnding::Failed(down)).await;
    world.pass(minutes(4)).await;
    assert_eq!(world.state(&tickets[0]).await, "provider");
    world.pass(minutes(2)).await;
    world.report(&tickets[1], ReportState::Done, "Done").await.unwrap();
    assert_eq!(world.state(&tickets[0]).await, "running");
    assert_eq!(world.kinds_heard(ROUTER).await, ["provider_hold", "wake", "worker_report"]);
    assert_eq!(world.core.situation().await.unwrap().alerts, []);
}
