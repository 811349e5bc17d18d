//! A repository from which a working copy is made: the operator's, one of its submodules, or our mirror of one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::why;

use crate::git::{FETCH, Git, failed, records};
use crate::scratch_index::ScratchIndex;

const PLACES: [&str; 6] = [
    "rev-parse",
    "--path-format=absolute",
    "--git-dir",
    "--git-common-dir",
    "--show-object-format",
    "--is-inside-work-tree",
];

pub struct SourceRepository {
    pub directory: PathBuf,
    pub limit: Duration,
    pub git_dir: PathBuf,
    /// The git directory that all worktrees share. It differs from `git_dir` only in a linked worktree.
    pub common_dir: PathBuf,
    pub object_format: String,
    pub has_files: bool,
    /// Every git setting that applies in the repository, from every scope. The last value of a key counts.
    pub settings: Vec<(String, String)>,
}

/// A file or a submodule of a commit.
pub struct Entry {
    pub path: String,
    pub object: String,
    pub is_submodule: bool,
}

/// Parses a record of `git config --list -z`. A key with no value is true.
pub fn setting(record: &str) -> (String, String) {
    let (key, value) = record.split_once('\n').unwrap_or((record, "true"));
    (key.into(), value.into())
}

pub fn last<'a>(settings: &'a [(String, String)], key: &str) -> Option<&'a str> {
    settings.iter().rfind(|(name, _)| name == key).map(|(_, value)| value.as_str())
}

pub fn is_true(value: &str) -> bool {
    ["true", "yes", "on", "1"].contains(&value.to_lowercase().as_str())
}

impl SourceRepository {
    pub async fn open(git: Git<'_>) -> Result<Self, RepositoryError> {
        let (places, listed) =
            tokio::try_join!(git.run(&PLACES), git.records(&["config", "--list", "-z", "--show-scope"]))?;
        let [git_dir, common_dir, object_format, has_files] = places.lines().collect::<Vec<_>>()[..] else {
            return Err(failed(why::path_has_line_break()));
        };
        let settings = listed.as_chunks().0.iter().filter(|[scope, _]| scope != "command");
        Ok(Self {
            directory: git.directory.into(),
            limit: git.limit,
            git_dir: git_dir.into(),
            common_dir: common_dir.into(),
            object_format: object_format.into(),
            has_files: is_true(has_files),
            settings: settings.map(|[_, record]| setting(record)).collect(),
        })
    }

    pub fn git(&self) -> Git<'_> {
        Git { directory: &self.directory, limit: self.limit }
    }

    pub fn setting(&self, key: &str) -> Option<&str> {
        last(&self.settings, key)
    }

    pub async fn path_setting(&self, key: &str) -> Result<Option<PathBuf>, RepositoryError> {
        let Some(written) = self.setting(key) else { return Ok(None) };
        // Git knows what `~` and `%(prefix)` mean.
        let expanded = self.git().run(&["-c", &format!("a.path={written}"), "config", "--type=path", "a.path"]).await?;
        Ok(Some(expanded.into()))
    }

    /// The remote that has what a partial clone lacks.
    pub fn promisor(&self) -> Option<&str> {
        let mut promised = self.settings.iter().filter(|(_, value)| is_true(value));
        let named = promised.find_map(|(key, _)| key.strip_prefix("remote.")?.strip_suffix(".promisor"));
        named.or(self.setting("extensions.partialclone"))
    }

    pub fn remote(&self) -> Option<&str> {
        let remotes = || self.settings.iter().filter_map(|(key, _)| key.strip_prefix("remote.")?.strip_suffix(".url"));
        self.promisor().or(remotes().find(|name| *name == "origin")).or(remotes().next())
    }

    /// Returns the URL of the repository's remote, with a relative path made absolute.
    pub fn upstream(&self) -> Option<String> {
        Some(self.absolute(self.setting(&format!("remote.{}.url", self.remote()?))?))
    }

    pub fn absolute(&self, url: &str) -> String {
        if url.contains(':') { url.into() } else { self.directory.join(url).to_string_lossy().into_owned() }
    }

    pub fn sparse_patterns(&self) -> Option<PathBuf> {
        let patterns = self.git_dir.join("info/sparse-checkout");
        (self.setting("core.sparsecheckout").is_some_and(is_true) && patterns.is_file()).then_some(patterns)
    }

    /// Lists what a checkout of the commit holds. For a sparse checkout, it may list more files than are checked out.
    pub async fn entries(&self, commit: &str) -> Result<Vec<Entry>, RepositoryError> {
        // Git would fetch a missing tree by itself, but its error would be less clear than ours.
        self.fetch_missing(&["--no-walk", "--filter=blob:none", commit], |_| true).await?;
        let (listed, column) = match self.sparse_patterns() {
            Some(patterns) => (self.sparse_listing(commit, &patterns).await?, 1),
            None => (self.git().records(&["ls-tree", "-r", "-z", commit]).await?, 2),
        };
        let entry = |record: &String| {
            let (facts, path) = record.split_once('\t')?;
            let object = facts.split(' ').nth(column)?.into();
            Some(Entry { path: path.into(), object, is_submodule: facts.starts_with("160000") })
        };
        Ok(listed.iter().filter_map(entry).collect())
    }

    async fn sparse_listing(&self, commit: &str, patterns: &Path) -> Result<Vec<String>, RepositoryError> {
        let patterns = format!("--exclude-from={}", patterns.display());
        self.with_index_of(commit, &["ls-files", "-z", "--stage", "--cached", "--ignored", &patterns], "").await
    }

    /// Returns the paths to which the commit's attributes give that filter.
    pub async fn filtered(&self, commit: &str, filter: &str, paths: &[&str]) -> Result<Vec<String>, RepositoryError> {
        let input: String = paths.iter().flat_map(|path| [path, "\0"]).collect();
        let found = self.with_index_of(commit, &["check-attr", "-z", "--cached", "--stdin", "filter"], &input).await?;
        Ok(found.as_chunks().0.iter().filter(|[_, _, value]| value == filter).map(|[path, ..]| path.clone()).collect())
    }

    /// Runs a git command on a temporary index that holds the commit, and returns its records.
    async fn with_index_of(&self, commit: &str, args: &[&str], input: &str) -> Result<Vec<String>, RepositoryError> {
        let index = ScratchIndex::of(self.git(), commit).await?;
        Ok(records(&index.run(args, input.as_bytes()).await?))
    }

    /// Fetches the content of these files into a partial clone, as the operator's own checkout would.
    pub async fn fetch_files(&self, commit: &str, entries: &[Entry]) -> Result<(), RepositoryError> {
        let needed: BTreeSet<_> = entries.iter().map(|entry| entry.object.as_str()).collect();
        self.fetch_missing(&["--no-walk", commit], |object| needed.contains(object)).await
    }

    /// Fetches into a partial clone every object that `tip` has added to `known`. A worker could not pull those commits
    /// from it otherwise.
    pub async fn fetch_history(&self, tip: &str, known: &str) -> Result<(), RepositoryError> {
        // Trees are fetched first, because git cannot list the missing files until it has their trees.
        for filter in ["--filter=blob:none", "--no-filter"] {
            self.fetch_missing(&[filter, tip, "--not", known], |_| true).await?;
        }
        Ok(())
    }

    async fn fetch_missing(&self, range: &[&str], is_needed: impl Fn(&str) -> bool) -> Result<(), RepositoryError> {
        let Some(remote) = self.promisor() else { return Ok(()) };
        let listed = [&["rev-list", "--objects", "--no-object-names", "--missing=print"], range].concat();
        let missing = async || {
            let listed = self.git().run(&listed).await?;
            let missing = listed.lines().filter_map(|line| line.strip_prefix('?')).filter(|object| is_needed(object));
            Ok::<Vec<String>, RepositoryError>(missing.map(Into::into).collect())
        };
        let wanted = missing().await?;
        if wanted.is_empty() {
            return Ok(());
        }
        let options = ["-c", "fetch.negotiationAlgorithm=noop"];
        let fetch = [&options[..], &FETCH, &["--filter=blob:none", "--stdin", "--", remote]].concat();
        match self.git().run_with_lines(&fetch, &wanted).await {
            Err(error) if !missing().await?.is_empty() => Err(crate::git::unreachable_remote(
                why::partial_clone_incomplete(self.directory.display(), error.why()),
            )),
            _ => Ok(()),
        }
    }
}
