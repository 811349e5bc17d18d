//! Pause, cancel, priority, the budget and the slots apply to a goal as a whole.

use concierge_ports::inbound::refusal::Reason;
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::records::goal::StepState;
use concierge_ports::records::ticket::Priority;
use concierge_ports::records::tokens::Tokens;
use concierge_ports::store::traits::SpendingQuery;

use super::*;
use crate::reason;

#[tokio::test]
async fn a_pause_holds_every_step_and_one_that_was_paused_alone_stays_so() {
    let world = world().await;
    let goal = started(&world, goal_on("app"), "a b c:a").await;
    order(&world, ControlAction::Pause, &step(&world, &goal, "b").await).await;
    order(&world, ControlAction::Pause, &goal).await;
    assert_eq!(steps(&world, &goal).await, "a:held b:held c:waiting");
    assert_eq!(world.state(&step(&world, &goal, "c").await).await, "dependency+paused");
    assert_eq!(progress(&world, &goal).await.waits_for.unwrap(), "It is paused.");
    order(&world, ControlAction::Resume, &goal).await;
    finish(&world, &goal, "a").await;
    assert_eq!(steps(&world, &goal).await, "a:done b:held c:working");
}

#[tokio::test]
async fn a_cancelled_goal_stops_its_steps_and_is_reopened_with_those_that_are_done() {
    let world = world().await;
    let goal = started(&world, goal_on("auto"), "a b:a c:b").await;
    finish(&world, &goal, "a").await;
    order(&world, ControlAction::Cancel, &goal).await;
    for id in ["b", "c"] {
        let ticket = step(&world, &goal, id).await;
        assert_eq!(world.state(&ticket).await, "cancelled");
        assert_eq!(reason(world.reopen(&session(ROUTER), &ticket).await), Reason::PartOfGoal);
    }
    assert_eq!((on_base(&world), world.kinds_heard(ROUTER).await), (String::new(), vec!["plan".into()]));

    let again = world.reopen(&session(ROUTER), &goal).await.unwrap();
    assert_eq!((steps(&world, &again).await, is_read_only(&world, &again)), ("a:done".into(), true));
    agree_on(&world, &again, "d:a").await;
    assert_eq!(head(&world, &step(&world, &again, "d").await), "a@(base)");
    finish(&world, &again, "d").await;
    assert_eq!(on_base(&world), "a d");
}

#[tokio::test]
async fn steps_have_the_priority_of_their_goal() {
    let world = world().await;
    let goal = started(&world, Ask { priority: Some(Priority::Low), ..goal_on("app") }, "a").await;
    let ticket = step(&world, &goal, "a").await;
    assert_eq!(world.ticket(&ticket).await.priority, Priority::Low);
    let urge = Ask { text: "Hurry".into(), ticket_id: Some(goal), priority: Some(Priority::High), ..Ask::default() };
    world.route(&session(ROUTER), urge).await;
    assert_eq!(world.ticket(&ticket).await.priority, Priority::High);
}

#[tokio::test]
async fn the_steps_share_the_goals_budget_and_each_token_is_booked_once() {
    let world = world().await;
    let goal = started(&world, Ask { budget_tokens: Some(1000), ..goal_on("app") }, "a b").await;
    let may_go_on = async |id: &str, input| {
        let (caller, total) = (worker(&step(&world, &goal, id).await), Tokens { input, ..Tokens::default() });
        let may = world.core.may_call_model(&caller, total, None, 0).await.unwrap();
        world.settle().await;
        may
    };
    assert!(may_go_on("a", 600).await && !may_go_on("b", 500).await);
    assert_eq!([world.state(&goal).await, steps(&world, &goal).await], ["budget+steps", "a:held b:held"]);
    assert_eq!(world.kinds_heard(ROUTER).await, ["plan", "budget_hold"]);
    let booked = world.ports.store.spending(SpendingQuery::default()).await.unwrap();
    let booked: u64 = booked.iter().map(|row| row.tokens.input).sum();
    assert_eq!((world.ticket(&goal).await.state.spend.tokens.input, booked), (1100, 1100));

    order(&world, ControlAction::Resume, &goal).await;
    assert!(may_go_on("a", 700).await && may_go_on("b", 600).await);
}

#[tokio::test]
async fn twelve_steps_cost_the_router_three_messages() {
    let world = world().await;
    let goal = planned(&world, goal_on("app"), "a b c d:a e:b f:c g:d h:e i:f j:g k:h l:i").await;
    world.heard(ROUTER).await;
    approve_as(&world, &session(ROUTER), &goal, Some(1), &[]).await.unwrap();
    for id in "a b c d e f g h i j k l".split(' ') {
        world.report(&step(&world, &goal, id).await, ReportState::Progress, "Begun").await.unwrap();
        finish(&world, &goal, id).await;
        world.heard(ROUTER).await;
    }
    order(&world, ControlAction::Land, &goal).await;
    assert_eq!(world.kinds_heard(ROUTER).await, ["plan", "worker_report", "landed"]);
    assert!(world.messages_to(ROUTER).iter().all(|message| message["progress"].is_null()));
}

#[tokio::test]
async fn a_goal_keeps_the_last_slot_only_while_nobody_else_wants_it() {
    let world = world().await;
    let goal = started(&world, goal_on("app"), "a b c d e").await;
    let working = async || {
        let all = shown(&world, &goal).await.steps.into_iter();
        Vec::from_iter(all.filter(|step| step.state == StepState::Working).map(|step| step.id))
    };
    let first = working().await;
    assert_eq!(first.len(), 3);
    let other = world.file("Mow the lawn").await;
    finish(&world, &goal, &first[0]).await;
    assert_eq!((world.state(&other).await, working().await.len()), ("running".into(), 2));
    world.report(&other, ReportState::Done, "Mown").await.unwrap();
    assert_eq!(working().await.len(), 3);
}

#[tokio::test]
async fn a_cancelled_goal_that_has_steps_cannot_be_continued() {
    let world = world().await;
    let goal = started(&world, goal_on("app"), "a b").await;
    order(&world, ControlAction::Cancel, &goal).await;
    let ask = Ask { text: "Go on".into(), continues: Some(goal), ..Ask::default() };
    let asked = world.core.ask(&session(ROUTER), ask).await;
    assert!(matches!(asked, Err(Error::Invalid(why)) if why.english().contains("Reopen it instead")));
    assert_eq!(ticket_count(&world).await, 3);
}
