//! Learning of other hosts' commits.

use std::convert::Infallible;
use std::future::poll_fn;
use std::time::Duration;

use tokio::time::{sleep, timeout};
use tokio_postgres::AsyncMessage;

use crate::address::SESSION;
use crate::{CALL_TIMEOUT, PostgresStore};

pub const CHANNEL: &str = "concierge";
/// A notification is lost if its sender dies just after committing, so the duties are woken this often anyway.
const SLOW_POLL: Duration = Duration::from_secs(5);
const RECONNECT: Duration = Duration::from_millis(500);

impl PostgresStore {
    /// Makes [`changes`](Self::changes) tick for the commits of others, on a connection of its own.
    pub async fn listen(&self) -> Infallible {
        let poll = async {
            loop {
                sleep(SLOW_POLL).await;
                self.0.changes.send_replace(());
            }
        };
        let listen = async {
            loop {
                self.listen_while_connected().await;
                sleep(RECONNECT).await;
            }
        };
        tokio::select! {
            never = poll => never,
            never = listen => never,
        }
    }

    async fn listen_while_connected(&self) {
        let shared = &self.0;
        let Ok(Ok((client, mut connection))) = timeout(CALL_TIMEOUT, shared.config.connect(shared.tls.clone())).await
        else {
            return;
        };
        let receive = async {
            while let Some(Ok(message)) = poll_fn(|context| connection.poll_message(context)).await {
                if matches!(message, AsyncMessage::Notification(from) if from.payload() != shared.name) {
                    shared.changes.send_replace(());
                }
            }
        };
        // Repeating `LISTEN` changes nothing, and shows that the connection is still alive.
        let (listen, mut is_new) = (format!("LISTEN {CHANNEL}"), true);
        let keep_alive = async {
            let Ok(Ok(())) = timeout(CALL_TIMEOUT, client.batch_execute(SESSION)).await else { return };
            while let Ok(Ok(())) = timeout(CALL_TIMEOUT, client.batch_execute(&listen)).await {
                if std::mem::take(&mut is_new) {
                    shared.changes.send_replace(());
                }
                sleep(SLOW_POLL).await;
            }
        };
        tokio::select! {
            () = receive => {}
            () = keep_alive => {}
        }
    }
}
