//! A change to CI definitions is pushed only on the operator's word.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Reason};
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::ControlAction::{Accept, Land, Pause, Resume};
use concierge_ports::inbound::tools::{Control, Tools};
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::ticket::{Hold, Need, Status};
use concierge_tests::unattended;

use super::*;
use crate::minutes;

const WORKFLOW: &str = ".github/workflows/test.yml";

/// `pushing` pushes its branches, and its base by itself.
async fn world() -> World {
    let mut settings = settings();
    let pushing = Project { push: true, ..settings.projects["auto"].clone() };
    settings.projects.insert("pushing".into(), pushing);
    let world = World::with(settings).await;
    world.add_source("feed", "forge", &["alice"]).await;
    world.repositories.change("a", WORKFLOW, "first");
    world.repositories.change("a", "page", "blue");
    world
}

async fn accept(world: &World, caller: &Caller, ticket: &TicketId, commit: Option<&str>) -> Result<(), Reason> {
    let control = Control {
        action: Accept,
        ticket_id: Some(ticket.clone()),
        reason: None,
        commit: commit.map(Into::into),
        onto: None,
        revision: None,
        drop: Vec::new(),
        number: None,
    };
    let outcome = world.core.control(caller, control).await;
    world.settle().await;
    outcome.map(drop).map_err(|error| match error {
        Error::Refused(refusal) => refusal.reason,
        other => panic!("{other}"),
    })
}

fn pushed(world: &World) -> Vec<String> {
    world.repositories.pushed.lock().unwrap().values().cloned().collect()
}

#[tokio::test]
async fn it_waits_through_a_restart_until_the_operator_names_its_commit() {
    let mut world = world().await;
    let ticket = finished(&world, "forge", "a").await;
    world.restart().await;
    order(&world, Pause, &ticket).await;
    order(&world, Resume, &ticket).await;
    world.pass(minutes(60)).await;
    assert_eq!(world.ticket(&ticket).await.needs, Some(Need::CiChange));
    let [notice] = &heard(&world, "ci_change").await[..] else { panic!("it is told once") };
    assert_eq!((&notice["commit"], &notice["files"]), (&"a".into(), &vec![WORKFLOW].into()));

    let alone = unattended(ROUTER);
    assert_eq!(accept(&world, &alone, &ticket, Some("a")).await, Err(Reason::OperatorNeeded));
    assert!(world.core.send(&alone, &ticket, "Push it", &[]).await.is_err());
    assert_eq!(accept(&world, &Caller::Operator, &ticket, None).await, Err(Reason::OtherCommit));
    assert_eq!(accept(&world, &Caller::Operator, &ticket, Some("")).await, Err(Reason::OtherCommit));
    assert!(pushed(&world).is_empty() && world.feed.far().pull_requests.is_empty());

    accept(&world, &session(ROUTER), &ticket, Some("a")).await.unwrap();
    assert_eq!((world.ticket(&ticket).await.status(), pushed(&world)), (Status::Done, vec!["a".into()]));
    order(&world, Land, &ticket).await;
    assert_eq!(state(&world, &ticket).await, "landed");
}

#[tokio::test]
async fn the_word_for_one_commit_does_not_count_for_the_next() {
    let world = world().await;
    let ticket = finished(&world, "forge", "a").await;
    world.send(&ticket, "Run it on pushes too").await;
    assert_eq!(world.ticket(&ticket).await.status(), Status::Running);
    assert_eq!(accept(&world, &Caller::Operator, &ticket, Some("a")).await, Err(Reason::OtherCommit));
    world.repositories.change("b", WORKFLOW, "second");
    claim(&world, &ticket, "b").await;
    assert_eq!(accept(&world, &Caller::Operator, &ticket, Some("a")).await, Err(Reason::OtherCommit));
    assert_eq!((heard(&world, "ci_change").await.len(), pushed(&world).len()), (2, 0));
}

#[tokio::test]
async fn work_that_is_sent_back_waits_again_only_for_other_contents() {
    for (content, expected) in [("first", None), ("second", Some(Need::CiChange))] {
        let world = world().await;
        let ticket = finished(&world, "forge", "a").await;
        *world.repositories.push_error.lock().unwrap() =
            Some(concierge_ports::outbound::repositories::RepositoryError::Diverged("theirs".into()));
        accept(&world, &Caller::Operator, &ticket, Some("a")).await.unwrap();
        *world.repositories.push_error.lock().unwrap() = None;
        world.repositories.change("b", WORKFLOW, content);
        claim(&world, &ticket, "b").await;
        assert_eq!(
            (world.ticket(&ticket).await.needs, pushed(&world).is_empty()),
            (expected.or(Some(Need::Result)), expected.is_some())
        );
    }
}

#[tokio::test]
async fn the_base_gets_no_definition_that_only_the_merge_has_made() {
    let world = world().await;
    world.repositories.change("a@0", WORKFLOW, "merged");
    let ticket = finished(&world, "pushing", "a").await;
    accept(&world, &Caller::Operator, &ticket, Some("a")).await.unwrap();
    assert_eq!((state(&world, &ticket).await, heard(&world, "not_landed").await.len()), ("waiting!".into(), 1));
    assert!(why(&world, &ticket).await.contains(WORKFLOW));

    world.repositories.change("a@0", WORKFLOW, "merged with a newer base");
    order(&world, Land, &ticket).await;
    assert_eq!((state(&world, &ticket).await, base(&world).line.len()), ("waiting!".into(), 0));
    order(&world, Land, &ticket).await;
    assert_eq!(state(&world, &ticket).await, "landed");
}

#[tokio::test]
async fn nothing_waits_where_nothing_is_pushed() {
    let world = world().await;
    assert_eq!(state(&world, &finished(&world, "auto", "a").await).await, "landed");
}

#[tokio::test]
async fn a_message_that_comes_before_the_hold_goes_to_the_worker() {
    let world = world().await;
    *world.repositories.slow.lock().unwrap() = Some(Stage::Push);
    let ticket = finished(&world, "forge", "b").await;
    world.send(&ticket, "One more thing").await;
    world.repositories.change("b", WORKFLOW, "second");
    *world.repositories.slow.lock().unwrap() = None;
    world.pass(minutes(1)).await;
    let ticket = world.ticket(&ticket).await;
    assert!(ticket.status() == Status::Running && !ticket.holds().contains(&Hold::CiChange), "{:?}", ticket.holds());
}

#[tokio::test]
async fn words_typed_in_the_workers_session_end_the_wait() {
    let world = world().await;
    let ticket = finished(&world, "forge", "a").await;
    world.core.operator_typed(&session(&format!("concierge-worker-{ticket}")), "1", "Leave CI alone").await.unwrap();
    world.settle().await;
    assert_eq!((world.ticket(&ticket).await.needs, pushed(&world).len()), (None, 0));
    assert!(!world.repositories.stopped.lock().unwrap().contains(&ticket), "the worker has its clone again");
}
