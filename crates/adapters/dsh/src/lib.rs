//! The bridge to DeepSeek Harness. Its other half is the shim, in `crates/app/plugin`.

#[cfg(test)]
mod frame_tests;
mod http;
mod model;
mod peer;
mod preset;
mod requests;
mod sessions;
mod shell;
mod tools;
mod welcome;
mod wire;

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use concierge_ports::inbound::panel::Panel;
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::Tools;
use concierge_ports::why::{self, Why};
use futures_util::StreamExt;
use peer::Peer;
pub use preset::VERSION as PRESET_VERSION;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::watch;
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};
use tokio_util::sync::CancellationToken;
pub use tools::described as described_tools;
use wire::Frame;
pub use wire::handshake::Hello;
use wire::handshake::PanelRoutes;
use wire::to_shim::Say;

pub struct Welcome {
    pub router_preset_id: String,
    /// The working directory of the Router that we create.
    pub router_directory: PathBuf,
    /// The Harness must run no git of its own in any directory below this.
    pub workers_directory: PathBuf,
    /// Lines for the Harness's console.
    pub messages: Vec<String>,
}

/// What the Harness drives.
#[derive(Clone)]
pub struct Core {
    pub tools: Arc<dyn Tools>,
    pub signals: Arc<dyn HarnessSignals>,
    pub panel: Arc<dyn Panel>,
    /// Serves the Sources' endpoints, which need no login.
    pub endpoints: axum::Router,
}

#[derive(Clone)]
pub struct Bridge(Arc<Shared>);

struct Shared {
    peer: Peer,
    hello_id: u64,
    /// The core, or why there is none.
    core: watch::Sender<Result<Core, Why>>,
    panel: OnceLock<axum::Router>,
    panel_routes: OnceLock<PanelRoutes>,
    preset_problem: watch::Sender<Option<Why>>,
    router_directory: OnceLock<PathBuf>,
    session_changes: watch::Sender<()>,
    closed: CancellationToken,
}

impl Bridge {
    pub async fn accept(
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> io::Result<(Self, Hello)> {
        // Lines are read as bytes, so that one which is not UTF-8 is skipped like any other that is no message.
        let codec = AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), peer::LONGEST_FRAME);
        let mut lines = FramedRead::with_capacity(input, codec, 1 << 16);
        let first = lines.next().await.ok_or(io::ErrorKind::UnexpectedEof)?.map_err(io::Error::other)?;
        let first: Frame = serde_json::from_slice(&first)?;
        let hello = wire::parse(first.params.as_deref())?;
        let bridge = Self(Arc::new(Shared {
            peer: Peer::new(output),
            hello_id: first.id.unwrap_or_default(),
            core: watch::Sender::new(Err(why::engine_is_starting())),
            panel: OnceLock::new(),
            panel_routes: OnceLock::new(),
            preset_problem: watch::Sender::new(None),
            router_directory: OnceLock::new(),
            session_changes: watch::Sender::new(()),
            closed: CancellationToken::new(),
        }));
        let reader = bridge.clone();
        tokio::spawn(async move {
            while let Some(Ok(line)) = lines.next().await {
                match serde_json::from_slice(&line) {
                    Ok(frame) => reader.receive(frame),
                    Err(error) => tracing::error!(kind = ?error.classify(), "the shim sent a line that is no message"),
                }
            }
            reader.0.closed.cancel();
        });
        Ok((bridge, hello))
    }

    /// Sets the core that answers calls. With an error, each call fails with that reason.
    pub fn set_core(&self, core: Result<Core, Why>) {
        drop(self.0.core.send_replace(core));
    }

    /// Prints on the Harness's console.
    pub fn say(&self, text: &str) {
        self.0.peer.tell(Say(text.into()));
    }

    /// Ticks when a Session starts or ends a turn, or is unloaded.
    pub fn session_changes(&self) -> watch::Receiver<()> {
        self.0.session_changes.subscribe()
    }

    /// Resolves when the Harness has closed our input.
    pub async fn closed(&self) {
        self.0.closed.cancelled().await;
    }
}
