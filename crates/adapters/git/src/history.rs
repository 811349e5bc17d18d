//! The commits of a result and their diff, read in the project's repository.

use std::process::Stdio;

use concierge_ports::outbound::gathering::DiffLimits;
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::result::{ChangedFile, Changes, Commit};
use concierge_ports::why;
use tokio::io::AsyncReadExt;

use crate::base;
use crate::forks::{self, Start};
use crate::git::{Git, error_message, failed, is_commit_name, unusable};

/// Unlike `git diff`, `diff-tree` ignores the operator's settings, so `git apply` accepts its output.
const DIFF: [&str; 7] = ["-c", "core.quotePath=false", "diff-tree", "-r", "-M", "--no-ext-diff", "--no-textconv"];

/// Returns the commit's own commits and diff, which leave out all that the bases have.
pub async fn own(
    git: Git<'_>,
    bases: &[CommitId],
    commit: &CommitId,
    limits: DiffLimits,
) -> Result<(Changes, Vec<u8>), RepositoryError> {
    let (start, present) = start(git, bases, commit).await?;
    describe(git, start, &present, commit, limits).await
}

/// Returns where the commit's own change begins, and those of the bases that the repository has. It fails if all of
/// them are gone.
pub async fn start(
    git: Git<'_>,
    bases: &[CommitId],
    commit: &CommitId,
) -> Result<(Start, Vec<CommitId>), RepositoryError> {
    require(git, commit).await?;
    let present = present(git, bases).await?;
    if let Some(gone) = bases.first().filter(|_| present.is_empty()) {
        return Err(absent(git, gone));
    }
    let start = forks::start(git, commit, &present).await?;
    Ok((start, present))
}

/// Returns where the own change of one of the site's commits begins: after its base, the results that it builds on, and
/// the commits of `also`.
pub async fn own_start(site: CloneSite<'_>, commit: &CommitId, also: &[CommitId]) -> Result<Start, RepositoryError> {
    let git = Git::of(site);
    let mut earlier: Vec<_> = site.checkout.builds_on.iter().filter_map(|result| result.commit.clone()).collect();
    earlier.extend_from_slice(also);
    let mut bases = vec![CommitId::from(base::commit(site))];
    bases.extend(present(git, &earlier).await?);
    forks::start(git, commit, &bases).await
}

/// Returns the plain difference of two commits' files, however their histories are related.
pub async fn between(
    git: Git<'_>,
    from: &CommitId,
    to: &CommitId,
    limits: DiffLimits,
) -> Result<(Changes, Vec<u8>), RepositoryError> {
    require(git, from).await?;
    require(git, to).await?;
    let start = Start { commit: from.clone(), tree: git.tree(from).await? };
    describe(git, start, std::slice::from_ref(from), to, limits).await
}

/// Returns those of the commits that the repository has.
pub async fn present(git: Git<'_>, commits: &[CommitId]) -> Result<Vec<CommitId>, RepositoryError> {
    let names: Vec<_> = commits.iter().filter(|it| is_commit_name(it)).map(|it| format!("{it}^{{commit}}")).collect();
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let listed = git.run_with_lines(&["cat-file", "--batch-check=%(objectname)"], &names).await?;
    Ok(String::from_utf8_lossy(&listed).lines().filter(|line| is_commit_name(line)).map(Into::into).collect())
}

pub async fn require(git: Git<'_>, commit: &CommitId) -> Result<(), RepositoryError> {
    if is_commit_name(commit) && git.commit(commit).await?.is_some() { Ok(()) } else { Err(absent(git, commit)) }
}

fn absent(git: Git<'_>, commit: &CommitId) -> RepositoryError {
    unusable(why::commit_not_in(commit, git.directory.display()))
}

async fn describe(
    git: Git<'_>,
    Start { commit: from, tree }: Start,
    left_out: &[CommitId],
    commit: &CommitId,
    limits: DiffLimits,
) -> Result<(Changes, Vec<u8>), RepositoryError> {
    let mut range = vec![commit.as_str(), "--not"];
    range.extend(left_out.iter().map(CommitId::as_str));
    range.push("--");
    let most = format!("--max-count={}", limits.commits);
    let log = ["rev-list", "--reverse", "--no-commit-header", "--format=%H%x00%an%x00%B%x00", &most];
    let log = [&log[..], &range].concat();
    let count = [&["rev-list", "--count"][..], &range].concat();
    let commit_of = |[id, author, message]: &[String; 3]| Commit {
        id: id.trim().into(),
        author: author.clone(),
        message: message.trim_end().into(),
    };
    let commits = git.records(&log).await?.as_chunks().0.iter().map(commit_of).collect();
    let commits_total = git.run(&count).await?.parse().map_err(failed)?;
    let mut files = changed(git.records(&[&DIFF[..], &["-z", "--numstat", &tree, commit]].concat()).await?);
    let files_total = files.len() as u64;
    files.truncate(limits.files);
    if files.iter().any(ChangedFile::is_named_as_picture) {
        name_pictures(&mut files, git.records(&[&DIFF[..], &["-z", "--raw", &tree, commit]].concat()).await?);
    }
    let (diff, is_cut) = beginning(git, &[&DIFF[..], &["--patch", &tree, commit]].concat(), limits.bytes).await?;
    Ok((Changes { from, commit: commit.clone(), commits, commits_total, files, files_total, is_cut }, diff))
}

/// Parses the records of `--numstat -z`. A rename has an empty path, and is followed by two records with its old and
/// its new path.
fn changed(records: Vec<String>) -> Vec<ChangedFile> {
    let mut records = records.into_iter();
    let mut files = Vec::new();
    while let Some(record) = records.next() {
        let mut fields = record.splitn(3, '\t');
        let [added, removed] = [fields.next(), fields.next()].map(|lines| lines?.parse().ok());
        let (renamed_from, path) = match fields.next().unwrap_or_default() {
            "" => (records.next(), records.next().unwrap_or_default()),
            path => (None, path.into()),
        };
        files.push(ChangedFile { path, renamed_from, added, removed, ..ChangedFile::default() });
    }
    files
}

/// Reads the records of `--raw -z`, which are in the order of `files`. Each file has one record with its two modes and
/// its two objects, and then one for each of its paths.
fn name_pictures(files: &mut [ChangedFile], records: Vec<String>) {
    let mut records = records.into_iter();
    for file in files {
        let record = records.next().unwrap_or_default();
        records.nth(usize::from(file.renamed_from.is_some()));
        let fields: Vec<_> = record.trim_start_matches(':').split(' ').collect();
        if let [old_mode, new_mode, old, new, _] = fields[..]
            && old != new
            && file.is_named_as_picture()
        {
            let if_regular = |mode: &str, object: &str| mode.starts_with("100").then(|| object.to_owned());
            file.old_picture = if_regular(old_mode, old);
            file.new_picture = if_regular(new_mode, new);
        }
    }
}

/// Returns the content with that object id, unless it has more than `most` bytes.
pub async fn content(git: Git<'_>, object: &str, most: u64) -> Result<Option<Vec<u8>>, RepositoryError> {
    if !is_commit_name(object) {
        return Err(absent(git, &object.into()));
    }
    let (content, is_cut) = beginning(git, &["cat-file", "blob", object], most).await?;
    Ok((!is_cut).then_some(content))
}

/// Returns the whole lines among the first `most` bytes of git's output, and whether there was more.
async fn beginning(git: Git<'_>, arguments: &[&str], most: u64) -> Result<(Vec<u8>, bool), RepositoryError> {
    let mut command = git.command(arguments).await?;
    let started = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = started.map_err(failed)?;
    let read = async move {
        let stdout = child.stdout.take().ok_or_else(|| failed(why::git_has_no_output()))?;
        let mut printed = Vec::new();
        stdout.take(most + 1).read_to_end(&mut printed).await.map_err(failed)?;
        if printed.len() as u64 > most {
            printed.pop();
            printed.truncate(printed.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1));
            return Ok((printed, true));
        }
        let ended = child.wait_with_output().await.map_err(failed)?;
        if ended.status.success() { Ok((printed, false)) } else { Err(failed(error_message(&ended))) }
    };
    tokio::time::timeout(git.limit, read).await.map_err(|_| failed(why::git_timed_out()))?
}
