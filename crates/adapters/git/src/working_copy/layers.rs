//! The repositories of which a working copy is made: the project, and its submodules at any depth.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::why;
use tokio::time::timeout;

use super::submodules::{self, Submodule};
use crate::git::{Git, failed, unusable};
use crate::source_repository::{Entry, SourceRepository};
use crate::{borrowed, lfs};

const MAX_LAYERS: usize = 300;

pub struct Layer {
    /// The repository's path in the working copy. It is empty for the project, and ends with a slash for a submodule.
    pub path: String,
    /// The path of its git directory inside `.git`, in the same form as `path`.
    pub git_dir: String,
    pub source: SourceRepository,
    pub commit: String,
    pub entries: Vec<Entry>,
    /// The filters that the repository's attributes name with `filter=`.
    pub filters: BTreeSet<String>,
    pub submodules: Vec<Submodule>,
}

impl Layer {
    /// Reads what the commit holds, and fetches those of its files that a partial clone lacks.
    pub async fn read(source: SourceRepository, commit: &str) -> Result<Self, RepositoryError> {
        let entries = source.entries(commit).await?;
        source.fetch_files(commit, &entries).await?;
        let filters = filters(&source, &entries).await?;
        let submodules = submodules::listed(&source, commit, &entries).await?;
        Ok(Self {
            path: String::new(),
            git_dir: String::new(),
            source,
            commit: commit.into(),
            entries,
            filters,
            submodules,
        })
    }

    /// The entries of a sparse checkout can leave some out.
    pub fn may_have_submodules(&self) -> bool {
        self.source.sparse_patterns().is_some() || self.entries.iter().any(|entry| entry.is_submodule)
    }

    pub fn uses_lfs(&self) -> bool {
        self.filters.contains("lfs")
    }
}

async fn filters(source: &SourceRepository, entries: &[Entry]) -> Result<BTreeSet<String>, RepositoryError> {
    let files = entries.iter().filter(|entry| entry.path.rsplit('/').next() == Some(".gitattributes"));
    let objects: Vec<_> = files.map(|entry| &entry.object).collect();
    let mut text = fs::read(source.common_dir.join("info/attributes")).unwrap_or_default();
    if !objects.is_empty() {
        text.push(b'\n');
        text.extend(source.git().run_with_lines(&["cat-file", "--batch"], &objects).await?);
    }
    let text = String::from_utf8_lossy(&text);
    let words = text.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(str::split_whitespace);
    Ok(words.filter_map(|word| word.strip_prefix("filter=")).map(Into::into).collect())
}

/// Records a commit whose content could not be fetched, so that probes of the project's remotes try it again.
pub fn note_unfetched(project: Git<'_>, commit: &str, directory: &Path) -> Result<(), RepositoryError> {
    let note = unfetched(project, directory);
    fs::create_dir_all(note.with_file_name("")).and_then(|()| fs::write(note, commit)).map_err(failed)
}

/// Returns the path of the file that names the last commit whose content could not be fetched. The unreachable remote
/// may be a submodule's, or an LFS server.
fn unfetched(project: Git<'_>, beside: &Path) -> PathBuf {
    borrowed::common(beside, "unfetched", &project.directory.to_string_lossy())
}

/// Tries again to fetch the content of the recorded commit, and fails while its remote is unreachable. Returns whether
/// a commit was recorded.
pub async fn retry_unfetched(project: Git<'_>, folder: &Path) -> Result<bool, RepositoryError> {
    let beside = folder.join("trial");
    let note = unfetched(project, &beside);
    let Ok(commit) = fs::read_to_string(&note) else { return Ok(false) };
    // A timeout counts as success, so a long download is left to the Ticket, which has more time.
    let with_longer_limit = Git { limit: project.limit * 2, ..project };
    if let Ok(Err(error @ RepositoryError::Unreachable(_))) =
        timeout(project.limit, all(with_longer_limit, &commit, false, &beside)).await
    {
        return Err(error);
    }
    fs::remove_file(note).ok();
    Ok(true)
}

/// Returns the project and its submodules, each after its parent, and fetches all that their checkouts need.
pub async fn all(
    project: Git<'_>,
    commit: &str,
    is_whole: bool,
    directory: &Path,
) -> Result<Vec<Layer>, RepositoryError> {
    let commit = project.commit(commit).await?.ok_or_else(|| unusable(why::no_such_commit(commit)))?;
    let mut source = SourceRepository::open(project).await?;
    source.settings.retain(|(key, _)| !is_whole || !key.starts_with("core.sparsecheckout"));
    let mut waiting = VecDeque::from([Layer::read(source, &commit).await?]);
    let mut layers = Vec::new();
    while let Some(layer) = waiting.pop_front() {
        if layer.uses_lfs() {
            lfs::provide(&layer.source, &layer.commit, &layer.entries).await?;
        }
        for submodule in &layer.submodules {
            if layers.len() + waiting.len() >= MAX_LAYERS {
                return Err(unusable(why::too_many_submodules(MAX_LAYERS)));
            }
            waiting.push_back(Layer {
                path: format!("{}{}/", layer.path, submodule.path),
                git_dir: format!("{}modules/{}/", layer.git_dir, submodule.name),
                ..Layer::read(submodule.source(&layer.source, directory).await?, &submodule.commit).await?
            });
        }
        layers.push(layer);
    }
    Ok(layers)
}

pub fn depth(path: &str) -> usize {
    Path::new(path).components().count()
}
