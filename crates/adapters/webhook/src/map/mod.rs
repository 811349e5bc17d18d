//! A map says where in a sender's own body the parts of an event are. The built-in formats are such maps.

mod mistakes;
mod render;

use concierge_ports::why::{self, Why};
use serde::Deserialize;
use serde_json::Value;

use crate::auth::Signature;

pub const FORMATS: [(&str, &str); 5] = [
    ("alertmanager", include_str!("formats/alertmanager.json")),
    ("grafana", include_str!("formats/grafana.json")),
    ("sentry", include_str!("formats/sentry.json")),
    ("gitlab", include_str!("formats/gitlab.json")),
    ("github", include_str!("formats/github.json")),
];

const BOT: &str = "webhook";
const TASK: &str = "Look into this event. Report what it means, and what you would do about it.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Map {
    /// How the sender proves the secret. Without it, the ways of our own format apply.
    pub signature: Option<Signature>,
    bot: Option<String>,
    task: Option<String>,

    // Expressions.
    each: Option<String>,
    when: Option<String>,
    is_bot: Option<String>,
    addressed: Option<String>,
    resolved: Option<String>,
    detailed: Option<String>,

    id: Template,
    text: Template,
    thread: Option<Template>,
    sender: Option<Template>,
    conversation: Option<Template>,
    repository: Option<Template>,
    title: Option<Template>,
    context: Option<Template>,
    url: Option<Template>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a template is a string, or a list of lines")]
enum Template {
    Line(String),
    Lines(Vec<String>),
}

impl Map {
    /// `stored` is the name of a format, or a map.
    pub fn of(stored: &Value) -> Result<Self, Why> {
        let Some(name) = stored.as_str() else { return Self::deserialize(stored).map_err(Why::quote) };
        let names = || why::map_format_unknown(FORMATS.map(|(name, _)| name).join(", "));
        let (_, text) = FORMATS.iter().find(|(known, _)| *known == name).ok_or_else(names)?;
        serde_json::from_str(text).map_err(Why::quote)
    }

    /// The name of the tool that sends the events, if no person does.
    pub fn machine(&self) -> Option<&str> {
        self.sender.is_none().then(|| self.bot.as_deref().unwrap_or(BOT))
    }

    /// The worker's task for a tool's event. The tool's own text is never taken for a request.
    pub fn task(&self) -> Option<&str> {
        self.task.as_deref().or(self.machine().map(|_| TASK))
    }

    /// Whether only the events that address us count.
    pub fn needs_addressing(&self) -> bool {
        self.addressed.is_some()
    }
}
