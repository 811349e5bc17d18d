//! What follows a pull request.

use concierge_ports::inbound::tools::Ask;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::trigger::{Closure, ClosureOutcome, Event, Nature};
use concierge_ports::store::traits::{TicketQuery, TicketStore};
use concierge_tests::{ROUTER, World, mention, remark, session};

use super::{claim, file, head, on, pushed, slow_down, world};
use crate::{minutes, seconds};

const PULL: &str = "ops:pull-1";

async fn published() -> (World, TicketId) {
    let world = world(3).await;
    let ticket = file(&world, on("site", "Paint")).await;
    claim(&world, &ticket, "c0").await;
    (world, ticket)
}

fn review(id: &str, actor: &str) -> Event {
    Event { nature: Nature::Review, ..remark(id, PULL, actor, "Darker") }
}

fn failed_check(commit: &str) -> Event {
    let nature = Nature::FailedCheck { commit: commit.into() };
    Event { nature, actor: None, human: false, ..remark(&format!("check-{commit}"), PULL, "", "Lint failed") }
}

fn end(world: &World, outcome: ClosureOutcome) {
    world.feed.far().closures.push(Closure { thread: PULL.into(), outcome, at: world.clock.now() });
}

/// Returns the Tickets that are open after the next poll.
async fn after(world: &World, mut event: Event) -> Vec<TicketId> {
    event.address["repository"] = "Acme/Site".into();
    world.feed.far().events.push(event);
    world.pass(minutes(1)).await;
    world.store.tickets(TicketQuery::Open, 10).await.unwrap().into_iter().map(|ticket| ticket.id).collect()
}

#[tokio::test]
async fn reviews_and_failed_checks_open_five_tickets_and_then_raise_attention() {
    let (world, first) = published().await;
    assert_eq!(after(&world, review("stranger", "mallory")).await, []);
    for round in 0..5 {
        let event =
            if round % 2 == 0 { review(&format!("r{round}"), "alice") } else { failed_check(&format!("c{round}")) };
        let ticket = after(&world, event).await.remove(0);
        assert_eq!(head(&world, &ticket), format!("c{round}"));
        assert_eq!(world.brief(&ticket)["project"]["name"], "site", "although docs is in that repository too");
        // What reaches a Ticket that is open uses up none of the five.
        assert_eq!(after(&world, review(&format!("more{round}"), "alice")).await, std::slice::from_ref(&ticket));
        claim(&world, &ticket, &format!("c{}", round + 1)).await;
    }
    assert_eq!(pushed(&world), ["c5"]);
    assert_eq!(world.feed.far().pull_requests, [format!("concierge/{first}")]);
    assert!(world.alerts().await.is_empty());
    assert_eq!(after(&world, review("sixth", "alice")).await, []);
    assert_eq!(after(&world, failed_check("c5")).await, []);
    assert_eq!(world.alerts().await, ["follow-up-limit"]);

    let asked = after(&world, mention("asked", PULL, "alice", "Once more")).await.remove(0);
    end(&world, ClosureOutcome::Closed);
    world.pass(minutes(2)).await;
    assert_eq!(world.state(&asked).await, "cancelled");
    assert!(world.alerts().await.is_empty() && world.feed.far().followed.is_empty());
}

#[tokio::test]
async fn a_failed_check_counts_once_and_only_on_our_head() {
    let (world, _) = published().await;
    assert_eq!(after(&world, failed_check("someone-elses")).await, []);
    let ticket = after(&world, failed_check("c0")).await.remove(0);
    claim(&world, &ticket, "c0").await;
    assert_eq!(after(&world, failed_check("c0")).await, [], "the worker found nothing to mend");

    for commit in ["c1", "c2"] {
        let ticket = after(&world, review(commit, "alice")).await.remove(0);
        claim(&world, &ticket, commit).await;
    }
    assert_eq!(after(&world, failed_check("c1")).await, []);
    assert_eq!(after(&world, failed_check("c2")).await.len(), 1);
}

#[tokio::test]
async fn work_asked_for_after_the_merge_gets_a_pull_request_of_its_own() {
    // The step that it is in when a poll shows us the merge.
    for stage in [None, Some(Stage::Clone), Some(Stage::Check), Some(Stage::Push)] {
        let (world, first) = published().await;
        end(&world, ClosureOutcome::Merged);
        world.pass(if stage.is_some() { minutes(1) / 2 } else { minutes(2) }).await;
        slow_down(&world, stage);
        let next = file(&world, Ask { text: "Now blue".into(), continues: Some(first), ..Ask::default() }).await;
        if stage > Some(Stage::Clone) {
            claim(&world, &next, "blue").await;
        }
        world.pass(minutes(1)).await;
        slow_down(&world, None);
        world.settle().await;
        if stage <= Some(Stage::Clone) {
            assert_eq!(head(&world, &next), "base");
            claim(&world, &next, "blue").await;
        }
        assert_eq!(world.state(&next).await, "done", "{stage:?}");
        assert_eq!(world.feed.far().pull_requests[1..], [format!("concierge/{next}")]);
        assert_eq!(world.repositories.pushed.lock().unwrap()[&format!("concierge/{next}")], "blue");
    }
}

#[tokio::test]
async fn work_on_a_review_goes_on_after_the_merge_and_gets_a_pull_request_of_its_own() {
    // The step that it is in when a poll shows us the merge.
    for stage in [None, Some(Stage::Check), Some(Stage::Push)] {
        let (world, _) = published().await;
        let next = after(&world, review("r", "alice")).await.remove(0);
        slow_down(&world, stage);
        if stage.is_some() {
            claim(&world, &next, "darker").await;
        }
        end(&world, ClosureOutcome::Merged);
        world.pass(minutes(3)).await;
        slow_down(&world, None);
        world.settle().await;
        if stage.is_none() {
            assert_eq!((world.state(&next).await, world.told(&next, "was merged")), ("running".into(), 1));
            claim(&world, &next, "darker").await;
        }
        assert_eq!(world.state(&next).await, "done", "{stage:?}");
        assert_eq!(world.feed.far().pull_requests[1..], [format!("concierge/{next}")]);
        assert_eq!(world.repositories.pushed.lock().unwrap()[&format!("concierge/{next}")], "darker");
    }
}

#[tokio::test]
async fn so_does_work_that_is_finished_before_a_poll_has_shown_the_merge() {
    let (world, _) = published().await;
    let next = after(&world, review("r", "alice")).await.remove(0);
    end(&world, ClosureOutcome::Merged);
    world.feed.far().merged_at = Some("c0".into());
    claim(&world, &next, "darker").await;
    world.pass(minutes(3)).await;
    assert_eq!(world.feed.far().pull_requests[1..], [format!("concierge/{next}")]);
    assert_eq!(world.ticket(&next).await.state.landing.unwrap().code().to_string(), "waiting");
}

#[tokio::test]
async fn no_change_opens_none_and_no_source_costs_no_work() {
    let world = world(3).await;
    let ticket = file(&world, on("site", "Is it blue?")).await;
    claim(&world, &ticket, "base").await;
    assert_eq!((world.state(&ticket).await, pushed(&world)), ("done".into(), Vec::new()));

    world.core.remove_source(&"forge".into()).await.unwrap();
    let ticket = file(&world, on("site", "Paint")).await;
    assert!(world.ticket(&ticket).await.failure().unwrap().contains("needs an enabled Source for acme/site"));
    assert_eq!(world.told(&ticket, "Paint"), 0);
}

#[tokio::test]
async fn a_ticket_that_only_quotes_the_pull_request_does_not_take_it_over() {
    for has_ended in [false, true] {
        let (world, first) = published().await;
        let reader = file(&world, Ask { text: format!("Summarise feed://{PULL}"), ..Ask::default() }).await;
        if has_ended {
            world.report(&reader, ReportState::Done, "It paints").await.unwrap();
        }
        let ticket = after(&world, failed_check("c0")).await.into_iter().find(|open| *open != reader).unwrap();
        assert_eq!((head(&world, &ticket), world.told(&reader, "Lint failed")), ("c0".into(), 0));
        claim(&world, &ticket, "c1").await;
        assert_eq!(pushed(&world), ["c1"]);
        assert_eq!(world.feed.far().pull_requests, [format!("concierge/{first}")]);
    }
}

#[tokio::test]
async fn a_request_that_one_poll_brings_with_the_merge_before_it_is_not_lost() {
    // A Ticket that is at work there gets it. Otherwise it is new work, on the base.
    for (is_at_work, start) in [(false, "base"), (true, "c0")] {
        let (world, _) = published().await;
        if is_at_work {
            after(&world, review("r", "alice")).await;
        }
        end(&world, ClosureOutcome::Merged);
        let at = Some(world.clock.now() + seconds(5));
        let request = Event { at, ..mention("next", PULL, "alice", "Now the door") };
        let [next] = after(&world, request).await.try_into().unwrap();
        world.pass(minutes(2)).await;
        assert_eq!(world.state(&next).await, "running");
        assert_eq!((head(&world, &next), world.told(&next, "Now the door")), (start.into(), 1));
    }
}

#[tokio::test]
async fn a_ticket_that_is_reopened_after_its_pull_request_has_ended_goes_on() {
    let (world, _) = published().await;
    let failed = after(&world, review("r", "alice")).await.remove(0);
    world.report(&failed, ReportState::Failed, "No paint").await.unwrap();
    end(&world, ClosureOutcome::Merged);
    world.pass(minutes(2)).await;
    let again = world.reopen(&session(ROUTER), &failed).await.unwrap();
    world.pass(minutes(2)).await;
    assert_eq!((world.state(&again).await, head(&world, &again)), ("running".into(), "base".into()));
}
