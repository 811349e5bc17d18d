//! An id is stored as its text.

use super::{FromRow, IntoValue, Row, Value};
use concierge_ports::records::ids::{
    BlobId, EffectId, HostId, MessageId, OutboundId, PromptId, ScheduleId, SessionId, SourceId, ThreadKey, TicketId,
    TriggerId,
};
use concierge_ports::store::error::StoreResult;

macro_rules! as_text {
    ($($name:ident),*) => {$(
        impl FromRow for $name {
            fn from_row(row: &mut Row) -> StoreResult<Self> {
                row.get().map(Self)
            }
        }

        impl<'a> IntoValue<'a> for &'a $name {
            const NULL: Value<'a> = Value::Text(None);

            fn into_value(self) -> Value<'a> {
                self.as_str().into_value()
            }
        }
    )*};
}

as_text!(
    TicketId, SessionId, MessageId, BlobId, ThreadKey, EffectId, SourceId, TriggerId, OutboundId, HostId, PromptId,
    ScheduleId
);
