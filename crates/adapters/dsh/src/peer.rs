//! JSON-RPC 2.0 with the shim, one message a line.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::{mpsc, oneshot};

use crate::wire::{Fault, Frame, Message, parse};

/// The longest line. The largest valid report fits even if all of it is escaped, and the shim refuses to send more.
pub const LONGEST_FRAME: usize = 16 << 20;

type Reply = Result<Option<Box<RawValue>>, Fault>;

pub struct Peer {
    lines: mpsc::UnboundedSender<String>,
    pending: Mutex<HashMap<u64, oneshot::Sender<Reply>>>,
    last_id: AtomicU64,
}

impl Peer {
    pub fn new(output: impl AsyncWrite + Send + Unpin + 'static) -> Self {
        let (lines, queued) = mpsc::unbounded_channel();
        tokio::spawn(write_lines(output, queued));
        Self { lines, pending: Mutex::default(), last_id: AtomicU64::new(0) }
    }

    pub fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Ordering::Relaxed)
    }

    pub async fn call<M: Message>(&self, params: M) -> Result<M::Answer, Fault> {
        let (id, method) = (self.next_id(), M::METHOD);
        let (sender, reply) = oneshot::channel();
        {
            let mut pending = self.pending();
            pending.retain(|_, caller| !caller.is_closed());
            pending.insert(id, sender);
        }
        self.send(json!({"id": id, "method": method, "params": params}));
        let result =
            reply.await.map_err(|_| Fault { code: Fault::NOT_YET, message: "the Harness is gone".into() })??;
        parse(result.as_deref()).map_err(|error| Fault { code: Fault::OTHER, message: format!("{method}: {error}") })
    }

    pub fn tell<M: Message>(&self, params: M) {
        self.send(json!({"method": M::METHOD, "params": params}));
    }

    pub fn answer(&self, id: u64, outcome: Result<impl Serialize, String>) {
        self.send(match outcome {
            Ok(result) => json!({"id": id, "result": result}),
            Err(message) => json!({"id": id, "error": {"code": Fault::OTHER, "message": message}}),
        });
    }

    /// Hands a reply to the call that waits for it.
    pub fn deliver_reply(&self, Frame { id, result, error, .. }: Frame) {
        if let Some(caller) = id.and_then(|id| self.pending().remove(&id)) {
            let _ = caller.send(error.map_or(Ok(result), Err));
        }
    }

    fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        // Sending fails only when the Harness has ended. Our input then closes, which stops the engine.
        let _ = self.lines.send(format!("{message}\n"));
    }

    fn pending(&self) -> MutexGuard<'_, HashMap<u64, oneshot::Sender<Reply>>> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn write_lines(
    mut output: impl AsyncWrite + Unpin,
    mut queued: mpsc::UnboundedReceiver<String>,
) -> std::io::Result<()> {
    let mut lines = Vec::new();
    while queued.recv_many(&mut lines, 256).await > 0 {
        output.write_all(std::mem::take(&mut lines).concat().as_bytes()).await?;
        output.flush().await?;
    }
    Ok(())
}
