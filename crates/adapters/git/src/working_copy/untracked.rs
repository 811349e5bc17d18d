//! Untracked files that a working copy gets from the operator's working tree: those of `copy`, and generated hooks.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::attachment::ATTACHED;
use concierge_ports::records::checkout::FOR_OPERATOR;
use concierge_workdir::copy_record::CopyRecord;
use concierge_workdir::{copy, copy_record};

use super::layers::{Layer, depth};
use crate::git::failed;
use crate::source_repository::SourceRepository;

#[derive(Default)]
pub struct Untracked {
    copied: BTreeSet<String>,
    /// Untracked files under the hooks path, such as husky's `.husky/_`.
    hooks: BTreeSet<String>,
    tracked: BTreeSet<String>,
}

/// Lists the operator's ignored files that match the globs.
pub async fn matching(source: &SourceRepository, globs: &[String]) -> Result<BTreeSet<String>, RepositoryError> {
    others(source, &["--ignored", "--exclude-standard"], globs.iter().map(|glob| format!(":(glob){glob}"))).await
}

async fn others(
    source: &SourceRepository,
    flags: &[&str],
    paths: impl Iterator<Item = String>,
) -> Result<BTreeSet<String>, RepositoryError> {
    let paths: Vec<_> = paths.collect();
    if paths.is_empty() || !source.has_files {
        return Ok(BTreeSet::new());
    }
    let paths: Vec<_> = paths.iter().map(String::as_str).collect();
    let listed = source.git().records(&[&["ls-files", "-z", "--others"], flags, &["--"], &paths].concat()).await?;
    // A path that ends with a slash is a nested repository.
    Ok(listed.into_iter().filter(|path| !path.ends_with('/') && !path.contains('\n')).collect())
}

impl Untracked {
    pub async fn find(layer: &Layer, globs: &[String]) -> Result<Self, RepositoryError> {
        let source = &layer.source;
        let is_inside = |path: &&str| {
            let mut parts = Path::new(path).components();
            !path.starts_with(['~', '%'])
                && parts.clone().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
                && parts.any(|part| part != Component::CurDir)
        };
        let hooks = source.setting("core.hookspath").filter(is_inside).map(|path| format!(":(literal){path}"));
        let (mut copied, mut hooks) =
            tokio::try_join!(matching(source, globs), others(source, &[], hooks.into_iter()))?;
        let tracked: BTreeSet<_> = layer.entries.iter().map(|entry| entry.path.clone()).collect();
        for files in [&mut copied, &mut hooks] {
            files.retain(|path| !Path::new(path).ancestors().any(|part| tracked.contains(&*part.to_string_lossy())));
        }
        hooks.retain(|path| !copied.contains(path));
        Ok(Self { copied, hooks, tracked })
    }

    /// Returns the lines for `info/exclude`. They cannot go into `.gitignore`, which a worker may change.
    pub fn excludes(&self) -> String {
        let paths = self.copied.iter().chain(&self.hooks).map(String::as_str).chain([FOR_OPERATOR, ATTACHED]);
        paths.map(|path| pattern(path) + "\n").collect()
    }

    pub fn attributes(&self) -> String {
        let quoted = |path| pattern(path).replace('\\', r"\\").replace('"', "\\\"");
        self.copied.iter().map(|path| format!("\"{}\" filter=copied\n", quoted(path))).collect()
    }

    /// Writes the record of the copied files into the new annex.
    pub async fn record(&self, source: &SourceRepository, new_annex: &Path) -> Result<(), RepositoryError> {
        if self.copied.is_empty() {
            return Ok(());
        }
        let has_content =
            |path: &&String| source.directory.join(path).metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        let files: Vec<_> = self.copied.iter().filter(has_content).collect();
        let lines: Vec<_> = files.iter().map(|path| format!("./{path}")).collect();
        let objects = source.git().run_with_lines(&["hash-object", "--no-filters", "--stdin-paths"], &lines).await?;
        let objects = String::from_utf8_lossy(&objects);
        let mut record: CopyRecord = self.copied.iter().map(|path| (path.clone(), String::new())).collect();
        record.extend(files.into_iter().cloned().zip(objects.lines().map(String::from)));
        copy_record::write(new_annex, &record).map_err(failed)
    }

    pub fn copy_to(&self, from: &Path, to: &Path) -> io::Result<()> {
        for path in self.copied.iter().chain(&self.hooks) {
            let is_there = |target: &str| self.tracked.contains(target) || self.copied.contains(target);
            let own = |target: &str| is_there(target).then(|| "../".repeat(depth(path) - 1) + target);
            copy_file(from, &from.join(path), &to.join(path), own)?;
        }
        Ok(())
    }
}

/// Returns the ignore pattern that matches only this path.
fn pattern(path: &str) -> String {
    let escaped = path.chars().flat_map(|ch| r"\*?[ ".contains(ch).then_some('\\').into_iter().chain([ch]));
    format!("/{}", escaped.collect::<String>())
}

/// Copies a file with its time, so that no build takes it for changed. A link whose target is below `top` gets the
/// target that `own` returns for it. Any other link points to the operator's file.
pub fn copy_file(top: &Path, from: &Path, to: &Path, own: impl Fn(&str) -> Option<String>) -> io::Result<()> {
    fs::create_dir_all(to.with_file_name(""))?;
    let file = fs::symlink_metadata(from)?;
    if file.is_file() {
        let mut copy = File::create_new(to)?;
        copy.set_permissions(file.permissions())?;
        io::copy(&mut File::open(from)?, &mut copy)?;
        copy.set_modified(file.modified()?)
    } else if let Some(target) = from.canonicalize().ok().filter(|_| file.is_symlink()) {
        let own = target.strip_prefix(top.canonicalize()?).ok().and_then(|path| own(&path.to_string_lossy()));
        copy::link(&own.map_or(target, Into::into), to)
    } else {
        Ok(())
    }
}
