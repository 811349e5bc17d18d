//! A statement with its parameters, and the inserts and updates that follow from a record's columns.

use std::borrow::Cow;

use concierge_ports::store::error::StoreResult;

use crate::record::{Column, Role, ToRow};
use crate::value::{ToValue, Value};

#[derive(Debug, PartialEq, Eq)]
pub struct Statement<'a> {
    /// The parameters are written `$1`, `$2` and so on. The text has no other dollar sign.
    pub sql: Cow<'static, str>,
    pub parameters: Vec<Parameter<'a>>,
    /// Whether the Change fails unless the statement finds or writes a row.
    pub is_guard: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Parameter<'a> {
    Value(Value<'a>),
    Bytes(&'a [u8]),
    /// PostgreSQL takes this list as an array, and SQLite as JSON.
    Texts(&'a [String]),
}

impl<'a> From<Value<'a>> for Parameter<'a> {
    fn from(value: Value<'a>) -> Self {
        Self::Value(value)
    }
}

impl<'a, T: ToValue> From<&'a T> for Parameter<'a> {
    fn from(value: &'a T) -> Self {
        Self::Value(value.to_value())
    }
}

impl<'a> Statement<'a> {
    pub(crate) fn new(sql: impl Into<Cow<'static, str>>, parameters: Vec<Parameter<'a>>) -> Self {
        Self { sql: sql.into(), parameters, is_guard: false }
    }

    pub(crate) fn guard(self) -> Self {
        Self { is_guard: true, ..self }
    }
}

/// A record's columns, ready to be written to its table.
pub(crate) struct NewRow<'a> {
    table: &'static str,
    pub columns: Vec<Column<'a>>,
}

impl<'a> NewRow<'a> {
    pub fn of<T: ToRow>(record: &'a T) -> StoreResult<Self> {
        let mut columns = record.cells()?;
        columns.retain(|column| column.role != Role::Separate);
        Ok(Self { table: T::TABLE, columns })
    }

    /// Writes nothing if the row clashes with another.
    pub fn insert(self) -> Statement<'a> {
        self.insert_with(None, Vec::new(), "DO NOTHING")
    }

    /// Inserts the row, or else updates the one with the same key.
    pub fn upsert(self) -> Statement<'a> {
        let on_conflict = self.update_on_conflict();
        self.insert_with(None, Vec::new(), &on_conflict)
    }

    /// The `condition` has its own `parameters`, from `$1` on. `on_conflict` follows the words `ON CONFLICT`.
    pub fn insert_if(self, condition: &str, parameters: Vec<Parameter<'a>>, on_conflict: &str) -> Statement<'a> {
        self.insert_with(Some(condition), parameters, on_conflict)
    }

    fn insert_with(
        self,
        condition: Option<&str>,
        mut parameters: Vec<Parameter<'a>>,
        on_conflict: &str,
    ) -> Statement<'a> {
        let mut names = Vec::new();
        let mut placeholders = Vec::new();
        for Column { name, value, .. } in self.columns {
            parameters.push(value.into());
            names.push(name);
            placeholders.push(format!("${}", parameters.len()));
        }
        let values = match condition {
            Some(condition) => format!("SELECT {} WHERE {condition}", placeholders.join(", ")),
            None => format!("VALUES ({})", placeholders.join(", ")),
        };
        let sql = format!("INSERT INTO {} ({}) {values} ON CONFLICT {on_conflict}", self.table, names.join(", "));
        Statement::new(sql, parameters)
    }

    /// The clause for [`insert_if`](Self::insert_if) that updates the row with the same key.
    pub fn update_on_conflict(&self) -> String {
        let mut keys = Vec::new();
        let mut changes = Vec::new();
        for Column { name, role, .. } in &self.columns {
            match role {
                Role::Key => keys.push(*name),
                Role::Revision | Role::Changing => changes.push(format!("{name} = excluded.{name}")),
                Role::Fixed | Role::Separate => {}
            }
        }
        format!("({}) DO UPDATE SET {}", keys.join(", "), changes.join(", "))
    }

    /// Writes nothing unless the stored revision is one below the record's.
    pub fn update(self) -> Statement<'a> {
        let mut parameters = Vec::new();
        let mut changes = Vec::new();
        let mut conditions = Vec::new();
        for Column { name, role, value } in self.columns {
            let equation = format!("{name} = ${}", parameters.len() + 1);
            match role {
                Role::Key => conditions.push(equation),
                Role::Revision => {
                    conditions.push(format!("{equation} - 1"));
                    changes.push(equation);
                }
                Role::Changing => changes.push(equation),
                Role::Fixed | Role::Separate => continue,
            }
            parameters.push(value.into());
        }
        let sql = format!("UPDATE {} SET {} WHERE {}", self.table, changes.join(", "), conditions.join(" AND "));
        Statement::new(sql, parameters)
    }
}
