//! Whether work on repositories can start, found out without a Ticket.

use std::path::Path;
use std::time::Duration;

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::{Base, Project};

use crate::git::Git;
use crate::start;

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
    start::base(Git { directory: Path::new(&project.path), limit: PATIENCE }, project).await
}
