//! When a schedule runs.

use std::time::Duration;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::tools::ScheduleAction::{Disable, Enable};
use concierge_ports::inbound::tools::ScheduleOrder;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::time::Timestamp;
use concierge_tests::{ROUTER, World, new_schedule, schedule_order, session};
use jiff::tz::TimeZone;

use super::{hourly, next_run, only};
use crate::hosts::{alone_for, two_hosts};
use crate::minutes;

/// Compares both the times that adding it announces and those at which it then runs.
async fn check(zone: &str, from: &str, cron: &str, expected: [&str; 3]) {
    let world = World::new().await;
    world.clock.set(Timestamp(from.parse::<jiff::Timestamp>().unwrap().as_millisecond()));
    let order = ScheduleOrder { zone: Some(zone.into()), ..new_schedule("s", cron) };
    assert_eq!(world.order(&Caller::Operator, order).await.unwrap().next, expected, "{cron}");
    for time in expected {
        let run = next_run(&world).await;
        assert_eq!(world.brief(&run)["schedule"]["due"], time, "{cron}");
        world.report(&run, ReportState::Done, "Done").await.unwrap();
    }
}

#[tokio::test]
async fn expressions_mean_what_they_do_in_a_crontab() {
    let check = async |cron, days: [&str; 3]| {
        let times = days.map(|day| format!("{day}T00:00+08:00"));
        check("Asia/Shanghai", "2027-07-01T01:00Z", cron, times.each_ref().map(String::as_str)).await
    };
    check("0 0 * * 1-5", ["Fri 2027-07-02", "Mon 2027-07-05", "Tue 2027-07-06"]).await;
    for sunday in ["0 0 * * 0", " 0  0 * * 7", "0 0 * * sun", "0 0 * * SUN", "@weekly"] {
        check(sunday, ["Sun 2027-07-04", "Sun 2027-07-11", "Sun 2027-07-18"]).await;
    }
    check("0 0 3 * MON", ["Sat 2027-07-03", "Mon 2027-07-05", "Mon 2027-07-12"]).await;
    check("0 0 L * *", ["Sat 2027-07-31", "Tue 2027-08-31", "Thu 2027-09-30"]).await;
    check("0 0 * * 1#1", ["Mon 2027-07-05", "Mon 2027-08-02", "Mon 2027-09-06"]).await;
    check("0 0 29 2 *", ["Tue 2028-02-29", "Sun 2032-02-29", "Fri 2036-02-29"]).await;
}

#[tokio::test]
async fn parts_of_a_second_neither_lose_a_time_nor_repeat_it() {
    let times = ["Thu 2027-07-01T09:01+00:00", "Thu 2027-07-01T09:02+00:00", "Thu 2027-07-01T09:03+00:00"];
    for from in ["2027-07-01T09:00:00.001Z", "2027-07-01T09:00:59.999Z"] {
        check("UTC", from, "* * * * *", times).await;
    }
}

#[tokio::test]
async fn a_time_in_the_skipped_hour_runs_once_when_the_clocks_have_changed() {
    let check = async |cron, times| check("Europe/Berlin", "2027-03-28T01:10+01:00", cron, times).await;
    check("30 2 * * *", ["Sun 2027-03-28T03:00+02:00", "Mon 2027-03-29T02:30+02:00", "Tue 2027-03-30T02:30+02:00"])
        .await;
    let once = ["Sun 2027-03-28T03:00+02:00", "Sun 2027-03-28T03:30+02:00", "Mon 2027-03-29T02:00+02:00"];
    check("0,30 2,3 * * *", once).await;
    check("30 * * * *", ["Sun 2027-03-28T01:30+01:00", "Sun 2027-03-28T03:30+02:00", "Sun 2027-03-28T04:30+02:00"])
        .await;
    let no_midnight = ["Sun 2027-09-05T01:00-03:00", "Mon 2027-09-06T00:00-03:00", "Tue 2027-09-07T00:00-03:00"];
    self::check("America/Santiago", "2027-09-04T12:00Z", "0 0 * * *", no_midnight).await;
}

#[tokio::test]
async fn a_time_in_the_repeated_hour_runs_once_unless_it_is_for_every_hour() {
    let check = async |from, cron, times| check("Europe/Berlin", from, cron, times).await;
    let (before, first, second) = ("2027-10-31T01:40+02:00", "2027-10-31T02:20+02:00", "2027-10-31T02:10+01:00");
    let later = ["Mon 2027-11-01T02:30+01:00", "Tue 2027-11-02T02:30+01:00", "Wed 2027-11-03T02:30+01:00"];
    check(before, "30 2 * * *", ["Sun 2027-10-31T02:30+02:00", later[0], later[1]]).await;
    check(before, "30 2,14 * * *", ["Sun 2027-10-31T02:30+02:00", "Sun 2027-10-31T14:30+01:00", later[0]]).await;
    check(second, "30 2 * * *", later).await;
    let both = ["Sun 2027-10-31T02:30+02:00", "Sun 2027-10-31T02:00+01:00", "Sun 2027-10-31T02:30+01:00"];
    check(first, "*/30 * * * *", both).await;
}

#[tokio::test]
async fn it_keeps_the_zone_that_the_host_had_when_it_was_added() {
    let world = World::new().await;
    world.clock.move_to(TimeZone::get("Asia/Tokyo").unwrap());
    world.add_schedule(&Caller::Operator, "daily", "0 9 * * *").await;
    world.clock.move_to(TimeZone::UTC);
    next_run(&world).await;
    assert_eq!(only(&world).await.next[0], "Sat 2027-07-03T09:00+09:00");
}

#[tokio::test]
async fn downtime_is_caught_up_once_and_a_clock_that_is_set_back_repeats_nothing() {
    let mut world = hourly().await;
    world.clock.set(world.clock.now() + Duration::from_hours(200) + minutes(10));
    world.restart().await;
    world.restart().await;
    let [run] = world.runs().await.try_into().unwrap();
    assert_eq!(world.state(&run).await, "running");
    assert_eq!(only(&world).await.next[0], "Fri 2027-07-09T10:00+00:00");
    world.report(&run, ReportState::Done, "Done").await.unwrap();

    let run = next_run(&world).await;
    world.report(&run, ReportState::Done, "Done").await.unwrap();
    world.clock.set(world.clock.now() - minutes(30));
    for action in [Disable, Enable] {
        world.order(&Caller::Operator, schedule_order(action, "hourly")).await.unwrap();
    }
    world.pass(minutes(89)).await;
    assert_eq!(world.runs().await.len(), 2);
}

#[tokio::test]
async fn two_hosts_open_one_ticket_and_either_does_without_the_other() {
    let (one, two) = two_hosts().await;
    one.add_schedule(&session(ROUTER), "often", "*/5 * * * *").await;
    let run = next_run(&two).await;
    one.settle().await;
    two.report(&run, ReportState::Done, "From two").await.unwrap();
    assert_eq!(one.heard(ROUTER).await[0]["summary"], "From two");
    assert_eq!(one.runs().await.len(), 1);

    alone_for(&two, 300).await;
    assert_eq!(two.state(&two.runs().await[1]).await, "running");
}
