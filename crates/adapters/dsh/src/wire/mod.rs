//! What crosses between the engine and the shim. A message is declared once, in the table of its direction, and the
//! shim's `wire.d.ts` is generated from the tables.

mod frame;
pub mod handshake;
pub mod to_engine;
pub mod to_shim;
#[cfg(test)]
mod typescript;

pub use frame::{Fault, Frame, parse};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The parameters of a message to the shim.
pub trait Message: Serialize {
    const METHOD: &str;
    type Answer: DeserializeOwned;
}

/// A visitor that is given each row of a table of messages.
#[cfg(test)]
trait Rows {
    fn row<Params: ts_rs::TS + 'static, Answer: ts_rs::TS + 'static>(&mut self, method: &str);
}

/// Makes each row's parameters a [`Message`].
macro_rules! messages_to_shim {
    ($($method:ident($params:ty) -> $answer:ty;)*) => {
        $(impl super::Message for $params {
            const METHOD: &str = stringify!($method);
            type Answer = $answer;
        })*

        #[cfg(test)]
        pub(super) fn list(rows: &mut impl super::Rows) {
            $(rows.row::<$params, $answer>(stringify!($method));)*
        }
    };
}
use messages_to_shim;

/// Makes each row a method of `Handler`, and has `dispatch` call it.
macro_rules! messages_to_engine {
    ($($(#[$meta:meta])* $method:ident($params:ty) -> $answer:ty;)*) => {
        pub trait Handler {
            $($(#[$meta])* async fn $method(&self, params: $params) -> super::Outcome<$answer>;)*
        }

        pub async fn dispatch(
            handler: &impl Handler,
            method: &str,
            raw: Option<Box<serde_json::value::RawValue>>,
        ) -> super::Outcome<serde_json::Value> {
            match method {
                $(stringify!($method) => {
                    let params = super::parse(raw.as_deref())?;
                    // The frame is freed before the call, since it may be megabytes long.
                    drop(raw);
                    Ok(serde_json::to_value(handler.$method(params).await?)?)
                })*
                _ => Err(format!("the engine has no method {method}").into()),
            }
        }

        #[cfg(test)]
        pub(super) fn list(rows: &mut impl super::Rows) {
            $(rows.row::<$params, $answer>(stringify!($method));)*
        }
    };
}
use messages_to_engine;
