//! Declaring a record's columns once, for selecting, reading, inserting and updating.

use concierge_ports::store::error::StoreResult;

use crate::row::FromRow;
use crate::value::Value;

/// A record with a table of its own.
pub trait Record: FromRow {
    const TABLE: &str;
    /// The list for `SELECT`, in the order in which the columns are read.
    const COLUMNS: &str;
}

/// A record that can be written to its table.
pub trait ToRow: Record {
    /// Every record of a type has the same columns in the same order, so a store prepares each statement once.
    fn cells(&self) -> StoreResult<Vec<Column<'_>>>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column<'a> {
    pub name: &'static str,
    pub role: Role,
    pub value: Value<'a>,
}

/// How an insert and an update treat a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An update finds the row by this column.
    Key,
    /// An update writes this column, and happens only if the stored value is one lower.
    Revision,
    /// Only an insert writes this column.
    Fixed,
    /// Both write this column.
    Changing,
    /// Neither writes this column, because it has a statement of its own.
    Separate,
}

/// Implements [`Record`], [`FromRow`] and [`ToRow`] from one list of columns.
///
/// Each line begins with the column's [`Role`], and may name its [`Encoding`](crate::encoding::Encoding) after `as`.
///
/// - `fields` has the fields that are one column each. The column has the field's name, or the name after `in`.
/// - `computed` has columns that are written from an expression, and read into a variable of the column's name.
/// - `read_into` builds the remaining fields from those variables. It may also borrow from `fields`, and use `?`.
///   A line such as `a, b = …;` builds several fields from a tuple.
/// - `write_only` has columns that are written from an expression and never read, such as a copy for an index.
macro_rules! record {
    (
        $this:ident: $record:ident in $table:literal;
        fields { $($role:ident $field:ident $(in $column:literal)? $(as $encoding:ty)?,)* }
        $(
            computed { $($c_role:ident $c_name:ident: $c_type:ty $(as $c_encoding:ty)? = $c_value:expr,)* }
            read_into { $($($built:ident),+ = $build:expr;)* }
        )?
        $(write_only { $($w_role:ident $w_name:ident $(as $w_encoding:ty)? = $w_value:expr,)* })?
    ) => {
        const _: () = {
            use concierge_ports::store::error::StoreResult;
            use $crate::encoding::Encoding;
            use $crate::record::{Column, Record, Role, ToRow};
            use $crate::row::{FromRow, Row};

            impl Record for $record {
                const TABLE: &str = $table;
                const COLUMNS: &str = concat!(
                    $(", ", record!(@name $field $($column)?),)*
                    $($(", ", stringify!($c_name),)*)?
                ).split_at(", ".len()).1;
            }

            impl FromRow for $record {
                fn from_row(row: &mut Row) -> StoreResult<Self> {
                    $(let $field = <record!(@encoding $($encoding)?)>::read(row)?;)*
                    $($(let $c_name: $c_type = <record!(@encoding $($c_encoding)?)>::read(row)?;)*)?
                    $($(
                        #[allow(unused_parens, reason = "a line may build only one field")]
                        let ($($built),+) = $build;
                    )*)?
                    Ok(Self { $($($($built,)+)*)? $($field,)* })
                }
            }

            impl ToRow for $record {
                fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
                    let $this = self;
                    Ok(vec![
                        $(Column {
                            name: record!(@name $field $($column)?),
                            role: Role::$role,
                            value: <record!(@encoding $($encoding)?)>::write(&$this.$field)?,
                        },)*
                        $($(record!(@computed $c_role $c_name, $c_value $(, $c_encoding)?),)*)?
                        $($(record!(@computed $w_role $w_name, $w_value $(, $w_encoding)?),)*)?
                    ])
                }
            }
        };
    };
    (@computed $role:ident $name:ident, $value:expr $(, $encoding:ty)?) => {
        Column {
            name: stringify!($name),
            role: Role::$role,
            value: <record!(@encoding $($encoding)?)>::write(&$value)?.into_owned(),
        }
    };
    (@name $field:ident) => { stringify!($field) };
    (@name $field:ident $column:literal) => { $column };
    (@encoding) => { $crate::encoding::Plain };
    (@encoding $encoding:ty) => { $encoding };
}
pub(crate) use record;
