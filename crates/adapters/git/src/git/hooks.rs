//! Switching off the hooks that git 2.54 and later take from the config, which `core.hooksPath` does not reach.
//!
//! Git 2.54 can switch them off only by name, so the names are looked up before a command. Later versions can also do it
//! by event, which reaches the repositories that a command enters by itself.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::why;

use crate::git::{Git, error_message, failed, unusable};

/// The name and the value of the environment variable that the options from [`options`] read.
pub const OFF: (&str, &str) = ("CONCIERGE_HOOK_ENABLED", "false");
/// The hook events of a repository in which somebody works. The events of a repository that receives a push are left
/// out.
pub const EVENTS: [&str; 17] = [
    "applypatch-msg",
    "commit-msg",
    "post-applypatch",
    "post-checkout",
    "post-commit",
    "post-index-change",
    "post-merge",
    "post-rewrite",
    "pre-applypatch",
    "pre-auto-gc",
    "pre-commit",
    "pre-merge-commit",
    "pre-push",
    "pre-rebase",
    "prepare-commit-msg",
    "reference-transaction",
    "sendemail-validate",
];
/// Git commands that we run many times in a row. They run a hook only when a partial clone fetches an object for them.
const READERS: [&str; 10] = [
    "cat-file",
    "config",
    "diff-tree",
    "for-each-ref",
    "ls-tree",
    "merge-base",
    "patch-id",
    "rev-list",
    "rev-parse",
    "show-ref",
];
/// How long the [`READERS`] reuse the last look-up of hooks. A look-up for each would double their cost.
const REUSED_FOR: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Hook {
    pub name: String,
    /// Whether the hook is defined in the repository's own config, and not in the user's or the system's.
    pub is_local: bool,
}

/// Lists the hooks that git's config defines for the repository, including those from included files.
pub async fn configured(git: Git<'_>) -> Result<Vec<Hook>, RepositoryError> {
    let list = ["config", "-z", "--show-scope", "--name-only", "--get-regexp", r"^hook\..*\.event$"];
    let output = git.execute(git.program().args(list), &[]).await?;
    // Any exit code is fine: either there is no hook, or the config is so broken that no other git command runs.
    if output.status.code().is_none() {
        return Err(failed(error_message(&output)));
    }
    let unreadable = |_| unusable(why::hook_name_not_utf8());
    let listed = String::from_utf8(output.stdout).map_err(unreadable)?;
    let records: Vec<_> = listed.split_terminator('\0').collect();
    let hook = |[scope, key]: &[&str; 2]| {
        let name = key.strip_prefix("hook.")?.strip_suffix(".event")?;
        Some(Hook { name: name.into(), is_local: ["local", "worktree"].contains(scope) })
    };
    Ok(records.as_chunks().0.iter().filter_map(hook).collect())
}

/// Returns git's options that switch off these hooks or events. Unlike `-c`, `--config-env` accepts a name that
/// contains `=`.
pub fn options<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let names = BTreeSet::from_iter(names);
    names.iter().map(|name| format!("--config-env=hook.{name}.enabled={}", OFF.0)).collect()
}

/// Returns the options that keep a git command from running any hook defined in the config.
pub async fn disabling_options(git: Git<'_>, command: Option<&OsStr>) -> Result<Vec<String>, RepositoryError> {
    static LAST: Mutex<Option<(PathBuf, Instant, Vec<String>)>> = Mutex::new(None);
    let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if command.is_some_and(|command| READERS.iter().any(|reader| command == *reader))
        && let Some((directory, at, options)) = &*last()
        && directory == git.directory
        && at.elapsed() < REUSED_FOR
    {
        return Ok(options.clone());
    }
    let hooks = configured(git).await?;
    let options = options(hooks.iter().map(|hook| hook.name.as_str()).chain(EVENTS));
    *last() = Some((git.directory.into(), Instant::now(), options.clone()));
    Ok(options)
}
