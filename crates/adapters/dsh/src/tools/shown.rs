//! What a model reads of a tool's answer. It stays in the conversation, and is paid for again with every later call.
//!
//! It is the same JSON with parts left out, so no name changes. Programs get the whole value.

use serde_json::Value;

/// A cut applies to the value at a JSON pointer, if the answer has one there.
pub type Cuts = &'static [(&'static str, Cut)];

pub enum Cut {
    Without(&'static [&'static str]),
    /// Keeps only these keys, and only if they are not empty or zero. In a list, this applies to each item.
    Only(&'static [&'static str]),
    First(usize),
}

/// The cuts for keys that mean the same in every tool's answer. `superagent_read` gives the rest of a Ticket.
const EVERYWHERE: Cuts = &[
    ("", Cut::Without(&["request_id"])),
    ("/ticket", Cut::Only(&["id", "status", "holds", "heldBecause", "waitsFor", "resumesAt", "notBefore", "landing"])),
    ("/overview", Cut::Without(&["last_watchdog"])),
];

pub fn text(answer: &Value, own: Cuts) -> String {
    let mut shown = answer.clone();
    for (pointer, cut) in EVERYWHERE.iter().chain(own) {
        if let Some(part) = shown.pointer_mut(pointer) {
            cut.apply(part);
        }
    }
    shown.to_string()
}

impl Cut {
    fn apply(&self, part: &mut Value) {
        match (self, part) {
            (Self::First(count), Value::Array(items)) => items.truncate(*count),
            (_, Value::Array(items)) => items.iter_mut().for_each(|item| self.apply(item)),
            (Self::Without(keys), Value::Object(fields)) => fields.retain(|key, _| !keys.contains(&key.as_str())),
            (Self::Only(keys), Value::Object(fields)) => {
                fields.retain(|key, value| keys.contains(&key.as_str()) && is_filled(value));
            }
            _ => {}
        }
    }
}

fn is_filled(value: &Value) -> bool {
    !value.is_null() && *value != 0 && value.as_array().is_none_or(|items| !items.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_no_cut_names_is_shown_as_it_is() {
        let answer = json!({
            "ok": true, "cost": null, "found": [], "request_id": "ask-1",
            "ticket": {"id": "t-1", "intent": "Mow", "holds": [], "status": "queued"},
            "lines": [{"id": 1, "more": 2}, {"id": 0, "more": 2}, {"id": 3}],
        });
        assert_eq!(
            text(&answer, &[("/lines", Cut::First(2)), ("/lines", Cut::Only(&["id"])), ("/absent", Cut::First(0))]),
            r#"{"ok":true,"cost":null,"found":[],"ticket":{"id":"t-1","status":"queued"},"lines":[{"id":1},{}]}"#
        );
    }
}
