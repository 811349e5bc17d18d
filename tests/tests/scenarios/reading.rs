use concierge_domain::limits;
use concierge_ports::inbound::refusal::{Error, Forbidden};
use concierge_ports::inbound::tools::{Ask, ReadRequest, Tools};
use concierge_ports::records::report::ReportState;
use concierge_tests::{ROUTER, World, session, worker};
use serde_json::Value;

fn references(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(references).collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(name, field)| match (name.as_str(), field) {
                ("read" | "task_ref" | "all_messages", Value::String(reference)) => vec![reference.clone()],
                _ => references(field),
            })
            .collect(),
        _ => Vec::new(),
    }
}

fn is_foreign(outcome: Result<String, Error>) -> bool {
    matches!(outcome, Err(Error::Forbidden(Forbidden::ForeignReference, _)))
}

#[tokio::test]
async fn a_worker_can_read_every_reference_in_its_brief() {
    let mut world = World::new().await;
    let first = world.file(&"first ".repeat(1000)).await;
    world.report(&first, ReportState::Done, &"结果".repeat(3000)).await.unwrap();
    let ask = Ask { text: "部署🙂".repeat(2000), continues: Some(first), ..Ask::default() };
    let second = world.open(&session(ROUTER), ask.clone()).await;
    for number in 0..60 {
        world.send(&second, &format!("{number} ").repeat(if number % 2 == 0 { 200 } else { 2000 })).await;
    }
    world.restart().await;

    let brief = world.brief(&second);
    let all = references(&brief);
    assert_eq!(all.len(), 50 + 4, "the messages, the task, the predecessor, its report, and the thread");
    for reference in &all {
        world.read(&worker(&second), reference).await.unwrap();
    }
    assert_eq!(world.read(&worker(&second), brief["task_ref"].as_str().unwrap()).await.unwrap(), ask.text);
    let report =
        world.read(&worker(&second), brief["continues"]["reports"][0]["read"].as_str().unwrap()).await.unwrap();
    let whole = references(&serde_json::from_str(&report).unwrap()).remove(0);
    assert_eq!(world.read(&worker(&second), &whole).await.unwrap(), "结果".repeat(3000));
}

#[tokio::test]
async fn only_the_operator_can_hand_a_worker_a_foreign_reference() {
    let world = World::new().await;
    let (mine, other) = (world.file("mine").await, world.file(&"secret ".repeat(1000)).await);
    let blob = world.ticket(&other).await.intent;
    world.report(&mine, ReportState::Progress, &format!("see {blob} and ticket:{other}")).await.unwrap();
    for reference in
        [&blob, &format!("report:{other}"), &format!("msg:{other}-m0"), &format!("thread:thread-{other}"), "x:y"]
    {
        assert!(is_foreign(world.read(&worker(&mine), reference).await), "{reference}");
    }
    world.send(&mine, &format!("use {blob}")).await;
    assert!(world.read(&worker(&mine), &blob).await.unwrap().starts_with("secret"));
}

#[tokio::test]
async fn a_request_that_looks_like_a_spill_stays_text() {
    let world = World::new().await;
    let ticket = world.file("blob:https://example.com/1 will not load").await;
    let reference = world.brief(&ticket)["task_ref"].as_str().unwrap().to_owned();
    assert_eq!(world.read(&worker(&ticket), &reference).await.unwrap(), "blob:https://example.com/1 will not load");
}

#[tokio::test]
async fn a_chain_leads_from_a_report_to_the_first_request() {
    let world = World::new().await;
    let first = world.file(&"the origin ".repeat(500)).await;
    world.report(&first, ReportState::Done, "ok").await.unwrap();
    let second = world
        .open(&session(ROUTER), Ask { text: "go on".into(), continues: Some(first.clone()), ..Ask::default() })
        .await;
    world.report(&second, ReportState::Done, &format!("as report:{first} said")).await.unwrap();

    let read = ReadRequest { reference: format!("report:{second}"), follow: Some(9), ..ReadRequest::default() };
    let chain = world.core.read(&session(ROUTER), read).await.unwrap().chain.unwrap();
    let hops: Vec<Vec<_>> =
        chain.iter().map(|hop| hop.refs.iter().map(|found| found.reference.clone()).collect()).collect();
    let origin = world.ticket(&first).await.intent;
    assert_eq!(
        hops,
        [vec![format!("report:{first}"), format!("ticket:{second}")], vec![format!("ticket:{first}")], vec![origin]]
    );
}

#[tokio::test]
async fn text_past_the_limit_is_refused_and_nothing_is_stored() {
    let world = World::new().await;
    let ask = |chars| Ask { text: "字".repeat(chars), ..Ask::default() };
    let refused = world.core.ask(&session(ROUTER), ask(limits::TEXT_CHARS + 1)).await.unwrap_err();
    assert_eq!(refused.to_string(), "text is too long: the limit is 1000000 characters");
    assert!(world.core.list(None, 0, 10).await.unwrap().is_empty());
    world.open(&session(ROUTER), ask(limits::TEXT_CHARS)).await;
}
