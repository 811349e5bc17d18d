//! Many results at once: how many checks and workers they cost, and who is blamed for a failure.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Reason;
use concierge_ports::inbound::tools::ControlAction::{Discard, Land};
use concierge_ports::inbound::tools::Tools;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::store::traits::{TicketQuery, TicketStore};
use concierge_tests::mention;

use super::*;
use crate::{reason, seconds};

/// Queues the results in their order before any has a turn, and forgets the checks so far.
async fn queue_all(world: &World, tickets: &[TicketId]) {
    for ticket in tickets {
        world.core.land(&session(ROUTER), ticket, None).await.unwrap();
        world.clock.set(world.clock.now() + seconds(1));
    }
    world.repositories.checks.lock().unwrap().clear();
}

/// Queues the results `r0`, `r1` and so on.
async fn burst(world: &World, count: usize) -> Vec<TicketId> {
    let mut tickets = Vec::new();
    for number in 0..count {
        tickets.push(finished(world, "manual", &format!("r{number}")).await);
    }
    queue_all(world, &tickets).await;
    tickets
}

async fn count_tickets(world: &World) -> usize {
    world.core.list(None, 0, 99).await.unwrap().len()
}

#[tokio::test]
async fn files_that_have_passed_are_not_checked_again() {
    let world = world().await;
    base(&world).keeps_result_tree = true;
    finished(&world, "auto", "a").await;
    finished(&world, "auto", "b").await;
    assert_eq!(base(&world).line, ["a@0", "b@1"]);
    assert_eq!(checked(&world), ["a", "b", "b@1"], "only the second had to go with a base that had moved");
}

#[tokio::test]
async fn ten_good_results_take_one_check_and_stay_ten_commits() {
    let world = world().await;
    burst(&world, 10).await;
    world.settle().await;
    assert_eq!(checked(&world), ["r9@9"]);
    assert_eq!(base(&world).line, Vec::from_iter((0..10).map(|number| format!("r{number}@{number}"))));
    assert_eq!(heard(&world, "landed").await.len(), 10);
}

#[tokio::test]
async fn one_bad_result_among_ten_costs_at_most_seven_checks() {
    for bad in 0..10 {
        let world = world().await;
        let tickets = burst(&world, 10).await;
        base(&world).breaking.push(format!("r{bad}"));
        world.settle().await;
        assert!(checked(&world).len() <= 7, "{bad}: {:?}", checked(&world));
        let good = (0..10).filter(|number| *number != bad).enumerate();
        assert_eq!(base(&world).line, Vec::from_iter(good.map(|(place, number)| format!("r{number}@{place}"))));
        assert_eq!(head(&world, &resolver(&world, &tickets[bad]).await), format!("r{bad}"));
        assert_eq!(count_tickets(&world).await, 11);
    }
}

#[tokio::test]
async fn parallel_checks_cut_a_failing_batch_into_more_parts() {
    let mut settings = settings();
    settings.projects.get_mut("manual").unwrap().parallel_checks = Some(3);
    let world = World::with(settings).await;
    burst(&world, 10).await;
    base(&world).breaking.push("r4".into());
    world.settle().await;
    let mut checks = checked(&world);
    checks[1..4].sort();
    checks[4..6].sort();
    assert_eq!(checks[..7], ["r9@9", "r1@1", "r4@4", "r6@6", "r2@2", "r3@3", "r4@4"]);
    assert_eq!(base(&world).line.len(), 9);
}

#[tokio::test]
async fn a_flake_costs_no_worker_and_many_raise_one_alert() {
    let world = world().await;
    for (number, alerts) in [0, 0, 1, 1, 1, 1].into_iter().enumerate() {
        let candidate = format!("r{number}@{number}");
        world.repositories.flaky.lock().unwrap().insert(candidate.clone());
        let ticket = finished(&world, "auto", &format!("r{number}")).await;
        let landing = world.ticket(&ticket).await.state.landing.unwrap();
        assert_eq!(landing.landed_at().map(ToString::to_string).as_ref(), Some(&candidate));
        assert!(landing.flake.unwrap().english().contains(&format!("{candidate} is red")));
        assert_eq!(world.alerts().await, vec!["flaky-check"; alerts]);
    }
    assert_eq!(count_tickets(&world).await, 6);
}

#[tokio::test]
async fn twelve_conflicting_results_land_with_eleven_workers_at_most() {
    let world = world().await;
    base(&world).editing_page.extend((0..12).map(|number| (format!("r{number}"), 0)));
    burst(&world, 12).await;
    world.settle().await;
    for _ in 0..11 {
        let landed = base(&world).line.len();
        for worker in world.store.tickets(TicketQuery::Open, 99).await.unwrap() {
            let merge = format!("merge by {}", worker.id);
            base(&world).editing_page.insert(merge.clone(), landed);
            claim(&world, &worker.id, &merge).await;
        }
    }
    assert_eq!(base(&world).line.len(), 12);
    assert!(count_tickets(&world).await <= 12 + 11);
}

#[tokio::test]
async fn a_stalled_worker_for_a_conflict_holds_nobody_up() {
    for stall in [ReportState::Blocked, ReportState::Failed] {
        let world = world().await;
        base(&world).editing_page.extend([("a".into(), 0), ("b".into(), 0), ("c".into(), 1)]);
        finished(&world, "auto", "a").await;
        let (conflicting, later) = (finished(&world, "auto", "b").await, finished(&world, "auto", "c").await);
        assert!(why(&world, &later).await.contains(&format!("{conflicting} has a conflict")));

        world.report(&resolver(&world, &conflicting).await, stall, "Which side?").await.unwrap();
        assert_eq!(base(&world).line, ["a@0", "c@1"]);
        assert_eq!(why(&world, &conflicting).await.contains("has failed"), stall == ReportState::Failed);
    }
}

#[tokio::test]
async fn a_batch_lands_once_if_the_engine_dies_just_after_the_move() {
    for next_base in ["more", "broken"] {
        let mut world = world().await;
        // The queue learns that `broken` is red, and on a red base it makes no batches.
        let earlier = finished(&world, "manual", "a").await;
        move_base(&world, "broken");
        ["broken", "a@0"].iter().for_each(|commit| make_red(&world, commit));
        order(&world, Land, &earlier).await;
        order(&world, Discard, &earlier).await;
        move_base(&world, "mended");

        let tickets = burst(&world, 3).await;
        die_after_the_move(&world).await;
        assert_eq!(reason(world.core.discard(&Caller::Operator, &tickets[1], None).await), Reason::BeingLanded);
        let sent_back = world.core.ask(&session(ROUTER), continues(&tickets[2], "Darker")).await;
        assert_eq!(reason(sent_back), Reason::BeingLanded);

        move_base(&world, next_base);
        world.restart().await;
        assert_eq!(base(&world).line, ["r0@0", "r1@1", "r2@2"]);
        assert_eq!(checked(&world), ["r2@2"]);
        let notices = heard(&world, "landed").await;
        let mut commits = Vec::from_iter(notices.iter().map(|notice| notice["commit"].as_str().unwrap()));
        commits.sort_unstable();
        assert_eq!(commits, ["r0@0", "r1@1", "r2@2"]);
    }
}

#[tokio::test]
async fn a_result_that_has_passed_only_below_another_is_checked_before_it_lands_alone() {
    let world = world().await;
    base(&world).refusal = Some("unsaved".into());
    burst(&world, 2).await;
    world.settle().await;
    assert_eq!(checked(&world), ["r1@1", "r0@0", "r1@0"]);
}

#[tokio::test]
async fn a_result_from_outside_shares_no_batch_with_the_operators() {
    let world = world().await;
    world.add_source("chat", "team", &["alice"]).await;
    let request = world.request("team", mention("m", "ops:a", "alice", "Mend the door")).await;
    world.report(&request, ReportState::Done, "It needs a patch").await.unwrap();
    let outside = file(&world, Ask { continues: Some(request), ..on("manual", "Patch it") }).await;
    claim(&world, &outside, "b").await;
    let tickets = [finished(&world, "manual", "a").await, outside, finished(&world, "manual", "c").await];
    queue_all(&world, &tickets).await;
    world.settle().await;
    assert_eq!(base(&world).line, ["a@0", "c@1", "b@2"]);
    assert_eq!(checked(&world), ["c@1", "b@2"]);
}

#[tokio::test]
async fn a_base_that_has_passed_before_is_checked_again_before_a_worker_is_troubled() {
    let world = world().await;
    let first = finished(&world, "manual", "a").await;
    let second = finished(&world, "manual", "b").await;
    order(&world, Land, &first).await;
    for commit in ["a@0", "b@1"] {
        make_red(&world, commit);
    }
    order(&world, Land, &second).await;
    assert_eq!(state(&world, &second).await, "landing!");
    assert!(world.ticket(&second).await.state.landing.unwrap().resolver().is_none());
}
