//! What the SQLite store and the PostgreSQL store share: the mapping of records to rows, and the statements that write
//! them. Both have the same tables and columns. Each keeps its own queries, which depend on its indexes.

mod encoding;
mod format;
mod history;
mod life;
mod mapping;
pub mod pruning;
mod record;
mod row;
pub mod search;
mod statement;
mod value;
mod writes;

pub use format::NewerFormat;
pub use history::{Page, RowCounts, TABLES, tables};
pub use mapping::installation::{NEXT_SCHEDULE, SPENDING_SUMS};
pub use record::{Column, Record, Role, ToRow};
pub use row::{Cell, FromRow, Row};
pub use statement::{Parameter, Statement};
pub use value::{ToValue, Value};
pub use writes::{Dialect, last_with_prefix, statements};
