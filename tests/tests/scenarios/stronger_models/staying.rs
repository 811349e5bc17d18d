//! What is no fault of the worker's moves no Ticket up.

use concierge_ports::outbound::model::ModelError;
use concierge_ports::outbound::sessions::TurnEnding;
use concierge_ports::records::report::ReportState;

use super::*;

fn refuse_calls_to(world: &World, model: &str) -> ModelError {
    let error = ModelError::Provider { detail: "QUOTA".into(), retry_after: None };
    *world.model.error.lock().unwrap() = Some(error.clone());
    *world.model.failing.lock().unwrap() = Some(model.into());
    error
}

#[tokio::test]
async fn an_outage_is_waited_out_whether_the_list_is_the_asks_or_the_configs() {
    for is_configured in [false, true] {
        let world = world(Settings { worker_model: is_configured.then(|| LIST.into()), ..settings() }).await;
        let ask = Ask { model: (!is_configured).then(|| LIST.into()), ..with("", "Paint") };
        let ticket = world.open(&session(ROUTER), ask).await;
        let error = refuse_calls_to(&world, FLASH);
        world.worker(&ticket, |session| session.end_turn(TurnEnding::Failed(error)));
        world.pass(minutes(60)).await;
        assert_eq!((world.state(&ticket).await.as_str(), world.ticket(&ticket).await.rounds), ("provider", 1));

        *world.model.error.lock().unwrap() = None;
        world.pass(minutes(10)).await;
        assert_eq!([world.state(&ticket).await, ladder(&world, &ticket).await], ["running", "[flash] pro"]);
    }
}

#[tokio::test]
async fn work_begins_once_the_harness_has_every_model_of_the_configs_list() {
    let list = "acme/flash, acme/next";
    let world = world(Settings { worker_model: Some(list.into()), ..settings() }).await;
    // No provider takes a whole list for a model's name.
    refuse_calls_to(&world, list);
    let ticket = world.file("Paint").await;
    assert_eq!(world.state(&ticket).await, "provider");

    world.model.offer(&[PRO, FLASH, "acme/next"]);
    world.pass(minutes(10)).await;
    assert_eq!(world.state(&ticket).await, "running");
    assert_eq!(ladder(&world, &ticket).await, "[flash] next");
}

#[tokio::test]
async fn a_red_base_is_waited_out() {
    let world = world(settings()).await;
    world.repositories.red.lock().unwrap().extend(["base", "own"].map(String::from));
    let ticket = file_on(&world, "app").await;
    for _ in 0..2 {
        claim(&world, &ticket, "own").await;
    }
    world.pass(minutes(60)).await;
    assert_eq!([world.state(&ticket).await, ladder(&world, &ticket).await], ["red_base", "[flash] pro"]);
}

#[tokio::test]
async fn a_question_waits_for_its_answer_and_the_result_names_no_successor() {
    let world = world(settings()).await;
    let ticket = world.open(&session(ROUTER), with(LIST, "Paint")).await;
    world.report(&ticket, ReportState::Blocked, "Red or blue?").await.unwrap();
    world.pass(minutes(60)).await;
    world.send(&ticket, "Blue").await;
    world.report(&ticket, ReportState::Done, "Painted").await.unwrap();
    assert_eq!([world.state(&ticket).await, ladder(&world, &ticket).await], ["done", "[flash] pro"]);
    assert!(world.heard(ROUTER).await.iter().all(|notice| notice["finished_by"].is_null()));
}
