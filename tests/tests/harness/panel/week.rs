//! The sample week: reading it in both languages, and then acting on it.

use anyhow::{Context, Result};
use concierge_testkit::{Browser, Harness, Model, stock, until};
use concierge_tests::sample;
use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::{get, open, post, sees};
use crate::support::{scenario, string};

const BLOCKED: &str = "Merge the duplicate customer records";
const FAILED: &str = "Build the release image for arm64";
const RUNNING: &str = "Move the image cache to the new bucket";

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_week_can_be_read_and_acted_on() -> Result<()> {
    let replies = MockServer::start().await;
    Mock::given(any()).respond_with(ResponseTemplate::new(200)).mount(&replies).await;
    let model = Model::start(async |request| stock::unhurried(&request)).await?;
    let mut browser = Browser::start()?;
    // It is about noon there, so that no day ends during the test.
    let hour = jiff::Timestamp::now().as_second() / 3600;
    let (zone, midnight) = (format!("NOON{}", hour % 24 - 12), (hour - 12) * 3_600_000);
    let prices =
        json!({"deepseek-flash": {"input": 0.3, "output": 1.2}, "deepseek-v4-pro": {"input": 1.5, "output": 6}});
    let config = json!({"prices": prices, "currency": "USD"});
    let mut harness = Harness::scripted(&model).config(config).env("TZ", &zone).install()?;
    sample::fill(&harness.state_dir(), jiff::tz::TimeZone::posix(&zone)?, &replies.uri()).await?;
    harness.start().await?;
    harness.api().request("workspace/create", json!({"path": harness.workspace()})).await?;

    scenario(it_reads_right_in_both_languages(&mut browser, &harness, midnight)).await?;
    scenario(labels_and_outcomes_are_true(&mut browser, &harness)).await?;
    let (blocked, failed, running) =
        (id(&harness, BLOCKED).await?, id(&harness, FAILED).await?, id(&harness, RUNNING).await?);
    scenario(nothing_can_be_changed(&harness, &[&blocked, &failed, &running])).await?;
    scenario(a_message_is_copied_for_the_router(&mut browser, &harness, &blocked)).await?;
    scenario(the_list_follows_what_waits(&mut browser, &harness, &failed, &blocked)).await?;
    harness.reload(json!({"panelActions": true})).await?;
    scenario(tickets_are_steered(&mut browser, &harness, &model, &failed, &running)).await?;
    scenario(deliveries_are_retried_and_given_up(&mut browser, &harness, &replies)).await?;
    scenario(a_failing_source_and_a_pause_of_all_work_are_shown(&mut browser, &harness)).await?;
    scenario(wrong_actions_are_refused(&harness, &failed, &running)).await
}

async fn it_reads_right_in_both_languages(browser: &mut Browser, harness: &Harness, midnight: i64) -> Result<()> {
    for language in ["zh", "en"] {
        open(browser, harness, language).await?;
        browser.step("seesWhatNeedsThem", Value::Null).await?;
        if language == "en" {
            browser.step("posesForReadme", json!("panel")).await?;
        }
        browser.step("looksRightOpened", Value::Null).await?;
        let tickets = harness.cli().tickets().await?;
        browser.step("filtersAndPages", json!({"tickets": tickets, "midnight": midnight})).await?;
        for step in ["followsEachKpi", "searchesAndReadsDetails", "readsChartsAndSections"] {
            browser.step(step, Value::Null).await?;
        }
    }
    Ok(())
}

async fn labels_and_outcomes_are_true(browser: &mut Browser, harness: &Harness) -> Result<()> {
    browser.step("seesWhatCameOfEachMessage", Value::Null).await?;
    browser.step("seesTheRangeOfTheFigures", Value::Null).await?;
    let (_, beyond_the_last) = get(harness, "/decisions?page=2").await?;
    assert_eq!(beyond_the_last, json!({"decisions": [], "hasMore": false}));
    Ok(())
}

async fn a_message_is_copied_for_the_router(browser: &mut Browser, harness: &Harness, blocked: &str) -> Result<()> {
    open(browser, harness, "en").await?;
    let copied = browser.step("copiesForTheRouter", json!({"title": BLOCKED, "text": "Billing wins."})).await?;
    assert_eq!(copied, format!("Tell {blocked}:\n\nBilling wins."));
    Ok(())
}

async fn the_list_follows_what_waits(
    browser: &mut Browser,
    harness: &Harness,
    failed: &str,
    blocked: &str,
) -> Result<()> {
    harness.cli().run(&["ticket", "dismiss", failed]).await?;
    sees(browser, &["Waiting for you 3"]).await?;
    harness.cli().run(&["ticket", "cancel", blocked]).await?;
    let texts = ["Waiting for you 3", "A prerequisite failed"];
    browser.step("sees", json!({"section": "Waiting for you", "texts": texts})).await?;
    Ok(())
}

async fn tickets_are_steered(
    browser: &mut Browser,
    harness: &Harness,
    model: &Model,
    failed: &str,
    running: &str,
) -> Result<()> {
    browser.step("seesNo", json!("read-only")).await?;
    browser.step("sees", json!({"section": "Waiting for you", "texts": ["Start without waiting"]})).await?;
    let waiting = id(harness, "Email the merged list to finance").await?;
    let mut acts = async |ticket: &str, buttons: &[&str]| {
        let told = if buttons == ["Send"] { "It does not go on yet: Paused" } else { "." };
        let text = "Use the old bucket's names.";
        browser.step("acts", json!({"ticket": ticket, "buttons": buttons, "text": text, "told": [told]})).await
    };
    let cli = harness.cli();
    acts(running, &["Pause"]).await?;
    assert_eq!(cli.reaches(running, "queued").await?["holds"], json!(["paused"]));
    acts(running, &["Send"]).await?;
    acts(running, &["Resume"]).await?;
    let is_told = |text: &String| text.contains("Use the old bucket's names.");
    until("the worker to get the answer", async || {
        Ok(model.exchanges().iter().any(|each| each.request.texts.iter().any(is_told)))
    })
    .await?;
    acts(&waiting, &["Cancel Ticket", "Yes, cancel it"]).await?;
    cli.reaches(&waiting, "cancelled").await?;
    acts(failed, &["Reopen"]).await?;
    until("the reopening", async || Ok(cli.show(failed).await?["ticket"]["reopenedAs"].is_string())).await?;
    cli.reaches(&string(&cli.show(failed).await?["ticket"]["reopenedAs"])?, "done").await?;

    let smoke = id(harness, "smoke: upload a large file").await?;
    browser.step("choose", json!("Tests")).await?;
    browser.step("acts", json!({"ticket": smoke, "buttons": ["Dismiss"]})).await?;
    browser.step("seesNo", json!("1 needs you")).await?;
    assert_eq!(cli.show(&smoke).await?["ticket"]["needs"], Value::Null);
    Ok(())
}

async fn deliveries_are_retried_and_given_up(
    browser: &mut Browser,
    harness: &Harness,
    replies: &MockServer,
) -> Result<()> {
    let cli = harness.cli();
    browser.step("click", json!("Undelivered")).await?;
    browser.step("sees", json!({"texts": ["Give up"], "photograph": "actions"})).await?;
    cli.run(&["source", "disable", "team-chat"]).await?;
    sees(browser, &["Waits until its Source is enabled"]).await?;
    cli.run(&["source", "enable", "team-chat"]).await?;
    browser.step("settles", json!({"message": "Staging runs", "button": "Give up"})).await?;
    browser.step("click", json!("Undo")).await?;
    browser.step("settles", json!({"message": "Staging runs", "button": "Retry"})).await?;
    browser.step("settles", json!({"message": "Three of 240", "button": "Give up"})).await?;
    let posted = replies.received_requests().await.context("requests are recorded")?;
    assert!(
        matches!(&posted[..], [only] if String::from_utf8_lossy(&only.body).contains("Staging runs")),
        "{posted:?}"
    );
    Ok(())
}

async fn a_failing_source_and_a_pause_of_all_work_are_shown(browser: &mut Browser, harness: &Harness) -> Result<()> {
    std::fs::remove_file(harness.state_dir().join("sample.token"))?;
    let event = harness.api().anonymous(reqwest::Method::POST, "/concierge/webhook/team-chat")?.json(&json!({}));
    assert_eq!(event.send().await?.status(), 401);
    browser.step("click", json!("Sources")).await?;

    let (status, done) = post(harness, json!({"action": "pause"})).await?;
    assert_eq!(json!([status, done["ok"], done["undo"]["action"]]), json!([200, true, "pause"]));
    sees(browser, &["All work is paused", "Failing", "cannot read token file", "1 request refused"]).await?;
    browser.step("click", json!("Resume")).await?;
    browser.step("seesNo", json!("All work is paused")).await?;
    Ok(())
}

async fn wrong_actions_are_refused(harness: &Harness, failed: &str, running: &str) -> Result<()> {
    for (action, expected) in [
        (json!({"action": "answer", "id": failed, "text": "Too late."}), 409),
        (json!({"action": "answer", "id": running, "text": " "}), 400),
        (json!({"action": "answer", "id": running, "text": "x".repeat(1_000_000)}), 413),
        (json!({"action": "reopen"}), 400),
        (json!({"action": "pause", "ticket_id": running}), 400),
        (json!({"action": "grant", "id": running}), 400),
    ] {
        assert_eq!(post(harness, action).await?.0, expected);
    }
    Ok(())
}

async fn id(harness: &Harness, title: &str) -> Result<String> {
    string(
        &harness.cli().tickets().await?.iter().find(|ticket| ticket["title"] == title).context("no such title")?["id"],
    )
}

async fn nothing_can_be_changed(harness: &Harness, tickets: &[&String]) -> Result<()> {
    let state = async || {
        let (_, answer) = get(harness, "").await?;
        let tickets = answer["tickets"].as_array().into_iter().flatten();
        let tickets: Vec<_> =
            tickets.map(|ticket| json!([ticket["status"], ticket["holds"], ticket["needs"]])).collect();
        anyhow::Ok((tickets, answer["channels"].clone(), answer["paused"].clone()))
    };
    let before = state().await?;
    let message = string(&before.1["dropped"][0]["id"])?;
    for action in [
        "answer", "pause", "resume", "cancel", "reopen", "dismiss", "retry", "drop", "land", "discard", "revise",
        "restore", "run",
    ] {
        for id in tickets.iter().map(Some).chain([Some(&&message), None]) {
            let (status, failure) = post(harness, json!({"action": action, "id": id, "text": "Do it."})).await?;
            assert_eq!((status, &failure["error"]["code"]), (403, &json!("concierge/read-only")));
        }
    }
    let ask = harness.api().logged_in(reqwest::Method::POST, &format!("{}/ask", super::ROUTE))?;
    assert_eq!(ask.json(&json!({"text": "Do it."})).send().await?.status(), 403);
    let schedule = harness.api().logged_in(reqwest::Method::POST, &format!("{}/schedule", super::ROUTE))?;
    let order = json!({"action": "add", "id": "daily", "cron": "0 9 * * *", "text": "Do it."});
    assert_eq!(schedule.json(&order).send().await?.status(), 403);
    assert_eq!(state().await?, before);
    Ok(())
}
