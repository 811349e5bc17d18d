//! Where the operator wants to be told, and of what.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::codes;
use crate::records::source::SecretPlace;

codes! { "snake_case",
    pub enum DestinationKind { Feishu, Dingtalk, Wecom, Slack, Ntfy, Webhook }
}

codes! { "snake_case",
    pub enum Occasion { NeedsYou, ReadyToReview, Done, Landed }
}

impl Occasion {
    pub const ALL: [Self; 4] = [Self::NeedsYou, Self::ReadyToReview, Self::Done, Self::Landed];
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destination {
    pub kind: DestinationKind,
    /// The URL of a bot is its secret.
    pub url: SecretPlace,
    pub secret: Option<SecretPlace>,
    pub occasions: BTreeSet<Occasion>,
}

impl Destination {
    /// The destination that the config key `notifyUrl` stands for.
    pub fn of_notify_url(url: &str) -> Self {
        Self {
            kind: DestinationKind::of_url(url).unwrap_or(DestinationKind::Webhook),
            url: SecretPlace::Inline(url.into()),
            secret: None,
            occasions: [Occasion::NeedsYou].into(),
        }
    }

    pub fn is_notify_url(&self) -> bool {
        matches!(self.url, SecretPlace::Inline(_))
    }

    pub fn format(&self) -> Format {
        match self.kind {
            DestinationKind::Webhook if self.is_notify_url() => Format::SingleItem,
            kind => Format::Bulletin(kind),
        }
    }
}

/// The body that a destination is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// All that waits, as one message in the format of that service.
    Bulletin(DestinationKind),
    /// The JSON of `notifyUrl`, which has room for one item.
    SingleItem,
}

impl DestinationKind {
    /// The least time between two messages that keeps within the service's rate.
    pub fn rest(self) -> Duration {
        Duration::from_millis(match self {
            Self::Feishu | Self::Slack | Self::Webhook => 1_000,
            Self::Dingtalk | Self::Wecom => 3_500,
            Self::Ntfy => 5_000,
        })
    }

    /// The bot that a URL belongs to, if it is known by its path.
    fn of_url(url: &str) -> Option<Self> {
        let (host, path) = url.split_once("://")?.1.split_once('/')?;
        match path.split('?').next()? {
            "robot/send" => Some(Self::Dingtalk),
            "cgi-bin/webhook/send" => Some(Self::Wecom),
            path if path.starts_with("open-apis/bot/v2/hook/") => Some(Self::Feishu),
            _ => (host == "hooks.slack.com").then_some(Self::Slack),
        }
    }
}
