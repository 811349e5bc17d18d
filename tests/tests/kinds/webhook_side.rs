//! A chat's bridge to a webhook. It shows a reply once per key, and posts every message of the chat, ours too.

use std::sync::{Arc, Mutex};

use axum::body::Body;
use concierge_ports::inbound::intake::Intake;
use concierge_ports::outbound::source_kind::SourceKind;
use concierge_testkit::http_client;
use concierge_webhook::Webhook;
use serde_json::{Value, json};
use tower::ServiceExt;
use wiremock::matchers::method;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::{FarSide, Place};

const ENDPOINT: &str = "/concierge/chat";
const SECRET: &str = "the-secret-of-the-bridge";

pub struct Bridge(MockServer, Arc<Mutex<Chat>>);

#[derive(Default)]
struct Chat {
    messages: Vec<Value>,
    failure: Option<u16>,
    ahead_s: i64,
}

impl Chat {
    fn add(&mut self, id: &str, conversation: &str, thread: &str, sender: &str, text: &str) {
        let at = jiff::Timestamp::now().as_millisecond() + 1000 * self.ahead_s;
        self.messages.push(json!({
            "id": id, "conversation": conversation, "thread": thread, "sender": sender, "text": text, "at": at,
            "mentions": true,
        }));
    }

    fn take_reply(&mut self, request: &Request) -> ResponseTemplate {
        let reply: Value = request.body_json().unwrap();
        let [key, conversation, thread, text] =
            ["key", "conversation", "thread", "text"].map(|name| reply[name].as_str().unwrap());
        if self.failure.is_none() && self.messages.iter().all(|message| message["id"] != key) {
            self.add(key, conversation, thread, "concierge", text);
        }
        ResponseTemplate::new(self.failure.unwrap_or(200))
    }
}

impl FarSide for Bridge {
    async fn start() -> Self {
        let (server, chat) = (MockServer::start().await, Arc::new(Mutex::new(Chat::default())));
        let served = chat.clone();
        let take = move |request: &Request| served.lock().unwrap().take_reply(request);
        Mock::given(method("POST")).respond_with(take).mount(&server).await;
        Self(server, chat)
    }

    fn kind(&self) -> Arc<dyn SourceKind> {
        Arc::new(Webhook::new(http_client().unwrap()))
    }

    fn flags(&self) -> Vec<(&'static str, String)> {
        vec![("endpoint", ENDPOINT.into()), ("reply", self.0.uri()), ("listen", "ops=all".into())]
    }

    fn secret(&self) -> &'static str {
        SECRET
    }

    fn write(&self, place: Place, author: &str, text: &str) -> String {
        let mut chat = self.1.lock().unwrap();
        let id = chat.messages.len().to_string();
        let (conversation, thread) = match place {
            Place::Watched => ("ops", &*id),
            Place::Unwatched => ("lobby", &*id),
            Place::Thread(thread) => ("ops", thread),
        };
        chat.add(&id, conversation, thread, author, text);
        thread.into()
    }

    fn replies(&self, thread: &str) -> Vec<String> {
        let chat = self.1.lock().unwrap();
        let ours =
            chat.messages.iter().filter(|message| message["sender"] == "concierge" && message["thread"] == thread);
        ours.map(|message| message["text"].as_str().unwrap().into()).collect()
    }

    fn fail_replies(&self, status: Option<u16>) {
        self.1.lock().unwrap().failure = status;
    }

    async fn push(&self, intake: Arc<dyn Intake>) {
        let (router, messages) = (concierge_webhook::router(intake), self.1.lock().unwrap().messages.clone());
        for message in messages {
            let request = axum::http::Request::post(ENDPOINT).header("authorization", format!("Bearer {SECRET}"));
            router.clone().oneshot(request.body(Body::from(message.to_string())).unwrap()).await.unwrap();
        }
    }

    fn shift_clock(&self, seconds: i64) {
        self.1.lock().unwrap().ahead_s += seconds;
    }
}
