//! A goal's branch: making it, keeping it up with its base, and cloning it once all steps are in.

use concierge_ports::outbound::checks::CheckPlace;
use concierge_ports::outbound::landings::{Combined, GoalTip, Sides};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::checkout::{Base, Checkout, Lineage, Project};
use concierge_ports::records::goal::GoalBranch;
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::landing::LandAs;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why;

use crate::concierge::Concierge;
use crate::projects::cases::check::{CheckRequest, Checked};
use crate::projects::project;

impl Concierge {
    /// Makes the branch if it is new, and returns its tip. With `follows_base`, its steps are first put on the newest
    /// base. If they conflict with that or fail on it, the branch stays behind, and the whole is merged at the end.
    pub(super) async fn keep_up(
        &self,
        ticket: &Ticket,
        site: CloneSite<'_>,
        branch: &GoalBranch,
        follows_base: bool,
    ) -> Result<GoalTip, RepositoryError> {
        if branch.host != self.settings.host {
            return Err(RepositoryError::Unusable(why::goal_branch_elsewhere(&branch.host)));
        }
        let name = &site.checkout.project;
        let (_, project) =
            project::named(&self.settings.projects, name).map_err(|error| RepositoryError::Unusable(error.why()))?;
        let project = Project { land_as: LandAs::Rebase, ..project.clone() };
        let mut checkout = Checkout {
            project: name.clone(),
            branch: branch.name.clone(),
            asked_base: branch.base.clone(),
            keeps_commits: true,
            ..Checkout::default()
        };
        let base = self.ports.clones.current_base(CloneSite { project: &project, checkout: &checkout, ..site }).await?;
        checkout.base = Some(base.clone());
        let site = CloneSite { project: &project, checkout: &checkout, ..site };
        let tip = self.tip_or_new(ticket, site, branch, &base).await?;
        if !follows_base || tip.base == base.commit {
            return Ok(tip);
        }
        let _only_one = self.catching_up.lock().await;
        let tip = self.tip_or_new(ticket, site, branch, &base).await?;
        let git = &self.ports.landings;
        // A step that started later may have seen a newer base.
        let base = self.ports.clones.current_base(site).await?;
        if tip.base != base.commit
            && let Some(commit) = self.on_newest_base(ticket, site, &base, &tip).await?
        {
            git.move_goal_branch(site, &branch.name, Some(&tip), &GoalTip { commit, base: base.commit.clone() })
                .await?;
        }
        self.tip_or_new(ticket, site, branch, &base).await
    }

    async fn tip_or_new(
        &self,
        ticket: &Ticket,
        site: CloneSite<'_>,
        branch: &GoalBranch,
        base: &Base,
    ) -> Result<GoalTip, RepositoryError> {
        let git = &self.ports.landings;
        if let Some(tip) = git.goal_tip(site, &branch.name).await? {
            return Ok(tip);
        }
        let gone = || why::goal_branch_gone(&branch.name);
        let whole = self.ticket(ticket.state.part_of.as_ref().map_or(&ticket.id, |part| &part.goal)).await?;
        let mut steps = whole.state.goal.iter().flat_map(|goal| &goal.steps);
        if steps.any(|step| step.has_commit && step.project.as_ref() == Some(&site.checkout.project)) {
            return Err(RepositoryError::Unusable(gone()));
        }
        // Another step may make it at the same moment.
        git.move_goal_branch(
            site,
            &branch.name,
            None,
            &GoalTip { commit: base.commit.clone(), base: base.commit.clone() },
        )
        .await?;
        git.goal_tip(site, &branch.name).await?.ok_or_else(|| RepositoryError::Failed(gone()))
    }

    /// The steps on top of the base, if they go with it and pass the check there.
    async fn on_newest_base(
        &self,
        ticket: &Ticket,
        site: CloneSite<'_>,
        base: &Base,
        tip: &GoalTip,
    ) -> Result<Option<CommitId>, RepositoryError> {
        if tip.commit == tip.base {
            return Ok(Some(base.commit.clone()));
        }
        let git = &self.ports.landings;
        let dropped = git.dropped(site, &base.commit, &tip.commit, std::slice::from_ref(&tip.base)).await?;
        let sides = Sides {
            branch: base.name.clone(),
            tip: base.commit.clone(),
            result: tip.commit.clone(),
            landed: Vec::new(),
            dropped,
        };
        let goal = ticket.state.part_of.as_ref().map_or(&ticket.id, |part| &part.goal);
        let commit = match git.combine(site, &sides, goal.as_str(), &site.checkout.branch).await? {
            Combined::Commit(commit) => commit,
            Combined::NothingNew => return Ok(Some(base.commit.clone())),
            Combined::Conflict(_) => return Ok(None),
        };
        let site = CloneSite { claim: Some(&commit), ..site };
        let has_passed = match self.known_outcome(site, &commit).await? {
            _ if site.project.check.is_none() => true,
            Some(has_passed) => has_passed,
            None => {
                let request =
                    CheckRequest { commit: &commit, place: CheckPlace::Tree, base: None, force_recheck: false };
                let has_passed = matches!(self.check_and_blame(site, request).await?, Checked::Passed(_));
                self.note_outcome(site, &commit, has_passed).await?;
                has_passed
            }
        };
        Ok(has_passed.then_some(commit))
    }

    /// Makes the Ticket's clone from the goal's branch. A planner's clone, which has no work in it, gives way.
    pub(super) async fn clone_goal(
        &self,
        ticket: &Ticket,
        site: CloneSite<'_>,
        branch: &GoalBranch,
    ) -> Result<(Base, GoalTip), RepositoryError> {
        let tip = self.keep_up(ticket, site, branch, true).await?;
        self.ports.workspace.remove(&ticket.id).await.map_err(|error| RepositoryError::Failed(error.why()))?;
        let from = Some(Lineage { ticket: ticket.id.clone(), commit: Some(tip.commit.clone()) });
        let checkout = Checkout { from, ..site.checkout.clone() };
        Ok((self.ports.clones.check_out(CloneSite { checkout: &checkout, ..site }).await?, tip))
    }

    /// The commit in a goal's new clone that has its steps and its base. It is unset if a worker has to merge those.
    pub(super) async fn whole_commit(&self, site: CloneSite<'_>) -> Result<Option<CommitId>, RepositoryError> {
        let steps = site.checkout.from.as_ref().and_then(|from| from.commit.as_ref());
        let Some((steps, base)) = steps.zip(site.checkout.base.as_ref()) else { return Ok(None) };
        if self.ports.landings.contains(site, steps, &base.commit).await? {
            return Ok(Some(steps.clone()));
        }
        self.ports.clones.merge_base(site, steps, base).await
    }
}
