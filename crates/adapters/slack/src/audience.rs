//! Who can read a conversation that the Source does not list.

use concierge_ports::outbound::source_kind::OpenPlace;
use concierge_ports::records::channel::SendFailure;
use concierge_ports::why;
use serde::Deserialize;
use serde_json::Value;

use crate::api;
use crate::workspace::Workspace;
use crate::write::Address;

/// Slack leaves these fields out for a direct message within one workspace.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Sharing {
    is_ext_shared: bool,
    /// An invitation is open. Whoever accepts it can read what was posted before.
    is_pending_ext_shared: bool,
    is_shared: bool,
    /// Shared only between the workspaces of our own organisation.
    is_org_shared: bool,
}

impl Workspace<'_> {
    pub async fn open_place(&self, address: &Value) -> Result<Option<OpenPlace>, SendFailure> {
        let name = Address::of(address)?.channel;
        if self.config.lists(&name) {
            return Ok(None);
        }
        let sharing: Sharing =
            api::read(&self.api().call("conversations.info", &[("channel", &name)]).await?["channel"])?;
        let is_open =
            sharing.is_ext_shared || sharing.is_pending_ext_shared || sharing.is_shared && !sharing.is_org_shared;
        Ok(is_open.then(|| OpenPlace { why: why::slack_channel_shared(&name), name }))
    }
}
