//! A Slack Source's config, and the flags that make it.

use std::collections::BTreeMap;

use concierge_ports::outbound::source_kind::{Flag, Flags, KindConfig, Scope};
use concierge_ports::records::source::{SecretPlace, Source};
use concierge_ports::why::{self, Why};
use serde::{Deserialize, Serialize};
use url::Url;

pub const APP_TOKEN: &str = "app-token";
const API_BASE: &str = "https://slack.com/api";

pub const FLAGS: &[Flag] = &[
    Flag {
        name: "app-token-file",
        help: "A file that holds the app-level token, which begins with xapp-",
        repeatable: false,
    },
    Flag { name: "app-token-env", help: "A variable that holds it instead", repeatable: false },
    Flag {
        name: "channel",
        help: "A channel's id, or ID=all to hear more than mentions [default: all that the app is in]",
        repeatable: true,
    },
    Flag { name: "api-base", help: "For GovSlack, https://slack-gov.com/api", repeatable: false },
];

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Config {
    /// Where the app-level token is kept. The token itself is never stored.
    pub app_token_at: SecretPlace,
    pub api_base: String,
    channels: BTreeMap<String, ListenMode>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
enum ListenMode {
    All,
    Mentions,
}

pub fn is_direct(channel: &str) -> bool {
    channel.starts_with('D')
}

pub fn is_id(written: &str) -> bool {
    written.len() > 1 && written.bytes().all(|letter| letter.is_ascii_uppercase() || letter.is_ascii_digit())
}

impl Config {
    pub fn of(source: &Source) -> Result<Self, Why> {
        Self::deserialize(&source.config).map_err(|_| why::source_config_damaged())
    }

    pub fn lists(&self, channel: &str) -> bool {
        self.channels.contains_key(channel)
    }

    pub fn scope(&self, channel: &str) -> Option<Scope> {
        match self.channels.get(channel) {
            _ if is_direct(channel) => Some(Scope::All),
            Some(ListenMode::All) => Some(Scope::All),
            Some(ListenMode::Mentions) => Some(Scope::Mentions),
            None => self.channels.is_empty().then_some(Scope::Mentions),
        }
    }
}

pub fn from_flags(flags: &Flags) -> Result<KindConfig, String> {
    let api_base = flags.one("api-base").unwrap_or(API_BASE).trim_end_matches('/');
    let is_plain =
        |url: Url| ["http", "https"].contains(&url.scheme()) && url.username().is_empty() && url.query().is_none();
    if !Url::parse(api_base).is_ok_and(is_plain) {
        return Err("--api-base must be an http(s) URL with no user and no query".into());
    }
    let channel = |written: &String| match written.trim().split_once('=').unwrap_or((written.trim(), "mentions")) {
        (id, mode) if is_id(id) && mode.eq_ignore_ascii_case("all") => Ok((id.into(), ListenMode::All)),
        (id, mode) if is_id(id) && mode.eq_ignore_ascii_case("mentions") => Ok((id.into(), ListenMode::Mentions)),
        _ => Err(
            "--channel must be an id such as C0123ABCD, or ID=all. The id is at the bottom of the channel's details",
        ),
    };
    let channels = flags.all("channel").iter().map(channel).collect::<Result<_, _>>()?;
    let config = Config { app_token_at: flags.secret(APP_TOKEN)?, api_base: api_base.into(), channels };
    Ok(KindConfig { config: serde_json::json!(config).as_object().cloned().unwrap_or_default(), bot_id: "app".into() })
}
