//! The note board of the manual's example.

use std::sync::{Arc, Mutex};

use concierge_ports::outbound::source_kind::SourceKind;
use concierge_testkit::http_client;
use serde_json::{Value, json};
use wiremock::matchers::{bearer_token, path};
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::board::Board;
use crate::{FarSide, Place};

const SECRET: &str = "the-secret-of-the-board";

pub struct Service(MockServer, Arc<Mutex<Notes>>);

#[derive(Default)]
struct Notes {
    all: Vec<Value>,
    failure: Option<u16>,
    ahead_s: i64,
}

impl Notes {
    fn add(&mut self, mut note: Value, author: &str) {
        let at = jiff::Timestamp::now().as_millisecond() + 1000 * self.ahead_s;
        [note["id"], note["author"], note["at"]] = [json!(self.all.len() + 1), json!(author), json!(at)];
        self.all.push(note);
    }

    fn serve(&mut self, request: &Request) -> ResponseTemplate {
        if let Some((_, after)) = request.url.query_pairs().next() {
            return ResponseTemplate::new(200).set_body_json(&self.all[after.parse::<usize>().unwrap()..]);
        }
        let note: Value = request.body_json().unwrap();
        if self.failure.is_none() && self.all.iter().all(|other| other["key"] != note["key"]) {
            self.add(note, "concierge");
        }
        ResponseTemplate::new(self.failure.unwrap_or(201))
    }
}

impl FarSide for Service {
    async fn start() -> Self {
        let (server, notes) = (MockServer::start().await, Arc::new(Mutex::new(Notes::default())));
        let served = notes.clone();
        let serve = move |request: &Request| served.lock().unwrap().serve(request);
        Mock::given(path("/notes")).and(bearer_token(SECRET)).respond_with(serve).mount(&server).await;
        Self(server, notes)
    }

    fn kind(&self) -> Arc<dyn SourceKind> {
        Arc::new(Board(http_client().unwrap()))
    }

    fn flags(&self) -> Vec<(&'static str, String)> {
        vec![("notes-url", format!("{}/notes", self.0.uri())), ("board", "ops".into())]
    }

    fn secret(&self) -> &'static str {
        SECRET
    }

    fn write(&self, place: Place, author: &str, text: &str) -> String {
        let mut notes = self.1.lock().unwrap();
        let (board, topic) = match place {
            Place::Watched => ("ops", notes.all.len().to_string()),
            Place::Unwatched => ("lobby", notes.all.len().to_string()),
            Place::Thread(topic) => ("ops", topic.into()),
        };
        notes.add(json!({"board": board, "topic": topic, "text": format!("@concierge {text}")}), author);
        topic
    }

    fn replies(&self, thread: &str) -> Vec<String> {
        let notes = self.1.lock().unwrap();
        let ours = notes.all.iter().filter(|note| note["author"] == "concierge" && note["topic"] == thread);
        ours.map(|note| note["text"].as_str().unwrap().into()).collect()
    }

    fn fail_replies(&self, status: Option<u16>) {
        self.1.lock().unwrap().failure = status;
    }

    fn shift_clock(&self, seconds: i64) {
        self.1.lock().unwrap().ahead_s += seconds;
    }
}
