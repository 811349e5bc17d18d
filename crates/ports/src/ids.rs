//! Identifiers. Any string is a valid id, because older databases hold ids of other shapes.

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$meta:meta])* $name:ident),* $(,)?) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ts_rs::TS)]
        #[serde(transparent)]
        pub struct $name(pub String);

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

        impl crate::rows::FromRow for $name {
            fn from_row(row: &mut crate::rows::Row) -> crate::StoreResult<Self> {
                row.get().map(Self)
            }
        }

        impl<'a> crate::rows::IntoValue<'a> for &'a $name {
            const NULL: crate::rows::Value<'a> = crate::rows::Value::Text(None);

            fn into_value(self) -> crate::rows::Value<'a> {
                self.as_str().into_value()
            }
        }

        impl From<&str> for $name {
            fn from(id: &str) -> Self {
                Self(id.to_owned())
            }
        }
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
    /// `<kind>:<instance>:<event id>`.
    TriggerId,
    OutboundId,
    /// One Harness and its engine. Sessions, directories and slots belong to a host.
    HostId,
    /// The id of a message in a Session's log. A Session takes each id once.
    PromptId,
}

/// The source of fresh ids. Callers rely on the store's unique keys, not on this, to rule out a clash.
pub trait Entropy: Send + Sync {
    fn next(&self) -> u64;
}
