//! The values that are written to columns.

use std::borrow::Cow;

use concierge_ports::records::ids::{
    BlobId, EffectId, HostId, MessageId, OutboundId, PromptId, ScheduleId, SessionId, SourceId, ThreadKey, TicketId,
    TriggerId,
};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::error::StoreResult;

use crate::row::{FromRow, Row};

/// Unlike a [`Cell`](crate::row::Cell), a value has a type even when it is null, which a prepared statement needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    Bool(Option<bool>),
    Int(Option<i64>),
    Text(Option<Cow<'a, str>>),
}

impl Value<'_> {
    pub fn text(text: impl Into<Cow<'static, str>>) -> Value<'static> {
        Value::Text(Some(text.into()))
    }

    pub fn into_owned(self) -> Value<'static> {
        match self {
            Self::Bool(truth) => Value::Bool(truth),
            Self::Int(number) => Value::Int(number),
            Self::Text(text) => Value::Text(text.map(|text| text.into_owned().into())),
        }
    }
}

/// A type that is written to one column as it is.
pub trait ToValue {
    const NULL: Value<'static>;
    fn to_value(&self) -> Value<'_>;
}

macro_rules! to_value {
    ($($variant:ident: $($rust:ty),+ => |$it:ident| $stored:expr;)*) => {$($(
        impl ToValue for $rust {
            const NULL: Value<'static> = Value::$variant(None);

            fn to_value(&self) -> Value<'_> {
                let $it = self;
                Value::$variant(Some($stored))
            }
        }
    )+)*};
}

to_value! {
    Bool: bool => |truth| *truth;
    Int: u32 => |number| i64::from(*number);
    Int: u64 => |number| i64::try_from(*number).unwrap_or(i64::MAX);
    Int: Timestamp => |at| at.0;
    Text: String => |text| text.into();
}

impl<T: ToValue> ToValue for Option<T> {
    const NULL: Value<'static> = T::NULL;

    fn to_value(&self) -> Value<'_> {
        self.as_ref().map_or(T::NULL, T::to_value)
    }
}

macro_rules! ids_as_text {
    ($($id:ident),*) => {$(
        to_value! { Text: $id => |id| id.as_str().into(); }

        impl FromRow for $id {
            fn from_row(row: &mut Row) -> StoreResult<Self> {
                row.get().map(Self)
            }
        }
    )*};
}

ids_as_text!(
    TicketId, SessionId, MessageId, BlobId, ThreadKey, EffectId, SourceId, TriggerId, OutboundId, HostId, PromptId,
    ScheduleId
);
