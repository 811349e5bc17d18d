//! Writing the git directory of a working copy, or of one of its submodules. It has no index yet.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::Base;
use concierge_workdir::{blocking, layout};

use super::layers::{Layer, depth};
use super::settings;
use super::untracked::{self, Untracked};
use crate::borrowed::{self, Loan};
use crate::git::{Git, failed, succeeded};
use crate::lfs;
use crate::source_repository::Source;

#[derive(Default)]
pub struct Start<'a> {
    pub commit: &'a str,
    /// With none, `HEAD` is detached.
    pub branch: Option<&'a str>,
    /// Names with their commits, which go before the operator's refs.
    pub refs: Vec<(String, String)>,
    /// Recorded in the copy.
    pub base: Option<&'a Base>,
    /// With all files, even if the operator's checkout is sparse.
    pub is_whole: bool,
}

impl<'a> Start<'a> {
    pub fn at(commit: &'a str) -> Self {
        Self { commit, ..Self::default() }
    }
}

pub struct Places<'a> {
    pub git_dir: PathBuf,
    /// Where the working copy is going to be.
    pub directory: &'a Path,
    /// What becomes its borrowed folder.
    pub loans: &'a Path,
}

pub async fn write(
    layer: &Layer,
    start: &Start<'_>,
    untracked: &Untracked,
    places: &Places<'_>,
) -> Result<(), RepositoryError> {
    let (source, git_dir) = (&layer.source, &places.git_dir);
    fs::create_dir_all(git_dir.join("info")).map_err(failed)?;
    let git = Git { directory: git_dir, limit: source.limit };
    let mut init =
        git.command(&["init", "--quiet", "--bare", "--template=", "--object-format", &source.object_format]).await?;
    init.env("GIT_DEFAULT_REF_FORMAT", "files");
    // Refs are read before objects are taken, so that none leads to an object which came later.
    let (made, refs, excludes) = tokio::try_join!(git.finish(&mut init, &[]), refs(layer, start), excludes(source))?;
    succeeded(made)?;
    let read = |path: PathBuf| fs::read(path).unwrap_or_default();
    let head = start.branch.map_or(layer.commit.clone(), |branch| format!("ref: refs/heads/{branch}"));
    let attributes = [read(source.common_dir.join("info/attributes")), untracked.attributes().into()];
    let files = [
        ("HEAD", format!("{head}\n").into()),
        ("packed-refs", refs.iter().map(|(name, object)| format!("{object} {name}\n")).collect::<String>().into()),
        ("shallow", read(source.common_dir.join("shallow"))),
        (
            "info/exclude",
            [read(excludes), read(source.common_dir.join("info/exclude")), untracked.excludes().into()].join(&b'\n'),
        ),
        ("info/attributes", attributes.join(&b'\n')),
        ("info/sparse-checkout", source.sparse_patterns().map(read).unwrap_or_default()),
    ];
    for (name, content) in files.iter().filter(|(_, content): &&(_, Vec<u8>)| !content.is_empty()) {
        fs::write(git_dir.join(name), content).map_err(failed)?;
    }
    let config = fs::read_to_string(git_dir.join("config")).map_err(failed)?.replace("bare = true", "bare = false");
    fs::write(git_dir.join("config"), config + &settings::text(layer)).map_err(failed)?;
    hooks(layer, git_dir).map_err(failed)?;
    borrow(layer, places).await.map_err(failed)
}

/// Those that `git clone` would give. A submodule's `origin` is its remote, so it has what the operator has of that.
async fn refs(layer: &Layer, start: &Start<'_>) -> Result<BTreeMap<String, String>, RepositoryError> {
    let (is_top, format) = (layer.path.is_empty(), "--format=%(objectname) %(refname) %(HEAD)");
    let branches = if is_top { "refs/heads/" } else { "refs/remotes/origin/" };
    let listed = layer.source.git().run(&["for-each-ref", format, branches, "refs/tags/"]).await?;
    let mut refs = BTreeMap::new();
    for line in listed.lines() {
        let [object, name, marks @ ..] = &line.split(' ').collect::<Vec<_>>()[..] else { continue };
        let mut add = |name: &str| refs.insert(name.to_owned(), (*object).to_owned());
        let Some(branch) = name.strip_prefix("refs/heads/") else {
            add(name);
            continue;
        };
        add(&format!("refs/remotes/origin/{branch}"));
        let is_current = marks.contains(&"*");
        if is_current {
            add("refs/remotes/origin/HEAD");
        }
        if is_current || start.base.is_some_and(|base| base.name == branch) {
            add(name);
        }
    }
    refs.extend(start.refs.iter().cloned());
    refs.extend(start.branch.map(|branch| (format!("refs/heads/{branch}"), layer.commit.clone())));
    // Whatever no remote ref leads to in a submodule is a worker's.
    refs.extend((!is_top).then(|| ("refs/remotes/project/HEAD".into(), layer.commit.clone())));
    Ok(refs)
}

/// The operator's global excludes. Their content is taken, since the sandbox may have another idea of where they are.
async fn excludes(source: &Source) -> Result<PathBuf, RepositoryError> {
    let config = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".config")));
    let usual = config.unwrap_or_default().join("git/ignore");
    Ok(source.directory.join(source.path_setting("core.excludesfile").await?.unwrap_or(usual)))
}

/// A link to a tracked script leads to the copy's own, as in the operator's repository.
fn hooks(layer: &Layer, git_dir: &Path) -> io::Result<()> {
    let from = layer.source.common_dir.join("hooks");
    fs::create_dir_all(git_dir.join("hooks"))?;
    for entry in walkdir::WalkDir::new(&from).min_depth(1).into_iter().flatten() {
        let name = entry.path().strip_prefix(&from).map_err(io::Error::other)?;
        if !entry.file_type().is_dir() && name.extension().is_none_or(|ending| ending != "sample") {
            let up = "../".repeat(depth(&layer.git_dir) + name.components().count() + 1);
            let is_tracked = |path: &str| layer.entries.iter().any(|entry| entry.path == path);
            let own = |path: &str| is_tracked(path).then(|| format!("{up}{}{path}", layer.path));
            untracked::bring_file(&layer.source.directory, entry.path(), &git_dir.join("hooks").join(name), own)?;
        }
    }
    Ok(())
}

async fn borrow(layer: &Layer, Places { git_dir, directory, loans }: &Places<'_>) -> io::Result<()> {
    let name = borrowed::key(&layer.source.common_dir.to_string_lossy());
    let loan = Loan {
        objects: layer.source.common_dir.join("objects"),
        large_files: lfs::store(&layer.source),
        to: loans.join(&name),
        earlier: borrowed::newest(&directory.with_file_name(""), &name),
    };
    blocking(move || loan.take()).await?;
    // A relative path survives a move of the state directory, but git-lfs follows only a whole one.
    let (up, copy) = ("../".repeat(depth(&layer.git_dir) + 3), directory.file_name().unwrap_or_default().display());
    let mut alternates = format!("{up}{}/{copy}/{name}/objects\n", layout::ANNEXES);
    if layer.uses_lfs() {
        alternates += &format!("{}\n", layout::annex(directory).join(&name).join("objects").display());
    }
    fs::write(git_dir.join("objects/info/alternates"), alternates)
}
