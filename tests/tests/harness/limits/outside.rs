//! What reaches the engine through a Harness: webhooks, GitHub's answers, the panel's requests and a project's output.

use std::collections::BTreeMap;
use std::process::Command;

use anyhow::{Context, Result};
use concierge_testkit::{GitHubMock, Harness, Puppet, Reply, eventually, process, until};
use futures_util::future::{select_all, try_join_all};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use wiremock::matchers::path;
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::{CAP, letters};
use crate::support::*;

#[tokio::test]
async fn floods_and_huge_input_are_refused_while_the_operator_is_served() -> Result<()> {
    let (model, replies) = (stock_workers().await?, MockServer::start().await);
    let mut harness = Harness::scripted(&model).install()?;
    let script = "git init -q && git -c user.name=a -c user.email=a@localhost commit -q --allow-empty -m Start";
    process::run(Command::new("sh").args(["-c", script]).current_dir(harness.workspace()))?;
    let loud = json!({"path": harness.workspace(), "setup": "{ yes || true; } | head -c 100000000; sleep 600"});
    harness.configure(json!({"projects": {"loud": loud}, "commandLimitMs": 5000}))?;
    for (id, rate) in [("open", "0"), ("metered", "100")] {
        let (endpoint, reply) = (format!("/concierge/{id}"), replies.uri());
        harness
            .cli()
            .run(&[
                "source",
                "add",
                id,
                "--endpoint",
                &endpoint,
                "--reply",
                &reply,
                "--no-auth",
                "--rate",
                rate,
                "--allow=alice",
                "--listen=ops=all",
            ])
            .await?;
    }
    harness.start().await?;
    let engine = harness.engine_pid()?.context("no engine")?;
    process::run(Command::new("prlimit").args([CAP, "--pid", &engine.to_string()]))?;
    let tools = open_desk(&harness, &model).await?;

    scenario(a_loud_setup_and_a_slow_sender_are_cut_off(&harness)).await?;
    scenario(bodies(&harness)).await?;
    scenario(floods(&harness, &tools)).await?;
    scenario(github(&harness)).await?;
    scenario(panel(&harness)).await?;
    scenario(a_huge_tool_call(&harness, &tools)).await?;
    assert_eq!(harness.engine_pid()?, Some(engine), "the engine ran out of memory");
    Ok(())
}

async fn a_loud_setup_and_a_slow_sender_are_cut_off(harness: &Harness) -> Result<()> {
    let mut slow = start_posting(harness, 1).await?;
    let loud = string(&harness.cli().run(&["ticket", "add", "Build", "--project", "loud"]).await?["ticket_id"])?;
    let failure = string(&harness.cli().reaches(&loud, "failed").await?["failure"])?;
    assert!(failure.contains("time limit") && failure.len() < 1_000, "{failure}");
    assert_mentions(&status_line(&mut slow).await?, &["408"]);
    Ok(())
}

async fn a_huge_tool_call(harness: &Harness, tools: &Puppet) -> Result<()> {
    // The Harness compacts such a call away before the model hears of its result.
    tools.answer(Reply::call("superagent_ask", json!({"text": "a".repeat(16_000_000)}))).await?;
    tools.request().await?;
    let result = harness.session(DESK).events().await?.into_iter().rfind(|event| event.kind == "tool/result");
    assert_mentions(&result.context("no result")?.data.to_string(), &["16000000 bytes"]);
    Ok(())
}

/// From a sender who is not listed, so it is stored and starts nothing.
fn event(id: impl ToString, key: &str, value: Value) -> String {
    json!({"id": id.to_string(), "conversation": "ops", "sender": "mallory", key: value}).to_string()
}

fn of_size(id: &str, bytes: usize) -> String {
    event(id, "text", "a".repeat(bytes - event(id, "text", "".into()).len()).into())
}

async fn post(harness: &Harness, source: &str, body: String) -> Result<(u16, String)> {
    let response = harness.api().anonymous(Method::POST, &format!("/concierge/{source}"))?.body(body).send().await?;
    let status = response.status().as_u16();
    assert_eq!(response.headers().contains_key("retry-after"), [429, 503].contains(&status));
    Ok((status, response.text().await?))
}

async fn bodies(harness: &Harness) -> Result<()> {
    let nested = |depth| event("deep", "extra", (1..depth).fold(json!(0), |inner, _| json!([inner])));
    // The event, its three names and the list are five values.
    let values = |count: usize| event("wide", "extra", json!(vec![0; count - 5]));
    for (at_limit, past_it, status, words) in [
        (of_size("large", 1_000_000), of_size("larger", 1_000_001), 413, "1000000 bytes"),
        (nested(127), nested(128), 400, "recursion limit"),
        (values(10_000), values(10_001), 400, "10000 values"),
        (event(letters(256), "text", json!("")), event(letters(257), "text", json!("")), 400, "256 characters"),
    ] {
        let (taken, refused) = (post(harness, "open", at_limit).await?, post(harness, "open", past_it).await?);
        assert_eq!((taken.0, refused.0), (200, status), "{words}: {taken:?} {refused:?}");
        assert_mentions(&refused.1, &[words]);
    }
    Ok(())
}

/// Posts all at once while the operator files a request, and counts the answers by status.
async fn flood(harness: &Harness, tools: &Puppet, source: &str, bodies: Vec<String>) -> Result<BTreeMap<u16, usize>> {
    let posts = try_join_all(bodies.into_iter().map(|body| post(harness, source, body)));
    let (answers, ()) = tokio::try_join!(posts, operator_is_served(tools))?;
    let mut counts = BTreeMap::new();
    answers.into_iter().for_each(|(status, _)| *counts.entry(status).or_default() += 1);
    Ok(counts)
}

async fn operator_is_served(tools: &Puppet) -> Result<()> {
    let asked = tools.call("superagent_ask", json!({"text": "Paint the fence", "new": true})).await?.json()?;
    string(&asked["ticket_id"]).map(drop)
}

async fn floods(harness: &Harness, tools: &Puppet) -> Result<()> {
    let small = (0..400).map(|id| event(id, "text", json!("Hello"))).collect();
    assert_eq!(flood(harness, tools, "metered", small).await?, [(200, 100), (429, 300)].into());

    // Parsed, these would take a hundred times their size.
    let dense = |id, count| {
        event(format!("dense-{count}-{id}"), "extra", json!([]))
            .replace("[]", &format!("[{}0]", r#"{"a":0},"#.repeat(count)))
    };
    let counts = flood(harness, tools, "open", (0..4).map(|id| dense(id, 120_000)).collect()).await?;
    assert_eq!(counts, [(400, 4)].into());
    let counts = flood(harness, tools, "open", (0..60).map(|id| dense(id, 4_900)).collect()).await?;
    assert_eq!(counts, [(200, 60)].into());
    let counts =
        flood(harness, tools, "open", (0..15).map(|id| of_size(&format!("big-{id}"), 1_000_000)).collect()).await?;
    assert_eq!(counts, [(200, 15)].into());

    // Senders that never finish: one more than there is room for, by number and then by bytes.
    for (senders, bytes) in [(513, 1), (17, 999_999)] {
        let mut unfinished = try_join_all((0..senders).map(|_| start_posting(harness, bytes))).await?;
        let (first_answer, ..) = select_all(unfinished.iter_mut().map(|stream| Box::pin(status_line(stream)))).await;
        assert_mentions(&first_answer?, &["503"]);
        operator_is_served(tools).await?;
        drop(unfinished);
        until("room again", async || Ok(post(harness, "open", of_size("more", 1_000_000)).await?.0 == 200)).await?;
    }
    Ok(())
}

async fn status_line(stream: &mut TcpStream) -> Result<String> {
    BufReader::new(stream).lines().next_line().await?.context("the connection closed with no answer")
}

async fn start_posting(harness: &Harness, bytes: usize) -> Result<TcpStream> {
    let url = harness.api().login_url()?;
    let mut stream = TcpStream::connect(&*url.socket_addrs(|| None)?).await?;
    let head = format!("POST /concierge/open HTTP/1.1\r\nhost: {}\r\ncontent-length: 1000000\r\n\r\n", url.authority());
    stream.write_all((head + &" ".repeat(bytes)).as_bytes()).await?;
    Ok(stream)
}

async fn github(harness: &Harness) -> Result<()> {
    let cli = harness.cli();
    let body = |bytes: Vec<u8>| ResponseTemplate::new(200).set_body_bytes(bytes);
    for (answer, problem) in [
        (body(vec![b' '; (64 << 20) + 1]), "larger than 64 MiB"),
        (body(vec![b'['; 64 << 20]), "not the JSON"),
        (ResponseTemplate::new(302).insert_header("location", "/api/v3/notifications"), "more than 5 times"),
    ] {
        let github = GitHubMock::start().await;
        Mock::given(path("/api/v3/notifications")).respond_with(answer).with_priority(1).mount(github.server()).await;
        let add = ["source", "add", "gh", "--kind=github", "--account=concierge-bot", "--token", GitHubMock::TOKEN];
        cli.run(&[&add[..], &["--api-base", &github.api_base()]].concat()).await?;
        let health = eventually("a poll", async || {
            let source = cli.run(&["source", "show", "gh"]).await?["source"].take();
            Ok(source["health"]["detail"].as_str().map(str::to_owned))
        });
        assert_mentions(&health.await?, &[problem]);
        cli.run(&["source", "remove", "gh"]).await?;
    }
    Ok(())
}

async fn panel(harness: &Harness) -> Result<()> {
    let request = |method, rest: &str| harness.api().logged_in(method, &format!("/api/concierge/panel{rest}"));
    let search = |length| anyhow::Ok(request(Method::GET, "")?.query(&[("q", letters(length))]));
    let act = |body: String| {
        anyhow::Ok(request(Method::POST, "/action")?.header("content-type", "application/json").body(body))
    };
    for (request, status, words) in [
        (search(200)?, 200, r#""ok":true"#),
        (search(201)?, 400, "200 characters"),
        (act("[".repeat(1_000_000))?, 400, "bad-request"),
        (act("[".repeat(1_000_001))?, 413, "1000000 bytes"),
    ] {
        let response = request.send().await?;
        assert_eq!(response.status(), status, "{words}");
        assert_mentions(&response.text().await?, &[words]);
    }

    harness.cli().run(&["pause"]).await?;
    let mention = |id| event(format!("job-{id}"), "mentions", json!(true)).replace("mallory", "alice");
    try_join_all((0..500).map(|id| post(harness, "open", mention(id)))).await?;
    let view: Value = request(Method::GET, "?pageSize=4000000000")?.send().await?.json().await?;
    assert_eq!((view["tickets"].as_array().map(Vec::len), &view["page"]["pages"]), (Some(500), &json!(2)));
    Ok(())
}
