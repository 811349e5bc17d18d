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
        ShellCall { command, directory, permission, environment, limit, subject, entrance }: &ShellCall,
    ) -> Result<CommandOutput, String> {
        let signals = self.core()?.signals;
        let mut sandbox = signals.sandbox(subject).await.map_err(|error| error.to_string())?;
        sandbox.network.entrance.clone_from(entrance);
        let running = Running { peer: &self.0.peer, id: self.0.peer.next_id() };
        let params = RunCommand {
            id: running.id,
            command: command.clone(),
            directory: directory.clone(),
            permission: *permission,
            environment: environment.clone(),
            limit_ms: limit.as_millis().min(i32::MAX as u128),
            sandbox,
        };
        let CommandResult { exit_code, timed_out, stdout, stderr, reached, denied } =
            running.peer.call(params).await.map_err(|fault| fault.message)?;
        if !denied.is_empty()
            && let Err(error) = signals.denied(&subject.ticket, &denied).await
        {
            tracing::warn!(%error, "what the sandbox refused was not stored");
        }
        Ok(CommandOutput { exit_code, timed_out, stdout, stderr, reached, denied })
    }

    async fn end_leftovers(&self, directory: &str) {
        // The shim itself logs the processes that would not end. If the shim is gone, all of its commands have been
        // ended.
        drop(self.0.peer.call(EndLeftovers { directory: directory.into() }).await);
    }
}
