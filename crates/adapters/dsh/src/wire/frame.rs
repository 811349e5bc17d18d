//! The envelope of a message, as in JSON-RPC 2.0.

use serde::Deserialize;
use serde_json::value::RawValue;

/// Any message. Its payload is parsed later, so that a bad one fails only its own call.
#[derive(Debug, Deserialize)]
pub struct Frame {
    pub id: Option<u64>,
    pub method: Option<String>,
    pub params: Option<Box<RawValue>>,
    pub result: Option<Box<RawValue>>,
    pub error: Option<Fault>,
}

#[derive(Debug, Deserialize)]
pub struct Fault {
    pub code: i64,
    pub message: String,
}

impl Fault {
    pub const OTHER: i64 = 0;
    pub const GONE: i64 = 1;
    pub const NOT_YET: i64 = 2;
}

pub fn parse<'a, T: Deserialize<'a>>(payload: Option<&'a RawValue>) -> serde_json::Result<T> {
    serde_json::from_str(payload.map_or("null", RawValue::get))
}
