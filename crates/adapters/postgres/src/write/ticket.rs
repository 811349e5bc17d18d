//! The columns of a Ticket's row that only this store has.

use concierge_ports::records::ticket::{Ticket, TicketState};
use concierge_sql::{Cell, Column, Role, Value};

pub fn own_columns(ticket: &Ticket) -> Vec<Column<'_>> {
    let column = |name, text| Column { name, role: Role::Changing, value: Value::Text(text) };
    vec![
        column("project", ticket.state.checkout.as_ref().map(|checkout| checkout.project.as_str().into())),
        column("summary", ticket.last_report.as_deref().and_then(summary).map(Into::into)),
    ]
}

/// The summary in a `last_report`.
fn summary(report: &str) -> Option<String> {
    Some(serde_json::from_str::<serde_json::Value>(report).ok()?["summary"].as_str()?.into())
}

/// The same columns for a row that is copied from SQLite.
pub fn derived(row: &[(&str, Cell)]) -> [(&'static str, Cell); 2] {
    let text = |name| {
        row.iter().find_map(|(column, cell)| match cell {
            Cell::Text(text) if *column == name => Some(text.as_str()),
            _ => None,
        })
    };
    let project =
        text("state").and_then(|state| Some(serde_json::from_str::<TicketState>(state).ok()?.checkout?.project));
    let summary = text("last_report").and_then(summary);
    [("project", project), ("summary", summary)].map(|(column, text)| (column, text.map_or(Cell::Null, Cell::Text)))
}
