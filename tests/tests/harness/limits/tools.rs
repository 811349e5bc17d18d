//! The tools' arguments and the bridge's frames. The test plays the shim, so no Harness has to carry them.

use std::process::Stdio;

use anyhow::{Context, Result};
use concierge_testkit::{Harness, worker_session};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout};

use super::{capped, letters};
use crate::support::*;

struct Engine {
    process: Child,
    input: ChildStdin,
    output: Lines<BufReader<ChildStdout>>,
}

impl Engine {
    async fn start(harness: &Harness) -> Result<Self> {
        let mut process = capped(harness).arg("serve").stderr(Stdio::inherit()).spawn()?;
        let (input, output) = process.stdin.take().zip(process.stdout.take()).context("no pipes")?;
        let mut engine = Self { process, input, output: BufReader::new(output).lines() };
        engine
            .call("hello", &json!({"config": null, "dsh_home": harness.dsh_home(), "isolates": true}).to_string())
            .await?;
        Ok(engine)
    }

    /// The engine's own requests go unanswered, as in a Harness that is still booting.
    async fn call(&mut self, method: &str, params: &str) -> Result<Value> {
        self.input.write_all(format!("{{\"id\":1,\"method\":\"{method}\",\"params\":{params}}}\n").as_bytes()).await?;
        loop {
            let frame: Value = serde_json::from_str(&self.output.next_line().await?.context("the engine died")?)?;
            if frame["method"].is_null() {
                return Ok(frame);
            }
        }
    }

    /// The tool's result, or the error's text.
    async fn tool(&mut self, session: &str, name: &str, arguments: impl ToString) -> Result<Value> {
        let (caller, arguments) =
            (json!({"id": session, "ancestors": [], "operator_turn": true}), arguments.to_string());
        let params = format!(r#"{{"name":"superagent_{name}","caller":{caller},"arguments":{arguments}}}"#);
        let mut frame = self.call("tool", &params).await?;
        Ok(if frame["error"].is_null() { frame["result"]["value"].take() } else { frame["error"]["message"].take() })
    }

    /// A call of that size works, and one larger is refused with the size in the message.
    async fn limit(&mut self, session: &str, name: &str, most: usize, sized: impl Fn(usize) -> Value) -> Result<Value> {
        assert_mentions(&string(&self.tool(session, name, sized(most + 1)).await?)?, &[&most.to_string()]);
        let result = self.tool(session, name, sized(most)).await?;
        assert!(result.is_object() && result["ok"] != false, "{name} at {most}: {result}");
        Ok(result)
    }
}

#[tokio::test]
async fn at_each_limit_a_call_works_and_past_it_the_limit_is_named() -> Result<()> {
    let harness = Harness::scripted(&stock_workers().await?).install()?;
    let mut engine = Engine::start(&harness).await?;

    let ticket = scenario(asks_follow_ups_and_reads(&mut engine, &harness)).await?;
    scenario(reports(&mut engine, &ticket)).await?;
    scenario(reopenings(&mut engine, &harness, &ticket)).await?;
    scenario(frames(engine)).await
}

async fn asks_follow_ups_and_reads(engine: &mut Engine, harness: &Harness) -> Result<String> {
    let ask = |size| json!({"text": letters(size), "title": letters(201)});
    let ticket = string(&engine.limit(DESK, "ask", 1_000_000, ask).await?["ticket_id"])?;
    let running = harness.cli().reaches(&ticket, "running").await?;
    assert_eq!(string(&running["title"])?.chars().count(), 200);
    engine.limit(DESK, "send", 1_000_000, |size| json!({"ticket_id": ticket, "text": letters(size)})).await?;
    engine.limit(DESK, "ask", 20, |size| json!({"text": "Later", "after": vec![&ticket; size]})).await?;

    let page = engine.tool(DESK, "read", json!({"ref": running["intent"], "follow": true, "hops": 1e9})).await?;
    assert_eq!((string(&page["content"])?.len(), &page["next_offset"]), (32_000, &json!(8_000)));
    let unread = engine.tool(DESK, "read", json!({"ref": letters(1_001)})).await?;
    assert_mentions(&string(&unread)?, &["1000 characters"]);
    Ok(ticket)
}

async fn reopenings(engine: &mut Engine, harness: &Harness, ticket: &str) -> Result<()> {
    harness.cli().run(&["ticket", "cancel", ticket]).await?;
    engine.limit(DESK, "reopen", 20, |size| json!({"ticket_id": ticket, "leads": vec!["A lead"; size]})).await?;
    engine.limit(DESK, "reopen", 500, |size| json!({"ticket_id": ticket, "leads": [letters(size)]})).await?;
    engine.limit(DESK, "reopen", 1_000_000, |size| json!({"ticket_id": ticket, "task": letters(size)})).await?;
    Ok(())
}

async fn reports(engine: &mut Engine, ticket: &str) -> Result<()> {
    let worker = worker_session(ticket);
    let report = |key: &str, value: Value| json!({"ticket_id": ticket, "summary": "So far", key: value});
    for (key, most) in [("summary", 1_000_000), ("next", 1_000_000), ("workspace", 1_000)] {
        engine.limit(&worker, "report", most, |size| report(key, letters(size).into())).await?;
    }
    engine.limit(&worker, "report", 100, |size| report("evidence", json!(vec!["a"; size]))).await?;
    engine.limit(&worker, "report", 1_000, |size| report("evidence", json!([letters(size)]))).await?;
    let wait = |seconds| json!({"ticket_id": ticket, "summary": "Wait", "state": "blocked", "retry_after_s": seconds});
    for seconds in [59, 2_592_001] {
        assert_mentions(&string(&engine.tool(&worker, "report", wait(seconds)).await?)?, &["60", "2592000"]);
    }
    Ok(())
}

async fn frames(mut engine: Engine) -> Result<()> {
    let nested = format!(r#"{{"text":{}{}}}"#, "[".repeat(5_000), "]".repeat(5_000));
    assert_mentions(&string(&engine.tool(DESK, "ask", nested).await?)?, &["recursion limit"]);
    // The largest call that the shim lets through, as one text and as many values.
    for text in [format!("\"{}\"", "a".repeat(15_999_000)), format!("[{}0]", "0,".repeat(7_999_000))] {
        let refusal = engine.tool(DESK, "ask", format!(r#"{{"text":{text}}}"#)).await?;
        assert_mentions(&string(&refusal)?, &["limit"]);
    }
    // A line with no end is not buffered for ever. The shim would start another engine.
    let _ = engine.input.write_all(&vec![b' '; 17 << 20]).await;
    assert!(engine.process.wait().await?.success());
    Ok(())
}
