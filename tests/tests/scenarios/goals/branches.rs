//! Steps on the goal's own branch, and how that keeps up with the base.

use concierge_ports::inbound::commands::InstallationCommands;
use concierge_ports::inbound::projects::{ProjectAction, ProjectOrder};
use concierge_ports::inbound::refusal::Reason;
use concierge_ports::records::ticket::Hold;
use serde_json::json;

use super::*;
use crate::{minutes, reason};

fn move_base(world: &World, commit: &str) {
    *world.repositories.moved_base.lock().unwrap() = Some(commit.into());
}

fn was_checked(world: &World, commit: &str) -> bool {
    world.repositories.checks.lock().unwrap().iter().any(|(checked, _)| checked == commit)
}

/// The base moves to `moved` while `a` is at work. Returns the goal, and the commit from which `b` has started.
async fn overtaken(world: &World) -> (TicketId, String) {
    let goal = started(world, goal_on("app"), "a b:a").await;
    move_base(world, "moved");
    finish(world, &goal, "a").await;
    let start = head(world, &step(world, &goal, "b").await);
    (goal, start)
}

#[tokio::test]
async fn a_step_gets_the_request_the_plan_and_the_earlier_reports() {
    let world = world().await;
    let goal = started(&world, goal_on("app"), "a b:a").await;
    finish(&world, &goal, "a").await;
    let second = step(&world, &goal, "b").await;
    let brief = world.brief(&second);
    assert_eq!([&brief["task"], &brief["goal"]["request"], &brief["goal"]["your_step"]], ["All about b", REQUEST, "b"]);
    let outline = json!([{"id": "a", "title": "Do a", "after": []}, {"id": "b", "title": "Do b", "after": ["a"]}]);
    assert_eq!(brief["goal"]["steps"], outline);
    assert_eq!([&brief["goal"]["summary"], &brief["after"][0]["report"]], ["Wall by wall", "Made a"]);
    let report = world.read(&worker(&second), brief["after"][0]["read"].as_str().unwrap()).await.unwrap();
    assert!(report.contains("Made a") && !is_read_only(&world, &second));
    assert_eq!(world.core.detail(&second).await.unwrap().ticket.part_of, Some(goal));
}

#[tokio::test]
async fn the_base_gets_nothing_until_the_goal_lands_and_then_a_commit_for_each_step() {
    let world = world().await;
    let goal = started(&world, goal_on("app"), "a b c:a,b").await;
    finish(&world, &goal, "a").await;
    assert_eq!(steps(&world, &goal).await, "a:done b:working c:waiting");
    let GoalProgress { done, total, step: awaited, .. } = progress(&world, &goal).await;
    assert_eq!((done, total, awaited), (1, 3, Some(step(&world, &goal, "b").await)));
    finish(&world, &goal, "b").await;
    assert_eq!(head(&world, &step(&world, &goal, "c").await), "b@(a@(base))");

    let prompts = world.told(&goal, "");
    finish(&world, &goal, "c").await;
    assert_eq!((result(&world, &goal).await, on_base(&world)), ("waiting".into(), String::new()));
    assert_eq!(world.told(&goal, ""), prompts, "no worker is needed to put them together");
    order(&world, ControlAction::Land, &goal).await;
    assert_eq!((result(&world, &goal).await, on_base(&world)), ("landed".into(), "a b c".into()));
}

#[tokio::test]
async fn two_steps_that_conflict_are_merged_on_the_branch() {
    let world = world().await;
    let edits = [("a", 0), ("b", 0), ("merged", 1)].map(|(commit, earlier)| (commit.to_owned(), earlier));
    world.repositories.base.lock().unwrap().editing_page.extend(edits);
    let goal = started(&world, goal_on("auto"), "a b c:b").await;
    finish(&world, &goal, "a b").await;
    assert_eq!(steps(&world, &goal).await, "a:done b:landing c:waiting");
    let landing = world.ticket(&step(&world, &goal, "b").await).await.state.landing.unwrap();
    claim(&world, landing.resolver().unwrap(), "merged").await;
    assert_eq!(on_base(&world), "");
    finish(&world, &goal, "c").await;
    assert_eq!(on_base(&world), "a merged c");
}

#[tokio::test]
async fn later_steps_and_the_whole_are_on_the_newest_base() {
    let world = world().await;
    let (goal, start) = overtaken(&world).await;
    assert!(start == "a@(moved)" && was_checked(&world, &start), "{start}");
    move_base(&world, "newest");
    finish(&world, &goal, "b").await;
    assert_eq!((head(&world, &goal), result(&world, &goal).await), ("b@(a@(newest))".into(), "waiting".into()));
    assert!(was_checked(&world, "b@(a@(newest))"));
}

#[tokio::test]
async fn a_branch_that_fails_on_the_newest_base_stays_behind_and_is_merged_at_the_end() {
    let world = world().await;
    world.repositories.red.lock().unwrap().push("a@(moved)".into());
    let (goal, start) = overtaken(&world).await;
    assert_eq!(start, "a@(base)");
    finish(&world, &goal, "b").await;
    assert_eq!(result(&world, &goal).await, "waiting");
    assert!(was_checked(&world, "b@(a@(base))+moved"));
}

#[tokio::test]
async fn a_conflict_with_the_base_stops_no_step_and_goes_to_one_worker_at_the_end() {
    let world = world().await;
    let tips = ["a@(base)", "b@(a@(base))"].map(String::from);
    world.repositories.base.lock().unwrap().conflicting.extend(tips.clone());
    world.repositories.conflicting.lock().unwrap().extend(tips);
    let (goal, start) = overtaken(&world).await;
    assert_eq!(start, "a@(base)");
    finish(&world, &goal, "b").await;
    assert_eq!((head(&world, &goal), is_read_only(&world, &goal)), ("b@(a@(base))".into(), false));
    assert!(world.brief(&goal)["project"]["merge_base_with"].as_str().unwrap().ends_with("origin moved"));
    claim(&world, &goal, "merged").await;
    order(&world, ControlAction::Land, &goal).await;
    assert_eq!(on_base(&world), "a b merged");
}

#[tokio::test]
async fn what_the_base_has_dropped_does_not_come_back_with_the_steps() {
    let world = world().await;
    move_base(&world, "regretted");
    world.repositories.base.lock().unwrap().dropped.push("regretted".into());
    let (goal, _) = overtaken(&world).await;
    let rebase = world.repositories.base.lock().unwrap().combined.pop().unwrap();
    assert_eq!((rebase.tip, rebase.dropped), ("moved".into(), vec!["regretted".into()]));
    assert_eq!(world.repositories.goal_branch("app", &format!("concierge/goal-{goal}")).unwrap().base, "moved");
    finish(&world, &goal, "b").await;
    order(&world, ControlAction::Land, &goal).await;
    assert_eq!(on_base(&world), "a b");
}

#[tokio::test]
async fn a_step_that_began_on_a_red_base_goes_on_when_the_base_is_mended() {
    let world = world().await;
    move_base(&world, "red");
    world.repositories.red.lock().unwrap().extend(["red", "a"].map(String::from));
    let goal = started(&world, goal_on("app"), "a").await;
    finish(&world, &goal, "a a").await;
    assert!(world.ticket(&step(&world, &goal, "a").await).await.has(Hold::RedBase));
    move_base(&world, "mended");
    world.pass(minutes(10)).await;
    assert_eq!((steps(&world, &goal).await, result(&world, &goal).await), ("a:done".into(), "waiting".into()));
}

#[tokio::test]
async fn no_other_work_gets_onto_the_branch() {
    let world = world().await;
    let goal = started(&world, goal_on("app"), "a b").await;
    let (done, failed) = (step(&world, &goal, "a").await, step(&world, &goal, "b").await);
    finish(&world, &goal, "a").await;
    world.report(&failed, ReportState::Failed, "No paint").await.unwrap();
    let more = Ask { text: "More".into(), project: Some("app".into()), ..Ask::default() };
    for ask in [
        Ask { continues: Some(done.clone()), ..more.clone() },
        Ask { continues: Some(failed), ..more.clone() },
        Ask { after: vec![done], ..more },
    ] {
        assert_eq!(reason(world.core.ask(&session(ROUTER), ask).await), Reason::PartOfGoal);
    }
}

#[tokio::test]
async fn a_project_stays_while_an_open_goal_has_a_branch_in_it() {
    let world = world().await;
    let change = async |action, keys| {
        world.core.order_project(ProjectOrder { action, name: Some("shop".into()), keys, dry_run: None }).await
    };
    change(ProjectAction::Add, Some(vec!["path=/code/shop".into()])).await.unwrap();
    let goal = started(&world, goal_on("app"), "a@shop b").await;
    finish(&world, &goal, "a").await;
    let refusal = change(ProjectAction::Remove, None).await.unwrap_err().why().english();
    assert!(refusal.contains(&format!("still needed by {goal}.")), "{refusal}");

    order(&world, ControlAction::Cancel, &goal).await;
    change(ProjectAction::Remove, None).await.unwrap();
}
