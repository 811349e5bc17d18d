//! The Shell port, over the shim.

use async_trait::async_trait;
use concierge_ports::{Ran, Shell, ShellCall};
use serde_json::json;

use crate::Bridge;
use crate::peer::Peer;

/// Ends the command when nobody waits for it any more.
struct Running<'a> {
    peer: &'a Peer,
    id: u64,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.peer.tell("end_command", json!({"id": self.id}));
    }
}

#[async_trait]
impl Shell for Bridge {
    async fn run(
        &self,
        ShellCall { command, directory, permission, environment, limit }: &ShellCall,
    ) -> Result<Ran, String> {
        let running = Running { peer: &self.0.peer, id: self.0.peer.next_id() };
        let params = json!({
            "id": running.id, "command": command, "directory": directory, "permission": permission,
            "environment": environment, "limit_ms": limit.as_millis().min(i32::MAX as u128),
        });
        running.peer.call("run_command", params).await.map_err(|fault| fault.message)
    }
}
