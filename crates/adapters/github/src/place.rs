//! Where an issue or a pull request is.

use std::collections::HashSet;
use std::fmt;
use std::sync::LazyLock;

use concierge_ports::records::address::REPOSITORY;
use regex::Regex;
use reqwest::Url;
use serde_json::Value;

use crate::config::Config;
use crate::names::is_repository;

pub const ISSUE: &str = "Issue";
pub const PULL_REQUEST: &str = "PullRequest";

#[expect(clippy::expect_used, reason = "the pattern is fixed")]
static LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)https?://[\w.:\[\]-]+/([\w.-]+/[\w.-]+)/(?:issues|pulls?)/(\d+)\b").expect("a valid pattern")
});

/// An issue or a pull request. Its repository is safe to put in a path, and it prints as its Thread's key,
/// `owner/name#number`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    repository: String,
    number: u64,
}

impl Place {
    pub fn new(repository: &str, number: u64) -> Option<Self> {
        (is_repository(repository) && number > 0).then(|| Self { repository: repository.to_owned(), number })
    }

    pub fn of_thread(thread: &str) -> Option<Self> {
        let (repository, number) = thread.split_once('#')?;
        Self::new(repository, number.parse().ok()?)
    }

    pub fn of_address(address: &Value) -> Option<Self> {
        Self::new(address[REPOSITORY].as_str()?, address["number"].as_u64()?)
    }

    pub fn of_page(html_url: &str) -> Option<Self> {
        let link = LINK.captures(html_url)?;
        Self::new(&link[1], link[2].parse().ok()?)
    }

    pub fn repository(&self) -> &str {
        &self.repository
    }

    pub fn number(&self) -> u64 {
        self.number
    }

    /// Its path in the API, followed by `rest`. Pull requests are issues too.
    pub fn as_issue(&self, rest: &str) -> String {
        format!("repos/{}/issues/{}{rest}", self.repository, self.number)
    }

    pub fn as_pull(&self, rest: &str) -> String {
        format!("repos/{}/pulls/{}{rest}", self.repository, self.number)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}#{}", self.repository, self.number)
    }
}

/// The keys of the Threads in scope to which the text links, each once.
pub fn linked_in(config: &Config, text: &str) -> Vec<String> {
    let mut seen = HashSet::new();
    LINK.find_iter(text)
        .filter(|link| Url::parse(link.as_str()).is_ok_and(|page| is_site_of(&config.api_base, &page)))
        .filter_map(|link| Place::of_page(link.as_str()))
        .filter_map(|place| Some(format!("{}#{}", config.watched(&place.repository)?, place.number)))
        .filter(|thread| seen.insert(thread.to_ascii_lowercase()))
        .collect()
}

/// Enterprise Server has its API under a path of its site. The others have it on a host that begins with `api.`.
fn is_site_of(api_base: &Url, page: &Url) -> bool {
    let (api_host, page_host) = (api_base.host_str().unwrap_or_default(), page.host_str().unwrap_or_default());
    let site = api_host.strip_prefix("api.").filter(|_| api_base.path() == "/").unwrap_or(api_host);
    page.port() == api_base.port() && (page_host == site || page_host.strip_prefix("www.") == Some(site))
}
