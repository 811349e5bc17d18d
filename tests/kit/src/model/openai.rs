//! The same script behind the protocol of OpenAI's chat completions, which most other providers speak.

use axum::Json;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::{Request, Usage};
use crate::worker_session;

/// This protocol does not name the Session, so only a worker's is known, by its brief.
pub(super) fn parse(body: Value) -> Request {
    let messages: Vec<_> = body["messages"].as_array().into_iter().flatten().filter_map(translate).collect();
    let request = Request::parse(&HeaderMap::new(), json!({ "messages": messages }));
    let session = request.brief().and_then(|brief| brief["ticket_id"].as_str().map(worker_session));
    let tools = body["tools"].as_array().into_iter().flatten().filter_map(|tool| tool["function"]["name"].as_str());
    Request { session, tools: tools.map(str::to_owned).collect(), body, ..request }
}

fn translate(message: &Value) -> Option<Value> {
    let content = match &message["content"] {
        Value::String(text) => json!([{ "type": "text", "text": text }]),
        blocks => blocks.clone(),
    };
    let call = |call: &Value| {
        let input = call["function"]["arguments"].as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        json!({ "id": call["id"], "name": call["function"]["name"], "input": input })
    };
    let content = match message["role"].as_str()? {
        "user" => content,
        "tool" => json!([{ "tool_use_id": message["tool_call_id"], "content": content }]),
        "assistant" => message["tool_calls"].as_array().into_iter().flatten().map(call).collect(),
        _ => return None,
    };
    Some(json!({ "role": message["role"], "content": content }))
}

/// The 402 is OpenRouter's, and the rest are OpenAI's.
pub(super) fn error_response(status: u16) -> Response {
    let error = match status {
        402 => json!({
            "message": "This request requires more credits, or fewer max_tokens. You requested up to 4096 tokens, but \
                can only afford 1200.",
            "code": 402,
            "metadata": { "provider_name": null },
        }),
        _ => json!({
            "message": "The server had an error while processing your request. Sorry about that!",
            "type": "server_error",
            "param": null,
            "code": null,
        }),
    };
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    (status, Json(json!({ "error": error }))).into_response()
}

pub(super) fn message_response(id: &str, text: Option<&str>, calls: &[(String, Value)], usage: Usage) -> Response {
    let called = calls.iter().enumerate().map(|(index, (tool, input))| {
        let function = json!({ "name": tool, "arguments": input.to_string() });
        json!({ "index": index, "id": format!("call_{id}_{index}"), "type": "function", "function": function })
    });
    let delta = json!({ "role": "assistant", "content": text, "tool_calls": called.collect::<Value>() });
    let reason = if calls.is_empty() { "stop" } else { "tool_calls" };
    let usage = json!({
        "prompt_tokens": usage.input + usage.cache_read,
        "completion_tokens": usage.output,
        "prompt_tokens_details": { "cached_tokens": usage.cache_read },
    });
    let chunks = [
        (json!([{ "index": 0, "delta": delta, "finish_reason": null }]), Value::Null),
        (json!([{ "index": 0, "delta": {}, "finish_reason": reason }]), Value::Null),
        (json!([]), usage),
    ];
    let frames = chunks.map(|(choices, usage)| {
        format!(
            "data: {}\n\n",
            json!({ "id": id, "object": "chat.completion.chunk", "choices": choices, "usage": usage })
        )
    });
    ([(header::CONTENT_TYPE, "text/event-stream")], frames.concat() + "data: [DONE]\n\n").into_response()
}
