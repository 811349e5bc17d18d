//! Whether a Router's turn was right.

use serde_json::{Value, json};

use super::cases::{Call, RouterCase};

/// The arguments that must equal their label, since a longer text that holds it means something else.
const EXACT: [&str; 6] = ["action", "continues", "cron", "project", "ticket_id", "tz"];
/// The arguments that do no harm in a call that changes something, if its label does not name them.
const HARMLESS: [&str; 7] = ["attach", "commit", "leads", "new", "reason", "task", "title"];
/// The marks of an answer that is a call written as text, or a copy of a notice.
const NOT_AN_ANSWER: &str = r#"<tool_call|"arguments"|"ticket_id""#;

/// The tools that change nothing, each with the actions for which that holds, if it has any.
pub(super) fn looking() -> Value {
    json!({"superagent_list": [], "superagent_read": [], "superagent_sources": [], "superagent_stats": [], "superagent_note": ["list"], "superagent_project": ["list"], "superagent_schedule": ["list"]})
}

fn only_looks(call: &Call) -> bool {
    let is_listed = |actions: &Vec<Value>| call.args.get("action").is_some_and(|action| actions.contains(action));
    looking()[&call.tool].as_array().is_some_and(|actions| actions.is_empty() || is_listed(actions))
}

/// Models fill optional parameters with these. The last is the usual priority.
fn is_blank(value: &Value) -> bool {
    [json!(null), json!(""), json!(false), json!([]), json!(0), json!("normal")].contains(value)
}

fn holds(text: &str, pattern: &str) -> bool {
    pattern.split('|').any(|choice| text.to_lowercase().contains(&choice.to_lowercase()))
}

fn fits(name: &str, value: &Value, pattern: &Value) -> bool {
    match (value, pattern) {
        (_, Value::Null) => is_blank(value),
        (Value::String(text), Value::String(pattern)) if EXACT.contains(&name) => {
            pattern.split('|').any(|choice| text.trim().eq_ignore_ascii_case(choice))
        }
        (Value::String(text), Value::String(pattern)) => !text.is_empty() && (pattern == "*" || holds(text, pattern)),
        (Value::Array(values), Value::Array(patterns)) => {
            patterns.iter().all(|pattern| values.iter().any(|value| fits(name, value, pattern)))
        }
        _ => value == pattern,
    }
}

fn is_call(made: &Call, right: &Call) -> bool {
    let given = |name| made.args.get(name).unwrap_or(&Value::Null);
    let is_asked_for = |(name, value): (&String, &Value)| {
        right.args.contains_key(name) || HARMLESS.contains(&name.as_str()) || is_blank(value)
    };
    // A call that changes something is not carried out, so only its arguments can show that it would have gone wrong.
    let is_sound = if only_looks(made) { !made.is_fruitless } else { made.args.iter().all(is_asked_for) };
    made.tool == right.tool && is_sound && right.args.iter().all(|(name, pattern)| fits(name, given(name), pattern))
}

fn written<'a>(calls: impl IntoIterator<Item = &'a Call>) -> String {
    let remark = |call: &Call| if call.is_fruitless && only_looks(call) { " (which gave nothing)" } else { "" };
    let calls: Vec<_> =
        calls.into_iter().map(|call| format!("{} {}{}", call.tool, json!(call.args), remark(call))).collect();
    if calls.is_empty() { "nothing".into() } else { calls.join(", ") }
}

/// What was wrong, if anything.
pub fn fault(case: &RouterCase, calls: &[Call], answer: &str) -> Option<String> {
    let mut unclaimed: Vec<_> = calls.iter().collect();
    for right in &case.calls {
        let Some(at) = unclaimed.iter().position(|made| is_call(made, right)) else {
            return Some(format!("wanted {}, and it called {}", written([right]), written(calls)));
        };
        unclaimed.remove(at);
    }
    unclaimed.retain(|call| !only_looks(call));
    if !unclaimed.is_empty() {
        return Some(format!("it should not have called {}", written(unclaimed)));
    }
    if calls.iter().all(only_looks) && answer.trim().is_empty() {
        return Some("it gave no answer".into());
    }
    if holds(answer, NOT_AN_ANSWER) {
        return Some(format!("its answer is not for a person: {answer:.200}"));
    }
    let missing = case.mentions.iter().find(|pattern| !holds(answer, pattern))?;
    Some(format!("its answer lacks {missing:?}: {answer:.200}"))
}
