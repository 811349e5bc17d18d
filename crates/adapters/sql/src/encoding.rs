//! The ways in which a field is stored in a column. `record!` names one after `as`.

use std::str::FromStr;

use concierge_ports::records::ids::TicketId;
use concierge_ports::store::error::{StoreError, StoreResult};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::row::{FromRow, Row, damaged};
use crate::value::{ToValue, Value};

pub trait Encoding<T> {
    fn read(row: &mut Row) -> StoreResult<T>;
    fn write(value: &T) -> StoreResult<Value<'_>>;
}

pub fn code(value: impl Into<&'static str>) -> Value<'static> {
    Value::text(value.into())
}

pub fn json(value: &impl Serialize) -> StoreResult<Value<'static>> {
    serde_json::to_string(value).map(Value::text).map_err(|error| StoreError::Failed(error.to_string()))
}

/// The value as it is. This is the default.
pub struct Plain;

impl<T: FromRow + ToValue> Encoding<T> for Plain {
    fn read(row: &mut Row) -> StoreResult<T> {
        row.get()
    }

    fn write(value: &T) -> StoreResult<Value<'_>> {
        Ok(value.to_value())
    }
}

/// The value as it is. A null reads as the type's default.
pub struct OrDefault;

impl<T: FromRow + ToValue + Default> Encoding<T> for OrDefault {
    fn read(row: &mut Row) -> StoreResult<T> {
        row.get().map(Option::unwrap_or_default)
    }

    fn write(value: &T) -> StoreResult<Value<'_>> {
        Ok(value.to_value())
    }
}

/// An optional Ticket in a column that cannot be null. The empty text stands for none.
pub struct EmptyIfNone;

impl Encoding<Option<TicketId>> for EmptyIfNone {
    fn read(row: &mut Row) -> StoreResult<Option<TicketId>> {
        let id: TicketId = row.get()?;
        Ok(Some(id).filter(|id| !id.as_str().is_empty()))
    }

    fn write(id: &Option<TicketId>) -> StoreResult<Value<'_>> {
        Ok(id.as_ref().map_or(Value::text(""), ToValue::to_value))
    }
}

/// An enum as its code. An unknown code is an error.
pub struct Code;

impl<T: FromStr + Copy + Into<&'static str>> Encoding<T> for Code {
    fn read(row: &mut Row) -> StoreResult<T> {
        row.code()
    }

    fn write(value: &T) -> StoreResult<Value<'_>> {
        Ok(code(*value))
    }
}

/// An optional enum as its code. An unknown code reads as none.
pub struct OptionalCode;

impl<T: FromStr + Copy + Into<&'static str>> Encoding<Option<T>> for OptionalCode {
    fn read(row: &mut Row) -> StoreResult<Option<T>> {
        Ok(row.get::<Option<String>>()?.and_then(|code| code.parse().ok()))
    }

    fn write(value: &Option<T>) -> StoreResult<Value<'_>> {
        Ok(value.map_or(String::NULL, code))
    }
}

/// An enum as its code. An unknown code reads as the enum's default.
pub struct CodeOrDefault;

impl<T: FromStr + Copy + Into<&'static str> + Default> Encoding<T> for CodeOrDefault {
    fn read(row: &mut Row) -> StoreResult<T> {
        OptionalCode::read(row).map(Option::unwrap_or_default)
    }

    fn write(value: &T) -> StoreResult<Value<'_>> {
        Ok(code(*value))
    }
}

/// JSON text. Damaged JSON is an error.
pub struct Json;

impl<T: Serialize + DeserializeOwned> Encoding<T> for Json {
    fn read(row: &mut Row) -> StoreResult<T> {
        serde_json::from_str(&row.get::<String>()?).map_err(damaged)
    }

    fn write(value: &T) -> StoreResult<Value<'_>> {
        json(value)
    }
}

/// JSON text in a column that the JavaScript plugin also wrote. A null or damaged JSON reads as the type's default.
pub struct LenientJson;

impl<T: Serialize + DeserializeOwned + Default> Encoding<T> for LenientJson {
    fn read(row: &mut Row) -> StoreResult<T> {
        Ok(row.get::<Option<String>>()?.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
    }

    fn write(value: &T) -> StoreResult<Value<'_>> {
        json(value)
    }
}

/// As [`LenientJson`], but the type's default, such as none or an empty list, is written as a null.
pub struct JsonOrNull;

impl<T: Serialize + DeserializeOwned + Default + PartialEq> Encoding<T> for JsonOrNull {
    fn read(row: &mut Row) -> StoreResult<T> {
        LenientJson::read(row)
    }

    fn write(value: &T) -> StoreResult<Value<'_>> {
        if *value == T::default() { Ok(String::NULL) } else { json(value) }
    }
}
