//! Telling the operator, where they are, that something needs them or has ended.

use async_trait::async_trait;
use secrecy::SecretString;
use serde::Serialize;

use crate::records::channel::SendFailure;
use crate::records::destination::{Format, Occasion};

/// A destination with its secrets, as read a moment ago.
pub struct Recipient {
    pub format: Format,
    pub url: SecretString,
    pub secret: Option<SecretString>,
}

/// One notification. Its title and text may come from a worker or a stranger.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct News {
    /// Identifies the notification. It is the same on every attempt, whichever bulletin carries it.
    pub key: String,
    pub event: Occasion,
    /// The id of the Ticket or the alert.
    pub id: String,
    /// An alert has its cause as its title, and its sentence as its text.
    #[serde(skip)]
    pub is_alert: bool,
    pub why: String,
    /// What has happened, in the operator's language.
    pub heading: String,
    pub title: String,
    pub text: String,
    pub url: Option<String>,
}

/// Several notifications that go out as one message, with the most urgent first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bulletin {
    pub key: String,
    /// Counts the items, for a message that has several.
    pub summary: String,
    pub items: Vec<News>,
}

#[async_trait]
pub trait Notifier: Send + Sync {
    /// Sends a bulletin to a destination, and returns the service's answer.
    async fn tell(&self, to: &Recipient, bulletin: &Bulletin) -> Result<String, SendFailure>;
}
