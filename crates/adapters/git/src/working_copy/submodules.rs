//! Where a submodule's commit comes from: the operator's copy, or else our mirror of its remote.

use std::fs;
use std::path::{Component, Path, PathBuf};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::why;
use tokio::sync::Mutex;

use crate::borrowed;
use crate::git::{FETCH, Git, error_message, failed, records, unusable, without_credentials};
use crate::source_repository::{Entry, SourceRepository, is_true, last, setting};

/// The setting of a mirror that says whether the operator chose its URL. The mirror's own submodules inherit the
/// answer.
const CHOSEN: &str = "concierge.chosen";

pub struct Submodule {
    pub name: String,
    pub path: String,
    pub commit: String,
    pub url: String,
    /// Whether the operator chose the URL. Any other URL may come from a worker, so it is never followed to a local
    /// path.
    is_chosen: bool,
    /// The path at which the operator has the submodule checked out.
    usual_path: Option<String>,
}

async fn declared(source: &SourceRepository, commit: &str) -> Result<Vec<(String, String)>, RepositoryError> {
    let list = ["config", "--list", "-z", "--no-includes", "--blob", &format!("{commit}:.gitmodules")];
    let listed = source.git().output(&list).await?;
    // A file that is missing or malformed declares no more than git has listed. One that cannot be read is an error.
    if !listed.status.success() {
        source.git().file(commit, ".gitmodules").await?;
    }
    Ok(records(&listed.stdout).iter().map(|record| setting(record)).collect())
}

/// Lists the submodules that `git submodule update --init` would check out.
pub async fn listed(
    source: &SourceRepository,
    commit: &str,
    entries: &[Entry],
) -> Result<Vec<Submodule>, RepositoryError> {
    if !entries.iter().any(|entry| entry.is_submodule) {
        return Ok(Vec::new());
    }
    let (wanted, usual) = tokio::try_join!(declared(source, commit), declared(source, "HEAD"))?;
    let mut found: Vec<Submodule> = Vec::new();
    for Entry { path, object, .. } in entries.iter().filter(|entry| entry.is_submodule) {
        let mut named = wanted.iter().filter(|(_, value)| value == path);
        let Some(name) = named.find_map(|(key, _)| key.strip_prefix("submodule.")?.strip_suffix(".path")) else {
            continue;
        };
        let [url, update, active, place] =
            ["url", "update", "active", "path"].map(|key| format!("submodule.{name}.{key}"));
        if source.setting(&update).or(last(&wanted, &update)) == Some("none")
            || !source.setting(&active).is_none_or(is_true)
        {
            continue;
        }
        // A submodule's name becomes a path in `.git/modules`, so it must not escape that folder or overlap another
        // name.
        let folder = |name: &str| PathBuf::from(name.to_lowercase());
        let overlaps = |other: &Submodule| {
            folder(name).starts_with(folder(&other.name)) || folder(&other.name).starts_with(folder(name))
        };
        if !stays_below(name) || !stays_below(path) || found.iter().any(overlaps) {
            return Err(unusable(why::submodule_name_invalid(path)));
        }
        let written = last(&wanted, &url);
        let is_usual = written == last(&usual, &url);
        let configured = source.setting(&url).filter(|_| is_usual || last(&usual, &url).is_none());
        let parent = source.upstream().unwrap_or_else(|| source.directory.to_string_lossy().into_owned());
        found.push(Submodule {
            name: name.into(),
            path: path.clone(),
            commit: object.clone(),
            url: configured.map_or_else(|| resolved(&parent, written.unwrap_or_default()), |url| source.absolute(url)),
            is_chosen: source.setting(CHOSEN).map_or(configured.is_some() || is_usual, is_true),
            usual_path: last(&usual, &place).filter(|path| stays_below(path)).map(Into::into),
        });
    }
    Ok(found)
}

fn stays_below(path: &str) -> bool {
    let is_plain = |part| matches!(part, Component::Normal(_));
    !path.is_empty() && !path.contains(['\\', '\n']) && Path::new(path).components().all(is_plain)
}

/// A relative URL is relative to the parent's remote, taken as a folder.
fn resolved(parent: &str, url: &str) -> String {
    if !url.starts_with("./") && !url.starts_with("../") {
        return url.into();
    }
    let mut base = parent.trim_end_matches('/');
    let mut rest = url;
    let mut separator = "/";
    loop {
        if let Some(after) = rest.strip_prefix("./") {
            rest = after;
        } else if let Some((after, cut)) = rest.strip_prefix("../").zip(base.rfind(['/', '\\', ':'])) {
            let (kept, dropped) = base.split_at(cut);
            (base, rest, separator) = (kept, after, if dropped.starts_with(':') { ":" } else { "/" });
        } else {
            return format!("{base}{separator}{rest}");
        }
    }
}

impl Submodule {
    /// Returns a repository that has the submodule's commit. `beside` is the directory of the working copy.
    pub async fn source(&self, parent: &SourceRepository, beside: &Path) -> Result<SourceRepository, RepositoryError> {
        match self.operators_copy(parent).await? {
            Some(copy) => Ok(copy),
            None => self.mirror(parent, beside).await,
        }
    }

    pub async fn operators_copy(&self, parent: &SourceRepository) -> Result<Option<SourceRepository>, RepositoryError> {
        let checked_out = self.usual_path.iter().map(|path| parent.directory.join(path));
        let kept = [&parent.git_dir, &parent.common_dir].map(|git_dir| git_dir.join("modules").join(&self.name));
        let kept = kept.into_iter().filter(|git_dir| git_dir.join("objects").is_dir());
        for directory in checked_out.filter(|directory| directory.join(".git").exists()).chain(kept) {
            let git = Git { directory: &directory, limit: parent.limit };
            // A broken copy is passed over, since the submodule's remote has the commit too.
            if matches!(git.commit(&self.commit).await, Ok(Some(_))) {
                return SourceRepository::open(git).await.map(Some);
            }
        }
        Ok(None)
    }

    /// Runs a git command that contacts the submodule's remote under the name `wanted`. It uses the parent repository's
    /// settings for URLs, credentials, HTTP and SSH.
    pub async fn run_remote(
        &self,
        parent: &SourceRepository,
        git: Git<'_>,
        args: &[&str],
    ) -> Result<(), RepositoryError> {
        let access = ["url.", "credential.", "http.", "core.sshcommand"];
        let access = parent.settings.iter().filter(|(key, _)| access.iter().any(|start| key.starts_with(start)));
        let mut settings: Vec<_> = access.map(|(key, value)| (key.as_str(), value.as_str())).collect();
        settings.push(("remote.wanted.url", &self.url));
        let mut command = git.command(args).await?;
        if !self.is_chosen {
            command.env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git");
        }
        // The settings are passed in the environment, so that a token is neither stored nor shown by `ps`.
        command.env("GIT_CONFIG_COUNT", settings.len().to_string());
        for (number, (key, value)) in settings.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{number}"), key).env(format!("GIT_CONFIG_VALUE_{number}"), value);
        }
        let output = git.execute(&mut command, &[]).await?;
        if output.status.success() {
            return Ok(());
        }
        let why =
            why::submodule_not_fetched(&self.path, error_message(&output), parent.directory.display(), &self.name);
        let is_remote = self.url.contains(':') && !self.url.starts_with("file:");
        Err(match (is_remote, self.is_chosen) {
            (true, true) => crate::git::unreachable_remote(why),
            (true, false) => failed(why),
            (false, _) => unusable(why),
        })
    }

    async fn mirror(&self, parent: &SourceRepository, beside: &Path) -> Result<SourceRepository, RepositoryError> {
        static FETCHING: Mutex<()> = Mutex::const_new(());
        let url = without_credentials(&self.url);
        let directory = borrowed::common(beside, "submodules", &format!("{} {url}", self.is_chosen));
        let git = Git { directory: &directory, limit: parent.limit };
        // This ref is written after the fetch has ended, so a mirror that has it is complete. Git fails in a mirror
        // that is not made yet.
        let pin = format!("refs/concierge/{}", self.commit);
        if !matches!(git.commit(&pin).await, Ok(Some(_))) {
            let _guard = FETCHING.lock().await;
            fs::create_dir_all(&directory).map_err(failed)?;
            git.run(&["init", "--quiet", "--bare", "--template=", "--object-format", &parent.object_format]).await?;
            git.run(&["config", "--", "remote.origin.url", &url]).await?;
            let all = ["wanted", "+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"];
            self.run_remote(parent, git, &[&FETCH[..], &all].concat()).await?;
            let is_there = git.commit(&self.commit).await?.is_some();
            if !is_there
                && self.run_remote(parent, git, &[&FETCH[..], &["wanted", &self.commit]].concat()).await.is_err()
            {
                // The remote may have become unreachable between the two fetches, which is another error than a missing
                // commit.
                self.run_remote(parent, git, &["ls-remote", "wanted", "HEAD"]).await?;
                let Self { path, commit, .. } = self;
                return Err(unusable(why::submodule_commit_missing(path, commit)));
            }
            git.run(&["update-ref", &pin, &self.commit]).await?;
        }
        let mut mirror = SourceRepository::open(git).await?;
        mirror
            .settings
            .extend([("remote.origin.url".into(), self.url.clone()), (CHOSEN.into(), self.is_chosen.to_string())]);
        Ok(mirror)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_url_is_resolved_as_git_does() {
        for (parent, url, expected) in [
            ("https://git.invalid/acme/site.git", "../lib.git", "https://git.invalid/acme/lib.git"),
            ("https://git.invalid/acme/site/", "../../other/lib", "https://git.invalid/other/lib"),
            ("git@git.invalid:acme/site.git", "../../other/lib", "git@git.invalid:other/lib"),
            ("/code/site", "./lib", "/code/site/lib"),
            ("/code/site", "ssh://git.invalid/lib", "ssh://git.invalid/lib"),
        ] {
            assert_eq!(resolved(parent, url), expected);
        }
    }
}
