//! Whether work on repositories can start, found out without a Ticket.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::{Base, Checkout, Project};

use crate::git::Git;
use crate::source_repository::{Source, is_true};
use crate::working_copy::layers::Layer;
use crate::working_copy::{settings, untracked};
use crate::{base, lfs, protection};

/// The first whose `git status` shows stashes to a program.
const OLDEST_GIT: [u32; 2] = [2, 35];
const PATIENCE: Duration = Duration::from_secs(30);

pub async fn git_version() -> Result<String, RepositoryError> {
    let printed = Git { directory: Path::new("."), limit: PATIENCE }.run(&["--version"]).await?;
    let numbers =
        printed.split(|letter: char| !letter.is_ascii_digit()).filter_map(|number| number.parse::<u32>().ok());
    if numbers.lt(OLDEST_GIT) {
        let [major, minor] = OLDEST_GIT;
        return Err(RepositoryError::Unusable(format!("{printed} is older than {major}.{minor}")));
    }
    Ok(printed)
}

/// What a new Ticket would start from. With pull requests, this reaches the remote as that Ticket would.
pub async fn base_of(project: &Project) -> Result<Base, RepositoryError> {
    base::resolve(Git { directory: Path::new(&project.path), limit: PATIENCE }, project, &Checkout::default()).await
}

/// Something that a project uses, and that a Ticket would miss.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lack {
    /// No Ticket can start.
    Fatal(String),
    Partial(String),
}

/// Looks at the commit and at its submodules. Nothing is fetched but what a partial clone lacks of its own commit.
pub async fn lacks(project: &Project, commit: &str) -> Result<Vec<Lack>, RepositoryError> {
    let source = Source::open(Git { directory: Path::new(&project.path), limit: PATIENCE }).await?;
    let mut lacks = BTreeSet::new();
    for glob in &project.copy {
        if untracked::matching(&source, std::slice::from_ref(glob)).await?.is_empty() {
            let why = "copy takes only files that git ignores, and none in a submodule";
            lacks.insert(Lack::Partial(format!("copy has {glob}, which matches nothing: {why}")));
        }
    }
    for glob in protection::unmatched(source.git(), project, commit).await? {
        let why = "a glob starts at the top of the repository, and `**/` matches in any folder";
        lacks.insert(Lack::Partial(format!("protect has {glob}, which matches nothing: {why}")));
    }
    if source.setting("commit.gpgsign").is_some_and(is_true) {
        lacks.insert(Lack::Partial("you sign commits, but a worker's are not signed".into()));
    }
    let mut waiting = vec![Layer::read(source, commit).await?];
    while let Some(Layer { source, filters, submodules, .. }) = waiting.pop() {
        for filter in &filters {
            lacks.extend(lack_of_filter(&source, filter).await);
        }
        for submodule in submodules {
            if let Some(copy) = submodule.operators_copy(&source).await? {
                waiting.push(Layer::read(copy, &submodule.commit).await?);
            } else if let Err(error) = submodule.reach(&source, source.git(), &["ls-remote", "wanted", "HEAD"]).await {
                lacks.insert(Lack::Fatal(error.to_string()));
            }
        }
    }
    Ok(lacks.into_iter().collect())
}

async fn lack_of_filter(source: &Source, filter: &str) -> Option<Lack> {
    if filter == "lfs" {
        return lfs::require(source).await.err().map(|error| Lack::Fatal(error.to_string()));
    }
    settings::is_left_out(filter).then(|| {
        let why = "needs keys or content from your .git, so a worker gets its files as they are committed";
        Lack::Partial(format!("the filter {filter} {why}"))
    })
}
