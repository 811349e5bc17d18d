//! What the operator and the Router are shown of a result, its revisions and the merge queue.

use concierge_ports::inbound::panel::{Panel, Reviewing};
use concierge_ports::inbound::panel_query::{Act, PanelAction};
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::ControlAction::{Land, Pause};
use concierge_ports::inbound::tools::{ListQuery, Tools};
use concierge_ports::inbound::views::landing::LandingView;
use concierge_ports::inbound::views::revisions::{RevisionPair, WholeResult};
use concierge_ports::inbound::views::state::{CheckState, State};
use concierge_ports::outbound::checks::CheckPlace;
use concierge_ports::records::comment::LineComment;
use concierge_ports::records::tokens::Tokens;
use concierge_ports::why::Locale;
use concierge_tests::worker;

use super::*;

async fn read(world: &World, kind: &str, ticket: &TicketId) -> String {
    world.read(&session(ROUTER), &format!("{kind}:{ticket}")).await.unwrap()
}

async fn whole(world: &World, ticket: &TicketId) -> WholeResult {
    world.core.detail(ticket).await.unwrap().whole_result.unwrap()
}

async fn landing(world: &World, ticket: &TicketId) -> LandingView {
    world.core.detail(ticket).await.unwrap().ticket.landing.unwrap()
}

async fn activity(world: &World, ticket: &TicketId) -> String {
    landing(world, ticket).await.activity.unwrap()
}

async fn send_back(world: &World, ticket: &TicketId) -> TicketId {
    file(world, Ask { text: "Change it".into(), new: true, continues: Some(ticket.clone()), ..Ask::default() }).await
}

/// From here on, only what is stored can be read, as on another host.
fn lose_logs_and_commits(world: &World) {
    world.repositories.checks.lock().unwrap().clear();
    world.repositories.unreadable.lock().unwrap().push(String::new());
}

#[tokio::test]
async fn a_result_shows_the_latest_check_and_the_commit_that_landed() {
    let world = world().await;
    finished(&world, "auto", "a").await;
    make_red(&world, "b@1");
    let ticket = finished(&world, "auto", "b").await;
    assert_eq!(world.core.detail(&ticket).await.unwrap().ticket.check, Some(CheckState::Failed));
    assert_eq!(read(&world, "check", &ticket).await, "The check did not pass on b@1.\n\nTesting b@1\n");

    claim(&world, &resolver(&world, &ticket).await, "b2").await;
    lose_logs_and_commits(&world);
    assert_eq!(world.core.detail(&ticket).await.unwrap().ticket.check, Some(CheckState::Passed));
    assert_eq!(read(&world, "check", &ticket).await, "The check passed on b2@1.\n\nTesting b2@1\n");
    assert!(read(&world, "diff", &ticket).await.ends_with("-a@0\n+b2@1\n"));
}

#[tokio::test]
async fn a_result_has_its_own_diff_and_names_all_that_it_brings_along() {
    let world = world().await;
    let mut tickets = vec![finished(&world, "manual", "a").await];
    for commit in ["b", "c"] {
        let after = Vec::from_iter(tickets.last().cloned());
        let ticket = file(&world, Ask { after, ..on("manual", &format!("Make {commit}")) }).await;
        claim(&world, &ticket, commit).await;
        tickets.push(ticket);
    }
    let earlier = whole(&world, &tickets[2]).await.builds_on;
    let named = Vec::from_iter(earlier.iter().map(|each| (&*each.title, each.state)));
    assert_eq!(named, [("Make b", State::ReadyToLand), ("Make a", State::ReadyToLand)]);
    assert!(read(&world, "diff", &tickets[1]).await.ends_with("-a\n+b\n"));
}

#[tokio::test]
async fn a_revision_keeps_its_comments_and_its_difference_from_the_one_before() {
    let world = World::with(Settings { panel_actions: true, ..settings() }).await;
    let first = finished(&world, "manual", "a").await;
    let comments = [1, 2].map(|line| LineComment { path: "page".into(), line, ..LineComment::default() });
    for comment in &comments {
        let (id, text) = (Some(first.to_string()), Some(format!("Mend line {}", comment.line)));
        world
            .core
            .act(Act {
                action: PanelAction::Revise,
                id,
                text,
                comments: Some(vec![comment.clone()]),
                revision: None,
                plan: None,
                number: None,
                model: None,
                drop: None,
            })
            .await
            .unwrap();
    }
    world.settle().await;
    let second = world.core.page(&first, Locale::English).await.unwrap().continued_as.unwrap();
    claim(&world, &second, "b").await;
    let third = send_back(&world, &first).await;
    claim(&world, &third, "c").await;
    order(&world, Land, &first).await;

    let result = whole(&world, &first).await;
    assert_eq!(Vec::from_iter(result.revisions.iter().map(|each| &each.ticket)), [&first, &second, &third]);
    assert_eq!((&result.newest, &result.revisions[1].comments[..]), (&third, &comments[..]));
    let compare = async |from, to| world.core.comparison(&first, RevisionPair { from, to }).await.map(|it| it.diff);
    assert_eq!(compare(Some(1), None).await.unwrap(), "-a\n+c\n");
    assert!(compare(None, Some(4)).await.unwrap_err().to_string().contains("no revision 4"));
    lose_logs_and_commits(&world);
    assert_eq!(compare(None, Some(2)).await.unwrap(), "-a\n+b\n");
    assert!(compare(Some(1), None).await.unwrap_err().to_string().contains("cannot be compared"));
}

#[tokio::test]
async fn the_cost_of_a_result_counts_each_worker_once() {
    let world = world().await;
    let spend = async |ticket: &TicketId, input| {
        let tokens = Tokens { input, ..Tokens::default() };
        assert!(world.core.may_call_model(&worker(ticket), tokens, None, 0).await.unwrap());
    };
    let first = file(&world, on("manual", "Paint")).await;
    spend(&first, 1).await;
    claim(&world, &first, "a").await;
    let failed = send_back(&world, &first).await;
    spend(&failed, 10).await;
    world.report(&failed, ReportState::Failed, "Too hard").await.unwrap();
    let reopened = world.reopen(&session(ROUTER), &failed).await.unwrap();
    spend(&reopened, 100).await;
    claim(&world, &reopened, "b").await;
    base(&world).conflicting.push("b".into());
    order(&world, Land, &first).await;
    spend(&resolver(&world, &reopened).await, 1000).await;
    for ticket in [&first, &failed, &reopened] {
        assert_eq!(whole(&world, ticket).await.tokens.input, 1111);
    }
}

#[tokio::test]
async fn a_queued_result_says_its_place_and_what_it_waits_for() {
    let world = world().await;
    let (first, second) = (finished(&world, "manual", "a").await, finished(&world, "manual", "b").await);
    base(&world).is_check_slow = true;
    for ticket in [&first, &second] {
        order(&world, Land, ticket).await;
        world.pass(crate::minutes(1)).await;
    }
    assert!(activity(&world, &first).await.ends_with("It waits for a free check tree."));
    let listed = world.core.list_tickets(&session(ROUTER), ListQuery::default()).await.unwrap().tickets;
    let row = listed.into_iter().find(|row| row.id == second).unwrap();
    assert!(row.why.unwrap().starts_with("It is number 2 in the merge queue. It "));

    let running = world.ticket(&first).await.state.landing.unwrap().entry().unwrap().checking.clone().unwrap().commit;
    world.repositories.checks.lock().unwrap().push((running.to_string(), CheckPlace::Tree));
    assert!(activity(&world, &first).await.ends_with("The check is running on top of main."));
    assert_eq!(
        read(&world, "check", &first).await,
        format!("The check is running on {running}.\n\nTesting {running}\n")
    );
}

#[tokio::test]
async fn a_pause_is_named() {
    let world = world().await;
    let ticket = finished(&world, "manual", "a").await;
    world.control(&session(ROUTER), Pause, None).await.unwrap();
    order(&world, Land, &ticket).await;
    assert_eq!(activity(&world, &ticket).await, "All work is paused, so it waits.");
}

#[tokio::test]
async fn a_worker_that_has_failed_no_longer_has_the_result() {
    let world = world().await;
    base(&world).conflicting.push("a".into());
    let ticket = finished(&world, "auto", "a").await;
    let helper = resolver(&world, &ticket).await;
    assert!(activity(&world, &ticket).await.starts_with(&format!("{helper} is bringing it up to date. It conflicts")));
    world.report(&helper, ReportState::Failed, "Too hard").await.unwrap();
    let shown = landing(&world, &ticket).await;
    assert_eq!(shown.with_worker, None);
    assert_eq!(shown.activity.unwrap().matches("has failed").count(), 1);
}

#[tokio::test]
async fn a_flake_is_shown_with_its_output() {
    let world = world().await;
    world.repositories.flaky.lock().unwrap().insert("a@0".into());
    let ticket = finished(&world, "auto", "a").await;
    assert!(landing(&world, &ticket).await.flake.unwrap().contains("a@0 is red"));
}
