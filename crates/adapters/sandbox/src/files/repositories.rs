//! What a sandbox shows of the operator's repositories. A clone fetches from one, but their git settings may hold a
//! token.

use std::fs;
use std::path::{Path, PathBuf};

use concierge_ports::outbound::sandbox::Sandbox;
use walkdir::WalkDir;

use crate::files::view::{Access, View};
use crate::settings::redaction;

/// The entries of a git directory that a fetch reads. The rest stays hidden: the reflogs keep commands as they were
/// typed, and the operator may have put anything else there.
const FETCHED: [&str; 12] = [
    "HEAD",
    "config",
    "objects",
    "refs",
    "packed-refs",
    "reftable",
    "shallow",
    "info",
    "hooks",
    "lfs",
    "modules",
    "worktrees",
];

pub fn add(view: &mut View, sandbox: &Sandbox) {
    if let Some(repository) = sandbox.repository.as_deref().map(Path::new) {
        let git = git_directory(repository);
        let borrowed = fs::read_to_string(git.join("objects/info/alternates")).unwrap_or_default();
        let borrowed = borrowed.lines().filter(|line| !line.is_empty()).map(|line| git.join("objects").join(line));
        let pointer = Some(repository.join(".git")).filter(|path| path.is_file());
        for path in borrowed.chain(pointer).chain(FETCHED.map(|name| git.join(name))) {
            view.set(&path, Access::Given);
        }
    }
    for repository in sandbox.repository.iter().chain(&sandbox.open_repositories) {
        // Inside a git directory, which has a HEAD, only `modules` and `worktrees` can hold further git directories.
        let all = WalkDir::new(git_directory(Path::new(repository))).into_iter().filter_entry(|entry| {
            let holds_more = entry.file_name() == "modules" || entry.file_name() == "worktrees";
            entry.file_type().is_dir()
                && (entry.depth() == 0 || holds_more || !entry.path().with_file_name("HEAD").exists())
        });
        for folder in all.flatten() {
            for name in ["config", "config.worktree", "git-crypt", "logs"] {
                let path = folder.path().join(name);
                if !dunce::canonicalize(&path).is_ok_and(|real| view.access(&real).is_readable()) {
                    continue;
                }
                let access = match fs::read(&path) {
                    Ok(bytes) => redaction::redact(&String::from_utf8_lossy(&bytes)).map(Access::Replaced),
                    Err(_) => folder.path().join("HEAD").exists().then_some(Access::Secret),
                };
                if let Some(access) = access {
                    view.set(&path, access);
                }
            }
        }
    }
}

/// Returns the git directory that all of the repository's worktrees share.
fn git_directory(repository: &Path) -> PathBuf {
    let dot_git = repository.join(".git");
    let named_in = |file: &Path| fs::read_to_string(file).ok().map(|text| text.trim().replacen("gitdir: ", "", 1));
    let own = match named_in(&dot_git) {
        Some(path) => repository.join(path),
        None if dot_git.is_dir() || !repository.join("HEAD").exists() => dot_git,
        None => repository.into(),
    };
    named_in(&own.join("commondir")).map_or(own.clone(), |path| own.join(path))
}
