//! What follows a pull request.

use concierge_ports::{Ask, Clock, Closure, ClosureOutcome, Event, Nature, Stage, TicketId, TicketQuery, TicketStore};
use concierge_tests::{World, mention, remark};

use super::{claim, file, head, on, pushed, slow_down, world};
use crate::minutes;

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
async fn no_change_opens_none_and_no_source_costs_no_work() {
    let world = world(3).await;
    let ticket = file(&world, on("site", "Is it blue?")).await;
    claim(&world, &ticket, "base").await;
    assert_eq!((world.state(&ticket).await, pushed(&world)), ("done".into(), Vec::new()));

    world.core.remove_source(&"forge".into()).await.unwrap();
    let ticket = file(&world, on("site", "Paint")).await;
    assert!(world.ticket(&ticket).await.failure.unwrap().contains("needs an enabled Source for acme/site"));
    assert_eq!(world.told(&ticket, "Paint"), 0);
}
