//! Git LFS: bringing the content behind pointers into a clone, back to the project, and on to the remote.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::why::{self, WhyError};
use concierge_workdir::{blocking, why_failed};
use sha2::{Digest, Sha256};

use crate::git::{Git, error_message, failed, is_commit_name, unusable};
use crate::sandboxed::{ExtractedFile, SandboxedCopy, quoted};
use crate::source_repository::{Entry, SourceRepository};

/// The filter settings that every working copy gets, even if the operator has not run `git lfs install`, or has told it
/// to leave pointers.
pub const FILTER: [(&str, &str); 4] = [
    ("filter.lfs.clean", "git-lfs clean -- %f"),
    ("filter.lfs.smudge", "git-lfs smudge -- %f"),
    ("filter.lfs.process", "git-lfs filter-process"),
    ("filter.lfs.required", "true"),
];
const POINTER_BYTES: usize = 1024;
const PUSHED_AT_ONCE: usize = 100;

/// Maps the hash of each large file to one path that points to it.
type Pointers = BTreeMap<String, String>;

pub fn store(source: &SourceRepository) -> PathBuf {
    source.common_dir.join(source.setting("lfs.storage").unwrap_or("lfs")).join("objects")
}

fn place(hash: &str) -> String {
    format!("{}/{}/{hash}", hash.get(..2).unwrap_or_default(), hash.get(2..4).unwrap_or_default())
}

pub async fn require(source: &SourceRepository) -> Result<(), RepositoryError> {
    let missing = || unusable(why::lfs_not_installed(source.directory.display()));
    source.git().ask(&["lfs", "version"]).await?.map(drop).ok_or_else(missing)
}

/// Returns the hash in a file's content, if that content is an LFS pointer.
pub fn hash_in(content: &str) -> Option<&str> {
    let pointer =
        Some(content).filter(|content| content.len() < POINTER_BYTES && content.starts_with("version https://"));
    pointer?.lines().find_map(|line| line.strip_prefix("oid sha256:")).filter(|hash| is_commit_name(hash))
}

/// Copies the LFS content with that hash out of a clone. The copy is empty if the clone does not have it.
pub async fn content_in(clone: &SandboxedCopy<'_>, hash: &str) -> Result<ExtractedFile, RepositoryError> {
    let content = format!(".git/lfs/objects/{}", place(hash));
    clone.extract_file("content", |to| format!("if [ -f {content} ]; then cp {content} {to}; else : > {to}; fi")).await
}

/// Finds the LFS pointers among `files`, which are lines of an object id and a path. Only objects of a pointer's size
/// are read.
async fn pointers(git: Git<'_>, files: &[String]) -> Result<Pointers, RepositoryError> {
    let sizes = git
        .run_with_lines(&["cat-file", "--batch-check=%(objecttype) %(objectsize) %(objectname) %(rest)"], files)
        .await?;
    let sizes = String::from_utf8_lossy(&sizes);
    let small = sizes.lines().filter_map(|line| {
        let (size, file) = line.strip_prefix("blob ")?.split_once(' ')?;
        (100..POINTER_BYTES).contains(&size.parse().ok()?).then_some(file)
    });
    let printed =
        git.run_with_lines(&["cat-file", "--batch=%(objectsize) %(rest)"], &small.collect::<Vec<_>>()).await?;
    let mut rest = &printed[..];
    let mut found = Pointers::new();
    while let Some(end) = rest.iter().position(|byte| *byte == b'\n') {
        let header = String::from_utf8_lossy(&rest[..end]);
        let Some((Ok(size), path)) = header.split_once(' ').map(|(size, path)| (size.parse::<usize>(), path)) else {
            break;
        };
        let content = String::from_utf8_lossy(rest.get(end + 1..end + 1 + size).unwrap_or_default());
        found.extend(hash_in(&content).map(|hash| (hash.into(), path.into())));
        rest = rest.get(end + size + 2..).unwrap_or_default();
    }
    Ok(found)
}

async fn pointers_in(git: Git<'_>, range: &[&str]) -> Result<Pointers, RepositoryError> {
    let listed = git.run(&[&["rev-list", "--objects", "--missing=allow-promisor"], range].concat()).await?;
    pointers(git, &listed.lines().map(Into::into).collect::<Vec<_>>()).await
}

/// Fetches the LFS content of these files that the source repository lacks, as the operator's own checkout would.
pub async fn provide(source: &SourceRepository, commit: &str, entries: &[Entry]) -> Result<(), RepositoryError> {
    require(source).await?;
    let files = entries.iter().filter(|entry| !entry.is_submodule && !entry.path.contains('\n'));
    let files: Vec<_> = files.map(|entry| format!("{} {}", entry.object, entry.path)).collect();
    let mut pointers = pointers(source.git(), &files).await?;
    let store = store(source);
    pointers.retain(|hash, _| !store.join(place(hash)).exists());
    if !pointers.is_empty() {
        // A file that looks like a pointer is one only if its attributes give it the LFS filter.
        let paths: Vec<_> = pointers.values().map(String::as_str).collect();
        let real = BTreeSet::from_iter(source.filtered(commit, "lfs", &paths).await?);
        pointers.retain(|_, path| real.contains(path));
    }
    let lacking = || pointers.iter().find(|(hash, _)| !store.join(place(hash)).exists()).map(|(_, path)| path);
    // With no remote there is nothing to fetch from. The checkout then fails, and names the file whose content is
    // missing.
    let Some(remote) = source.remote().filter(|_| lacking().is_some()) else { return Ok(()) };
    let output = source.git().output(&["lfs", "fetch", "--", remote, commit]).await?;
    let Some(path) = lacking().filter(|_| !output.status.success()) else { return Ok(()) };
    let why = why::lfs_not_fetched(path, error_message(&output));
    let report = String::from_utf8_lossy(&output.stderr);
    let is_lost = report.lines().any(|line| pointers.keys().any(|hash| reports_loss(line, hash)));
    Err(if is_lost { unusable(why) } else { crate::git::unreachable_remote(why) })
}

/// Whether a line from git-lfs says that the remote lacks this object. Git LFS has no structured output, so the line is
/// recognised by the hash. A file's name could imitate any other text.
fn reports_loss(line: &str, hash: &str) -> bool {
    let is_from_server = line.starts_with(&format!("[{hash}]")) && line.contains(": [404]");
    is_from_server || line.contains(&format!("remote missing object {hash}"))
}

/// Brings the content of the large files that a clone's commits add into the project's repository.
pub async fn collect(
    clone: &SandboxedCopy<'_>,
    project: Git<'_>,
    head: &str,
    known: &str,
) -> Result<(), RepositoryError> {
    let pointers = pointers_in(project, &["--ignore-missing", head, "--not", known, "--all"]).await?;
    if pointers.is_empty() {
        return Ok(());
    }
    let store = store(&SourceRepository::open(project).await?);
    for (hash, path) in pointers.into_iter().filter(|(hash, _)| !store.join(place(hash)).exists()) {
        let content = format!(".git/lfs/objects/{}", place(&hash));
        let name = quoted(&path);
        // A file that only looks like a pointer has no content, so the script writes an empty file for it. `setup-lfs`
        // is the name that `hide_change.sh` gives the LFS filter.
        let script = |to: &str| {
            format!(
                "if [ -f {content} ]; then cp {content} {to}; else : > {to}
                if git check-attr -z filter -- {name} | tr '\\0' '\\n' | tail -n 1 | grep -Eqx '(setup-)?lfs'; then
                    echo {name} is an LFS pointer whose content is not in the clone >&2; exit 1
                fi; fi"
            )
        };
        let extracted = clone.extract_file("content", script).await?;
        let to = store.join(place(&hash));
        let kept = blocking(move || keep(&extracted, &hash, &to)).await;
        kept.map_err(|error| failed(why::lfs_not_kept(&path, why_failed(&error))))?;
    }
    Ok(())
}

/// Stores LFS content at `to`, if it matches its hash. The file is copied and not renamed, because a worker's process
/// may still have it open.
fn keep(extracted: &ExtractedFile, hash: &str, to: &Path) -> io::Result<()> {
    let mut content = BufReader::with_capacity(1 << 20, File::open(&extracted.path)?);
    if content.fill_buf()?.is_empty() {
        return Ok(());
    }
    let folder = to.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut copy = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    let mut hasher = Sha256::new();
    while let chunk @ [_, ..] = content.fill_buf()? {
        hasher.update(chunk);
        copy.write_all(chunk)?;
        let length = chunk.len();
        content.consume(length);
    }
    if hex::encode(hasher.finalize()) != hash {
        return Err(io::Error::other(WhyError(why::lfs_content_differs())));
    }
    copy.as_file().sync_all()?;
    Ok(copy.persist(to).map(drop)?)
}

/// Uploads LFS content as git-lfs's `pre-push` hook would, since no hook runs for our pushes.
pub async fn push(project: Git<'_>, commit: &str) -> Result<(), RepositoryError> {
    let pointers = pointers_in(project, &[commit, "--not", "--remotes=origin", "--glob=refs/concierge/origin"]).await?;
    if pointers.is_empty() {
        return Ok(());
    }
    let store = store(&SourceRepository::open(project).await?);
    let hashes: Vec<_> = pointers.keys().map(String::as_str).filter(|hash| store.join(place(hash)).exists()).collect();
    for hashes in hashes.chunks(PUSHED_AT_ONCE) {
        project.run(&[&["lfs", "push", "--object-id", "origin"], hashes].concat()).await?;
    }
    Ok(())
}
