//! Checking, without a Ticket, that git and a project's repository are ready for work.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::{Base, Checkout, Project};
use concierge_ports::why;

use crate::commits::committer::{Committer, NewCommit};
use crate::git::Git;
use crate::source_repository::SourceRepository;
use crate::working_copy::layers::Layer;
use crate::working_copy::{settings, untracked};
use crate::{base, lfs, protection};

/// The oldest version of git whose `status --porcelain` shows stashes.
const OLDEST_GIT: [u32; 2] = [2, 35];
const GIT_TIMEOUT: Duration = Duration::from_secs(30);

pub async fn git_version() -> Result<String, RepositoryError> {
    let printed = Git { directory: Path::new("."), limit: GIT_TIMEOUT }.run(&["--version"]).await?;
    let numbers = printed.split(|ch: char| !ch.is_ascii_digit()).filter_map(|number| number.parse::<u32>().ok());
    if numbers.lt(OLDEST_GIT) {
        let [major, minor] = OLDEST_GIT;
        return Err(RepositoryError::Unusable(why::git_too_old(printed, major, minor)));
    }
    Ok(printed)
}

/// Returns the base that a new Ticket would start from. For a project that pushes, this contacts the remote as that
/// Ticket would.
pub async fn base_of(project: &Project) -> Result<Base, RepositoryError> {
    base::resolve(Git { directory: Path::new(&project.path), limit: GIT_TIMEOUT }, project, &Checkout::default()).await
}

/// Something that a project uses, and that a Ticket's clone would not have.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Problem {
    /// No Ticket can start.
    Fatal(String),
    Partial(String),
}

/// Lists the problems of the commit and its submodules. It fetches nothing, except the commit's files that a partial
/// clone lacks.
pub async fn problems(project: &Project, commit: &str) -> Result<Vec<Problem>, RepositoryError> {
    let source = SourceRepository::open(Git { directory: Path::new(&project.path), limit: GIT_TIMEOUT }).await?;
    let mut problems = BTreeSet::new();
    for glob in &project.copy {
        if untracked::matching(&source, std::slice::from_ref(glob)).await?.is_empty() {
            let why = "copy takes only files that git ignores, and none in a submodule";
            problems.insert(Problem::Partial(format!("copy has {glob}, which matches nothing: {why}")));
        }
    }
    for glob in protection::unmatched(source.git(), project, commit).await? {
        let why = "a glob starts at the top of the repository, and `**/` matches in any folder";
        problems.insert(Problem::Partial(format!("protect has {glob}, which matches nothing: {why}")));
    }
    if project.keeps_workers_commits() {
        problems.extend(signing_problem(&source, commit).await?);
    }
    let mut waiting = vec![Layer::read(source, commit).await?];
    while let Some(Layer { source, filters, submodules, .. }) = waiting.pop() {
        for filter in &filters {
            problems.extend(filter_problem(&source, filter).await);
        }
        for submodule in submodules {
            if let Some(copy) = submodule.operators_copy(&source).await? {
                waiting.push(Layer::read(copy, &submodule.commit).await?);
            } else if let Err(error) =
                submodule.run_remote(&source, source.git(), &["ls-remote", "wanted", "HEAD"]).await
            {
                problems.insert(Problem::Fatal(error.to_string()));
            }
        }
    }
    Ok(problems.into_iter().collect())
}

/// Tries to sign a commit, under no ref, if the operator's git signs.
async fn signing_problem(source: &SourceRepository, commit: &str) -> Result<Option<Problem>, RepositoryError> {
    let committer = Committer::new(source.git(), source, &source.git_dir.join("config"))?;
    let tree = format!("{commit}^{{tree}}");
    let trial = NewCommit { tree: &tree, parents: &[], message: "A test of signing\n", author: None };
    Ok(committer.commit_signed(&trial).await.err().map(|error| {
        let advice = "Workers' commits stay unsigned until you unlock your signing key";
        Problem::Partial(format!("you sign commits, but git cannot sign without a prompt ({error}). {advice}"))
    }))
}

async fn filter_problem(source: &SourceRepository, filter: &str) -> Option<Problem> {
    if filter == "lfs" {
        return lfs::require(source).await.err().map(|error| Problem::Fatal(error.to_string()));
    }
    settings::is_left_out(filter).then(|| {
        let why = "needs keys or content from your .git, so a worker gets its files as they are committed";
        Problem::Partial(format!("the filter {filter} {why}"))
    })
}
