//! A GitHub on loopback that keeps state and behaves as documented.
//!
//! A test plays the people. It names an issue or a pull request by its key, `owner/name#number`, and a person by
//! login. A login that ends in `[bot]` is an app, and an empty one is no user at all. Repositories appear when they
//! are first named. The token is [`GitHubMock::TOKEN`], and it belongs to [`GitHubMock::ACCOUNT`].
#![allow(clippy::expect_used, reason = "a test that names what does not exist should fail on the spot")]

mod accounts;
mod checks;
mod conformity;
mod faults;
mod merge_queue;
mod merging;
mod people;
mod routes;
mod rules;
mod serve;
mod shapes;
mod state;
mod writing;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Request};

pub use self::faults::Call;
use self::faults::Faults;
pub use self::state::Rules;
use self::state::{Kind, Post, State};

const STATUS: &str = "<!-- concierge:status-";

/// Clones share one server.
#[derive(Clone)]
pub struct GitHubMock {
    server: Arc<MockServer>,
    /// The other host, to which the download of a log is redirected.
    storage: Arc<MockServer>,
    shared: Arc<Mutex<Shared>>,
}

struct Shared {
    state: State,
    faults: Faults,
}

/// A pull request, as a test checks it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PullRequest {
    pub key: String,
    pub author: String,
    pub branch: String,
    pub base: String,
    pub title: String,
    pub body: String,
    pub is_draft: bool,
    pub is_open: bool,
}

impl GitHubMock {
    pub const ACCOUNT: &str = "concierge-bot";
    pub const TOKEN: &str = "mock-github-token-5d1f0c7e92ab";

    pub async fn start() -> Self {
        let server = MockServer::builder().disable_request_recording().start().await;
        let shared = Arc::new(Mutex::new(Shared { state: State::new(server.uri()), faults: Faults::default() }));
        let served = shared.clone();
        let respond = move |request: &Request| served.lock().unwrap_or_else(PoisonError::into_inner).serve(request);
        Mock::given(any()).respond_with(respond).with_priority(u8::MAX).mount(&server).await;
        Self { server: Arc::new(server), storage: Arc::new(MockServer::builder().start().await), shared }
    }

    /// The value of `--api-base`. It has a path, as that of an Enterprise Server does.
    pub fn api_base(&self) -> String {
        self.shared().state.api()
    }

    /// For mounting an odd answer, which then takes precedence. Limit it by count: wiremock's scoped mocks lose
    /// their place among mocks of different priorities.
    pub fn server(&self) -> &MockServer {
        &self.server
    }

    /// The URL that a person would paste.
    pub fn url(&self, key: &str) -> String {
        let state = &self.shared().state;
        state.html_url(&state.issues[state.index(key)])
    }

    /// Moves GitHub's clock, which starts as the real one. Set it back to make history, and then forward again.
    pub fn shift_clock(&self, seconds: i64) {
        self.shared().state.clock_offset += seconds;
    }

    /// The `X-Poll-Interval` that is sent. It starts at 1, where the real one is 60.
    pub fn set_poll_interval(&self, seconds: u64) {
        self.shared().state.poll_interval = seconds;
    }

    /// The bodies of the account's own comments there but for its statuses, oldest first.
    pub fn replies(&self, key: &str) -> Vec<String> {
        self.own(key, |post| post.kind == Kind::Comment && !post.body.contains(STATUS))
    }

    pub fn statuses(&self, key: &str) -> Vec<String> {
        self.own(key, |post| post.kind == Kind::Comment && post.body.contains(STATUS))
    }

    /// The account's reviews as `VERDICT: body`, and its inline comments as `path:line body` or `under ID: body`.
    pub fn reviewed(&self, key: &str) -> Vec<String> {
        self.own(key, |post| matches!(post.kind, Kind::Review { .. } | Kind::Inline { .. }) && !post.body.is_empty())
    }

    /// The paths to which the account has reacted, such as `issues/comments/7`.
    pub fn reactions(&self) -> Vec<String> {
        self.shared().state.reactions.clone()
    }

    fn own(&self, key: &str, is_wanted: impl Fn(&Post) -> bool) -> Vec<String> {
        let state = &self.shared().state;
        let posts = state.issues[state.index(key)].posts.iter().filter(|post| post.author == state.account);
        let written = |Post { kind, body, .. }: &Post| match kind {
            Kind::Review { state } => format!("{state}: {body}"),
            Kind::Inline { reply_to: Some(id), .. } => format!("under {id}: {body}"),
            Kind::Inline { path, line, .. } => format!("{path}:{line} {body}"),
            _ => body.clone(),
        };
        posts.filter(|post| is_wanted(post)).map(written).collect()
    }

    /// Every pull request of every repository, oldest first.
    pub fn pull_requests(&self) -> Vec<PullRequest> {
        let state = &self.shared().state;
        let pulls = state.issues.iter().filter_map(|issue| {
            issue.pull.as_ref().map(|pull| PullRequest {
                key: state.key(issue),
                author: issue.author.clone(),
                branch: pull.branch.clone(),
                base: pull.base.clone(),
                title: issue.title.clone(),
                body: issue.body.clone(),
                is_draft: pull.is_draft,
                is_open: issue.closed_at.is_none(),
            })
        });
        pulls.collect()
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
