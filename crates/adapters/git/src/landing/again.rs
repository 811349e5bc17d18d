//! A result that the base has had and has taken back. The base's history shows it as merged, but it has yet to land.

use concierge_ports::outbound::landings::{LandedChange, Sides};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};

use super::{combine, remains, reverting};
use crate::commits::stand_in;
use crate::forks::{self, Start};
use crate::git::Git;
use crate::history;

/// Returns where the own change of a merged result begins, if the base has taken that change back since.
pub async fn taken_back(site: CloneSite<'_>, sides: &Sides) -> Result<Option<Start>, RepositoryError> {
    let git = Git::of(site);
    let Sides { tip, result, .. } = sides;
    let start = match git.contains(tip, result).await? {
        true => history::own_start(site, result, &site.checkout.former_bases).await?,
        false => forks::start(git, result, &combine::bases(sides)).await?,
    };
    if remains::is_whole(git, tip, &start.tree, result).await? {
        return Ok(None);
    }
    if remains::is_absent(git, tip, &start.tree, result).await? {
        return Ok(Some(start));
    }
    let change = LandedChange { bases: vec![start.commit.clone()], to: result.clone(), landed_at: None };
    let reverts = reverting::find(git, None, tip, &[change]).await?;
    Ok(reverts.iter().any(Option::is_some).then_some(start))
}

/// Returns the sides to combine. Git merges no commit twice, so a result that is among the base's ancestors and was
/// taken back is replaced by a copy of its change.
pub async fn sides_to_combine(site: CloneSite<'_>, sides: &Sides, title: &str) -> Result<Sides, RepositoryError> {
    let git = Git::of(site);
    if site.checkout.pull_request.is_some() || !git.contains(&sides.tip, &sides.result).await? {
        return Ok(sides.clone());
    }
    let Some(start) = taken_back(site, sides).await? else { return Ok(sides.clone()) };
    let before = stand_in::commit(git, &start.tree, &start.commit, "Begin the change again").await?;
    let files = git.tree(&sides.result).await?;
    let result = stand_in::commit(git, &files, &before, title).await?;
    Ok(Sides { result, landed: vec![before], dropped: Vec::new(), ..sides.clone() })
}
