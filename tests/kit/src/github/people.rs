//! What people do on GitHub.

use super::GitHubMock;
use super::state::{Kind, Notification, Pull, State, Subject};

/// Times are whole seconds, so an edit moves the clock on in order to show.
const EDIT_SECONDS: i64 = 2;

impl GitHubMock {
    /// Has the account watch a repository. Without this it hears only of threads that involve it.
    pub fn watch(&self, repository: &str) {
        let state = &mut self.shared().state;
        let id = state.repository(repository);
        state.repositories[id].is_watched = true;
    }

    /// A repository is public until this says otherwise.
    pub fn set_private(&self, repository: &str, is_private: bool) {
        let state = &mut self.shared().state;
        let id = state.repository(repository);
        state.repositories[id].is_private = is_private;
    }

    /// The old name redirects from now on.
    pub fn rename(&self, repository: &str, new_name: &str) {
        let state = &mut self.shared().state;
        let id = state.repository(repository);
        let old_name = std::mem::replace(&mut state.repositories[id].name, new_name.to_owned());
        state.repositories[id].former_names.push(old_name);
    }

    /// Returns its key.
    pub fn open_issue(&self, repository: &str, author: &str, title: &str, body: &str) -> String {
        self.open(repository, author, title, body, None)
    }

    /// Returns its key. Its base is `main`.
    pub fn open_pull_request(&self, repository: &str, author: &str, branch: &str, title: &str, body: &str) -> String {
        let pull = Pull { branch: branch.to_owned(), base: "main".into(), ..Pull::default() };
        self.open(repository, author, title, body, Some(pull))
    }

    /// As [`Self::open_pull_request`], for a branch of the author's fork.
    pub fn open_from_fork(&self, repository: &str, fork: &str, branch: &str, maintainer_can_modify: bool) -> String {
        let (author, fork) = (fork.split('/').next().unwrap_or_default(), Some(self.shared().state.repository(fork)));
        let pull = Pull { branch: branch.into(), base: "main".into(), fork, maintainer_can_modify, ..Pull::default() };
        self.open(repository, author, "From a fork", "", Some(pull))
    }

    /// Returns the comment's id.
    pub fn comment(&self, key: &str, author: &str, body: &str) -> u64 {
        self.on(key, |state, index| state.post(index, Kind::Comment, author, body))
    }

    /// `verdict` is `APPROVED`, `CHANGES_REQUESTED` or `COMMENTED`. Returns the review's id.
    pub fn review(&self, key: &str, author: &str, verdict: &str, body: &str) -> u64 {
        self.on(key, |state, index| state.post(index, Kind::Review { state: verdict.to_owned() }, author, body))
    }

    /// An inline comment, which comes wrapped in a review with no text. Returns the comment's id.
    pub fn review_comment(&self, key: &str, author: &str, path: &str, body: &str) -> u64 {
        let review = self.review(key, author, "COMMENTED", "");
        self.on(key, |state, index| {
            state.post(index, Kind::Inline { review, path: path.to_owned(), line: 1, reply_to: None }, author, body)
        })
    }

    /// Makes an inline comment look as if it had been a draft for that long before its review was submitted.
    pub fn backdate_draft(&self, key: &str, comment: u64, seconds: i64) {
        self.on(key, |state, index| {
            let drafts = state.issues[index].posts.iter_mut().filter(|post| post.id == comment);
            drafts.for_each(|post| post.created_at -= seconds);
        });
    }

    /// Edits a comment of either sort. Its author stays, and nothing tells who edited it.
    pub fn edit(&self, key: &str, comment: u64, body: &str) {
        self.edited(key, body, |state, index| {
            let now = state.now();
            let post = state.issues[index].posts.iter_mut().find(|post| post.id == comment).expect("a comment's id");
            (post.body, post.updated_at) = (body.to_owned(), now);
        });
    }

    pub fn edit_opening(&self, key: &str, body: &str) {
        self.edited(key, body, |state, index| state.issues[index].body = body.to_owned());
    }

    pub fn assign(&self, key: &str, assigner: &str, assignee: &str) {
        self.hand_over(key, "assigned", "assign", assigner, assignee);
    }

    pub fn unassign(&self, key: &str, assigner: &str) {
        self.hand_over(key, "unassigned", "assign", assigner, Self::ACCOUNT);
    }

    pub fn request_review(&self, key: &str, requester: &str, reviewer: &str) {
        self.hand_over(key, "review_requested", "review_requested", requester, reviewer);
    }

    pub fn merge(&self, key: &str, by: &str) {
        self.on(key, |state, index| state.issues[index].pull.as_mut().expect("a pull request").is_merged = true);
        self.close(key, by);
    }

    pub fn close(&self, key: &str, by: &str) {
        self.on(key, |state, index| {
            state.issues[index].closed_at = Some(state.now());
            state.post(index, Kind::Event { name: "closed", target: by.to_owned() }, by, "");
        });
    }

    /// It answers 404, as it does to a token that may not see it, until [`Self::reveal`].
    pub fn hide(&self, key: &str) {
        self.on(key, |state, index| state.issues[index].missing = Some(404));
    }

    pub fn reveal(&self, key: &str) {
        self.on(key, |state, index| state.issues[index].missing = None);
    }

    /// It answers 410.
    pub fn delete(&self, key: &str) {
        self.on(key, |state, index| state.issues[index].missing = Some(410));
    }

    /// A notification whose subject has no URL, such as a `CheckSuite` or a `Discussion`.
    pub fn announce(&self, repository: &str, kind: &str, reason: &'static str, title: &str) {
        let state = &mut self.shared().state;
        let (id, repository, updated_at) = (state.next_id(), state.repository(repository), state.now());
        let subject = Subject::Other { kind: kind.to_owned(), title: title.to_owned() };
        state.notifications.push(Notification { id, repository, subject, reason, updated_at });
    }

    fn open(&self, repository: &str, author: &str, title: &str, body: &str, pull: Option<Pull>) -> String {
        let state = &mut self.shared().state;
        let repository = state.repository(repository);
        let index = state.open(repository, author, title, body, pull);
        state.sync_head(index);
        state.key(&state.issues[index])
    }

    fn edited(&self, key: &str, body: &str, change: impl FnOnce(&mut State, usize)) {
        self.on(key, |state, index| {
            state.clock_offset += EDIT_SECONDS;
            change(state, index);
            state.note_mention(index, "", body);
            state.touch(index, "");
        });
    }

    fn hand_over(&self, key: &str, name: &'static str, reason: &'static str, actor: &str, target: &str) {
        self.on(key, |state, index| {
            if target == Self::ACCOUNT {
                state.issues[index].reason = Some(reason);
            }
            state.post(index, Kind::Event { name, target: target.to_owned() }, actor, "");
        });
    }

    fn on<T>(&self, key: &str, act: impl FnOnce(&mut State, usize) -> T) -> T {
        let state = &mut self.shared().state;
        let index = state.index(key);
        act(state, index)
    }
}
