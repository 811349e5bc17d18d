//! A webhook Source's config, and the flags that make it.

use std::collections::BTreeMap;
use std::time::Duration;

use concierge_ports::outbound::source_kind::{Flag, Flags, KindConfig, Scope};
use concierge_ports::records::source::Source;
use concierge_ports::text::exceeds;
use concierge_ports::why::{self, Why};
use reqwest::Url;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::map::Map;

pub const SEND_TIMEOUT: Duration = Duration::from_secs(10);
const RATE: u32 = 6_000;
const MACHINE_TICKETS_PER_HOUR: u32 = 10;
const TASK_CHARS: usize = 20_000;
const BOT: &str = "concierge";

pub const FLAGS: &[Flag] = &[
    Flag {
        name: "endpoint",
        help: "The path to which events are posted, such as /concierge/webhook/ops",
        repeatable: false,
    },
    Flag {
        name: "reply",
        help: "The URL to which replies are posted. Without it, you are told instead",
        repeatable: false,
    },
    Flag { name: "format", help: "The sender: alertmanager, grafana, sentry, gitlab or github", repeatable: false },
    Flag { name: "map", help: "A JSON file that describes the body of any other sender", repeatable: false },
    Flag { name: "task", help: "What to do with each event, which is then only data for that", repeatable: false },
    Flag {
        name: "tickets-per-hour",
        help: "The most that start, while the rest wait; or 0 for no limit [default: 10 for a machine's events, else 0]",
        repeatable: false,
    },
    Flag { name: "listen", help: "A conversation, as NAME=all or NAME=mentions", repeatable: true },
    Flag {
        name: "bot",
        help: "Our own name there, for mentions and for our own replies [default: concierge]",
        repeatable: false,
    },
    Flag { name: "rate", help: "The most requests a minute, or 0 for no limit [default: 6000]", repeatable: false },
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Config {
    endpoint: String,
    pub reply_url: Option<String>,
    /// The name of a format, or a map.
    map: Option<Value>,
    bot_id: Option<String>,
    #[serde(default)]
    conversations: BTreeMap<String, String>,
    send_timeout_ms: Option<u64>,
    rate: Option<u32>,
}

impl Config {
    pub fn of(source: &Source) -> Result<Self, Why> {
        Self::deserialize(&source.config).map_err(|_| why::source_config_damaged())
    }

    pub fn check(&self) -> Result<(), Why> {
        if !self.endpoint.starts_with('/') {
            return Err(why::webhook_endpoint_relative());
        }
        // This runs for each request, and the built-in formats are known to be right.
        let own_map = self.map()?.filter(|_| self.map.as_ref().is_some_and(Value::is_object));
        own_map.map_or(Ok(()), |map| map.check_stored())
    }

    pub fn map(&self) -> Result<Option<Map>, Why> {
        self.map.as_ref().map(Map::of).transpose().map_err(why::map_unreadable)
    }

    /// Which messages of a conversation count. A Source with a map takes all conversations unless `--listen` names
    /// some.
    pub fn scope(&self, conversation: &str) -> Option<Scope> {
        if let Some(map) = self.map().ok()?.filter(|_| self.conversations.is_empty()) {
            return Some(if map.needs_addressing() { Scope::Mentions } else { Scope::All });
        }
        match self.conversations.get(conversation)?.as_str() {
            "all" => Some(Scope::All),
            "mentions" => Some(Scope::Mentions),
            _ => None,
        }
    }

    pub fn bot(&self) -> &str {
        self.bot_id.as_deref().unwrap_or(BOT)
    }

    pub fn rate(&self) -> u32 {
        self.rate.unwrap_or(RATE)
    }

    pub fn send_timeout(&self) -> Duration {
        self.send_timeout_ms.map_or(SEND_TIMEOUT, |millis| Duration::from_millis(millis.max(1000)))
    }
}

/// The value of `--format` or `--map` as it is stored, and the map that it stands for.
pub fn map_of(flags: &Flags) -> Result<Option<(Value, Map)>, String> {
    let (flag, stored) = match (flags.one("format"), flags.all("map").first()) {
        (None, None) => return Ok(None),
        (Some(name), None) => ("--format", name.to_lowercase().into()),
        (None, Some(text)) => (
            "--map",
            Value::Object(serde_json::from_str(text).map_err(|error| format!("--map is no JSON object: {error}"))?),
        ),
        (Some(_), Some(_)) => return Err("give either --format or --map".into()),
    };
    let map =
        Map::of(&stored).and_then(|map| map.check().map(|()| map)).map_err(|why| why::labelled(flag, why).english())?;
    Ok(Some((stored, map)))
}

pub fn from_flags(flags: &Flags) -> Result<KindConfig, String> {
    let endpoint = endpoint(flags.one("endpoint").ok_or("--endpoint is required")?)?;
    let reply_url = flags.one("reply").map(reply_url).transpose()?;
    let (stored_map, map) = map_of(flags)?.unzip();
    let task = flags.one("task").or(map.as_ref().and_then(Map::task));
    if task.is_some_and(|task| exceeds(task, TASK_CHARS)) {
        return Err(format!("--task may have {TASK_CHARS} characters"));
    }
    let hourly = flags.one("tickets-per-hour").map(str::parse).transpose();
    let hourly = hourly.map_err(|_| "--tickets-per-hour must be a whole number")?;
    let hourly = hourly.or(map.as_ref().and_then(Map::machine).map(|_| MACHINE_TICKETS_PER_HOUR));
    let rate = flags.one("rate").map_or(Ok(RATE), str::parse);
    let rate = rate.map_err(|_| "--rate must be a whole number of requests a minute, or 0")?;
    let mut conversations = serde_json::Map::new();
    for written in flags.all("listen") {
        let pair = written.rsplit_once('=').map(|(name, mode)| (name.trim(), mode.trim().to_lowercase()));
        let pair = pair.filter(|(name, mode)| !name.is_empty() && ["all", "mentions"].contains(&mode.as_str()));
        let (name, mode) = pair.ok_or("--listen must be name=all or name=mentions")?;
        conversations.insert(name.into(), mode.into());
    }
    let bot_id = flags.one("bot").unwrap_or(BOT).to_owned();
    let config = [
        ("endpoint", json!(endpoint)),
        ("replyUrl", json!(reply_url)),
        ("botId", json!(bot_id)),
        ("conversations", conversations.into()),
        ("sendTimeoutMs", json!(SEND_TIMEOUT.as_secs() * 1000)),
        ("rate", json!(rate)),
        ("map", json!(stored_map)),
        ("task", json!(task)),
        ("ticketsPerHour", json!(hourly)),
    ];
    let given = config.into_iter().filter(|(_, value)| !value.is_null());
    Ok(KindConfig { config: given.map(|(key, value)| (key.into(), value)).collect(), bot_id })
}

/// Undoes what Git Bash and Cygwin make of an argument that starts with a slash.
fn endpoint(written: &str) -> Result<String, String> {
    let path = written.replace('\\', "/");
    let mut segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let is_letter = |segment: &str| segment.len() == 1 && segment.chars().all(|letter| letter.is_ascii_alphabetic());
    let prefix = match segments.as_slice() {
        [drive, ..] if drive.strip_suffix(':').is_some_and(is_letter) => {
            segments.windows(2).position(|pair| pair == ["Program Files", "Git"]).map_or(1, |at| at + 2)
        }
        ["cygdrive", drive, _, ..] if is_letter(drive) => 2,
        [drive, _, ..] if is_letter(drive) && path.starts_with('/') => 1,
        _ => 0,
    };
    segments.drain(..prefix);
    let is_plain = |segment: &&str| {
        !segment.chars().all(|letter| letter == '.')
            && segment.chars().all(|letter| letter.is_ascii_alphanumeric() || "._~-".contains(letter))
    };
    if !segments.iter().all(is_plain) || path.len() > 500 {
        return Err(
            "endpoint must be an absolute path of up to 500 ASCII letters, digits and ._~-, such as /concierge/webhook/ops"
                .into(),
        );
    }
    Ok(format!("/{}", segments.join("/")))
}

fn reply_url(written: &str) -> Result<String, String> {
    let url = Url::parse(written).map_err(|error| format!("--reply is not a URL: {error}"))?;
    if !["http", "https"].contains(&url.scheme()) {
        return Err("replyUrl must be http(s)".into());
    }
    if url.password().is_some() || !url.username().is_empty() {
        return Err(
            "--reply is stored, so it must hold no user or password. Use a whsec_ token to have replies signed".into(),
        );
    }
    Ok(url.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endpoint_is_repaired_or_refused() {
        for written in [
            "/hook/ops",
            "hook/ops/",
            "/c/hook/ops",
            "C:\\hook\\ops",
            "C:/Program Files/Git/hook/ops",
            "/cygdrive/d/hook/ops",
        ] {
            assert_eq!(endpoint(written).as_deref(), Ok("/hook/ops"), "{written}");
        }
        for written in ["http://host/hook", "/hook/../api", "/hook?x", "/a b"] {
            assert!(endpoint(written).is_err(), "{written}");
        }
    }
}
