//! Sources that are polled, and Threads that end.

use concierge_ports::outbound::clock::Clock;
use concierge_ports::outbound::sessions::Presence;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::source::HealthState;
use concierge_ports::records::trigger::{Closure, ClosureOutcome};
use concierge_ports::why::Why;
use concierge_tests::{POLL_INTERVAL, ROUTER, TOKEN, mention};

use super::*;
use crate::seconds;

async fn polled() -> World {
    let world = World::new().await;
    world.add_source("feed", "hub", &["alice"]).await;
    world.settle().await;
    world
}

async fn request(world: &World, id: &str, thread: &str) -> TicketId {
    world.feed.far().events.push(mention(id, thread, "alice", "Review it"));
    world.pass(POLL_INTERVAL).await;
    tickets(world).await.pop().unwrap().id
}

fn close(world: &World, thread: &str, outcome: ClosureOutcome) {
    world.feed.far().closures.push(Closure { thread: thread.into(), outcome, at: world.clock.now() });
}

#[tokio::test]
async fn a_round_moves_the_cursor_and_three_failures_need_the_operator() {
    let world = polled().await;
    let source = async || world.core.sources().await.unwrap().remove(0);
    world.feed.far().events.extend(["alice", "mallory", "alice"].map(|actor| mention(actor, "ops:1", actor, "Go")));
    world.pass(POLL_INTERVAL - seconds(1)).await;
    assert_eq!(tickets(&world).await, []);
    world.pass(seconds(1)).await;
    let health = source().await.health.unwrap();
    assert_eq!(health.detail, "3 notifications, 1 stored, 1 filtered, 0 threads closed");
    assert_eq!((health.state, source().await.cursor), (HealthState::Working, Some("3".into())));

    world.feed.far().problem = Some(Why::quote(format!("{TOKEN} was refused")));
    world.feed.far().events.push(mention("late", "ops:2", "alice", "Go"));
    world.pass(2 * POLL_INTERVAL).await;
    assert_eq!(world.alerts().await, [""; 0]);
    world.pass(POLL_INTERVAL).await;
    assert_eq!(world.alerts().await, ["source-unhealthy"]);
    assert_eq!(source().await.health.unwrap().detail, "[secret] was refused");

    world.feed.far().problem = None;
    world.pass(POLL_INTERVAL).await;
    assert_eq!((tickets(&world).await.len(), world.alerts().await.len()), (2, 0));
}

#[tokio::test]
async fn a_merge_is_done_and_any_other_end_is_cancelled_and_each_filer_is_told() {
    for (outcome, status, notice, reply) in [
        (ClosureOutcome::Merged, "done", "worker_report", "This was merged, so the work on it has ended."),
        (ClosureOutcome::Closed, "cancelled", "ticket_cancelled", "This was cancelled."),
    ] {
        let world = polled().await;
        let (asked, other) = (request(&world, "1", "ops:1").await, request(&world, "2", "ops:12").await);
        world.ask("The same, on feed:hub:ops:1").await;
        close(&world, "ops:1", outcome);
        world.pass(2 * POLL_INTERVAL).await;

        assert_eq!(world.state(&asked).await, status);
        assert_eq!(world.worker(&asked, |session| session.presence), Presence::Unloaded);
        assert_eq!(world.state(&other).await, "running");
        assert_eq!(world.feed.posted_texts(), [reply]);
        assert_eq!(world.kinds_heard(ROUTER).await, [notice]);
        assert_eq!(world.feed.far().followed.iter().map(|each| &each.thread).collect::<Vec<_>>(), ["ops:12"]);
    }
}

#[tokio::test]
async fn a_ticket_that_only_quotes_a_pull_request_is_told_of_its_end_once_and_goes_on() {
    for outcome in [ClosureOutcome::Merged, ClosureOutcome::Closed] {
        let mut world = World::with(Settings { concurrency: 1, ..Settings::default() }).await;
        world.add_source("feed", "hub", &["alice"]).await;
        let backport = concierge_ports::inbound::tools::Ask {
            text: "Backport feed://ops:1".into(),
            new: true,
            ..Default::default()
        };
        let router = concierge_tests::session(ROUTER);
        let (running, queued) = (world.open(&router, backport.clone()).await, world.open(&router, backport).await);
        close(&world, "ops:1", outcome);
        world.pass(3 * POLL_INTERVAL).await;
        assert_eq!([world.state(&running).await, world.state(&queued).await], ["running", "queued"]);
        let news = format!("Pull request ops:1, which your task quotes, was {outcome}. Your task goes on.");
        assert_eq!(world.told(&running, &news), 1);

        world.restart().await;
        world.pass(2 * POLL_INTERVAL).await;
        report(&world, &running, ReportState::Done, "Backported").await;
        let messages = world.brief(&queued)["recent_messages"].take();
        assert_eq!((messages.as_array().unwrap().len(), &messages[0]["text"]), (1, &news.into()));
    }
}

#[tokio::test]
async fn a_request_after_the_end_is_new_work() {
    let world = polled().await;
    close(&world, "ops:1", ClosureOutcome::Merged);
    let ticket = request(&world, "1", "ops:1").await;
    world.pass(3 * POLL_INTERVAL).await;
    report(&world, &ticket, ReportState::Done, "Backported").await;
    assert_eq!(world.feed.posted_texts(), ["Backported"]);
}
