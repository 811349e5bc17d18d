//! The one result of a goal.

use concierge_ports::inbound::refusal::Reason;
use concierge_ports::inbound::tools::NewReport;
use concierge_ports::records::checkout::Stage;

use super::*;
use crate::{reason, review};

#[tokio::test]
async fn a_goal_is_one_pull_request_and_no_step_is_pushed() {
    let world = world().await;
    world.add_source("feed", "forge", &["alice"]).await;
    let goal = started(&world, goal_on("forge"), "a b:a").await;
    finish(&world, &goal, "a").await;
    assert!(world.repositories.pushed.lock().unwrap().is_empty() && world.feed.far().pull_requests.is_empty());
    finish(&world, &goal, "b").await;
    let branch = format!("concierge/{goal}");
    let pushed = Vec::from_iter(world.repositories.pushed.lock().unwrap().clone());
    assert_eq!(pushed, [(branch.clone(), "b@(a@(base))".to_owned())]);
    assert_eq!(world.feed.far().pull_requests, [branch]);
}

#[tokio::test]
async fn only_the_whole_is_reviewed_and_against_the_request() {
    let world = world().await;
    let goal = started(&world, goal_on("reviewed"), "a b").await;
    finish(&world, &goal, "a b").await;
    assert_eq!(world.ticket(&step(&world, &goal, "a").await).await.state.review.reviewers, 0);
    let brief = review::brief(&world, &goal, 1);
    assert!(brief.contains(REQUEST) && brief.contains("+b@(a@(base))"), "{brief}");

    review::judge(&world, &goal, 1, &["The door is bare"]).await.unwrap();
    assert_eq!((world.told(&goal, "The door is bare"), is_read_only(&world, &goal)), (1, false));
    claim(&world, &goal, "door").await;
    review::judge(&world, &goal, 2, &[]).await.unwrap();
    order(&world, ControlAction::Land, &goal).await;
    assert_eq!(on_base(&world), "a b door");
}

#[tokio::test]
async fn a_message_that_comes_while_the_steps_are_gathered_is_read() {
    for project in ["app", "reviewed"] {
        let world = world().await;
        let goal = started(&world, goal_on(project), "a").await;
        *world.repositories.slow.lock().unwrap() = Some(Stage::Clone);
        finish(&world, &goal, "a").await;
        world.send(&goal, "The door too").await;
        *world.repositories.slow.lock().unwrap() = None;
        world.settle().await;
        assert_eq!((world.told(&goal, "The door too"), head(&world, &goal)), (1, "a@(base)".into()), "{project}");
    }
}

#[tokio::test]
async fn a_goal_is_revised_and_reverted_as_a_whole() {
    let world = world().await;
    let goal = started(&world, goal_on("app"), "a b").await;
    finish(&world, &goal, "a b").await;
    let revision = Ask { text: "Darker".into(), continues: Some(goal.clone()), ..Ask::default() };
    let reviser = world.open(&session(ROUTER), revision).await;
    assert_eq!(head(&world, &reviser), "b@(a@(base))");
    claim(&world, &reviser, "darker").await;
    order(&world, ControlAction::Land, &goal).await;
    assert_eq!(on_base(&world), "a b darker");

    let first = step(&world, &goal, "a").await;
    assert_eq!(reason(world.control(&session(ROUTER), ControlAction::Revert, Some(&first)).await), Reason::PartOfGoal);
    order(&world, ControlAction::Revert, &goal).await;
    assert_eq!([result(&world, &goal).await, result(&world, &reviser).await], ["reverted", "reverted"]);
}

#[tokio::test]
async fn several_projects_land_in_order_on_one_word_and_are_reverted_backwards() {
    let world = world().await;
    let goal = started(&world, goal_on("app"), "use:api api@library").await;
    let first = step(&world, &goal, "api").await;
    finish(&world, &goal, "api").await;
    let brief = world.brief(&step(&world, &goal, "use").await);
    assert_eq!(brief["after"][0]["directory"], format!("/state/agent/{first}"));
    finish(&world, &goal, "use").await;
    let part = shown(&world, &goal).await.parts.remove(0).ticket.unwrap();
    assert_eq!([result(&world, &part).await, result(&world, &goal).await, on_base(&world)], ["waiting", "waiting", ""]);
    assert!(world.ticket(&goal).await.last_report.unwrap().contains("That is not atomic"));

    order(&world, ControlAction::Land, &goal).await;
    assert_eq!(on_base(&world), "api use");
    order(&world, ControlAction::Revert, &goal).await;
    assert_eq!(on_base(&world), "api use revert-use revert-api");
}

#[tokio::test]
async fn projects_that_land_by_themselves_wait_until_all_have_passed() {
    let world = world().await;
    let goal = started(&world, Ask { review: true, ..goal_on("auto") }, "api@auto-library use:api").await;
    finish(&world, &goal, "api use").await;
    let part = shown(&world, &goal).await.parts.remove(0).ticket.unwrap();
    review::judge(&world, &part, 1, &[]).await.unwrap();
    assert_eq!([result(&world, &part).await, on_base(&world)], ["waiting", ""]);
    review::judge(&world, &goal, 1, &[]).await.unwrap();
    assert_eq!(on_base(&world), "api use");
}

#[tokio::test]
async fn with_no_project_a_last_step_puts_the_files_together() {
    let world = world().await;
    let goal = started(&world, goal_without_project(), "a b").await;
    let mut directories = Vec::new();
    for id in ["a", "b"] {
        let ticket = step(&world, &goal, id).await;
        world.directories.write(&ticket, id);
        world.report(&ticket, ReportState::Done, "Written").await.unwrap();
        directories.push(format!("/state/agent/{ticket}"));
    }
    let brief = world.brief(&goal);
    assert_eq!([&brief["after"][0]["directory"], &brief["after"][1]["directory"]], [&directories[0], &directories[1]]);
    assert!(!is_read_only(&world, &goal));

    world.directories.write(&goal, "answer");
    let (state, evidence) = (ReportState::Done, vec!["answer".into()]);
    let report = NewReport { ticket_id: goal.clone(), state, summary: "Both".into(), evidence, ..NewReport::default() };
    world.submit(report).await.unwrap();
    let stored = world.ports.store.result(&goal).await.unwrap().unwrap();
    assert_eq!((world.state(&goal).await, stored.manifest.files[0].path.as_str()), ("done".into(), "answer"));
}

#[tokio::test]
async fn the_steps_and_the_branch_go_only_once_the_goal_has_landed() {
    let world = world().await;
    let goal = started(&world, goal_on("app"), "a b:a").await;
    finish(&world, &goal, "a b").await;
    world.pass(std::time::Duration::from_secs(10)).await;
    assert!(world.repositories.cleaned.lock().unwrap().is_empty());

    order(&world, ControlAction::Land, &goal).await;
    world.pass(std::time::Duration::from_secs(10)).await;
    let cleaned = world.repositories.cleaned.lock().unwrap().clone();
    assert_eq!((cleaned.len(), &cleaned[&goal].goal_branch), (3, &Some(format!("concierge/goal-{goal}"))));
    assert!(world.repositories.trees.lock().unwrap().is_empty());
}

#[tokio::test]
async fn a_revert_of_the_revert_restores_every_project() {
    let world = world().await;
    let goal = started(&world, goal_on("app"), "use:api api@library").await;
    finish(&world, &goal, "api use").await;
    let part = shown(&world, &goal).await.parts.remove(0).ticket.unwrap();
    order(&world, ControlAction::Land, &goal).await;
    let revert = world.control(&session(ROUTER), ControlAction::Revert, Some(&goal)).await.unwrap().ticket.unwrap();
    assert_eq!([result(&world, &part).await, result(&world, &goal).await], ["reverted"; 2]);

    order(&world, ControlAction::Revert, &revert.id).await;
    assert_eq!(on_base(&world), "api use revert-use revert-api revert-revert-api revert-revert-use");
    assert_eq!([result(&world, &part).await, result(&world, &goal).await], ["landed"; 2]);
}

#[tokio::test]
async fn a_revert_leaves_alone_a_result_that_a_revision_only_came_after() {
    let world = world().await;
    let goal = started(&world, goal_on("app"), "a").await;
    finish(&world, &goal, "a").await;
    let unrelated = Ask { text: "Mix the paint".into(), project: Some("library".into()), ..Ask::default() };
    let other = world.open(&session(ROUTER), unrelated).await;
    claim(&world, &other, "mixed").await;
    let revision =
        Ask { text: "Darker".into(), continues: Some(goal.clone()), after: vec![other.clone()], ..Ask::default() };
    let reviser = world.open(&session(ROUTER), revision).await;
    claim(&world, &reviser, "darker").await;
    order(&world, ControlAction::Land, &other).await;
    order(&world, ControlAction::Land, &goal).await;

    order(&world, ControlAction::Revert, &goal).await;
    assert_eq!([result(&world, &goal).await, result(&world, &other).await], ["reverted", "landed"]);
}

#[tokio::test]
async fn what_a_step_suggests_is_listed_on_its_goal() {
    let world = world().await;
    let goal = started(&world, goal_on("app"), "a").await;
    let ticket_id = step(&world, &goal, "a").await;
    world.worker(&ticket_id, |session| session.step());
    world.repositories.commit(&ticket_id, "a");
    let (state, follow_ups) = (ReportState::Done, vec!["Oil the gate".into()]);
    let report = NewReport { ticket_id, state, summary: "Painted".into(), follow_ups, ..NewReport::default() };
    world.submit(report).await.unwrap();
    let listed = world.core.detail(&goal).await.unwrap().ticket.follow_ups;
    assert_eq!(Vec::from_iter(listed.into_iter().map(|each| each.text)), ["Oil the gate"]);
}
