//! Who may plan, and what makes a plan valid.

use concierge_ports::inbound::refusal::Reason;
use concierge_ports::records::ticket::Need;

use super::*;
use crate::{minutes, reason};

#[tokio::test]
async fn a_refused_plan_says_what_to_correct() {
    let world = world().await;
    world.model.offer(&["acme/pro"]);
    let goal = world.open(&session(ROUTER), goal_on("app")).await;
    let numbered = |count: usize| Vec::from_iter((0..count).map(|number| number.to_string())).join(" ");
    let with = |change: fn(&mut Plan)| {
        let mut plan = plan("a");
        change(&mut plan);
        plan
    };
    for (plan, words) in [
        (plan(""), vec!["at least one step"]),
        (plan(&numbered(51)), vec!["has 51 steps, and may have at most 50"]),
        (plan("a/b"), vec![r#"The step id "a/b" is not usable"#]),
        (plan("a a"), vec![r#"Two steps have the id "a""#]),
        (plan("a:z"), vec![r#""a" comes after "z", which is not in the plan"#]),
        (plan("a:a"), vec!["in a circle", ": a → a."]),
        (plan("a:b b:c c:b"), vec!["in a circle", ": b → c → b."]),
        (plan("a b@moon"), vec!["In step b:", "moon", "library"]),
        (with(|plan| plan.steps[0].model = Some("oracle".into())), vec!["In step a:", "oracle"]),
        (with(|plan| plan.steps[0].text.clear()), vec!["text of step a"]),
        (with(|plan| plan.steps[0].title.clear()), vec!["title of step a"]),
        (with(|plan| plan.summary.clear()), vec!["summary"]),
    ] {
        let refusal = world.core.propose_plan(&worker(&goal), plan).await.unwrap_err().to_string();
        assert!(words.iter().all(|words| refusal.contains(words)), "{words:?}: {refusal}");
    }
    assert_eq!(world.state(&goal).await, "running");
    assert_eq!(propose(&world, &goal, &numbered(50)).await.unwrap(), 1);
}

#[tokio::test]
async fn a_planner_only_reads_and_its_goal_then_spends_nothing() {
    let world = world().await;
    world.repositories.failing.lock().unwrap().insert("setup".into(), "A planner needs no setup".into());
    let goal = world.open(&session(ROUTER), goal_on("app")).await;
    assert!(is_read_only(&world, &goal));
    assert!(world.brief(&goal)["goal"]["projects"].as_array().unwrap().contains(&"library".into()));
    assert_eq!(progress(&world, &goal).await.waits_for.unwrap(), "It waits for its planner.");
    assert_eq!(reason(world.report(&goal, ReportState::Done, "Painted").await), Reason::PlanExpected);

    propose(&world, &goal, "b:a a").await.unwrap();
    let prompts = world.told(&goal, "");
    world.pass(minutes(60)).await;
    assert_eq!((world.ticket(&goal).await.needs, world.told(&goal, "")), (Some(Need::Plan), prompts));
    assert!(world.ports.store.slots(&world.settings.host).await.unwrap().is_empty());
    assert_eq!((steps(&world, &goal).await, ticket_count(&world).await), ("a:proposed b:proposed".into(), 1));
    assert_eq!(progress(&world, &goal).await.waits_for.unwrap(), "Its plan waits for your approval.");
    assert_eq!(reason(world.core.propose_plan(&worker(&goal), plan("c")).await), Reason::BeingChecked);
}

#[tokio::test]
async fn an_ordinary_worker_may_plan_if_it_has_changed_nothing() {
    let world = world().await;
    let goal = world.open(&session(ROUTER), Ask { plan: false, ..goal_on("app") }).await;
    world.repositories.commit(&goal, "half");
    assert_eq!(reason(propose(&world, &goal, "a b").await), Reason::CannotPlan);
    world.repositories.commit(&goal, "base");
    agree_on(&world, &goal, "a b").await;
    finish(&world, &goal, "a b").await;
    order(&world, ControlAction::Land, &goal).await;
    assert_eq!(on_base(&world), "a b");
}

#[tokio::test]
async fn a_worker_that_has_planned_unasked_may_be_told_to_just_do_it() {
    let world = world().await;
    let ticket = planned(&world, Ask { plan: false, ..goal_on("app") }, "a b").await;
    world.send(&ticket, "Just do it").await;
    assert!(!is_read_only(&world, &ticket));
    claim(&world, &ticket, "all").await;
    assert_eq!((result(&world, &ticket).await, ticket_count(&world).await), ("waiting".into(), 1));
    assert_eq!(world.core.detail(&ticket).await.unwrap().ticket.goal, None);
}

#[tokio::test]
async fn neither_a_step_nor_a_revision_can_plan() {
    let world = world().await;
    let goal = started(&world, goal_on("app"), "a").await;
    assert_eq!(reason(propose(&world, &step(&world, &goal, "a").await, "x y").await), Reason::CannotPlan);
    finish(&world, &goal, "a").await;
    let revision = Ask { text: "Darker".into(), continues: Some(goal), ..Ask::default() };
    let reviser = world.open(&session(ROUTER), revision).await;
    assert_eq!(reason(propose(&world, &reviser, "x y").await), Reason::CannotPlan);
}

#[tokio::test]
async fn a_late_plan_does_not_answer_the_planners_own_question() {
    let world = world().await;
    let goal = world.open(&session(ROUTER), goal_on("app")).await;
    world.report(&goal, ReportState::Blocked, "Which colour?").await.unwrap();
    world.core.propose_plan(&worker(&goal), plan("a")).await.unwrap();
    assert_eq!(world.state(&goal).await, "answer+plan");
}
