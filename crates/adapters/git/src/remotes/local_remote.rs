//! A remote that is a folder on this machine. The git that receives our push there inherits none of our options.

use std::path::{Path, PathBuf};

use concierge_ports::outbound::repositories::RepositoryError;

use crate::git::{Git, SAFE_OPTIONS, hooks};
use crate::sandboxed::quoted;

pub struct LocalRemote {
    pub directory: PathBuf,
    /// Whether a push also writes the files of the branch that is checked out there.
    pub checks_out: bool,
}

/// Lists the folders that a push to the remote goes to. The list is empty if any of the remote's URLs is not a local
/// folder.
pub async fn all(git: Git<'_>, remote: &str) -> Result<Vec<LocalRemote>, RepositoryError> {
    let urls = git.push_urls(remote).await?;
    let mut found = Vec::new();
    for url in &urls {
        let Some(path) = path_of(url).map(|path| git.directory.join(path)) else { return Ok(Vec::new()) };
        let places = [path.clone(), path.with_added_extension("git")];
        let Some(place) = places.iter().find_map(|place| place.canonicalize().ok()) else { return Ok(Vec::new()) };
        // Git for Windows rejects a canonical path, so there it only shows that the folder exists.
        let directory = if cfg!(windows) { path } else { place };
        let directory = if directory.ends_with(".git") { directory.with_file_name("") } else { directory };
        let policy = Git { directory: &directory, ..git }.ask(&["config", "receive.denyCurrentBranch"]).await?;
        let checks_out = policy.is_some_and(|policy| policy.eq_ignore_ascii_case("updateInstead"));
        found.push(LocalRemote { checks_out: checks_out && directory.join(".git").exists(), directory });
    }
    Ok(found)
}

/// Returns the local path that a URL names, if any. To git, a colon before the first slash means another machine, even
/// if a result has made a folder of that name.
fn path_of(url: &str) -> Option<&str> {
    let names_host = !Path::new(url).is_absolute() && url.split('/').next().is_some_and(|start| start.contains(':'));
    url.strip_prefix("file://").or((!names_host).then_some(url))
}

/// Returns the option of `git push` that keeps the user's global hooks from running in a local remote. The remote's own
/// hooks stay on, as on any server, unless the push checks out files that they could run.
pub async fn receiver(git: Git<'_>, remote: &str) -> Result<Option<String>, RepositoryError> {
    let mut options = Vec::new();
    for LocalRemote { directory, checks_out } in all(git, remote).await? {
        let hooks = hooks::configured(Git { directory: &directory, ..git }).await?;
        let unwanted = hooks.iter().filter(|hook| checks_out || !hook.is_local);
        options.extend(hooks::options(unwanted.map(|hook| hook.name.as_str())));
        if checks_out {
            options.extend(SAFE_OPTIONS.map(String::from));
        }
    }
    let words: Vec<_> = options.iter().map(|option| quoted(option)).collect();
    Ok((!words.is_empty()).then(|| format!("--receive-pack=git {} receive-pack", words.join(" "))))
}
