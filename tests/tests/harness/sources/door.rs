//! What the endpoint and `source add` refuse, the ways to show a secret, and that no secret is left anywhere.

use std::fs;

use anyhow::{Context, Result};
use concierge_testkit::{Harness, Model, Puppet, paths, stock, worker_session};
use serde_json::json;
use standardwebhooks::Webhook;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use super::*;
use crate::support::*;

const KEY: &str = "whsec_c2lnbmluZy1rZXktb2YtdGhlLXRlc3Rz";

/// It needs the Source `wh-ops`.
pub async fn check(harness: &Harness, model: &Model, tools: &Puppet) -> Result<()> {
    let unfinished = start_posting(harness, 100).await?;
    scenario(bodies(harness)).await?;
    scenario(tokens(harness)).await?;
    scenario(signatures(harness, model)).await?;
    let refusals = scenario(wrong_flags(harness)).await?;
    assert_mentions(&status_line(unfinished).await?, &["408"]);
    scenario(assert_no_secret(harness, model, tools, refusals)).await
}

/// Promises a body of that length, and sends its first byte.
async fn start_posting(harness: &Harness, length: u64) -> Result<TcpStream> {
    let url = harness.api().login_url()?;
    let mut stream = TcpStream::connect(&*url.socket_addrs(|| None)?).await?;
    let head =
        format!("POST {} HTTP/1.1\r\nhost: {}\r\ncontent-length: {length}\r\n\r\n{{", endpoint("ops"), url.authority());
    stream.write_all(head.as_bytes()).await?;
    Ok(stream)
}

async fn status_line(stream: TcpStream) -> Result<String> {
    BufReader::new(stream).lines().next_line().await?.context("the connection closed with no answer")
}

async fn bodies(harness: &Harness) -> Result<()> {
    assert_mentions(&status_line(start_posting(harness, 5_000_000_000).await?).await?, &["413"]);
    let stranger = |fields| with(with(mention("x", TOKEN), json!({"sender": "mallory"})), fields).to_string();
    let of_size = |bytes: usize| {
        let empty = stranger(json!({"id": bytes, "text": ""})).len();
        stranger(json!({"id": bytes, "text": "a".repeat(bytes - empty)}))
    };
    for (body, status, words) in [
        (of_size(1_000_000), 200, "sender_not_allowlisted"),
        (of_size(1_000_001), 413, "1000000 bytes"),
        ("[".repeat(500_000), 400, "recursion limit"),
        (format!("token={TOKEN}&text=hello"), 400, "not JSON"),
        (format!(r#"{{"token":"{TOKEN}","id":"#), 400, "EOF"),
        (format!("[\"{TOKEN}\"]"), 401, "unauthorized"),
        (String::new(), 401, "unauthorized"),
        (json!({"token": TOKEN}).to_string(), 200, "needs an id"),
        (json!({"token": TOKEN, "id": TOKEN, "seq": TOKEN.len(), TOKEN: 1}).to_string(), 200, "unmodelled_event"),
        (stranger(json!({"id": TOKEN, "sender": TOKEN, "thread": TOKEN, "url": TOKEN})), 200, "[secret]"),
        (stranger(json!({"id": "长".repeat(257)})), 400, "id is longer than 256"),
        (stranger(json!({"thread": "a\n[operator] b"})), 400, "thread holds a control character"),
        (stranger(json!({"id": "odd", "text": {"a": 1}, "at": 1e300})), 200, "sender_not_allowlisted"),
        (format!("\u{feff}{}\r\n", stranger(json!({}))), 200, "sender_not_allowlisted"),
    ] {
        let (answered, said) = answer(to(harness, "ops")?.body(body.clone())).await?;
        assert_eq!(answered, status, "{body:.200}: {said}");
        assert_mentions(&said.to_string(), &[words]);
        assert!(!said.to_string().contains(TOKEN), "{said}");
    }
    Ok(())
}

async fn tokens(harness: &Harness) -> Result<()> {
    let bare = with(mention("e1", "again"), json!({"token": null}));
    let status = async |request: RequestBuilder| anyhow::Ok(answer(request).await?.0);
    let bearing = |token| anyhow::Ok(to(harness, "ops")?.bearer_auth(token).json(&bare));
    assert_eq!([status(bearing(TOKEN)?).await?, status(bearing("hunter2")?).await?], [200, 401]);
    assert_eq!(post(harness, "ops", &bare).await?, (401, json!({"error": "unauthorized"})));
    assert_eq!(post(harness, "ops", &with(bare.clone(), json!({"authorization": TOKEN}))).await?.0, 200);

    saved(harness, "token", "rotated")?;
    assert_eq!([status(bearing(TOKEN)?).await?, status(bearing("rotated")?).await?], [401, 200]);
    saved(harness, "token", "")?;
    assert_eq!(post(harness, "ops", &with(bare.clone(), json!({"token": ""}))).await?.0, 401);
    assert_mentions(&harness.cli().run(&["source", "show", "wh-ops"]).await?["problem"].to_string(), &["it is empty"]);

    let unused = Receiver::start().await;
    add(harness, "slow", &unused.url(), &["--rate", "2"]).await?;
    let chatter = with(mention("r", "hello"), json!({"sender": "mallory"}));
    for (event, expected) in [(&bare, 401), (&bare, 401), (&chatter, 200), (&chatter, 200), (&chatter, 429)] {
        assert_eq!(post(harness, "slow", event).await?.0, expected);
    }
    let limited = to(harness, "slow")?.json(&chatter).send().await?;
    assert!((1..=60).contains(&limited.headers()["retry-after"].to_str()?.parse::<u32>()?));
    assert_eq!(status(bearing(TOKEN)?).await?, 200, "each Source has its own limit");
    Ok(())
}

async fn signatures(harness: &Harness, model: &Model) -> Result<()> {
    let (receiver, key) = (Receiver::start().await, Webhook::new(KEY)?);
    let added = add_with(harness, "signed", &receiver.url(), &["--token", KEY]).await?;
    let kept = fs::metadata(string(&added["source"]["config"]["tokenFile"])?)?;
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&kept) & 0o777, 0o600);

    let body = with(mention("s1", &format!("Is {KEY} or {TOKEN} right?")), json!({"token": null})).to_string();
    let signed = async |at: i64, over: &str| {
        let request = to(harness, "signed")?.header("webhook-id", "msg_1").header("webhook-timestamp", at);
        let signatures = format!("v1,b2xk {}", key.sign("msg_1", at, over.as_bytes())?);
        answer(request.header("webhook-signature", signatures).body(body.clone())).await
    };
    let now = jiff::Timestamp::now().as_second();
    for (at, over) in [(now - 600, &*body), (now, "{}"), (i64::MIN, &body), (i64::MAX, &body)] {
        assert_eq!(signed(at, over).await?.0, 401);
    }
    let ticket = string(&signed(now, &body).await?.1["ticket_ids"][0])?;
    model.puppet(&worker_session(&ticket)).answer(stock::done(&ticket, "Both are.", &[])).await?;
    receiver.gets(1).await?;
    let reply = receiver.requests().await.remove(0);
    Ok(key.verify(&reply.body, &reply.headers)?)
}

/// Returns all that was printed.
async fn wrong_flags(harness: &Harness) -> Result<String> {
    let (receiver, mut printed) = (Receiver::start().await, String::new());
    let usual = add_arguments("new", &receiver.url());
    let with_login = receiver.url().replace("//", &format!("//me:{TOKEN}@"));
    let inline = ["--token", TOKEN];
    for (flag, value, more, words) in [
        ("--endpoint", "/concierge/webhook/ops", &inline[..], "of Source wh-ops"),
        ("--endpoint", "/concierge/webhook/ops/deeper", &inline, "of Source wh-ops"),
        ("--endpoint", "/concierge", &inline, "clashes with /concierge/webhook/"),
        ("--endpoint", "/API/session", &inline, "the Harness's own"),
        ("--endpoint", "/", &inline, "the Harness's own"),
        ("--reply", &with_login, &inline, "no user or password"),
        ("--reply", "file:///reply", &inline, "replyUrl must be http(s)"),
        ("--listen", "ops", &inline, "--listen must be name=all or name=mentions"),
        ("--id", "../a", &inline, "--id must be"),
        ("--id", "a", &[], "--no-auth"),
        ("--id", "a", &["--token-file", "missing"], "cannot read token file"),
        ("--id", "a", &["--token-env", "UNSET_TOKEN"], "environment variable UNSET_TOKEN is not set"),
        ("--id", "a", &["--token-env", TOKEN], "not its value"),
        ("--id", "a", &["--token-env", "ghp_pasted0by0mistake"], "not its value"),
        ("--id", "a", &["--kind", "gitlab"], "no kind of Source called"),
        ("--id", "a", &["--token", TOKEN, "--no-auth"], "cannot be used with"),
    ] {
        let mut arguments: Vec<_> = usual.iter().map(String::as_str).chain(more.iter().copied()).collect();
        let at = arguments.iter().position(|argument| *argument == flag).context("a usual flag")?;
        arguments[at + 1] = value;
        let refusal = harness.cli().failure(&arguments).await?;
        assert_mentions(&refusal, &[words]);
        printed += &refusal;
    }
    let added = harness.cli().command().env("HOOK", TOKEN).args(&usual).args(["--token-env", "HOOK"]).output().await?;
    assert!(added.status.success());
    let on_github = "source add --kind github --id gh --account bot --repo a/b.git";
    let api_base = receiver.url();
    let on_github: Vec<_> =
        on_github.split(' ').chain(["--allow", "@alice", "--api-base", &api_base]).chain(inline).collect();
    let config = harness.cli().run(&on_github).await?["source"]["config"].take();
    assert_eq!((&config["repositories"], &config["policy"]["allowed"]), (&json!(["a/b"]), &json!([{"id": "alice"}])));
    // The second time, the id is unknown.
    for _ in 0..2 {
        assert_eq!(harness.cli().run(&["source", "remove", "gh"]).await?, json!({"ok": true, "removed": "gh"}));
    }
    Ok(printed + str::from_utf8(&added.stdout)?)
}

async fn assert_no_secret(harness: &Harness, model: &Model, tools: &Puppet, refusals: String) -> Result<()> {
    tools.call("superagent_sources", json!({"limit": 50})).await?.json()?;
    let prompts = model.exchanges().iter().map(|exchange| exchange.request.body.to_string()).collect();
    let mut places =
        vec![("errors".to_owned(), refusals), ("console".into(), harness.console()), ("model".into(), prompts)];
    for command in ["source list", "source show wh-ops", "source show wh-signed", "delivery", "ticket list", "status"] {
        places.push((command.into(), harness.cli().run(&command.split(' ').collect::<Vec<_>>()).await?.to_string()));
    }
    for file in paths::files_in(&harness.state_dir())?.iter().filter(|file| !file.starts_with("secrets")) {
        let bytes = fs::read(harness.state_dir().join(file))?;
        places.push((file.display().to_string(), String::from_utf8_lossy(&bytes).into_owned()));
    }
    assert!(places.iter().any(|(place, text)| place.starts_with("concierge.sqlite") && text.contains("[secret]")));
    for (place, text) in places {
        assert!(!text.contains(TOKEN) && !text.contains(KEY.trim_start_matches("whsec_")), "a secret is in {place}");
    }
    Ok(())
}
