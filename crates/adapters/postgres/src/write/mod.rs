//! The statements of a Change, in the order in which they run.

mod ticket;

use concierge_ports::store::change::Write;
use concierge_ports::store::error::StoreResult;
use concierge_sql::Dialect;

pub use self::ticket::derived;
use crate::locks;
use crate::sql::{Bind, Statement};

const DIALECT: Dialect = Dialect {
    insert_artefacts: "INSERT INTO artefact (key, ticket_id) SELECT DISTINCT unnest($2), $1",
    insert_edge: "INSERT INTO ref_edge (from_ref, to_ref, kind, created_at) VALUES ($1, $2, $3, $4)
        ON CONFLICT DO NOTHING",
    names_indexes: false,
    own_ticket_columns: ticket::own_columns,
};

pub struct Step {
    pub statement: Statement<'static>,
    /// Whether the Change fails unless the statement finds or writes a row.
    pub is_guard: bool,
}

pub fn plan(writes: &[Write]) -> StoreResult<Vec<Step>> {
    let mut steps = Vec::from_iter(locks::take(writes).map(|statement| Step { statement, is_guard: false }));
    // Many Changes want the rows of these sums, and no other write reads them, so they are locked last.
    let mut writes: Vec<_> = writes.iter().collect();
    writes.sort_by_key(|write| match write {
        Write::Count { .. } | Write::ResetTallies(_) => 1,
        Write::AddDailySpend { .. } => 2,
        Write::AddSpending(_) => 3,
        _ => 0,
    });
    for write in writes {
        for shared in concierge_sql::statements(write, &DIALECT)? {
            let parameters: Vec<&dyn Bind> = shared.parameters.iter().map(|parameter| parameter as _).collect();
            steps.push(Step { statement: Statement::new(shared.sql, &parameters), is_guard: shared.is_guard });
        }
    }
    Ok(steps)
}
