//! Playing the model's part step by step, so that a test reads in the order in which things happen.

use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Held, Reply, Request, Shared, ToolResult, locked};
use crate::eventually;

pub struct Puppet {
    pub(super) shared: Arc<Shared>,
    pub(super) session: String,
}

impl Puppet {
    /// Waits until the Session is asking the model, and leaves it waiting.
    pub async fn request(&self) -> Result<Arc<Request>> {
        eventually(&self.awaited(), async || {
            Ok(locked(&self.shared.held).iter().find(|held| self.owns(held)).map(|held| held.request.clone()))
        })
        .await
    }

    /// Answers the Session's next request, without waiting for what follows.
    pub async fn answer(&self, reply: Reply) -> Result<()> {
        eventually(&self.awaited(), async || {
            let held = locked(&self.shared.held).extract_if(.., |held| self.owns(held)).next();
            Ok(held.and_then(|held| held.answer.send(reply.clone()).ok()))
        })
        .await
    }

    /// Calls a tool and returns its result. For a call that ends the turn, use [`Self::answer`].
    pub async fn call(&self, tool: &str, input: Value) -> Result<ToolResult> {
        self.step(Reply::call(tool, input)).await
    }

    pub async fn bash(&self, command: &str) -> Result<ToolResult> {
        self.step(Reply::bash(command)).await
    }

    /// Reads a reference whole, page by page.
    pub async fn read(&self, reference: &str) -> Result<String> {
        let mut content = String::new();
        let mut input = json!({ "ref": reference });
        loop {
            let page = self.call("superagent_read", input.clone()).await?.json()?;
            content += page["content"].as_str().with_context(|| format!("no content in {page}"))?;
            if page["truncated"] != true {
                return Ok(content);
            }
            input["offset"] = page["next_offset"].clone();
        }
    }

    async fn step(&self, call: Reply) -> Result<ToolResult> {
        self.answer(call).await?;
        self.request().await?.last_result().cloned().context("the request after a tool call has no result")
    }

    /// A request that the Harness gave up on stays in the list, but nobody listens for its answer.
    fn owns(&self, held: &Held) -> bool {
        held.request.is_from(&self.session) && !held.answer.is_closed()
    }

    fn awaited(&self) -> String {
        format!("a model request from {}", self.session)
    }
}
