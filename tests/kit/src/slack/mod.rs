//! Slack's Web API and Socket Mode on loopback, with the test playing the people. Slack's own SDK can use it.

mod methods;
mod state;

use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use async_tungstenite::tungstenite::Message;
use futures_util::StreamExt;
use serde_json::{Value, json};
use state::{State, US};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::compat::TokioAsyncReadCompatExt;
use wiremock::{Mock, MockServer, Request, matchers};

use crate::{package, paths, process};

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<State>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A thread is named by its channel and the `ts` of its first message, as in `C1:1700000000.000100`.
pub struct SlackMock {
    server: MockServer,
    shared: Shared,
    _sockets: JoinSet<()>,
}

async fn serve(stream: TcpStream, shared: Shared) -> Result<()> {
    let (mut socket, (sender, mut frames)) =
        (async_tungstenite::accept_async(stream.compat()).await?, tokio::sync::mpsc::unbounded_channel());
    sender.send(json!({"type": "hello", "num_connections": 1, "connection_info": {"app_id": "A0APP"}}))?;
    shared.lock().socket = Some(sender);
    loop {
        tokio::select! {
            frame = frames.recv() => match frame {
                Some(frame) => socket.send(Message::text(frame.to_string())).await?,
                None => return Ok(()),
            },
            frame = socket.next() => match frame.transpose()? {
                Some(Message::Text(text)) => {
                    let answer: Value = serde_json::from_str(&text)?;
                    shared.lock().unacknowledged.retain(|id| answer["envelope_id"] != **id);
                }
                Some(_) => {}
                None => return Ok(()),
            },
        }
    }
}

impl SlackMock {
    pub const BOT_TOKEN: &str = methods::BOT_TOKEN;
    pub const APP_TOKEN: &str = methods::APP_TOKEN;
    pub const EXPIRED_TOKEN: &str = methods::EXPIRED_TOKEN;
    pub const MENTION: &str = "<@U0BOT>";

    pub async fn start() -> Result<Self> {
        let (server, listener) = (MockServer::builder().start().await, TcpListener::bind("127.0.0.1:0").await?);
        let socket_url = format!("ws://{}/link/?ticket=mock&app_id=A0APP", listener.local_addr()?);
        let shared = Shared(Arc::new(Mutex::new(State { base: server.uri(), socket_url, ..State::default() })));
        let (for_calls, for_sockets, mut sockets) = (shared.clone(), shared.clone(), JoinSet::new());
        Mock::given(matchers::any())
            .respond_with(move |request: &Request| for_calls.lock().answer(request))
            .mount(&server)
            .await;
        sockets.spawn(async move {
            let mut open = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                open.spawn(serve(stream, for_sockets.clone()));
            }
        });
        Ok(Self { server, shared, _sockets: sockets })
    }

    pub fn api_base(&self) -> String {
        format!("{}/api", self.server.uri())
    }

    /// `place` is a channel or a thread, and `markup` as Slack sends it. Returns the thread.
    pub fn say(&self, place: &str, user: &str, markup: &str, files: &[(&str, &[u8])]) -> String {
        let (mut state, (channel, root)) =
            (self.shared.lock(), place.split_once(':').map_or((place, None), |(channel, root)| (channel, Some(root))));
        let mut message = json!({"user": user, "text": markup, "thread_ts": root});
        if !files.is_empty() {
            let ids: Vec<_> = files.iter().map(|(name, content)| state.new_file(name, content)).collect();
            (message["subtype"], message["files"]) =
                ("file_share".into(), ids.iter().filter_map(|id| state.file(id)).collect());
        }
        let message = state.add(channel, message);
        format!("{channel}:{}", root.or(message["ts"].as_str()).unwrap_or_default())
    }

    fn ours(&self, thread: &str) -> Vec<Value> {
        let is_there = |channel: &str, it: &Value| {
            it["user"] == US && thread == format!("{channel}:{}", it["thread_ts"].as_str().unwrap_or_default())
        };
        self.shared
            .lock()
            .messages
            .iter()
            .filter(|(channel, it)| is_there(channel, it))
            .map(|(_, it)| it.clone())
            .collect()
    }

    fn texts(&self, thread: &str, is_status: bool) -> Vec<String> {
        let is_wanted = |it: &&Value| {
            it["blocks"]
                .as_array()
                .and_then(|all| all.last()?["block_id"].as_str())
                .is_some_and(|id| id.starts_with("status-") == is_status)
        };
        self.ours(thread)
            .iter()
            .filter(is_wanted)
            .filter_map(|it| {
                Some(
                    it["blocks"]
                        .as_array()?
                        .iter()
                        .filter_map(|block| block["text"].as_str().or(block["text"]["text"].as_str()))
                        .collect(),
                )
            })
            .collect()
    }

    pub fn replies(&self, thread: &str) -> Vec<String> {
        self.texts(thread, false)
    }

    pub fn statuses(&self, thread: &str) -> Vec<String> {
        self.texts(thread, true)
    }

    /// The name and the content of each file that we have shared there.
    pub fn uploads(&self, thread: &str) -> Vec<(String, Vec<u8>)> {
        let (ours, state) = (self.ours(thread), self.shared.lock());
        let files = ours.iter().filter_map(|it| it["files"].as_array()).flatten();
        files.filter_map(|file| state.files.get(file["id"].as_str()?).cloned()).collect()
    }

    pub fn has_reaction(&self, thread: &str) -> bool {
        self.shared.lock().reactions.iter().any(|ts| thread.ends_with(ts))
    }

    pub fn is_connected(&self) -> bool {
        self.shared.lock().socket.as_ref().is_some_and(|socket| !socket.is_closed())
    }

    pub fn is_all_acknowledged(&self) -> bool {
        self.shared.lock().unacknowledged.is_empty()
    }

    /// Drops the connection with no goodbye, and takes no new one until `true` is given.
    pub fn set_reachable(&self, is_reachable: bool) {
        let mut state = self.shared.lock();
        state.refuses_sockets = !is_reachable;
        if !is_reachable {
            state.socket = None;
            state.unacknowledged.clear();
        }
    }

    /// Sets those fields of the channel's conversation object, such as `is_ext_shared`.
    pub fn share(&self, channel: &str, fields: &[&'static str]) {
        self.shared.lock().sharing.insert(channel.into(), fields.into());
    }

    pub fn limit_reads(&self, count: Option<u32>) {
        self.shared.lock().reads_left = count;
    }

    /// For a message of an unusual form. Returns the `ts` that it gets.
    pub fn add(&self, channel: &str, message: Value) -> String {
        self.shared.lock().add(channel, message)["ts"].as_str().unwrap_or_default().into()
    }

    /// Deletes the workspace's latest message, and sends no event.
    pub fn lose_last_message(&self) {
        self.shared.lock().messages.pop();
    }

    pub fn fail_posts(&self, status: Option<u16>) {
        self.shared.lock().failure = status;
    }

    /// The post with that text appears, and its answer never comes.
    pub fn stall(&self, text: &str) {
        self.shared.lock().stalled_text = Some(text.into());
    }

    pub fn shift_clock(&self, seconds: i64) {
        self.shared.lock().ahead_s += seconds;
    }

    /// Has Slack's SDK connect, wait for a mention and answer it. Returns the text that it saw.
    pub async fn run_sdk(&self) -> Result<String> {
        let arguments = [self.api_base(), Self::APP_TOKEN.into(), Self::BOT_TOKEN.into()];
        let run = move || {
            package::provide_tool("@slack/socket-mode")?;
            process::output(Command::new("node").arg(paths::root().join("tests/kit/src/slack/sdk.mjs")).args(arguments))
        };
        tokio::task::spawn_blocking(run).await?
    }
}
