//! A kind of Source for a note board.

use std::time::Duration;

use async_trait::async_trait;
use concierge_ports::outbound::source_kind::{Flag, Flags, Followed, KindConfig, OpenPlace, Round, Scope, SourceKind};
use concierge_ports::records::channel::{Outbound, SendFailure};
use concierge_ports::records::source::{Access, Source};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::{Addressed, Event, OWN_MESSAGE};
use concierge_ports::why::Why;
use reqwest::{Client, Method, RequestBuilder, Response, Url};
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Map, Value, json};

const US: &str = "concierge";

pub struct Board(pub Client);

#[derive(Deserialize)]
struct Note {
    id: u64,
    board: String,
    topic: String,
    author: String,
    text: String,
    at: i64,
}

impl Board {
    fn notes(&self, method: Method, Access { source, secret }: &Access) -> RequestBuilder {
        let request = self.0.request(method, source.config["url"].as_str().unwrap_or_default());
        request.bearer_auth(secret.as_ref().map_or("", ExposeSecret::expose_secret)).timeout(Duration::from_secs(10))
    }
}

fn event(Note { id, board, topic, author, text, at }: Note) -> Event {
    Event {
        id: id.to_string(),
        thread: format!("{board}:{topic}"),
        refusal: (author == US).then_some(OWN_MESSAGE),
        actor: Some(author),
        human: true,
        addressed: text.split_whitespace().any(|word| word == "@concierge").then_some(Addressed::Mention),
        text,
        at: Some(Timestamp(at)),
        address: json!({"board": board, "topic": topic}),
        ..Event::default()
    }
}

#[async_trait]
impl SourceKind for Board {
    fn name(&self) -> &'static str {
        "board"
    }

    fn flags(&self) -> &'static [Flag] {
        &[
            Flag { name: "notes-url", help: "Where notes are listed and posted", repeatable: false },
            Flag { name: "board", help: "A board to watch", repeatable: true },
        ]
    }

    fn configure(&self, flags: &Flags) -> Result<KindConfig, String> {
        let url = flags.one("notes-url").filter(|url| Url::parse(url).is_ok()).ok_or("--notes-url must be a URL")?;
        let config = Map::from_iter([("url".into(), json!(url)), ("boards".into(), json!(flags.all("board")))]);
        Ok(KindConfig { config, bot_id: US.into() })
    }

    fn check(&self, source: &Source) -> Result<(), Why> {
        source.config["url"].as_str().map(drop).ok_or(Why::quote("it has no URL. Add it again with --notes-url"))
    }

    fn scope(&self, source: &Source, address: &Value) -> Scope {
        let is_watched = source.config["boards"].as_array().is_some_and(|boards| boards.contains(&address["board"]));
        if is_watched { Scope::All } else { Scope::Out("board_not_listed") }
    }

    /// The operator has named each board that is watched.
    async fn open_place(&self, _: &Access, _: &Value) -> Result<Option<OpenPlace>, SendFailure> {
        Ok(None)
    }

    fn text_limit(&self) -> usize {
        4_000
    }

    async fn send(&self, access: &Access, Outbound { id, address, text, .. }: &Outbound) -> Result<(), SendFailure> {
        let note = json!({"key": id, "board": address["board"], "topic": address["topic"], "text": text});
        let answer = self.notes(Method::POST, access).json(&note).send().await.and_then(Response::error_for_status);
        let Err(error) = answer else { return Ok(()) };
        let (status, why) = (error.status().map(u16::from), Why::quote(error.without_url()));
        Err(match status {
            Some(410) => SendFailure::Gone(why),
            Some(408 | 429 | 500..) | None => SendFailure::Later { why, retry_after: None },
            Some(_) => SendFailure::Rejected(why),
        })
    }

    fn polls(&self) -> bool {
        true
    }

    async fn poll(&self, access: &Access, _followed: &[Followed]) -> Round {
        let after = access.source.polling.checkpoint.as_u64().unwrap_or(0);
        let mut round = Round { checkpoint: after.into(), wait: Duration::from_secs(30), ..Round::default() };
        let request = self.notes(Method::GET, access).query(&[("after", after)]);
        match async { request.send().await?.error_for_status()?.json::<Vec<Note>>().await }.await {
            Err(error) => round.problem = Some(Why::quote(error.without_url())),
            Ok(notes) => {
                round.checkpoint = notes.last().map_or(after, |note| note.id).into();
                round.events = notes.into_iter().filter(|note| note.at >= access.source.since.0).map(event).collect();
            }
        }
        round
    }
}
