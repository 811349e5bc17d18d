//! A message, in the form that events and the history share.

use concierge_ports::outbound::conversation::OfferedFile;
use concierge_ports::records::time::Timestamp;
use serde::Deserialize;
use serde_json::Value;

/// A message's id in its channel: the seconds and microseconds of its time.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, serde::Serialize)]
pub struct Ts(pub String);

impl Ts {
    pub fn of(at: Timestamp) -> Self {
        Self(format!("{:010}.{:03}000", at.0.max(0) / 1000, at.0.max(0) % 1000))
    }

    pub fn time(&self) -> Timestamp {
        Timestamp(self.0.replace('.', "").parse::<i64>().unwrap_or(0) / 1000)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Message {
    pub ts: Ts,
    pub thread_ts: Option<Ts>,
    /// Set on the first message of a thread.
    pub latest_reply: Option<Ts>,
    pub subtype: Option<String>,
    pub user: Option<String>,
    pub bot_id: Option<String>,
    pub text: String,
    pub files: Vec<OfferedFile>,
    pub blocks: Vec<Value>,
    /// Each is a forwarded message, a link's preview, a pasted table, or the body of a bot's post.
    pub attachments: Vec<Value>,
}

/// Who we are, as `auth.test` says.
#[derive(Clone, Deserialize)]
pub struct Identity {
    pub user_id: String,
    pub bot_id: Option<String>,
    /// The workspace's URL, with a slash at its end.
    pub url: String,
}

impl Message {
    pub fn root(&self) -> &Ts {
        self.thread_ts.as_ref().unwrap_or(&self.ts)
    }

    pub fn author(&self) -> Option<&String> {
        self.user.as_ref().or(self.bot_id.as_ref())
    }

    /// Whether somebody has written something. An edit, a deletion or a notice of joining does not count.
    pub fn is_new_text(&self) -> bool {
        self.subtype
            .as_deref()
            .is_none_or(|it| ["file_share", "thread_broadcast", "me_message", "bot_message"].contains(&it))
    }

    pub fn block_ids(&self) -> impl Iterator<Item = &str> {
        self.blocks.iter().filter_map(|block| block["block_id"].as_str())
    }

    pub fn is_by(&self, us: &Identity) -> bool {
        self.user.as_ref() == Some(&us.user_id) || self.bot_id.is_some() && self.bot_id == us.bot_id
    }
}
