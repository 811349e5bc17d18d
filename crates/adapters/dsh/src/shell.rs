//! The Shell port, over the shim.

use async_trait::async_trait;
use concierge_ports::outbound::shell::{CommandOutput, Shell, ShellCall};

use crate::Bridge;
use crate::peer::Peer;
use crate::wire::to_shim::{CommandResult, EndCommand, EndLeftovers, RunCommand};

/// Ends the command when nobody waits for it any more.
struct Running<'a> {
    peer: &'a Peer,
    id: u64,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.peer.tell(EndCommand { id: self.id });
    }
}

#[async_trait]
impl Shell for Bridge {
    async fn run(
        &self,
        ShellCall { command, directory, permission, environment, limit }: &ShellCall,
    ) -> Result<CommandOutput, String> {
        let running = Running { peer: &self.0.peer, id: self.0.peer.next_id() };
        let params = RunCommand {
            id: running.id,
            command: command.clone(),
            directory: directory.clone(),
            permission: *permission,
            environment: environment.clone(),
            limit_ms: limit.as_millis().min(i32::MAX as u128),
        };
        let CommandResult { exit_code, timed_out, stdout, stderr } =
            running.peer.call(params).await.map_err(|fault| fault.message)?;
        Ok(CommandOutput { exit_code, timed_out, stdout, stderr })
    }

    async fn end_leftovers(&self, directory: &str) {
        // The shim itself says what would not end. If it is gone, all of its commands are ended.
        drop(self.0.peer.call(EndLeftovers { directory: directory.into() }).await);
    }
}
