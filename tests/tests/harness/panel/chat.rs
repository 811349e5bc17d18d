//! A Router's chat shows what the engine knows, whatever the model says.

use anyhow::{Context, Result};
use concierge_testkit::{Browser, Harness, Model, Reply, Request, Session, stock};
use serde_json::json;

use super::open;
use crate::support::{assert_mentions, file};

const ROUTER: &str = "terse";
const CHAT: &str = "Gate chat";
const TASK: &str = "Paint the gate";
const QUESTION: &str = "Green or <u>blue</u>? See [this](#concierge).";
const ANSWER: &str = "Take the green tin.";
const RESULT: &str = "The gate is green.";

/// For this scenario's Router and worker. The Router files the task and says only "ok", and its turn on the result fails.
pub fn reply(request: &Request) -> Option<Reply> {
    if request.is_from(ROUTER) {
        return Some(if request.new_texts.iter().any(|text| text == TASK) {
            Reply::call("superagent_ask", json!({"text": TASK}))
        } else if request.new_notices().iter().any(|notice| notice.state == "done") {
            Reply::Error { status: 400, retry_after_s: None }
        } else {
            Reply::text("ok")
        });
    }
    let id = request.ticket_id().filter(|_| request.brief().is_some_and(|brief| brief["task"] == TASK))?;
    let is_answered = request.texts.iter().any(|text| text.contains(ANSWER));
    Some(if is_answered { stock::done(id, RESULT, &[]) } else { stock::report(id, "blocked", QUESTION) })
}

pub async fn a_router_that_only_says_ok_hides_nothing(
    browser: &mut Browser,
    harness: &Harness,
    model: &Model,
) -> Result<()> {
    let router = harness.create_router(ROUTER).await?;
    router.rename(CHAT).await?;
    let id = file(model, &router, TASK).await?;
    assert_the_operators_words_come_last(&model.requests_from(ROUTER)[0])?;
    let rows = |[filed, asked, done]: [&str; 3]| {
        [
            format!("{filed} {id} {TASK}"),
            format!("{asked} {id} {TASK} {QUESTION}"),
            format!("{done} {id} {TASK} {RESULT}"),
        ]
    };
    let english = rows(["Filed", "Needs your answer", "Done"]);

    router.hears(&id, "blocked").await?;
    open(browser, harness, "en").await?;
    browser.step("opensChat", json!(CHAT)).await?;
    browser.step("readsNews", json!(&english[..2])).await?;

    harness.cli().run(&["ticket", "send", &id, ANSWER]).await?;
    router.hears(&id, "done").await?;
    browser.step("readsNews", json!(english)).await?;
    browser.step("followsNews", json!(RESULT)).await?;

    open(browser, harness, "zh").await?;
    browser.step("opensChat", json!(CHAT)).await?;
    browser.step("readsNews", json!(rows(["已建单", "等你回复", "已完成"]))).await?;

    let turns = router.turns().await?;
    assert!(turns.iter().all(|turn| ["ok", ""].contains(&turn.answer.as_str())), "{turns:?}");
    assert!(turns.iter().any(|turn| turn.end.as_deref() == Some("error")), "{turns:?}");
    assert!(model.requests_from(ROUTER).iter().all(|request| !request.body.to_string().contains("conciergeNews")));
    Ok(())
}

pub async fn a_chat_that_nobody_wrote_in_shows_its_notices(
    browser: &mut Browser,
    harness: &Harness,
    model: &Model,
    router: &Session,
) -> Result<()> {
    let title = "Unopened chat";
    router.rename(title).await?;
    let done = router.notices().await?.into_iter().rfind(|notice| notice.state == "done").context("nothing is done")?;
    open(browser, harness, "en").await?;
    browser.step("opensChat", json!(title)).await?;
    browser.step("findsNews", json!(done.ticket_id)).await?;
    assert!(model.requests_from(router.id()).is_empty());
    Ok(())
}

fn assert_the_operators_words_come_last(request: &Request) -> Result<()> {
    let messages = request.body["messages"].as_array().into_iter().flatten();
    let blocks = messages.filter_map(|message| message["content"].as_array()).flatten();
    let texts: Vec<_> = blocks.filter_map(|block| block["text"].as_str()).collect();
    let (last, earlier) = texts.split_last().context("the request has no text")?;
    assert_eq!(*last, TASK);
    assert_mentions(&earlier.concat(), &["Current runtime context.", "[Now] "]);
    Ok(())
}
