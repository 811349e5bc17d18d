//! Reading a clone's new commits before the project's repository gets them.
//!
//! The commits are unpacked into a quarantine folder, which git reads together with the project's objects. So we screen
//! exactly the objects that would arrive, whatever the clone claims to hold.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::Path;

use concierge_ports::outbound::checks::{Contraband, SharedFinder, Sighting, Withheld};
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::attachment::ATTACHED;
use concierge_ports::records::ids::CommitId;
use concierge_ports::why;
use concierge_workdir::{blocking, copy_record, layout};
use tokio::process::Command;

use crate::git::{Git, failed, is_commit_name, records, require_success};
use crate::sandboxed::SandboxedCopy;
use crate::{chunks, export, lfs};

/// How much content is read at once. A larger file is read in chunks.
const BATCH_BYTES: u64 = 16_000_000;

struct Quarantine<'a> {
    project: Git<'a>,
    objects: &'a Path,
}

/// A file's content, or a commit with its message.
struct Object {
    name: String,
    bytes: u64,
    /// Every path that the new commits give this content. `None` means that the object is a commit.
    files: BTreeSet<Option<String>>,
}

struct Findings {
    sightings: Vec<Sighting>,
    /// Set if the object is an LFS pointer. It is the hash of the content.
    points_to: Option<String>,
}

impl Object {
    fn withheld(&self, what: Contraband) -> impl Iterator<Item = Withheld> {
        self.files.iter().map(move |file| Withheld { file: file.clone(), what })
    }
}

/// Screens the new commits up to `head`, which the clone's ref `name` points to, and returns what is withheld. If nothing
/// is, it brings them into the project's repository. `known` is the project's commit from which the clone was made.
pub async fn screen_commits(
    clone: &SandboxedCopy<'_>,
    name: &str,
    head: &CommitId,
    known: &str,
    secrets: &SharedFinder,
) -> Result<Vec<Withheld>, RepositoryError> {
    let project = Git::of(clone.site);
    if !is_commit_name(head) || !is_commit_name(known) {
        return Err(failed(why::branch_has_no_commit()));
    }
    let folder = tempfile::Builder::new().prefix(layout::COLLECTING).tempdir_in(clone.directory.with_file_name(""));
    let folder = folder.map_err(failed)?;
    let objects = project.run(&["rev-parse", "--path-format=absolute", "--git-path", "objects"]).await?;
    fs::create_dir(folder.path().join("info")).map_err(failed)?;
    fs::write(folder.path().join("info/alternates"), objects).map_err(failed)?;
    let quarantine = Quarantine { project, objects: folder.path() };

    let is_there = export::require_complete(project, head).await.is_ok();
    let bundle = if is_there { None } else { Some(clone.bundle(project, name, known).await?) };
    let path = bundle.as_ref().map(|bundle| bundle.path.to_string_lossy());
    // The bundle of a ref that has moved would carry commits that are not screened.
    if let Some(path) = &path
        && quarantine.text(&["bundle", "unbundle", path], "").await?.trim() != format!("{head} {name}")
    {
        return Err(failed(why::branch_moved_meanwhile()));
    }
    let withheld = quarantine.screen(clone, head, known, secrets).await?;
    if !withheld.is_empty() {
        return Ok(withheld.into_iter().collect());
    }
    if let Some(path) = &path {
        project.run(&["bundle", "unbundle", path]).await?;
        export::require_complete(project, head).await?;
    }
    lfs::collect(clone, project, head, known).await?;
    Ok(Vec::new())
}

async fn search_file(path: &Path, secrets: &SharedFinder) -> Result<Vec<Sighting>, RepositoryError> {
    let path = path.to_owned();
    let secrets = secrets.clone();
    let search = move || {
        let mut found = Vec::new();
        chunks::each(String::new(), BufReader::new(File::open(path)?), |window, _| {
            found.extend(secrets.find(window));
            Ok(())
        })?;
        Ok(found)
    };
    blocking(search).await.map_err(failed)
}

impl Quarantine<'_> {
    async fn command(&self, arguments: &[&str]) -> Result<Command, RepositoryError> {
        let mut git = self.project.command(arguments).await?;
        git.env("GIT_OBJECT_DIRECTORY", self.objects);
        Ok(git)
    }

    async fn git(&self, arguments: &[&str], input: &str) -> Result<Vec<u8>, RepositoryError> {
        require_success(self.project.execute(&mut self.command(arguments).await?, input.as_bytes()).await?)
    }

    async fn text(&self, arguments: &[&str], input: &str) -> Result<String, RepositoryError> {
        Ok(String::from_utf8_lossy(&self.git(arguments, input).await?).into_owned())
    }

    async fn screen(
        &self,
        clone: &SandboxedCopy<'_>,
        head: &str,
        known: &str,
        secrets: &SharedFinder,
    ) -> Result<BTreeSet<Withheld>, RepositoryError> {
        let project = clone.site.project;
        let objects = self.new_objects(head, known, &project.allow).await?;
        let (large, mut rest): (Vec<_>, Vec<_>) = objects
            .into_iter()
            .partition(|object| object.bytes > project.largest_file() && !object.files.contains(&None));
        let mut withheld: BTreeSet<_> =
            large.iter().flat_map(|object| object.withheld(Contraband::LargeFile(object.bytes))).collect();
        let copied = copy_record::read(&clone.directory);
        for object in rest.iter().filter(|object| copied.values().any(|name| *name == object.name)) {
            withheld.extend(object.withheld(Contraband::CopiedFile));
        }
        let is_attached =
            |each: &Withheld| each.file.as_ref().is_some_and(|file| Path::new(file).starts_with(ATTACHED));
        withheld.extend(rest.iter().flat_map(|object| object.withheld(Contraband::Attachment)).filter(is_attached));
        let mut is_new = BTreeMap::new();
        while !rest.is_empty() {
            let mut bytes = 0;
            let fits = |object: &&Object| {
                bytes += object.bytes;
                bytes <= BATCH_BYTES
            };
            let count = rest.iter().take_while(fits).count().max(1);
            let batch: Vec<_> = rest.drain(..count).collect();
            for (object, Findings { mut sightings, points_to }) in batch.iter().zip(self.read(&batch, secrets).await?) {
                if let Some(hash) = points_to {
                    let content = lfs::content_in(clone, &hash).await?;
                    sightings.extend(search_file(&content.path, secrets).await?);
                    let name =
                        self.text(&["hash-object", "--no-filters", "--", &content.path.to_string_lossy()], "").await?;
                    if copied.values().any(|copied| copied == name.trim()) {
                        withheld.extend(object.withheld(Contraband::CopiedFile));
                    }
                }
                for Sighting { what, lines } in sightings {
                    if object.withheld(what).all(|each| withheld.contains(&each)) {
                        continue;
                    }
                    if !is_new.contains_key(&lines) {
                        is_new.insert(lines.clone(), !self.has_already(known, &lines).await?);
                    }
                    withheld.extend(object.withheld(what).filter(|_| is_new[&lines]));
                }
            }
        }
        Ok(withheld)
    }

    /// Lists the commits and file contents that `head` has and that no ref of the project leads to. Files that match
    /// `allow` are left out.
    async fn new_objects(&self, head: &str, known: &str, allow: &[String]) -> Result<Vec<Object>, RepositoryError> {
        let list = ["rev-list", "--missing=allow-promisor", head, "--not", "--all", "--ignore-missing", known];
        let commits = self.text(&list, "").await?;
        let new = self.text(&[&list[..], &["--objects", "--no-object-names"]].concat(), "").await?;
        let new: BTreeSet<_> = new.lines().collect();
        let allowed: Vec<_> = allow.iter().map(|glob| format!(":(exclude,glob){glob}")).collect();
        let mut diff = vec!["diff-tree", "--stdin", "-r", "-z", "-m", "--root", "--no-commit-id", "--no-renames", "--"];
        diff.extend(allowed.iter().map(String::as_str));
        let changes = records(&self.git(&diff, &commits).await?);

        let mut files: BTreeMap<_, _> = commits.lines().map(|commit| (commit, BTreeSet::from([None]))).collect();
        for [change, path] in changes.as_chunks().0 {
            if let Some(object) = change.split(' ').nth(3).filter(|object| new.contains(object)) {
                files.entry(object).or_default().insert(Some(path.clone()));
            }
        }
        let names: String = files.keys().flat_map(|name| [name, "\n"]).collect();
        let sizes = self.text(&["cat-file", "--batch-check=%(objectsize)"], &names).await?;
        let object = |((name, files), size): ((&str, _), &str)| {
            Ok(Object { name: name.into(), bytes: size.parse().map_err(failed)?, files })
        };
        files.into_iter().zip(sizes.lines()).map(object).collect()
    }

    async fn read(&self, batch: &[Object], secrets: &SharedFinder) -> Result<Vec<Findings>, RepositoryError> {
        if let [object] = batch
            && object.bytes > BATCH_BYTES
        {
            return Ok(vec![Findings { sightings: self.read_large(object, secrets).await?, points_to: None }]);
        }
        let names: String = batch.iter().flat_map(|object| [&object.name, "\n"]).collect();
        // With an empty format, git prints one newline before each content and one after it.
        let printed = self.git(&["cat-file", "--batch="], &names).await?;
        let (sizes, secrets): (Vec<_>, _) =
            (batch.iter().map(|object| object.bytes as usize).collect(), secrets.clone());
        let search = move || {
            let mut rest = &printed[..];
            let next = |size| {
                let content = rest.split_off(..size + 2).ok_or(io::ErrorKind::UnexpectedEof)?;
                let content = String::from_utf8_lossy(content);
                let points_to = lfs::hash_in(content.trim()).map(Into::into);
                Ok(Findings { sightings: secrets.find(&content), points_to })
            };
            sizes.into_iter().map(next).collect()
        };
        blocking(search).await.map_err(failed)
    }

    async fn read_large(&self, object: &Object, secrets: &SharedFinder) -> Result<Vec<Sighting>, RepositoryError> {
        let path = self.objects.join("content");
        let file = File::create(&path).map_err(failed)?;
        let mut git = self.command(&["cat-file", "--batch="]).await?;
        require_success(self.project.execute_into(&mut git, object.name.as_bytes(), file.into()).await?)?;
        search_file(&path, secrets).await
    }

    /// Whether the commit `known` already has these lines. A worker that edits or moves a file with the operator's own
    /// test key in it leaks nothing new.
    async fn has_already(&self, known: &str, lines: &[String]) -> Result<bool, RepositoryError> {
        let mut grep =
            self.project.command(&["grep", "--quiet", "--all-match", "--fixed-strings", "-f", "-", known]).await?;
        Ok(self.project.execute(&mut grep, lines.join("\n").as_bytes()).await?.status.success())
    }
}
