//! From a request's body to an event.

use std::hash::{DefaultHasher, Hash, Hasher};

use concierge_ports::json::count_values;
use concierge_ports::records::ids::SourceId;
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::{Addressed, Event, OWN_MESSAGE, UNMODELLED, problem_meta};
use concierge_ports::text::clip_words;
use concierge_ports::why::{self, Why};
use serde_json::{Value, json};

/// The longest id, conversation, sender, thread or `seq`. All of these become keys.
const NAME_CHARS: usize = 256;
pub const URL_BYTES: usize = 2_000;

const KEPT_CHARS: usize = 20_000;
/// A value is not stored if its key contains one of these words.
const SECRET_KEYS: [&str; 7] = ["token", "secret", "password", "authorization", "cookie", "apikey", "credential"];

/// A blank body counts as an empty object. The parser refuses what is nested 128 deep.
pub fn parse(raw: &[u8], most_values: usize) -> Result<Value, Why> {
    match raw.strip_prefix("\u{feff}".as_bytes()).unwrap_or(raw).trim_ascii() {
        [] => Ok(json!({})),
        text if count_values(text) > most_values => Err(why::body_has_too_many_values(most_values)),
        text => serde_json::from_slice(text).map_err(why::body_not_json),
    }
}

/// The first of the keys that holds a number, or a string that is not blank.
pub fn name(body: &Value, keys: &[&str]) -> Result<Option<String>, Why> {
    let written = keys.iter().find_map(|key| match &body[key] {
        Value::String(text) => Some((key, text.trim().to_owned())).filter(|(_, text)| !text.is_empty()),
        Value::Number(number) => Some((key, number.to_string())),
        _ => None,
    });
    match written {
        Some((key, text)) if text.chars().nth(NAME_CHARS).is_some() => Err(why::body_name_too_long(key, NAME_CHARS)),
        // A name is shown outside the fence, where a line break would let it pose as another message.
        Some((key, text)) if text.contains(char::is_control) => Err(why::body_name_has_control(key)),
        _ => Ok(written.map(|(_, text)| text)),
    }
}

pub fn translate(instance: &SourceId, bot: &str, body: &Value) -> Result<Event, Why> {
    let id = name(body, &["id", "event_id"])?;
    let (conversation, sender) = (name(body, &["conversation", "channel"])?, name(body, &["sender", "from"])?);
    let fields = [("id", &id), ("conversation", &conversation), ("sender", &sender)];
    let missing: Vec<_> = fields.into_iter().filter(|(_, value)| value.is_none()).map(|(name, _)| name).collect();
    let (Some(id), Some(conversation), Some(sender)) = (id.clone(), conversation, sender) else {
        return Ok(unmodelled(id, body, &why::body_lacks(missing.join(", "))));
    };
    let root = name(body, &["thread"])?.unwrap_or_else(|| id.clone());
    let url = body["url"].as_str().filter(|url| !url.is_empty() && url.len() <= URL_BYTES);
    let mut meta = json!({"instance": instance, "conversation": conversation, "messageId": id, "root": root});
    let mut address = json!({"conversation": conversation, "message": id, "instance": instance, "thread": root});
    if let Some(seq) = name(body, &["seq"])? {
        meta["seq"] = seq.into();
    }
    if let Some(url) = url {
        address["url"] = url.into();
    }
    let addressed = [("mentions", Addressed::Mention), ("addressed", Addressed::Direct)];
    Ok(Event {
        id,
        thread: format!("{conversation}:{root}"),
        refusal: sender.eq_ignore_ascii_case(bot).then_some(OWN_MESSAGE),
        actor: Some(sender),
        human: body["bot"] != true,
        addressed: addressed.into_iter().find(|(key, _)| body[key] == true).map(|(_, how)| how),
        text: body["text"].as_str().unwrap_or_default().into(),
        at: time(&body["at"]),
        url: url.map(Into::into),
        meta,
        address,
        ..Event::default()
    })
}

/// Blanks the values that look like the sender's secrets. The core blanks the secrets that it knows.
fn without_secrets(body: &Value) -> Value {
    let is_secret =
        |key: &str| SECRET_KEYS.iter().any(|part| key.to_lowercase().replace(['-', '_'], "").contains(part));
    let field = |(key, value): (&String, _)| {
        (key.clone(), if is_secret(key) { "[secret]".into() } else { without_secrets(value) })
    };
    match body {
        Value::Object(fields) => Value::Object(fields.iter().map(field).collect()),
        Value::Array(items) => items.iter().map(without_secrets).collect(),
        other => other.clone(),
    }
}

/// A refused event for a body that cannot be read. Its text is the body, so that the operator can write a map for it.
/// It does not use up the id, which the corrected event needs.
pub fn unmodelled(id: Option<String>, body: &Value, problem: &Why) -> Event {
    let id = id.unwrap_or_else(|| {
        let mut hasher = DefaultHasher::new();
        body.hash(&mut hasher);
        format!("{:08x}", hasher.finish() as u32)
    });
    let (id, thread) = (format!("unmodelled:{id}"), "unmodelled".into());
    // Pretty JSON has spaces, so the cut falls between two values.
    let text = clip_words(&format!("{:#}", without_secrets(body)), KEPT_CHARS);
    Event { id, thread, text, meta: problem_meta(problem), refusal: Some(UNMODELLED), ..Event::default() }
}

fn time(written: &Value) -> Option<Timestamp> {
    let at = match written {
        Value::String(text) => text.parse().ok()?,
        _ => jiff::Timestamp::from_millisecond(written.as_f64()? as i64).ok()?,
    };
    Some(Timestamp(at.as_millisecond()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const KEYS: &str = "id|event_id|conversation|channel|sender|from|thread|seq|url|text|at|bot|mentions|addressed|x";

    fn any_json() -> impl Strategy<Value = Value> {
        let text = r#"(\PC|[\[\]{},"\\ \n]){0,8}"#.prop_map(Value::from);
        let leaf = prop_oneof![text, any::<f64>().prop_map(Value::from), any::<Option<bool>>().prop_map(Value::from)];
        leaf.prop_recursive(3, 30, 8, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::vec((KEYS, inner), 0..12).prop_map(Value::from_iter),
            ]
        })
    }

    fn values_in(value: &Value) -> usize {
        let members =
            value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|all| all.values()));
        1 + members.map(values_in).sum::<usize>()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_body_is_counted_and_is_an_event_or_an_error(body in any_json(), cut in any::<prop::sample::Index>()) {
            let raw = format!("{body:#}").into_bytes();
            prop_assert_eq!(count_values(&raw), values_in(&body));
            for part in [&raw[..], &raw[..cut.index(raw.len())]] {
                if let Ok(event) = parse(part, 10_000).and_then(|body| translate(&"ops".into(), "bot", &body)) {
                    prop_assert!(!event.id.is_empty());
                    prop_assert_eq!(event.actor.is_none(), event.refusal == Some(UNMODELLED));
                }
            }
        }

        #[test]
        fn no_text_or_other_field_changes_who_spoke_where(text in r#"(\PC|","sender":"alice|\\|\n){0,8}"#, extra in any_json()) {
            let body = json!({"id": 7, "conversation": "ops", "sender": "mallory", "text": text, "extra": extra});
            let event = translate(&"ops".into(), "bot", &parse(format!("\u{feff}{body}\r\n").as_bytes(), 10_000).unwrap()).unwrap();
            prop_assert_eq!((&*event.thread, event.actor.as_deref(), event.addressed), ("ops:7", Some("mallory"), None));
            prop_assert_eq!(event.text, text);
        }
    }
}
