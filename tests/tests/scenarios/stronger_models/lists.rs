//! Wherever a model is named, a list may stand.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::tools::{ControlAction, Reopen, ScheduleOrder, Tools};
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::outbound::sessions::{Presence, REVIEWER_PREFIX};
use concierge_ports::records::goal::{Plan, PlanStep};
use concierge_ports::records::ids::SessionId;
use concierge_ports::records::report::ReportState;
use concierge_tests::{mention, new_schedule, new_source, worker};

use super::*;

#[tokio::test]
async fn in_the_config() {
    let mut settings = Settings { worker_model: Some(LIST.into()), ..settings() };
    settings.projects.get_mut("app").unwrap().model = Some("org/tiny,flash".into());
    let mut world = world(settings).await;
    let (general, own) = (world.file("Mow").await, world.open(&session(ROUTER), on("app", "Paint")).await);
    world.restart().await;
    assert_eq!([ladder(&world, &general).await, ladder(&world, &own).await], ["[flash] pro", "[home/org/tiny] flash"]);
}

#[tokio::test]
async fn in_an_ask_where_one_wrong_name_refuses_all() {
    let world = world(settings()).await;
    for wrong in ["flash, turbo", ",", "pro,pro,pro,pro,pro,pro"] {
        assert!(world.core.ask(&session(ROUTER), with(wrong, "Paint")).await.is_err(), "{wrong}");
    }
    let ticket = world.open(&session(ROUTER), with(" FLASH，acme/pro, ", "Paint")).await;
    assert_eq!(ladder(&world, &ticket).await, "[flash] pro");
}

#[tokio::test]
async fn an_ask_with_the_same_list_joins_the_ticket_for_its_file() {
    let world = world(settings()).await;
    world.open(&session(ROUTER), with(LIST, "Tidy src/main.rs")).await;
    let routed = world.route(&session(ROUTER), with(LIST, "Also comment src/main.rs")).await;
    assert!(matches!(routed, Routed::Thread { .. }), "{routed:?}");
}

#[tokio::test]
async fn in_a_schedule_and_a_source() {
    let world = world(settings()).await;
    let order = ScheduleOrder { model: Some(LIST.into()), ..new_schedule("hourly", "0 * * * *") };
    world.order(&session(ROUTER), order).await.unwrap();
    world.pass(minutes(61)).await;
    assert_eq!(ladder(&world, &world.runs().await[0]).await, "[flash] pro");

    world.add_source("chat", "team", &["alice"]).await;
    let mut source = new_source("chat", "team", &["alice"]);
    source.common.model = Some(LIST.into());
    world.core.add_source(&source).await.unwrap();
    let ticket = world.request("team", mention("1", "ops:1", "alice", "Rake")).await;
    assert_eq!(ladder(&world, &ticket).await, "[flash] pro");
}

#[tokio::test]
async fn in_a_plans_step_or_else_from_its_goal() {
    let world = world(settings()).await;
    let goal = world.open(&session(ROUTER), Ask { plan: true, ..with(LIST, "Paint the house") }).await;
    let step = |id: &str, model: Option<&str>| PlanStep {
        id: id.into(),
        title: format!("Do {id}"),
        text: format!("All about {id}"),
        after: Vec::new(),
        project: None,
        model: model.map(Into::into),
    };
    let plan = Plan { summary: "Wall by wall".into(), steps: vec![step("a", Some("org/tiny, pro")), step("b", None)] };
    world.core.propose_plan(&worker(&goal), plan).await.unwrap();
    world.settle().await;
    world.control(&Caller::Operator, ControlAction::Approve, Some(&goal)).await.unwrap();

    let steps = world.core.detail(&goal).await.unwrap().plan.unwrap().steps;
    for (at, expected) in ["[home/org/tiny] pro", "[flash] pro"].into_iter().enumerate() {
        assert_eq!(ladder(&world, steps[at].ticket.as_ref().unwrap()).await, expected);
    }
}

#[tokio::test]
async fn for_reviewers_where_one_that_fails_moves_only_its_successor_up() {
    let world = world(Settings { review_model: Some(LIST.into()), ..settings() }).await;
    let ticket = file_on(&world, "reviewed").await;
    let reviewer = |number: u32| SessionId(format!("{REVIEWER_PREFIX}{ticket}-{number}"));
    claim(&world, &ticket, "c1").await;
    world.sessions.with(&reviewer(1), |session| session.presence = Presence::Gone);
    world.settle().await;
    assert_eq!([1, 2].map(|number| world.sessions.get(&reviewer(number)).unwrap().model.unwrap()), [FLASH, PRO]);
    assert_eq!(ladder(&world, &ticket).await, "[flash] pro");
}

#[tokio::test]
async fn reopen_and_continues_take_a_model_in_one_call() {
    let world = world(settings()).await;
    let failed = world.open(&session(ROUTER), with("org/tiny", "Paint")).await;
    world.report(&failed, ReportState::Failed, "Too hard").await.unwrap();
    let reopen = |model: &str| Reopen { ticket_id: failed.clone(), model: Some(model.into()), ..Reopen::default() };
    assert!(world.core.reopen(&session(ROUTER), reopen("turbo")).await.is_err());
    let reopened = world.core.reopen(&session(ROUTER), reopen(LIST)).await.unwrap().ticket_id;
    world.settle().await;
    assert_eq!(ladder(&world, &reopened).await, "[flash] pro");

    world.report(&reopened, ReportState::Done, "Painted").await.unwrap();
    let next = world.open(&session(ROUTER), Ask { continues: Some(reopened), ..with("pro", "Better") }).await;
    assert_eq!(ladder(&world, &next).await, "[pro]");
}
