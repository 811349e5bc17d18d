//! The Harness reads the scripted model as it would a real one, which the other tests take for granted.

use anyhow::Result;
use concierge_testkit::{Harness, Reply, Usage, eventually};
use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn usage_errors_and_silence_reach_the_harness() -> Result<()> {
    let model = puppet_workers().await?;
    let harness = Harness::scripted(&model).start().await?;
    let (tools, session) = (open_desk(&harness, &model).await?, harness.session(DESK));
    let nth = async |kind: &str, index: usize| -> Result<Value> {
        eventually(kind, async || {
            Ok(session
                .events()
                .await?
                .into_iter()
                .filter(|event| event.kind == kind)
                .nth(index)
                .map(|event| event.data))
        })
        .await
    };

    assert_eq!(tools.request().await?.texts, ["Begin."]);
    tools.answer(Reply::bash("true").with_usage(Usage { input: 120, output: 34, cache_read: 5 })).await?;
    let usage = nth("assistant/message", 0).await?["usage"].take();
    assert_eq!(json!([usage["inputTokens"], usage["outputTokens"], usage["cacheReadTokens"]]), json!([120, 34, 5]));

    tools.answer(Reply::Error { status: 429, retry_after_s: Some(30) }).await?;
    let error = nth("turn/end", 0).await?["reason"]["error"].take();
    assert_eq!(json!([error["code"], error["providerRetryAfterMs"]]), json!(["RATE_LIMIT", 30_000]));

    session.prompt("Again.").await?;
    tools.request().await?;
    session.cancel().await?;
    assert_eq!(nth("turn/end", 1).await?["reason"]["kind"], "aborted");
    Ok(())
}
