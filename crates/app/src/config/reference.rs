//! The tables of keys in docs/config.md.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::keys::{KEYS, Key};
use super::{Config, projects, read};

pub fn tables() -> String {
    let table = |keys: &[Key]| {
        let rows: String = keys.iter().map(row).collect();
        format!("## {}\n\n|Key| Default| Meaning|\n|-|-|-|\n{rows}\n", keys[0].entry.heading)
    };
    let tables: String = KEYS.chunk_by(|one, next| one.entry.heading == next.entry.heading).map(table).collect();
    let rows: Vec<_> = projects::KEYS.iter().map(|(name, meaning)| format!("|`{name}`| {meaning}|")).collect();
    format!("{tables}|Project key| Meaning|\n|-|-|\n{}", rows.join("\n"))
}

fn row(Key { name, entry, .. }: &Key) -> String {
    let default = match (entry.default)() {
        None => String::new(),
        Some(Value::String(text)) => format!(" `{text}`"),
        Some(value) => match value.as_i64().filter(|millis| name.ends_with("Ms") && *millis > 60_000) {
            Some(millis) => format!(" `{value}` ({:#})", SignedDuration::from_millis(millis)),
            None => format!(" `{value}`"),
        },
    };
    let least = entry.least.iter().find(|least| **least > 1);
    let least = least.map(|least| format!(" (minimum {least})")).unwrap_or_default();
    format!("|`{name}`|{default}|{}{least}|\n", entry.meaning)
}

#[test]
fn each_stated_default_is_the_real_one() {
    for key in KEYS {
        let reading = read(&json!({key.name: (key.entry.default)()}));
        assert_eq!((reading.config, reading.errors), (Config::default(), vec![]), "{}", key.name);
    }
}
