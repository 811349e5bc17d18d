//! What a kind of Source can do on a Thread besides replying, so that the asker is not left in the dark.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::records::channel::{Outbound, SendFailure};
use crate::records::source::Access;

pub struct SharedFile {
    pub name: String,
    pub is_text: bool,
    pub content: Vec<u8>,
}

/// A file that came with a message. It is fetched only once the gate has admitted that.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OfferedFile {
    /// The kind's own.
    pub id: String,
    pub name: Option<String>,
}

/// How the id of a status message starts.
pub const STATUS_PREFIX: &str = "status-";

/// Every call may be repeated, and a message carries its `id` as its key.
#[async_trait]
pub trait Conversation: Send + Sync {
    /// Reacts to the message that the address is of.
    async fn acknowledge(&self, access: &Access, address: &Value) -> Result<(), SendFailure>;
    /// Posts the message, or puts its text into the one that was posted. Returns the kind's id of that message, which
    /// comes back as `posted` unless the engine ends first.
    async fn show_status(
        &self,
        access: &Access,
        status: &Outbound,
        posted: Option<&str>,
    ) -> Result<String, SendFailure>;
    /// As many of the files as the Thread can take. The message's text introduces them.
    async fn share(&self, access: &Access, message: &Outbound, files: &[SharedFile]) -> Result<(), SendFailure>;

    /// The content of a file, unless it has more bytes than that. An error says why not.
    async fn fetch(&self, access: &Access, file: &OfferedFile, most_bytes: u64) -> Result<Vec<u8>, String>;
}
