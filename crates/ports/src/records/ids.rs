//! Identifiers. Any string is a valid id, because older databases hold ids of other shapes.

use serde::{Deserialize, Serialize, Serializer};

/// The conversions between an id and its text.
macro_rules! text_id {
    ($name:ident) => {
        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl From<String> for $name {
            fn from(id: String) -> Self {
                Self(id)
            }
        }

        impl From<&str> for $name {
            fn from(id: &str) -> Self {
                Self(id.to_owned())
            }
        }
    };
}

macro_rules! ids {
    ($($(#[$meta:meta])* $name:ident),* $(,)?) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ts_rs::TS)]
        #[serde(transparent)]
        pub struct $name(pub String);

        text_id!($name);
    )*};
}

ids! {
    TicketId,
    SessionId,
    MessageId,
    BlobId,
    ThreadKey,
    EffectId,
    SourceId,
    ScheduleId,
    /// `<kind>:<instance>:<event id>`.
    TriggerId,
    OutboundId,
    /// One Harness and its engine. Sessions, directories and slots belong to a host.
    HostId,
    /// The id of a message in a Session's log. A Session takes each id once.
    PromptId,
}

/// The full name of a git commit. It reads and compares as a `str`, and is stored as one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct CommitId(pub String);

text_id!(CommitId);

impl std::ops::Deref for CommitId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl PartialEq<str> for CommitId {
    fn eq(&self, other: &str) -> bool {
        self.0 == other
    }
}

impl PartialEq<&str> for CommitId {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

/// The page sees a plain string.
impl ts_rs::TS for CommitId {
    type WithoutGenerics = Self;
    type OptionInnerType = Self;

    fn name(config: &ts_rs::Config) -> String {
        <String as ts_rs::TS>::name(config)
    }

    fn inline(config: &ts_rs::Config) -> String {
        <String as ts_rs::TS>::inline(config)
    }
}

/// Serializes a missing Ticket as the empty text, for JSON fields that are always a string.
pub fn empty_if_none<S: Serializer>(id: &Option<TicketId>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(id.as_ref().map_or("", TicketId::as_str))
}
