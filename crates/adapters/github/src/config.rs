//! An instance's settings, from the command line and from its stored row.

use std::ops::RangeInclusive;
use std::time::Duration;

use concierge_ports::outbound::source_kind::{Flag, Flags, KindConfig};
use concierge_ports::records::source::Source;
use concierge_ports::why::{self, Why};
use reqwest::Url;
use serde_json::{Map, Value, json};

use crate::names::{is_name, is_repository};

pub const FLAGS: &[Flag] = &[
    Flag { name: "account", help: "The login that the token belongs to, or the name of the App", repeatable: false },
    Flag { name: "repo", help: "An owner/name to watch; with none, any repository", repeatable: true },
    Flag { name: "reason", help: "A notification reason to read, such as mention", repeatable: true },
    Flag { name: "poll-seconds", help: "Seconds between polls, 15 to 3600 [default: 60]", repeatable: false },
    Flag { name: "app-id", help: "Act as this GitHub App, whose private key is the token", repeatable: false },
    Flag { name: "api-base", help: "For Enterprise Server: https://HOST/api/v3", repeatable: false },
];

pub const DEFAULT_POLL_SECONDS: u64 = 60;
const POLL_SECONDS: RangeInclusive<u64> = 15..=3600;
const DEFAULT_TIMEOUT_MS: u64 = 15_000;
const TIMEOUT_MS: RangeInclusive<u64> = 1000..=600_000;
const DEFAULT_API_BASE: &str = "https://api.github.com";
const DEFAULT_REASONS: [&str; 6] = ["mention", "review_requested", "assign", "comment", "subscribed", "state_change"];
const OTHER_REASONS: [&str; 9] = [
    "author",
    "manual",
    "team_mention",
    "ci_activity",
    "approval_requested",
    "invitation",
    "member_feature_requested",
    "security_alert",
    "security_advisory_credit",
];

pub struct Config {
    pub account: String,
    /// The repositories to watch. An empty list means all of them.
    pub repositories: Vec<String>,
    pub app_id: Option<String>,
    reasons: Vec<String>,
    pub poll_interval: Duration,
    pub timeout: Duration,
    /// The API's base URL. Its path ends in a slash.
    pub api_base: Url,
}

impl Config {
    pub fn of(source: &Source) -> Result<Self, Why> {
        Self::read(&source.config).map_err(why::github_config_wrong)
    }

    fn read(stored: &Value) -> Result<Self, Why> {
        let mut repositories = strings(stored, "repositories")?;
        repositories.retain(|name| is_repository(name));
        // An empty list means all repositories, so a list with no valid entry must not be read as empty.
        if repositories.is_empty() && stored["repositories"].get(0).is_some() {
            return Err(why::github_repositories_wrong());
        }
        let reasons = strings(stored, "reasons")?;
        let number = |key: &str, default, range: RangeInclusive<u64>| {
            stored[key].as_f64().map_or(default, |value| value as u64).clamp(*range.start(), *range.end())
        };
        Ok(Self {
            account: account("account", stored["account"].as_str())?,
            repositories,
            app_id: stored["appId"].as_str().map(Into::into),
            reasons: if reasons.is_empty() { DEFAULT_REASONS.map(String::from).into() } else { reasons },
            poll_interval: Duration::from_secs(number("pollSeconds", DEFAULT_POLL_SECONDS, POLL_SECONDS)),
            timeout: Duration::from_millis(number("sendTimeoutMs", DEFAULT_TIMEOUT_MS, TIMEOUT_MS)),
            api_base: api_base("apiBase", stored["apiBase"].as_str().filter(|base| !base.trim().is_empty()))?,
        })
    }

    /// The repository's name as the config spells it, so that one Thread has one key. Unset if it is not watched.
    pub fn watched<'a>(&'a self, repository: &'a str) -> Option<&'a str> {
        if self.repositories.is_empty() {
            return is_repository(repository).then_some(repository);
        }
        self.repositories.iter().map(String::as_str).find(|listed| listed.eq_ignore_ascii_case(repository))
    }

    pub fn lists_reason(&self, reason: &str) -> bool {
        self.reasons.iter().any(|listed| listed.eq_ignore_ascii_case(reason))
    }

    pub fn is_us(&self, login: &str) -> bool {
        // A person can have the same name as an App, so an App is recognised only with its suffix.
        let name = if self.app_id.is_some() { login.strip_suffix("[bot]") } else { Some(login) };
        name.is_some_and(|name| self.account.eq_ignore_ascii_case(name))
    }
}

pub fn from_flags(flags: &Flags) -> Result<KindConfig, String> {
    let account = account("--account", flags.one("account")).map_err(|why| why.english())?;
    let repositories: Vec<_> = flags.all("repo").iter().map(|name| name.trim().trim_end_matches(".git")).collect();
    if let Some(wrong) = repositories.iter().position(|name| !is_repository(name)) {
        // The value is left out, because a clone URL may hold a token.
        return Err(format!("--repo must be owner/name, such as acme/widgets, and number {} is not", wrong + 1));
    }
    let mut reasons: Vec<_> = flags.all("reason").iter().map(|reason| reason.trim().to_ascii_lowercase()).collect();
    let known = [DEFAULT_REASONS.as_slice(), &OTHER_REASONS].concat();
    if let Some(wrong) = reasons.iter().find(|reason| !known.contains(&reason.as_str())) {
        return Err(format!("--reason must be one of {}, not {wrong:?}", known.join(", ")));
    }
    if reasons.is_empty() {
        reasons = DEFAULT_REASONS.map(String::from).into();
    }
    let poll_seconds = flags.one("poll-seconds").map_or(Some(DEFAULT_POLL_SECONDS), |text| text.parse().ok());
    let poll_seconds = poll_seconds.filter(|seconds| POLL_SECONDS.contains(seconds));
    let base = api_base("--api-base", flags.one("api-base")).map_err(|why| why.english())?;
    let config = [
        ("account", json!(account)),
        ("repositories", json!(repositories)),
        ("reasons", json!(reasons)),
        ("pollSeconds", json!(poll_seconds.ok_or("--poll-seconds must be a whole number from 15 to 3600")?)),
        ("apiBase", json!(base.as_str().trim_end_matches('/'))),
        ("sendTimeoutMs", json!(DEFAULT_TIMEOUT_MS)),
    ];
    let mut config = Map::from_iter(config.map(|(key, value)| (key.to_owned(), value)));
    if let Some(id) = flags.one("app-id") {
        let owner = |name: &&str| name.split('/').next().map(str::to_ascii_lowercase);
        if repositories.is_empty() || repositories.iter().any(|name| owner(name) != owner(&repositories[0])) {
            return Err("--app-id needs --repo, and all of one owner. Add another Source for another owner".into());
        }
        config.insert("appId".into(), id.into());
    }
    Ok(KindConfig { config, bot_id: account })
}

fn strings(stored: &Value, key: &str) -> Result<Vec<String>, Why> {
    match &stored[key] {
        Value::Null => Ok(Vec::new()),
        Value::Array(items) => Ok(items.iter().filter_map(Value::as_str).map(|item| item.trim().to_owned()).collect()),
        _ => Err(why::must_be(key, why::expected_list())),
    }
}

fn account(name: &str, value: Option<&str>) -> Result<String, Why> {
    let login =
        value.ok_or_else(|| why::value_required(name))?.trim().trim_start_matches('@').trim_end_matches("[bot]");
    if is_name(login) { Ok(login.to_owned()) } else { Err(why::must_be(name, why::expected_github_login())) }
}

fn api_base(name: &str, value: Option<&str>) -> Result<Url, Why> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && [url.password(), url.query(), url.fragment()] == [None; 3]
    };
    let url = Url::parse(&format!("{}/", value.unwrap_or(DEFAULT_API_BASE).trim().trim_end_matches('/')));
    url.ok().filter(is_plain).ok_or_else(|| why::must_be(name, why::expected_api_base()))
}
