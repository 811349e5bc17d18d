//! From the first run on: work shows as it happens, users' text stays text, and strangers get nothing.

use std::time::Instant;

use anyhow::Result;
use concierge_testkit::{Browser, Harness, Model, Reply, Session, stock, until, worker_session};
use futures_util::future::try_join_all;
use reqwest::Method;
use serde_json::{Value, json};

use super::{ROUTE, get, open, sees, troubles};
use crate::support::{OPERATOR, hire, scenario};

const MARKUP: &str = "<img src=x onerror=window.ran=1><u>x</u>";
const ENDPOINT: &str = "/concierge/webhook/chat";
const PROMISED_MS: u64 = 2000;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_panel_follows_the_work_and_the_engine() -> Result<()> {
    let model = Model::start(async |request| match request.ticket_id() {
        Some(_) => Reply::Hold,
        None if request.is_from(OPERATOR) => stock::router(&request),
        None => Reply::text(json!({"verdict": "ignore", "reason": format!("why {MARKUP}")}).to_string()),
    })
    .await?;
    let mut browser = Browser::start()?;
    let mut harness = Harness::scripted(&model).start().await?;
    let router = harness.create_router(OPERATOR).await?;
    open(&mut browser, &harness, "en").await?;
    browser.step("markPage", Value::Null).await?;
    scenario(the_first_run_says_how_to_begin(&mut browser, &harness)).await?;
    let ticket = scenario(work_shows_as_it_happens(&mut browser, &harness, &model, &router)).await?;
    scenario(text_from_a_source_stays_text(&mut browser, &harness, &model)).await?;
    scenario(every_route_needs_the_login(&harness, &ticket)).await?;
    scenario(bad_requests_are_told_why(&harness)).await?;
    scenario(a_flood_makes_few_events(&harness)).await?;
    troubles::each_says_what_to_do(&mut browser, &mut harness).await
}

async fn the_first_run_says_how_to_begin(browser: &mut Browser, harness: &Harness) -> Result<()> {
    let launcher = harness.state_dir().join("concierge").display().to_string();
    browser.step("sees", json!({"texts": ["No Tickets yet", launcher], "photograph": "first-run"})).await?;
    browser.step("passesCheck", json!("first-run")).await?;
    browser.step("findsTheRouterPreset", json!({"newSession": "New Session", "standard": "Standard"})).await?;
    Ok(())
}

async fn work_shows_as_it_happens(
    browser: &mut Browser,
    harness: &Harness,
    model: &Model,
    router: &Session,
) -> Result<String> {
    let title = format!("Say {MARKUP}");
    let mut at_once = async |place: &str, name: &str, texts: &[&str]| {
        let took = browser.step("sees", json!({place: name, "texts": texts, "withinMs": PROMISED_MS})).await?;
        println!("{texts:?} showed after {took} ms");
        anyhow::Ok(())
    };
    let (ticket, worker) = hire(model, router, &title).await?;
    at_once("section", "Working now", &[&title, "Thinking"]).await?;
    // Nothing is committed while a tool runs.
    worker.answer(Reply::bash("until [ -e go ]; do sleep 0.1; done; echo made > made.txt")).await?;
    at_once("section", "Working now", &["Running bash"]).await?;
    std::fs::write(harness.worker_dir(&ticket).join("go"), "")?;
    worker.answer(stock::report(&ticket, "blocked", &format!("Ask {MARKUP}"))).await?;
    harness.cli().reaches(&ticket, "queued").await?;
    at_once("ticket", &title, &["Needs your answer", &format!("Ask {MARKUP}")]).await?;
    // Its worker is unloaded by now, and looking at its Session must not keep it from going on.
    let session = harness.session(&worker_session(&ticket));
    until("the worker to be unloaded", async || Ok(!session.is_loaded().await?)).await?;
    browser.step("visitsWorker", json!({"ticket": title, "said": "Trajectory"})).await?;
    browser.step("choose", json!("All")).await?;
    harness.cli().run(&["ticket", "send", &ticket, &format!("Use {MARKUP}")]).await?;
    browser.step("sees", json!({"ticket": title, "texts": ["Working"], "withinMs": PROMISED_MS})).await?;
    worker.answer(stock::done(&ticket, "It is made.", &["made.txt"])).await?;
    harness.cli().reaches(&ticket, "done").await?;
    let result = ["Done", "It is made.", "made.txt", "45 tokens"];
    browser.step("sees", json!({"ticket": title, "texts": result, "withinMs": PROMISED_MS})).await?;
    browser.step("visit", json!(title)).await?;
    sees(browser, &[&format!("Follow-up Use {MARKUP}"), &format!("Reported blocked Ask {MARKUP}")]).await?;
    browser.step("ranNoMarkup", Value::Null).await?;
    browser.step("back", Value::Null).await?;
    Ok(ticket)
}

async fn text_from_a_source_stays_text(browser: &mut Browser, harness: &Harness, model: &Model) -> Result<()> {
    let replies = format!("{}/replies", model.url());
    let source = ["source", "add", "--kind", "webhook", "--id", "chat", "--endpoint", ENDPOINT, "--no-auth"];
    harness
        .cli()
        .run(&[&source[..], &["--reply", &replies, "--listen", "ops=all", "--allow", "listed"]].concat())
        .await?;
    until("the endpoint", async || Ok(message(harness, "1", "listed").await? < 300)).await?;
    message(harness, "2", &format!("who {MARKUP}")).await?;
    for section in ["Sources", "Decisions"] {
        browser.step("click", json!(section)).await?;
    }
    sees(browser, &[&format!("who {MARKUP}"), &format!("why {MARKUP}"), &format!("what {MARKUP}")]).await?;
    browser.step("ranNoMarkup", Value::Null).await?;
    Ok(())
}

async fn message(harness: &Harness, id: &str, sender: &str) -> Result<u16> {
    let event = json!({"id": id, "conversation": "ops", "sender": sender, "text": format!("what {MARKUP}")});
    Ok(harness.api().anonymous(Method::POST, ENDPOINT)?.json(&event).send().await?.status().as_u16())
}

async fn every_route_needs_the_login(harness: &Harness, ticket: &str) -> Result<()> {
    let story = format!("/ticket?id={ticket}");
    let reads =
        ["", &story, "/stream", "/boot", "/result", "/part", "/triggers", "/count"].map(|path| (Method::GET, path));
    for (method, path) in
        reads.into_iter().chain(["/action", "/ask", "/undo", "/undoable"].map(|path| (Method::POST, path)))
    {
        let request = harness.api().anonymous(method, &format!("{ROUTE}{path}"))?;
        assert_eq!(request.send().await?.status(), 401, "{path}");
    }
    Ok(())
}

async fn bad_requests_are_told_why(harness: &Harness) -> Result<()> {
    for (query, range) in [("", "all"), ("?range=7d", "7d"), ("?range=Today", "today"), ("?range=year", "all")] {
        assert_eq!(get(harness, query).await?.1["range"], range);
    }
    let (status, beyond) = get(harness, "?page=4294967295&pageSize=0&deliveryPage=4294967295").await?;
    assert_eq!((status, &beyond["tickets"], &beyond["page"]["total"]), (200, &json!([]), &json!(1)));
    let long = format!("?q={}", "x".repeat(201));
    for (path, expected, words) in [
        ("?page=two", 400, "page"),
        ("?list=mine", 400, "attention"),
        (&long, 400, "200"),
        ("/ticket?id=t-0", 404, "t-0"),
    ] {
        let (status, failure) = get(harness, path).await?;
        assert_eq!((status, &failure["ok"]), (expected, &json!(false)), "{path}");
        assert!(failure["error"]["message"].as_str().is_some_and(|message| message.contains(words)), "{failure}");
    }
    Ok(())
}

async fn a_flood_makes_few_events(harness: &Harness) -> Result<()> {
    let mut stream = harness.api().logged_in(Method::GET, &format!("{ROUTE}/stream"))?.send().await?;
    assert_eq!(stream.headers()["content-type"], "text/event-stream");
    let (started, mut events) = (Instant::now(), 0);
    let listen = async {
        while let Some(chunk) = stream.chunk().await? {
            events += String::from_utf8_lossy(&chunk).matches("data:").count() as u128;
        }
        anyhow::Ok(())
    };
    let flood = try_join_all((0..16).map(async |sender| {
        for number in 0..8 {
            assert!(message(harness, &format!("flood-{sender}-{number}"), "stranger").await? < 300);
        }
        anyhow::Ok(())
    }));
    tokio::select! { ended = listen => ended.and(Err(anyhow::anyhow!("the stream ended")))?, sent = flood => drop(sent?) }
    let most = started.elapsed().as_millis() / 500 + 2;
    println!("128 messages in {:?} made {events} events", started.elapsed());
    assert!((1..=most).contains(&events), "{events} events, where {most} is the most");
    Ok(())
}
