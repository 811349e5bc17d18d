//! A row's own lock guards a write to it. These locks are for guards that read something else.

use std::collections::BTreeMap;

use concierge_ports::store::change::Write;

use crate::sql::Statement;

/// The name of the lock that a write needs, and whether it needs it exclusively.
fn needed_by(write: &Write) -> Option<(String, bool)> {
    Some(match write {
        Write::TakeSlot { host, .. } => (format!("slots of {host}"), true),
        Write::CheckInstallation(_) => ("standing".into(), false),
        Write::PutInstallation(_) => ("standing".into(), true),
        Write::CheckSource { id, .. } => (format!("source {id}"), false),
        Write::PutSource(source) => (format!("source {}", source.id), true),
        Write::RemoveSource { id, .. } => (format!("source {id}"), true),
        Write::QueueOutbound { unless_raised: Some(id), .. } => (format!("alert {id}"), true),
        _ => return None,
    })
}

/// The statement that takes all of a Change's locks, before its first write and in one order, so that they cannot
/// deadlock. Each later statement then sees what the last holder committed.
pub fn take(writes: &[Write]) -> Option<Statement<'static>> {
    let mut locks = BTreeMap::<_, bool>::new();
    for (name, is_exclusive) in writes.iter().filter_map(needed_by) {
        *locks.entry(name).or_default() |= is_exclusive;
    }
    let (names, modes): (Vec<String>, Vec<bool>) = locks.into_iter().unzip();
    let sql = "SELECT CASE WHEN is_exclusive THEN pg_advisory_xact_lock(hashtextextended(name, 0))
        ELSE pg_advisory_xact_lock_shared(hashtextextended(name, 0)) END FROM unnest($1, $2) lock (name, is_exclusive)";
    (!names.is_empty()).then(|| Statement::new(sql, &[&names, &modes]))
}
