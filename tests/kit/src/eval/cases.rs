//! The labelled cases. A model wrote them, and their labels.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// The operator's time zone. It has no summer time, and a model would not guess it.
pub const ZONE: &str = "America/Sao_Paulo";

/// One turn of a new Router.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RouterCase {
    pub id: String,
    /// The Ticket of the scene whose notice comes first. With no `say`, the turn on that notice is the one scored.
    pub heard: Option<String>,
    pub say: Option<String>,
    /// Whether a picture is attached to what is said.
    #[serde(default)]
    pub picture: bool,
    /// The right calls, in any order. Any other that changes something is wrong.
    #[serde(default)]
    pub calls: Vec<Call>,
    /// Patterns that the answer must hold.
    #[serde(default)]
    pub mentions: Vec<String>,
}

/// In a label, each argument is a pattern: a text that it must hold, with `|` between choices, `*` for any text,
/// or null if it must be left out. `{name}` stands for the id of that Ticket of the scene, and `{zone}`, `{today}` and
/// `{tomorrow}` are the operator's.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub tool: String,
    #[serde(default)]
    pub args: Map<String, Value>,
    /// For a call that was made: whether it failed, or was a search that found nothing.
    #[serde(default)]
    pub is_fruitless: bool,
}

/// A message that does not name us, under the built-in policy.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AssessorCase {
    pub id: String,
    pub text: String,
    pub verdict: String,
}

impl AssessorCase {
    /// The id of its event and its conversation. The assessor reads those, and `id` names the right verdict.
    pub fn neutral_id(&self) -> String {
        format!("m{:020}", BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.text))
    }
}

#[derive(Clone, Debug)]
pub struct Cases {
    pub router: Vec<RouterCase>,
    pub assessor: Vec<AssessorCase>,
}

impl Cases {
    /// Those whose id holds one of `parts`, or all if there is none. `tickets` are the scene's names, each with its id.
    pub fn load(parts: &[String], tickets: &[(&str, String)]) -> Result<Self> {
        let named = |text: String, (name, id): &(&str, String)| text.replace(&format!("{{{name}}}"), id);
        let today = jiff::Timestamp::now().in_tz(ZONE)?.date();
        let time =
            [("zone", ZONE.to_owned()), ("today", today.to_string()), ("tomorrow", today.tomorrow()?.to_string())];
        let mut cases = Self {
            router: lines(&tickets.iter().chain(&time).fold(include_str!("router.jsonl").into(), named))?,
            assessor: lines(include_str!("assessor.jsonl"))?,
        };
        let is_wanted = |id: &str| parts.is_empty() || parts.iter().any(|part| id.contains(part));
        cases.router.retain(|case| is_wanted(&case.id));
        cases.assessor.retain(|case| is_wanted(&case.id));
        Ok(cases)
    }
}

fn lines<T: DeserializeOwned>(text: &str) -> Result<Vec<T>> {
    text.lines().map(|line| serde_json::from_str(line).with_context(|| format!("in the case {line}"))).collect()
}
