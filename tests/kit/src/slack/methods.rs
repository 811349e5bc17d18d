//! The Web API.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde_json::{Value, json};
use wiremock::{Request, ResponseTemplate};

use super::state::{BOT, State, US};

pub const BOT_TOKEN: &str = "xoxb-mock-5d1f0c7e92ab";
pub const APP_TOKEN: &str = "xapp-1-mock-7c3e91aa04";
/// Of an app with token rotation, more than 12 hours after it was issued.
pub const EXPIRED_TOKEN: &str = "xoxe.xoxb-1-mock-90be41";
/// Slack has refused a message with about this much text in all its blocks together.
const BLOCKS_CHARS: usize = 11_300;
/// Smaller than Slack's, so that every test turns pages.
const PAGE: usize = 5;

type Arguments = BTreeMap<String, String>;

fn page(key: &str, items: Vec<Value>, arguments: &Arguments) -> Value {
    let start = arguments.get("cursor").and_then(|cursor| cursor.parse().ok()).unwrap_or(0);
    let next = if start + PAGE < items.len() { (start + PAGE).to_string() } else { String::new() };
    let items: Vec<_> = items.into_iter().skip(start).take(PAGE).collect();
    json!({key: items, "has_more": !next.is_empty(), "response_metadata": {"next_cursor": next}})
}

fn text_chars(blocks: &Value) -> usize {
    let texts = blocks.as_array().into_iter().flatten();
    let texts = texts.filter_map(|block| block["text"].as_str().or(block["text"]["text"].as_str()));
    texts.map(|text| text.chars().count()).sum()
}

impl State {
    pub fn answer(&mut self, request: &Request) -> ResponseTemplate {
        let has = |token| request.headers.get("authorization").is_some_and(|given| *given == format!("Bearer {token}"));
        let (folder, name) = request.url.path().rsplit_once('/').unwrap_or_default();
        match (folder, self.files.get_mut(name)) {
            ("/files-pri", Some((_, content))) if has(BOT_TOKEN) => {
                return ResponseTemplate::new(200).set_body_bytes(&**content);
            }
            ("/upload", Some((_, content))) => {
                content.clone_from(&request.body);
                return ResponseTemplate::new(200).set_body_string(format!("OK - {}", content.len()));
            }
            ("/api", _) => {}
            _ => return ResponseTemplate::new(302),
        }
        if let Some(status) = self.failure.filter(|_| name == "chat.postMessage") {
            return ResponseTemplate::new(status);
        }
        match self.reads_left.as_mut().filter(|_| name.starts_with("conversations.")) {
            Some(0) => return ResponseTemplate::new(429).insert_header("retry-after", "30"),
            Some(left) => *left -= 1,
            None => {}
        }
        let arguments: Arguments = url::form_urlencoded::parse(&request.body).into_owned().collect();
        let token = if name == "apps.connections.open" { APP_TOKEN } else { BOT_TOKEN };
        let refusal = if has(EXPIRED_TOKEN) { "token_expired" } else { "invalid_auth" };
        let body = match if has(token) { self.call(name, &arguments) } else { Err(refusal) } {
            Ok(mut body) => {
                body["ok"] = true.into();
                body
            }
            Err(error) => json!({"ok": false, "error": error}),
        };
        let is_stalled = self.stalled_text.take_if(|text| arguments.get("text") == Some(text)).is_some();
        ResponseTemplate::new(200).set_body_json(body).set_delay(Duration::from_secs(if is_stalled { 600 } else { 0 }))
    }

    fn call(&mut self, method: &str, arguments: &Arguments) -> Result<Value, &'static str> {
        let get = |name: &str| arguments.get(name).map(String::as_str);
        let need = |name| get(name).ok_or("invalid_arguments");
        let parsed = |name| get(name).map(serde_json::from_str::<Value>).transpose().map_err(|_| "invalid_arguments");
        let channel = get("channel").or(get("channel_id")).unwrap_or_default();
        let in_channel = || self.messages.iter().filter(|(at, _)| at == channel).map(|(_, message)| message.clone());
        Ok(match method {
            "auth.test" => {
                json!({"url": "https://acme.slack.example/", "team": "Acme", "user": "concierge", "team_id": "T0TEAM", "user_id": US, "bot_id": BOT})
            }
            "apps.connections.open" if self.refuses_sockets => return Err("service_unavailable"),
            "apps.connections.open" => json!({"url": self.socket_url}),
            "users.conversations" => {
                let ids: BTreeSet<_> = self.messages.iter().map(|(channel, _)| channel).collect();
                page(
                    "channels",
                    ids.iter().map(|id| json!({"id": id, "is_im": id.starts_with('D')})).collect(),
                    arguments,
                )
            }
            "conversations.info" => json!({"channel": self.conversation(need("channel")?)}),
            "conversations.history" => {
                let roots = in_channel().rev().filter(|it| it["thread_ts"].is_null() || it["thread_ts"] == it["ts"]);
                page("messages", roots.collect(), arguments)
            }
            "conversations.replies" => {
                let root = need("ts")?;
                let wanted =
                    |it: &Value| it["ts"] == root || it["thread_ts"] == root && it["ts"].as_str() > get("oldest");
                let messages: Vec<_> = in_channel().filter(wanted).collect();
                messages.first().ok_or("thread_not_found")?;
                page("messages", messages, arguments)
            }
            "chat.postMessage" | "chat.update" if text_chars(&parsed("blocks")?.unwrap_or_default()) > BLOCKS_CHARS => {
                return Err("msg_blocks_too_long");
            }
            // Each heading in Markdown becomes a block.
            "chat.postMessage"
                if parsed("blocks")?.unwrap_or_default()[0]["text"]
                    .as_str()
                    .is_some_and(|text| text.matches("# ").count() > 50) =>
            {
                return Err("invalid_blocks");
            }
            "chat.postMessage" => {
                let message = json!({"user": US, "bot_id": BOT, "text": get("text").ok_or("no_text")?, "blocks": parsed("blocks")?, "thread_ts": get("thread_ts")});
                let message = self.add(channel, message);
                json!({"channel": channel, "ts": message["ts"], "message": message})
            }
            "chat.update" => {
                let message = self.find(channel, need("ts")?).ok_or("message_not_found")?;
                (message["text"], message["blocks"]) = (get("text").into(), parsed("blocks")?.into());
                let change = json!({"type": "message", "subtype": "message_changed", "hidden": true, "channel": channel, "ts": message["ts"], "message": message});
                self.announce(change);
                json!({"channel": channel, "ts": get("ts"), "text": get("text")})
            }
            "reactions.add" if self.reactions.insert(need("timestamp")?.into()) => json!({}),
            "reactions.add" => return Err("already_reacted"),
            "files.info" => json!({"file": self.file(need("file")?).ok_or("file_not_found")?}),
            "files.getUploadURLExternal" => {
                let id = self.new_file(need("length").and(need("filename"))?, b"");
                json!({"upload_url": format!("{}/upload/{id}", self.base), "file_id": id})
            }
            "files.completeUploadExternal" => {
                let named = parsed("files")?.and_then(|files| files.as_array().cloned()).ok_or("invalid_arguments")?;
                let files: Vec<_> = named
                    .iter()
                    .map(|it| self.file(it["id"].as_str()?))
                    .collect::<Option<_>>()
                    .ok_or("file_not_found")?;
                let text = get("initial_comment").unwrap_or_default();
                self.add(channel, json!({"user": US, "bot_id": BOT, "subtype": "file_share", "text": text, "files": files, "thread_ts": get("thread_ts")}));
                json!({"files": named})
            }
            _ => return Err("unknown_method"),
        })
    }
}
