//! Records on their way into rows. Each store makes its insert and its guarded update from these cells.

use std::borrow::Cow;

use serde::Serialize;

use super::Record;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::error::{StoreError, StoreResult};

/// A record that is written whole.
pub trait ToRow: Record {
    /// The same columns in the same order for every record of a type, so that a store prepares each statement once.
    fn cells(&self) -> StoreResult<Vec<Column<'_>>>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column<'a> {
    pub name: &'static str,
    pub role: Role,
    pub value: Value<'a>,
}

/// What an update does with a column. An insert writes them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Finds the row by it.
    Key,
    /// Writes it, and only if the stored one is one below.
    Revision,
    /// Leaves it alone.
    Fixed,
    Changing,
}

/// Unlike a [`Cell`](super::Cell), it has a type even when it is null, which a prepared statement needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    Bool(Option<bool>),
    Int(Option<i64>),
    Text(Option<Cow<'a, str>>),
}

impl<'a> Column<'a> {
    pub fn key(name: &'static str, value: impl IntoValue<'a>) -> Self {
        Self { name, role: Role::Key, value: value.into_value() }
    }

    pub fn revision(revision: u64) -> Self {
        Self { name: "revision", role: Role::Revision, value: revision.into_value() }
    }

    pub fn fixed(name: &'static str, value: impl IntoValue<'a>) -> Self {
        Self { name, role: Role::Fixed, value: value.into_value() }
    }

    pub fn changing(name: &'static str, value: impl IntoValue<'a>) -> Self {
        Self { name, role: Role::Changing, value: value.into_value() }
    }
}

/// What can be written to one column.
pub trait IntoValue<'a> {
    const NULL: Value<'a>;
    fn into_value(self) -> Value<'a>;
}

macro_rules! into_value {
    ($($variant:ident: $($rust:ty),+ => |$it:ident| $stored:expr;)*) => {$($(
        impl<'a> IntoValue<'a> for $rust {
            const NULL: Value<'a> = Value::$variant(None);

            fn into_value(self) -> Value<'a> {
                let $it = self;
                Value::$variant(Some($stored))
            }
        }
    )+)*};
}

into_value! {
    Bool: bool => |truth| truth;
    Int: u32 => |number| number.into();
    Int: u64, usize => |number| number.try_into().unwrap_or(i64::MAX);
    Int: Timestamp => |at| at.0;
    Text: String, &'a String, &'a str => |text| text.into();
}

impl<'a, T: IntoValue<'a>> IntoValue<'a> for Option<T> {
    const NULL: Value<'a> = T::NULL;

    fn into_value(self) -> Value<'a> {
        self.map_or(T::NULL, T::into_value)
    }
}

/// An enum's stored code.
pub(super) fn code<'a>(value: impl Into<&'static str>) -> &'a str {
    value.into()
}

pub(super) fn json(value: &impl Serialize) -> StoreResult<String> {
    serde_json::to_string(value).map_err(|error| StoreError::Failed(error.to_string()))
}

/// Inserts the row unless it clashes with another. Parameters are the cells in order, as `<mark>1`, `<mark>2`, ….
pub fn insert_sql(table: &str, cells: &[Column], mark: char) -> String {
    let names: Vec<_> = cells.iter().map(|cell| cell.name).collect();
    let parameters: Vec<_> = (1..=cells.len()).map(|number| format!("{mark}{number}")).collect();
    format!("INSERT INTO {table} ({}) VALUES ({}) ON CONFLICT DO NOTHING", names.join(", "), parameters.join(", "))
}

/// Updates the row if its revision is one below. It drops the fixed cells, and the rest are its parameters.
pub fn update_sql(table: &str, cells: &mut Vec<Column>, mark: char) -> String {
    cells.retain(|cell| cell.role != Role::Fixed);
    let (mut changes, mut conditions) = (Vec::new(), Vec::new());
    for (Column { name, role, .. }, number) in cells.iter().zip(1..) {
        let equation = format!("{name} = {mark}{number}");
        if *role == Role::Revision {
            conditions.push(format!("{equation} - 1"));
        }
        if *role == Role::Key { conditions.push(equation) } else { changes.push(equation) }
    }
    format!("UPDATE {table} SET {} WHERE {}", changes.join(", "), conditions.join(" AND "))
}
