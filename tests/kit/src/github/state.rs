//! What the mock knows. Times are in seconds since the epoch.

use super::GitHubMock;

#[derive(Default)]
pub struct State {
    pub site: String,
    pub clock_offset: i64,
    pub poll_interval: u64,
    /// A repository's id is its index.
    pub repositories: Vec<Repository>,
    pub issues: Vec<Issue>,
    /// The one that changed last is last.
    pub notifications: Vec<Notification>,
    pub check_runs: Vec<CheckRun>,
    pub statuses: Vec<CheckRun>,
    pub reactions: Vec<String>,
    /// The login of whoever calls.
    pub account: String,
    last_id: u64,
}

#[derive(Default)]
pub struct Repository {
    pub name: String,
    pub former_names: Vec<String>,
    pub is_watched: bool,
    /// The bare repository that has its commits.
    pub git_dir: Option<std::path::PathBuf>,
    pub rules: Rules,
    pub is_fork: bool,
    pub is_private: bool,
}

/// The protection of every branch of a repository.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub needs_approval: bool,
    /// A check run of this name has to succeed on the head.
    pub required_check: Option<String>,
    /// The head has to have the base's newest commit.
    pub is_strict: bool,
    pub forbids_squash: bool,
    /// No commit of the mock's is signed.
    pub needs_signatures: bool,
    /// No inline comment of the mock's is resolved.
    pub needs_resolved_threads: bool,
    pub restricts_updates: bool,
    pub has_merge_queue: bool,
    /// Whether these are a branch's protection, which the list of a branch's rules leaves out.
    pub is_classic: bool,
}

#[derive(Default)]
pub struct Issue {
    pub id: u64,
    pub repository: usize,
    pub number: usize,
    pub author: String,
    pub title: String,
    pub body: String,
    pub created_at: i64,
    pub updated_at: i64,
    pub closed_at: Option<i64>,
    pub pull: Option<Pull>,
    pub posts: Vec<Post>,
    /// Why the account is subscribed, if it is.
    pub reason: Option<&'static str>,
    /// The status that every request about it gets.
    pub missing: Option<u16>,
}

#[derive(Default)]
pub struct Pull {
    pub branch: String,
    pub base: String,
    pub is_merged: bool,
    pub merge_commit: Option<String>,
    pub is_draft: bool,
    /// The repository that has its branch, if that is another.
    pub fork: Option<usize>,
    pub maintainer_can_modify: bool,
    /// The pull requests of its stack from the bottom up, as indexes of issues.
    pub stack: Vec<usize>,
    /// The result of the last asynchronous merge.
    pub merge_result: serde_json::Value,
}

pub struct Post {
    pub id: u64,
    pub kind: Kind,
    pub author: String,
    pub body: String,
    pub created_at: i64,
    pub updated_at: i64,
}

#[derive(PartialEq)]
pub enum Kind {
    Comment,
    Review { state: String },
    Inline { review: u64, path: String, line: u64, reply_to: Option<u64> },
    Event { name: &'static str, target: String },
}

pub struct Notification {
    pub id: u64,
    pub repository: usize,
    pub subject: Subject,
    pub reason: &'static str,
    pub updated_at: i64,
}

#[derive(PartialEq)]
pub enum Subject {
    Issue(usize),
    Other { kind: String, title: String },
}

pub struct CheckRun {
    pub id: u64,
    pub commit: String,
    pub name: String,
    /// Unset while it runs.
    pub conclusion: Option<String>,
    pub summary: String,
    /// For a job of GitHub Actions: the message of its annotation, and where its log is.
    pub job: Option<(String, String)>,
    /// The workflow, if this is a run of one that has no job. GitHub then lists no check run.
    pub jobless_run_of: Option<u64>,
    pub at: i64,
}

impl State {
    pub fn new(site: String) -> Self {
        Self { site, account: GitHubMock::ACCOUNT.into(), poll_interval: 1, last_id: 5_000_000_000, ..Self::default() }
    }

    pub fn api(&self) -> String {
        format!("{}/api/v3", self.site)
    }

    pub fn now(&self) -> i64 {
        jiff::Timestamp::now().as_second() + self.clock_offset
    }

    pub fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// By its present name or a former one.
    pub fn find_repository(&self, name: &str) -> Option<usize> {
        let is_it =
            |each: &Repository| each.former_names.iter().chain([&each.name]).any(|n| n.eq_ignore_ascii_case(name));
        self.repositories.iter().position(is_it)
    }

    pub fn repository(&mut self, name: &str) -> usize {
        self.find_repository(name).unwrap_or_else(|| {
            self.repositories.push(Repository { name: name.to_owned(), ..Repository::default() });
            self.repositories.len() - 1
        })
    }

    pub fn find_issue(&self, repository: usize, number: &str) -> Option<usize> {
        self.issues.iter().position(|issue| issue.repository == repository && Ok(issue.number) == number.parse())
    }

    pub fn index(&self, key: &str) -> usize {
        let found = key.split_once('#').and_then(|(name, number)| self.find_issue(self.find_repository(name)?, number));
        found.expect("the key of an issue or a pull request of the mock")
    }

    pub fn key(&self, issue: &Issue) -> String {
        format!("{}#{}", self.repositories[issue.repository].name, issue.number)
    }

    pub fn open(&mut self, repository: usize, author: &str, title: &str, body: &str, pull: Option<Pull>) -> usize {
        let (id, now, index) = (self.next_id(), self.now(), self.issues.len());
        let number = self.issues.iter().filter(|issue| issue.repository == repository).count() + 1;
        let (title, text) = (title.to_owned(), body.to_owned());
        let issue = Issue { id, repository, number, title, body: text, created_at: now, pull, ..Issue::default() };
        let reason = (author == self.account).then_some("author");
        self.issues.push(Issue { author: author.to_owned(), reason, ..issue });
        self.note_mention(index, author, body);
        self.touch(index, author);
        index
    }

    pub fn post(&mut self, index: usize, kind: Kind, author: &str, body: &str) -> u64 {
        let id = self.record(index, kind, author, body);
        if author == self.account {
            self.issues[index].reason.get_or_insert("comment");
        }
        self.note_mention(index, author, body);
        self.touch(index, author);
        id
    }

    fn record(&mut self, index: usize, kind: Kind, author: &str, body: &str) -> u64 {
        let (id, now, author, body) = (self.next_id(), self.now(), author.to_owned(), body.to_owned());
        self.issues[index].posts.push(Post { id, kind, author, body, created_at: now, updated_at: now });
        id
    }

    /// The reason belongs to the thread and sticks.
    pub fn note_mention(&mut self, index: usize, author: &str, body: &str) {
        if author != self.account && body.to_ascii_lowercase().contains(&format!("@{}", GitHubMock::ACCOUNT)) {
            self.issues[index].reason = Some("mention");
            self.record(index, Kind::Event { name: "mentioned", target: GitHubMock::ACCOUNT.into() }, author, "");
        }
    }

    /// A thread has one notification, which moves up with each change that is not the account's own.
    pub fn touch(&mut self, index: usize, actor: &str) {
        let now = self.now();
        let issue = &mut self.issues[index];
        issue.updated_at = now;
        let (id, repository, subject) = (issue.id, issue.repository, Subject::Issue(index));
        let reason = issue.reason.or(self.repositories[repository].is_watched.then_some("subscribed"));
        if let Some(reason) = reason.filter(|_| actor != self.account) {
            self.notifications.retain(|notification| notification.subject != subject);
            self.notifications.push(Notification { id, repository, subject, reason, updated_at: now });
        }
    }
}
