//! A model request, as a script wants to see it.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use axum::http::HeaderMap;
use serde_json::Value;

use crate::{Notice, WORKER_PREFIX};

const PROJECTS: &str = "[Projects] ";
/// How the blocks begin that the Harness and the Router preset add to a conversation by themselves.
const HARNESS_CONTEXT: [&str; 6] = [
    "[Now] ",
    "[Meanwhile] ",
    "[model changed: ",
    "Current runtime context.",
    "Time sampled while",
    "<system-reminder>",
];

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// `None` for a call that belongs to no Session, such as an assessment.
    pub session: Option<String>,
    /// The latest. The Harness puts a changed one among the messages, which keeps the provider's cache.
    pub system: String,
    pub tools: Vec<String>,
    /// Everything said to the model in this conversation, oldest first, without the Harness's own context blocks.
    pub texts: Vec<String>,
    /// The part of `texts` that came after the model last spoke.
    pub new_texts: Vec<String>,
    /// Every tool result in this conversation, oldest first.
    pub results: Vec<ToolResult>,
    /// The part of `results` that came after the model last spoke.
    pub new_results: Vec<ToolResult>,
    /// The projects that a Router was last told of.
    pub projects: Vec<String>,
    pub body: Value,
}

#[derive(Clone, Debug)]
pub struct ToolResult {
    pub call_id: String,
    pub tool: String,
    pub input: Value,
    pub text: String,
    pub is_error: bool,
}

impl Request {
    pub(super) fn parse(headers: &HeaderMap, body: Value) -> Self {
        let session = headers.get("x-deepseek-harness-session-id").and_then(|id| id.to_str().ok());
        let mut request = Self {
            session: session.map(str::to_owned),
            system: string(&body["system"]),
            tools: items(&body["tools"]).map(|tool| string(&tool["name"])).collect(),
            ..Self::default()
        };
        let mut calls = HashMap::new();
        for message in items(&body["messages"]) {
            if message["role"] == "assistant" {
                calls = items(&message["content"]).map(|block| (string(&block["id"]), block)).collect();
                request.new_texts.clear();
                request.new_results.clear();
            } else if message["role"] == "system" && !text_of(&message["content"]).is_empty() {
                request.system = text_of(&message["content"]);
            } else {
                items(&message["content"]).for_each(|block| request.hear(block, &calls));
            }
        }
        Self { body, ..request }
    }

    fn hear(&mut self, block: &Value, calls: &HashMap<String, &Value>) {
        if let Some(call) = block["tool_use_id"].as_str().and_then(|id| calls.get(id)) {
            let result = ToolResult {
                call_id: string(&call["id"]),
                tool: string(&call["name"]),
                input: call["input"].clone(),
                text: text_of(&block["content"]),
                is_error: block["is_error"] == true,
            };
            self.results.push(result.clone());
            self.new_results.push(result);
        } else if let Some(names) = block["text"].as_str().and_then(|text| text.strip_prefix(PROJECTS)) {
            self.projects = names.split(", ").map(str::to_owned).collect();
        } else if let Some(text) = block["text"].as_str()
            && !HARNESS_CONTEXT.iter().any(|opening| text.starts_with(opening))
        {
            self.texts.push(text.to_owned());
            self.new_texts.push(text.to_owned());
        }
    }

    /// The length of all that the model reads, as JSON.
    pub fn chars(&self) -> usize {
        ["system", "tools", "messages"].iter().map(|part| self.body[part].to_string().chars().count()).sum()
    }

    pub fn is_from(&self, session: &str) -> bool {
        self.session.as_deref() == Some(session)
    }

    /// The Ticket whose worker is asking.
    pub fn ticket_id(&self) -> Option<&str> {
        self.session.as_deref()?.strip_prefix(WORKER_PREFIX)
    }

    /// The latest brief in a worker's conversation.
    pub fn brief(&self) -> Option<Value> {
        self.texts.iter().rev().find_map(|text| parse_brief(text))
    }

    /// The news that a Router has not answered yet.
    pub fn new_notices(&self) -> Vec<Notice> {
        self.new_texts.iter().filter_map(|text| Notice::all_in(text)).flatten().collect()
    }

    /// The result of the model's latest step, if that was a tool call.
    pub fn last_result(&self) -> Option<&ToolResult> {
        self.new_results.last()
    }
}

impl ToolResult {
    /// The JSON that the tool returned. Fails if the tool did.
    pub fn json(&self) -> Result<Value> {
        ensure!(!self.is_error, "{} failed: {}", self.tool, self.text);
        serde_json::from_str(&self.text).with_context(|| format!("{} returned {}", self.tool, self.text))
    }

    /// Why the call was turned down, whether by an error or by a result with `ok: false`. Fails if it was not.
    pub fn refusal(&self) -> Result<&str> {
        ensure!(self.is_error || self.json()?["ok"] == false, "{} accepted {}: {}", self.tool, self.input, self.text);
        Ok(self.text.strip_prefix("Error: ").unwrap_or(&self.text))
    }
}

pub(super) fn parse_brief(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok().filter(|brief: &Value| brief["role"] == "worker")
}

/// The text in a list of content blocks.
pub(crate) fn text_of(blocks: &Value) -> String {
    items(blocks).filter(|block| block["type"] == "text").filter_map(|block| block["text"].as_str()).collect()
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
