//! What a kind of Source can do on a Thread besides replying: react, show a status, and exchange files.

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

/// A file that came with a message. It is fetched only after the gate has admitted the message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OfferedFile {
    /// The id by which the kind of Source knows the file.
    pub id: String,
    pub name: Option<String>,
    /// Whether it was shared on the Thread before the message, and so perhaps by somebody who is not listed.
    #[serde(rename = "isEarlier", skip_serializing_if = "std::ops::Not::not")]
    pub is_earlier: bool,
}

/// How the id of a status message starts.
pub const STATUS_PREFIX: &str = "status-";

/// Every call may be repeated, and a message carries its `id` as its key.
#[async_trait]
pub trait Conversation: Send + Sync {
    /// Adds a reaction to the message at that address.
    async fn acknowledge(&self, access: &Access, address: &Value) -> Result<(), SendFailure>;
    /// Posts a status message, or edits the one whose id is `posted`. Returns the kind's id of the message. The next
    /// call gets that id as `posted`, unless the engine has ended in between.
    async fn show_status(
        &self,
        access: &Access,
        status: &Outbound,
        posted: Option<&str>,
    ) -> Result<String, SendFailure>;
    /// Uploads as many of the files as the Thread can take. The message's text introduces them.
    async fn share(&self, access: &Access, message: &Outbound, files: &[SharedFile]) -> Result<(), SendFailure>;

    /// Downloads a file, unless it is larger than `most_bytes`. An error says why it was not downloaded.
    async fn fetch(&self, access: &Access, file: &OfferedFile, most_bytes: u64) -> Result<Vec<u8>, String>;
}
