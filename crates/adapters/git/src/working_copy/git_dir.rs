//! Writing the git directory of a working copy, or of one of its submodules. Its index is written in the sandbox.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::Base;
use concierge_ports::records::ids::CommitId;
use concierge_workdir::{blocking, layout, why_failed};

use super::layers::{Layer, depth};
use super::settings;
use super::untracked::{self, Untracked};
use crate::borrowed::{self, BorrowedObjects};
use crate::git::{Git, failed, require_success};
use crate::lfs;
use crate::source_repository::SourceRepository;

#[derive(Default)]
pub struct Start<'a> {
    pub commit: &'a str,
    /// The branch to create at the commit. With none, `HEAD` is detached.
    pub branch: Option<&'a str>,
    /// Extra refs, each with its commit. They override the operator's refs of the same name.
    pub refs: Vec<(String, CommitId)>,
    /// The base to record in the working copy.
    pub base: Option<&'a Base>,
    /// Whether to check out all files, even if the operator's checkout is sparse.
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
    /// The folder that will become the working copy's annex.
    pub new_annex: &'a Path,
}

pub async fn write(
    layer: &Layer,
    start: &Start<'_>,
    untracked: &Untracked,
    places: &Places<'_>,
) -> Result<(), RepositoryError> {
    let source = &layer.source;
    let git_dir = &places.git_dir;
    fs::create_dir_all(git_dir.join("info")).map_err(failed)?;
    let git = Git { directory: git_dir, limit: source.limit };
    let mut init =
        git.command(&["init", "--quiet", "--bare", "--template=", "--object-format", &source.object_format]).await?;
    init.env("GIT_DEFAULT_REF_FORMAT", "files");
    // Refs are read before objects are linked, so that no ref points to an object that arrived later.
    let (made, refs, excludes) = tokio::try_join!(git.execute(&mut init, &[]), refs(layer, start), excludes(source))?;
    require_success(made)?;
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
    borrow(layer, places).await.map_err(|error| failed(why_failed(&error)))
}

/// Returns the refs that `git clone` would create. In a submodule, `origin` is the submodule's real remote, so it gets
/// the operator's refs for that remote.
async fn refs(layer: &Layer, start: &Start<'_>) -> Result<BTreeMap<String, String>, RepositoryError> {
    let is_top = layer.path.is_empty();
    let format = "--format=%(objectname) %(refname) %(HEAD)";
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
    refs.extend(start.refs.iter().map(|(name, commit)| (name.clone(), commit.to_string())));
    refs.extend(start.branch.map(|branch| (format!("refs/heads/{branch}"), layer.commit.clone())));
    // A submodule's commit gets a remote ref, because any commit there that no remote ref leads to counts as the
    // worker's.
    refs.extend((!is_top).then(|| ("refs/remotes/project/HEAD".into(), layer.commit.clone())));
    Ok(refs)
}

/// Returns the path of the operator's global excludes file. Its content is copied, since the sandbox has another home.
async fn excludes(source: &SourceRepository) -> Result<PathBuf, RepositoryError> {
    let config = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".config")));
    let usual = config.unwrap_or_default().join("git/ignore");
    Ok(source.directory.join(source.path_setting("core.excludesfile").await?.unwrap_or(usual)))
}

/// Copies the operator's hooks. A hook that links to a tracked script links to the working copy's own version of that
/// script.
fn hooks(layer: &Layer, git_dir: &Path) -> io::Result<()> {
    let from = layer.source.common_dir.join("hooks");
    fs::create_dir_all(git_dir.join("hooks"))?;
    for entry in walkdir::WalkDir::new(&from).min_depth(1).into_iter().flatten() {
        let name = entry.path().strip_prefix(&from).map_err(io::Error::other)?;
        if !entry.file_type().is_dir() && name.extension().is_none_or(|ending| ending != "sample") {
            let up = "../".repeat(depth(&layer.git_dir) + name.components().count() + 1);
            let is_tracked = |path: &str| layer.entries.iter().any(|entry| entry.path == path);
            let own = |path: &str| is_tracked(path).then(|| format!("{up}{}{path}", layer.path));
            untracked::copy_file(&layer.source.directory, entry.path(), &git_dir.join("hooks").join(name), own)?;
        }
    }
    Ok(())
}

async fn borrow(layer: &Layer, Places { git_dir, directory, new_annex }: &Places<'_>) -> io::Result<()> {
    let name = borrowed::key(&layer.source.common_dir.to_string_lossy());
    let objects = BorrowedObjects {
        objects: layer.source.common_dir.join("objects"),
        large_files: lfs::store(&layer.source),
        to: new_annex.join(&name),
        earlier: borrowed::newest(&directory.with_file_name(""), &name),
    };
    blocking(move || objects.link_all()).await?;
    // A relative path survives a move of the state directory. Git LFS follows only an absolute path, so that is added
    // for it.
    let up = "../".repeat(depth(&layer.git_dir) + 3);
    let copy = directory.file_name().unwrap_or_default().display();
    let mut alternates = format!("{up}{}/{copy}/{name}/objects\n", layout::ANNEXES);
    if layer.uses_lfs() {
        alternates += &format!("{}\n", layout::annex(directory).join(&name).join("objects").display());
    }
    fs::write(git_dir.join("objects/info/alternates"), alternates)
}
