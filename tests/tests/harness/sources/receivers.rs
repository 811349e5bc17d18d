//! A receiver in trouble loses nothing and holds up no other.

use std::time::Duration;

use anyhow::Result;
use concierge_testkit::{Harness, stock, worker_session};
use serde_json::json;
use tokio::net::TcpSocket;

use super::*;
use crate::support::*;

#[tokio::test]
async fn down_slow_gone_limited_and_refusing() -> Result<()> {
    let model = puppet_workers().await?;
    let harness = Harness::scripted(&model).config(json!({"concurrency": 7})).start().await?;
    // It keeps its port, and refuses connections until it listens.
    let socket = TcpSocket::new_v4()?;
    socket.bind("127.0.0.1:0".parse()?)?;
    let mut urls = vec![("down", format!("http://{}/reply", socket.local_addr()?))];
    let well = Receiver::start().await;
    let mut troubled = Vec::new();
    for (name, answer) in [
        ("gone", ResponseTemplate::new(410)),
        ("limited", ResponseTemplate::new(429).insert_header("retry-after", "7")),
        ("refusing", ResponseTemplate::new(400)),
        ("moved", ResponseTemplate::new(302).insert_header("location", well.url())),
        ("slow", ResponseTemplate::new(200).set_delay(Duration::from_mins(2))),
    ] {
        let receiver = Receiver::start().await;
        receiver.answers(answer);
        urls.push((name, receiver.url()));
        troubled.push((name, receiver));
    }
    urls.push(("well", well.url()));
    let mut tickets = Vec::new();
    for (name, url) in &urls {
        add(&harness, name, url, &[]).await?;
        tickets.push(request(&harness, name, &mention("e1", name)).await?);
    }
    let finish =
        async |ticket: &str| model.puppet(&worker_session(ticket)).answer(stock::done(ticket, "Done", &[])).await;
    for ticket in &tickets[..6] {
        finish(ticket).await?;
    }
    for (_, receiver) in &troubled {
        receiver.gets(1).await?;
    }
    finish(&tickets[6]).await?;
    let is_sent = |message: &Value| message["state"] == "sent";
    let arrived = delivery(&harness, "well", is_sent).await?;

    let failed =
        async |name, times| delivery(&harness, name, |message| message["attempts"].as_u64() >= Some(times)).await;
    let millis = |message: &Value, key: &str| message[key].as_i64().unwrap_or_default();
    let [down, slow, limited, gone] =
        [failed("down", 1).await?, failed("slow", 1).await?, failed("limited", 1).await?, failed("gone", 1).await?];
    assert!(millis(&arrived, "updatedAt") < millis(&slow, "updatedAt"), "it waited for the slow one");
    assert_eq!(millis(&limited, "nextAt") - millis(&limited, "updatedAt"), 7000);
    assert_mentions(&down.to_string(), &["pending", "refused"]);
    assert_mentions(&slow.to_string(), &["pending", "timed out"]);
    assert_mentions(&gone.to_string(), &["dropped", "HTTP 410"]);
    let (refusing, moved) = (failed("refusing", 3).await?, failed("moved", 3).await?);
    assert_eq!(alerts(&harness).await?, ["dropped", "rejected", "rejected"]);

    let listener = socket.listen(16)?.into_std()?;
    let back = Receiver::on(MockServer::builder().listener(listener).start().await).await;
    troubled.iter().for_each(|(_, receiver)| receiver.answers(ResponseTemplate::new(204)));
    for (command, message) in [("retry", &gone), ("retry", &refusing), ("drop", &moved)] {
        harness.cli().run(&["delivery", command, &string(&message["id"])?]).await?;
    }
    troubled.retain(|(name, _)| *name != "moved");
    for (name, receiver) in troubled.iter().chain([&("down", back)]) {
        let sent = delivery(&harness, name, is_sent).await?;
        assert!(receiver.gets(1).await?.iter().all(|reply| reply["key"] == sent["id"] && reply["text"] == "Done"));
    }
    assert_eq!((alerts(&harness).await?.len(), well.requests().await.len()), (0, 1));
    Ok(())
}
