//! What may happen while a slow step is under way.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Reason;
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::ControlAction::{Cancel, Pause, Resume};
use concierge_ports::inbound::tools::{Ask, NewReport, Tools};
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::outbound::sessions::WORKER_PREFIX;
use concierge_ports::records::channel::SendFailure;
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::checkout::Stage::{Check, Clone, PullRequest, Push, Setup};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::tokens::Tokens;
use concierge_ports::store::traits::TicketStore;
use concierge_ports::why::Why;
use concierge_tests::{ROUTER, World, session, worker};

use super::{claim, file, head, on, pushed, slow_down, world};
use crate::{minutes, reason};

const STAGES: [Stage; 5] = [Clone, Setup, Check, Push, PullRequest];

async fn stuck_in(stage: Stage) -> (World, TicketId) {
    let world = world(1).await;
    slow_down(&world, Some(stage));
    if stage == PullRequest {
        world
            .feed
            .far()
            .failures
            .insert("forge".into(), SendFailure::Later { why: Why::quote("502"), retry_after: None });
    }
    let ticket = file(&world, on("site", "Paint")).await;
    if stage >= Check {
        claim(&world, &ticket, "first").await;
    }
    let shown = world.read(&session(ROUTER), &format!("ticket:{ticket}")).await.unwrap();
    assert!(shown.contains(&format!("\"waitsFor\": \"{stage}\"")), "{shown}");
    (world, ticket)
}

async fn let_go(world: &World) {
    slow_down(world, None);
    world.feed.far().failures.clear();
    world.pass(minutes(1)).await;
}

/// Has the work done, if the step came before it, and checks that it ends in one pull request and one notice.
async fn assert_ends_well(world: &World, ticket: &TicketId, stage: Stage) {
    if stage < Check {
        assert_eq!(world.brief(ticket).get("resumed"), None, "{stage}");
        claim(world, ticket, "first").await;
    }
    assert_eq!(world.state(ticket).await, "done", "{stage}");
    assert_eq!(world.worker(ticket, |session| session.log.len()), 1, "{stage}: the worker is briefed once");
    assert_eq!((pushed(world), world.feed.far().pull_requests.len()), (vec!["first".into()], 1));
    assert_eq!(world.kinds_heard(ROUTER).await, ["worker_report"]);
}

#[tokio::test]
async fn a_follow_up_is_read_before_the_ticket_is_done() {
    for stage in STAGES {
        let (world, ticket) = stuck_in(stage).await;
        world.send(&ticket, "In blue").await;
        let_go(&world).await;
        assert_eq!((world.state(&ticket).await.as_str(), world.told(&ticket, "In blue")), ("running", 1), "{stage}");
        assert!(world.heard(ROUTER).await.is_empty());
        claim(&world, &ticket, "blue").await;
        assert_eq!(world.heard(ROUTER).await[0]["commit"], "blue");
        assert_eq!((pushed(&world), world.feed.far().pull_requests.len()), (vec!["blue".into()], 1));
    }
}

#[tokio::test]
async fn a_pause_stops_the_step_and_a_resume_takes_it_again() {
    for stage in STAGES {
        let (world, ticket) = stuck_in(stage).await;
        world.control(&Caller::Operator, Pause, None).await.unwrap();
        let_go(&world).await;
        assert!(world.state(&ticket).await.starts_with("paused"), "{stage}");
        assert!(world.store.slots(&world.settings.host).await.unwrap().is_empty());
        assert_eq!((pushed(&world).len(), world.feed.far().pull_requests.len()), ((stage > Push).into(), 0));
        world.control(&Caller::Operator, Resume, None).await.unwrap();
        assert_ends_well(&world, &ticket, stage).await;
    }
}

#[tokio::test]
async fn a_cancel_ends_the_step_and_a_reopen_keeps_the_commits() {
    for stage in STAGES {
        let (world, ticket) = stuck_in(stage).await;
        world.pass(minutes(10)).await;
        world.control(&Caller::Operator, Cancel, Some(&ticket)).await.unwrap();
        let_go(&world).await;
        assert_eq!((pushed(&world).len(), world.feed.far().pull_requests.len()), ((stage > Push).into(), 0));
        assert_eq!(world.kinds_heard(ROUTER).await, ["ticket_cancelled"]);
        assert!(world.alerts().await.is_empty(), "{stage}");

        let successor = world.reopen(&session(ROUTER), &ticket).await.unwrap();
        assert_eq!(super::head(&world, &successor), if stage < Check { "base" } else { "first" });
        let is_inherited = world.brief(&successor)["project"].get("starts_from").is_some();
        assert_eq!(is_inherited, stage >= Check, "a clone that no worker had is made afresh");
    }
}

#[tokio::test]
async fn a_restart_takes_the_step_again() {
    for stage in STAGES {
        let (mut world, ticket) = stuck_in(stage).await;
        world.restart().await;
        let_go(&world).await;
        assert_ends_well(&world, &ticket, stage).await;
    }
}

#[tokio::test]
async fn a_long_step_earns_no_strike_and_no_running_time() {
    for stage in STAGES {
        let (world, ticket) = stuck_in(stage).await;
        world.pass(minutes(5 * 60)).await;
        assert_eq!(world.alerts().await.len(), usize::from(stage == PullRequest), "only a failing one is shown");
        let_go(&world).await;
        assert!(world.ticket(&ticket).await.state.spend.ran_for <= minutes(1), "{stage}");
        assert_ends_well(&world, &ticket, stage).await;
        assert!(world.heard("concierge-router").await.is_empty() && world.alerts().await.is_empty());
    }
}

#[tokio::test]
async fn a_worker_has_its_whole_period_after_a_long_check_that_fails() {
    let (world, ticket) = stuck_in(Check).await;
    world.pass(minutes(29)).await;
    world.repositories.failing.lock().unwrap().insert("check".into(), "1 test failed".into());
    let_go(&world).await;
    world.pass(minutes(15)).await;
    assert_eq!((world.told(&ticket, "1 test failed"), world.told(&ticket, "sees no progress")), (1, 0));

    // A `done` in the words of the last one still answers a demand.
    world.pass(minutes(5)).await;
    assert_eq!(world.told(&ticket, "sees no progress"), 1);
    claim(&world, &ticket, "second").await;
    world.pass(minutes(6)).await;
    assert_eq!((world.state(&ticket).await.as_str(), world.told(&ticket, "try 2 of 3")), ("running", 1));
}

#[tokio::test]
async fn a_worker_rests_while_it_is_checked_and_a_push_frees_its_slot() {
    let world = world(1).await;
    let ticket = file(&world, Ask { budget_tokens: Some(100), ..on("site", "Paint") }).await;
    let next = world.file("Sweep").await;
    slow_down(&world, Some(Check));
    claim(&world, &ticket, "first").await;
    assert!(
        !world
            .core
            .may_call_model(&worker(&ticket), Tokens { input: 200, ..Tokens::default() }, None, 0)
            .await
            .unwrap()
    );
    assert_eq!(reason(world.report(&ticket, ReportState::Failed, "Or not").await), Reason::BeingChecked);
    assert_eq!([world.state(&ticket).await, world.state(&next).await], ["running", "queued"]);
    let asked = world.core.ask(&session(ROUTER), Ask { text: "Dust".into(), ..Ask::default() }).await.unwrap();
    let overview = serde_json::json!(asked.overview).to_string();
    assert!(overview.contains("\"unchecked\"") && !overview.contains("\"done\""), "{overview}");

    slow_down(&world, Some(Push));
    world.settle().await;
    assert_eq!([world.state(&ticket).await, world.state(&next).await], ["publish", "running"]);
}

#[tokio::test]
async fn an_answer_in_the_workers_own_session_lets_its_done_be_checked() {
    let world = world(1).await;
    let ticket = file(&world, on("tool", "Paint")).await;
    world.report(&ticket, ReportState::Blocked, "Which colour?").await.unwrap();
    let done = NewReport {
        ticket_id: ticket.clone(),
        state: ReportState::Done,
        summary: "Blue".into(),
        ..NewReport::default()
    };
    world.core.report(&session(&format!("{WORKER_PREFIX}{ticket}")), done).await.unwrap();
    world.settle().await;
    assert_eq!(world.state(&ticket).await, "done");
}

#[tokio::test]
async fn a_remote_that_has_moved_sends_the_work_back() {
    let (world, ticket) = stuck_in(Push).await;
    *world.repositories.push_error.lock().unwrap() = Some(RepositoryError::Diverged("refs/theirs".into()));
    let_go(&world).await;
    assert_eq!(world.told(&ticket, "git pull --no-rebase origin refs/theirs"), 1);
    *world.repositories.push_error.lock().unwrap() = None;
    claim(&world, &ticket, "merged").await;
    assert_eq!((world.state(&ticket).await, pushed(&world)), ("done".into(), vec!["merged".into()]));
}

#[tokio::test]
async fn lost_commits_fail_one_ticket_and_not_its_successors() {
    let world = world(3).await;
    let first = file(&world, on("tool", "Paint")).await;
    claim(&world, &first, "c0").await;
    world.repositories.trees.lock().unwrap().clear();
    let next = file(&world, Ask { continues: Some(first.clone()), ..on("tool", "Now blue") }).await;
    assert!(world.ticket(&next).await.failure().unwrap().contains(&format!("the commits of {first}")));
    let again = world.reopen(&session(ROUTER), &next).await.unwrap();
    assert_eq!((world.state(&again).await, head(&world, &again)), ("running".into(), "base".into()));
}

#[tokio::test]
async fn what_a_hook_declines_goes_to_the_worker_and_then_to_the_operator() {
    // The same commit again, or the last try.
    for commits in [&["a", "a"][..], &["a", "b", "c"]] {
        let world = world(1).await;
        let words = "src/permissions.rs: lint failed";
        *world.repositories.push_error.lock().unwrap() = Some(RepositoryError::Declined(Why::quote(words)));
        let ticket = file(&world, on("site", "Paint")).await;
        for commit in commits {
            assert!(world.alerts().await.is_empty());
            claim(&world, &ticket, commit).await;
        }
        assert_eq!((world.told(&ticket, words), world.alerts().await.len()), (commits.len() - 1, 1));
        *world.repositories.push_error.lock().unwrap() = None;
        world.pass(crate::minutes(10)).await;
        assert_eq!(world.state(&ticket).await, "done");
    }
}
