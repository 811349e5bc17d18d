//! Tickets that wait for their time.

use std::time::Duration;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Reason};
use concierge_ports::inbound::tools::ControlAction::{Cancel, Pause, Resume};
use concierge_ports::inbound::tools::{Ask, Tools};
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_tests::{ROUTER, World, session, unattended};
use jiff::tz::TimeZone;

use crate::{minutes, reason, seconds};

fn at(time: &str, text: &str) -> Ask {
    Ask { text: text.into(), not_before: Some(time.into()), ..Ask::default() }
}

fn move_to(time: &str, ticket: &TicketId) -> Ask {
    Ask { ticket_id: Some(ticket.clone()), ..at(time, "At another time") }
}

/// It is Thursday, 1 July 2027, at 09:00 there.
async fn in_shanghai() -> World {
    let world = World::with(Settings { concurrency: 1, ..Settings::default() }).await;
    world.clock.move_to(TimeZone::get("Asia/Shanghai").unwrap());
    world
}

#[tokio::test]
async fn a_time_is_read_as_it_is_usually_written() {
    let world = in_shanghai().await;
    for (written, meant) in [
        ("2027-07-01T22:00:00+08:00", "Thu 2027-07-01T22:00+08:00"),
        ("2027-07-01T22:00-07:00", "Thu 2027-07-01T22:00-07:00"),
        ("2027-07-01T14:00:00.000Z", "Thu 2027-07-01T14:00+00:00"),
        ("2027-07-01T22:00:00+02:00[Europe/Berlin]", "Thu 2027-07-01T22:00+02:00"),
        ("2027-07-01T22:00[Europe/Berlin]", "Thu 2027-07-01T22:00+02:00"),
        ("Thu 2027-07-01T22:00+08:00", "Thu 2027-07-01T22:00+08:00"),
        (" 2027-07-01 22:00 ", "Thu 2027-07-01T22:00+08:00"),
        ("2027-07-02 9:00", "Fri 2027-07-02T09:00+08:00"),
        ("2027-07-02", "Fri 2027-07-02T00:00+08:00"),
        ("22:00", "Thu 2027-07-01T22:00+08:00"),
        ("2:30", "Fri 2027-07-02T02:30+08:00"),
        ("10 PM", "Thu 2027-07-01T22:00+08:00"),
        ("tomorrow at 9:30am", "Fri 2027-07-02T09:30+08:00"),
        ("in 90 minutes", "Thu 2027-07-01T10:30+08:00"),
        ("+2h", "Thu 2027-07-01T11:00+08:00"),
        ("PT2H", "Thu 2027-07-01T11:00+08:00"),
        ("3 days", "Sun 2027-07-04T09:00+08:00"),
    ] {
        let ticket = world.open(&Caller::Operator, at(written, "Paint")).await;
        assert_eq!(world.core.detail(&ticket).await.unwrap().ticket.not_before.as_deref(), Some(meant), "{written}");
    }
    let just_passed = world.open(&Caller::Operator, at("2027-07-01 08:58", "Paint")).await;
    assert_eq!(world.state(&just_passed).await, "running");
}

#[tokio::test]
async fn nonsense_is_refused_with_the_present_time() {
    let world = in_shanghai().await;
    let unreadable = ["tonight", "22", "1814400000", "25:00:00", "2027-02-30 10:00", "2027-07-02T10:00[Mars/Base]", ""];
    let out_of_reach = [
        ("2026-07-01T22:00Z", "has passed"),
        ("today 7:00", "has passed"),
        ("2h ago", "has passed"),
        ("2y", "366 days"),
    ];
    for (written, why) in unreadable.map(|written| (written, "is not a time")).into_iter().chain(out_of_reach) {
        let outcome = world.core.ask(&session(ROUTER), at(written, "Paint")).await;
        let Err(Error::Invalid(message)) = outcome else { panic!("{written}: {outcome:?}") };
        let message = message.english();
        assert!(message.contains(why) && message.ends_with("It is now Thu 2027-07-01T09:00+08:00"), "{message}");
    }
    assert_eq!(world.core.list(None, 0, 9).await.unwrap(), []);
}

#[tokio::test]
async fn it_takes_no_slot_and_starts_on_time_after_a_week_and_a_restart() {
    let mut world = in_shanghai().await;
    let routed = world.route(&session(ROUTER), at("2027-07-08 09:00", "Rewrite notes/plan.md")).await;
    let Routed::NewTicket { ticket_id: later, message, .. } = routed else { panic!("{routed:?}") };
    assert!(message.ends_with("to start on Thu 2027-07-08T09:00+08:00"), "{message}");
    let again = world.route(&session(ROUTER), at("2027-07-08 09:00", "Rewrite notes/plan.md")).await;
    assert!(matches!(again, Routed::Duplicate { .. }));

    let now = world.file("Mend a typo in notes/plan.md").await;
    assert_eq!([world.state(&later).await, world.state(&now).await], ["not_before", "running"]);
    world.report(&now, ReportState::Done, "Mended").await.unwrap();
    world.send(&later, "Keep it short").await;
    world.heard(ROUTER).await;

    world.clock.set(world.ticket(&later).await.wake_at().unwrap() - seconds(1));
    world.restart().await;
    assert_eq!((world.state(&later).await, world.ticket(&later).await.needs), ("not_before".into(), None));
    world.pass(seconds(1)).await;
    assert_eq!(world.brief(&later)["recent_messages"][0]["text"], "Keep it short");
}

#[tokio::test]
async fn a_time_that_passed_during_downtime_starts_it_unless_that_is_long_ago() {
    for (hours, state) in [(5, "running"), (100, "stale")] {
        let mut world = in_shanghai().await;
        let ticket = world.open(&session(ROUTER), at("1h", "Paint")).await;
        world.clock.set(world.clock.now() + Duration::from_hours(hours));
        world.restart().await;
        assert_eq!(world.state(&ticket).await, state);
    }
}

#[tokio::test]
async fn only_the_operator_starts_it_early_and_lifting_a_pause_does_not() {
    let world = in_shanghai().await;
    let ticket = world.open(&session(ROUTER), at("22:00", "Paint")).await;
    assert_eq!(reason(world.control(&unattended(ROUTER), Resume, Some(&ticket)).await), Reason::OperatorNeeded);
    assert_eq!(reason(world.core.ask(&unattended(ROUTER), move_to("1m", &ticket)).await), Reason::OperatorNeeded);
    for target in [None, Some(&ticket)] {
        world.control(&Caller::Operator, Pause, target).await.unwrap();
        world.control(&Caller::Operator, Resume, target).await.unwrap();
        assert_eq!(world.state(&ticket).await, "not_before");
    }

    world.control(&Caller::Operator, Cancel, Some(&ticket)).await.unwrap();
    let ticket = world.reopen(&unattended(ROUTER), &ticket).await.unwrap();
    assert_eq!(world.state(&ticket).await, "not_before");
    world.control(&session(ROUTER), Resume, Some(&ticket)).await.unwrap();
    assert_eq!((world.state(&ticket).await, world.ticket(&ticket).await.wake_at()), ("running".into(), None));
}

#[tokio::test]
async fn running_work_can_be_put_off_and_moved_and_a_late_question_keeps_the_time() {
    let world = in_shanghai().await;
    let ticket = world.file("Paint").await;
    world.route(&session(ROUTER), move_to("22:00", &ticket)).await;
    assert_eq!(world.core.situation().await.unwrap().slots.used, 0);
    world.route(&session(ROUTER), move_to("1h", &ticket)).await;
    world.report(&ticket, ReportState::Blocked, "Which colour?").await.unwrap();
    world.send(&ticket, "Blue").await;
    world.pass(minutes(59)).await;
    assert_eq!(world.state(&ticket).await, "not_before");
    world.pass(minutes(1)).await;
    assert_eq!(world.state(&ticket).await, "running");
}
