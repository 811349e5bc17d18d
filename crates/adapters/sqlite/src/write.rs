//! Running the statements of a write.

use concierge_ports::store::change::Write;
use concierge_ports::store::error::{StoreError, StoreResult};
use concierge_sql::{Dialect, Parameter, Statement, Value};
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, ToSql, params_from_iter};

use crate::sql::{failure, json};

const DIALECT: Dialect = Dialect {
    insert_artefacts: "INSERT OR IGNORE INTO artefact (key, ticket_id) SELECT value, $1 FROM json_each($2)",
    // The JavaScript plugin could store an edge twice, so this table has no unique index.
    insert_edge: "INSERT INTO ref_edge (from_ref, to_ref, kind, created_at) SELECT $1, $2, $3, $4
        WHERE NOT EXISTS (SELECT 1 FROM ref_edge WHERE from_ref = $1 AND to_ref = $2 AND kind = $3)",
    names_indexes: true,
    own_ticket_columns: |_| Vec::new(),
};

/// Fails with [`StoreError::Conflict`] if the write's guard does not hold.
pub fn apply(db: &Connection, write: &Write) -> StoreResult<()> {
    for statement in concierge_sql::statements(write, &DIALECT)? {
        let has_row = run(db, &statement).map_err(failure)?;
        if statement.is_guard && !has_row {
            return Err(StoreError::Conflict);
        }
    }
    Ok(())
}

/// Returns whether the statement found or wrote a row.
fn run(db: &Connection, statement: &Statement) -> rusqlite::Result<bool> {
    // SQLite takes `$2` for a name, and numbers names in the order in which they appear. `?2` is the second parameter.
    let mut prepared = db.prepare_cached(&statement.sql.replace('$', "?"))?;
    let parameters = params_from_iter(statement.parameters.iter().map(Bound));
    let is_query = prepared.column_count() > 0;
    if is_query { prepared.exists(parameters) } else { Ok(prepared.execute(parameters)? > 0) }
}

struct Bound<'a>(&'a Parameter<'a>);

impl ToSql for Bound<'_> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let value = match self.0 {
            Parameter::Value(Value::Bool(truth)) => truth.map(|truth| ValueRef::Integer(truth.into())),
            Parameter::Value(Value::Int(number)) => number.map(ValueRef::Integer),
            Parameter::Value(Value::Text(text)) => text.as_deref().map(ValueRef::from),
            Parameter::Bytes(bytes) => Some(ValueRef::Blob(bytes)),
            Parameter::Texts(texts) => return json(texts),
        };
        Ok(ToSqlOutput::Borrowed(value.unwrap_or(ValueRef::Null)))
    }
}
