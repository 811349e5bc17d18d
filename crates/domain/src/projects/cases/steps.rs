//! The slow steps on a project. Each is an effect: it is taken, and then its outcome is committed.

use std::collections::BTreeSet;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::forge::PullRequestState;
use concierge_ports::outbound::landings::{GoalTip, Reversal, Sides};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::outbound::shell::CommandOutput;
use concierge_ports::records::checkout::{Base, PullRequest, Pushed, Stage};
use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::ids::{CommitId, ThreadKey, TicketId};
use concierge_ports::records::incident::{Service, Setback};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::proof::Proof;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::effect::Effect;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::{outbox, prompts, result};
use crate::concierge::{Concierge, retrying};
use crate::outages::waiting;
use crate::projects::claim_outcome::{self, ClaimOutcome};
use crate::projects::{ci_hold, lineage, project, refusal, revert, rewritten_base, trust, verification, whole_goal};
use crate::ticket::machine::Event;
use crate::ticket::{ending, goal, machine};

enum StepOutcome {
    Cloned(Base),
    /// The clone would start from that Ticket's commits, which may not leave their clone for that reason.
    Withheld(TicketId, Why),
    /// `setup` has passed, and changed these files.
    SetUp(Vec<String>),
    SetupFailed(CommandOutput),
    /// The clone was made from that tip of a goal's branch.
    ClonedGoal(Base, GoalTip),
    /// As `SetUp`, with the commit that has a goal's steps and the base. It is unset if a worker has to merge those.
    SetUpGoal(Vec<String>, Option<CommitId>),
    /// The outcome of the check, and the commit of the base that the worker has pulled.
    Judged(Box<ClaimOutcome>, Option<CommitId>),
    /// The step was not taken, because the branch has commits that the base has dropped.
    BaseRewritten(Sides),
    /// The branch was not pushed, because it has these CI definitions.
    ChangesCi(BTreeSet<FileVersion>),
    Proved(Box<Proof>),
    /// The base on which a revert was tried, and what came of that.
    Reverted(Base, Result<Reversal, Why>),
    Pushed(Pushed),
    Published(PullRequest),
    /// That pull request was merged before the push, and no poll has shown it yet.
    MergedWithout(ThreadKey),
}

fn step_failed(stage: Stage, cause: &Why) -> Why {
    match stage {
        Stage::Clone => why::clone_failed(cause),
        Stage::Setup => why::setup_failed(cause),
        Stage::Revert => why::revert_failed(cause),
        Stage::Check | Stage::Prove => why::check_failed(cause),
        Stage::Review => why::review_failed(cause),
        Stage::Push => why::push_failed(cause),
        Stage::PullRequest => why::pull_request_failed(cause),
    }
}

fn cloned(draft: &mut Draft, ticket: &mut Ticket, base: &Base) {
    draft.log(LogKind::ProjectCloned, &ticket.id, Why::quote(&base.name));
    ticket.state.errors = 0;
    if let Some(checkout) = &mut ticket.state.checkout {
        checkout.base = Some(base.clone());
    }
    lineage::name_branch(draft, ticket);
    machine::apply(draft, ticket, Event::Cloned);
}

fn note_setup(ticket: &mut Ticket, changed: &[String]) {
    if let Some(checkout) = &mut ticket.state.checkout {
        checkout.is_set_up = true;
        checkout.changed_by_setup = changed.to_vec();
        checkout.gathered = checkout.gathers.take().or(checkout.gathered.take());
    }
}

impl Concierge {
    pub(crate) fn clone_site<'a>(&'a self, ticket: &'a Ticket) -> Result<Option<CloneSite<'a>>, Error> {
        let Some(checkout) = &ticket.state.checkout else { return Ok(None) };
        let all = &self.settings.projects;
        let projects = if checkout.goal_branch.is_some() { all.for_steps() } else { &**all };
        let (_, project) = project::named(projects, &checkout.project)?;
        let permission = prompts::permission(&self.settings, ticket);
        let limit = self.settings.command_limit;
        let claim = ticket.life.claim().map(|claim| &claim.commit);
        Ok(Some(CloneSite {
            ticket: &ticket.id,
            project,
            checkout,
            claim,
            permission,
            trust: trust::of(ticket),
            limit,
        }))
    }

    pub(crate) async fn pull_request_has_ended(&self, ticket: &Ticket) -> Result<bool, Error> {
        let Some(opened) = ticket.state.checkout.as_ref().and_then(|checkout| checkout.pull_request.as_ref()) else {
            return Ok(false);
        };
        Ok(!self.store().followers(&opened.thread).await?.thread.watched)
    }

    pub(crate) async fn take_step(
        &self,
        effect: &Effect,
        id: &TicketId,
        round: u32,
        stage: Stage,
    ) -> Result<(), Error> {
        let awaited = async || {
            let ticket = self.ticket(id).await?;
            Ok::<_, Error>(
                Some(ticket).filter(|ticket| ticket.rounds == round && ticket.life.active_stage() == Some(stage)),
            )
        };
        let mut outcome = match awaited().await? {
            // The config has changed under a Ticket that holds no slot.
            Some(ticket) if self.clone_site(&ticket).is_err() => {
                return retrying(|| self.wait_for_project(effect, id)).await;
            }
            Some(ticket) => match self.attempt(&ticket, stage, effect.attempts).await {
                Err(RepositoryError::Store(why)) => return Err(Error::Unavailable(why)),
                outcome => Some(outcome),
            },
            None => None,
        };
        if let Some(Ok(StepOutcome::SetupFailed(ran))) = &mut outcome {
            let screen = self.screen_for(id).await?;
            screen.blank(&mut ran.stdout);
            screen.blank(&mut ran.stderr);
        }
        retrying(|| async {
            let mut draft = self.draft();
            if self.is_next(effect).await? {
                match awaited().await?.zip(outcome.as_ref()) {
                    Some((mut ticket, outcome)) => {
                        self.record_step(&mut draft, effect, &mut ticket, stage, outcome).await?
                    }
                    None => outbox::settle(&mut draft, effect),
                }
            }
            self.commit(draft).await
        })
        .await
    }

    async fn attempt(&self, ticket: &Ticket, stage: Stage, attempts: u32) -> Result<StepOutcome, RepositoryError> {
        let site = self.clone_site(ticket).map_err(|error| RepositoryError::Unusable(error.why()))?;
        let site = site.ok_or_else(|| RepositoryError::Unusable(why::has_no_project()))?;
        let commit = &site.claim.cloned().unwrap_or_default();
        // A red base may have been mended by dropping a commit, which no merge would take out of the branch.
        if (stage == Stage::Push || stage == Stage::Check && ticket.life.red_base().is_some())
            && let Some(sides) = self.rewritten_base(ticket, site, commit).await?
        {
            return Ok(StepOutcome::BaseRewritten(sides));
        }
        Ok(match stage {
            Stage::Clone => {
                // A missing forge is found before the worker starts, so that no work is wasted.
                if site.project.pull_requests {
                    self.forge(site).await?.map_err(RepositoryError::Unusable)?;
                }
                // Cloning reads the clones of earlier workers, who never had this Ticket's grant.
                let site = CloneSite { permission: self.settings.worker_permission, ..site };
                if let Some(branch) = &site.checkout.gathers {
                    let (base, tip) = self.clone_goal(ticket, site, branch).await?;
                    return Ok(StepOutcome::ClonedGoal(base, tip));
                }
                // A worker for the merge queue has to merge the very commit that its result has clashed with.
                if let Some(branch) = &site.checkout.goal_branch {
                    self.keep_up(ticket, site, branch, ticket.state.resolves.is_none()).await?;
                }
                match self.withheld_lineage(site).await? {
                    Some((earlier, why)) => StepOutcome::Withheld(earlier, why),
                    None => StepOutcome::Cloned(self.ports.clones.check_out(site).await?),
                }
            }
            Stage::Setup => {
                // A pause has disabled the git settings in the clone. They are restored first, or the repositories that
                // `setup` downloads would be cached in that state.
                self.ports.clones.resume_clone(&ticket.id).await?;
                if goal::is_planning(ticket) {
                    return Ok(StepOutcome::SetUp(Vec::new()));
                }
                match self.set_up(ticket, site).await? {
                    Ok(changed) if site.checkout.gathers.is_some() => {
                        StepOutcome::SetUpGoal(changed, self.whole_commit(site).await?)
                    }
                    Ok(changed) => StepOutcome::SetUp(changed),
                    Err(ran) => StepOutcome::SetupFailed(ran),
                }
            }
            Stage::Check => {
                let claim_outcome = self.judge(ticket, site, attempts).await?;
                let has_passed = matches!(claim_outcome, ClaimOutcome::Passed { .. });
                let pulled = if has_passed { self.ports.clones.pulled_base(site, commit).await? } else { None };
                StepOutcome::Judged(claim_outcome.into(), pulled)
            }
            Stage::Prove => StepOutcome::Proved(self.prove(site, commit, attempts > ending::RETRIES).await?.into()),
            Stage::Revert => {
                let (base, reversal) = self.make_revert(ticket, site).await?;
                StepOutcome::Reverted(base, reversal)
            }
            Stage::Review => return Err(RepositoryError::Unusable(why::review_is_no_step())),
            Stage::Push => {
                let versions =
                    ci_hold::unaccepted(self.ports.remotes.unpushed_versions(site, commit).await?, &[site.checkout]);
                if versions.is_empty() {
                    StepOutcome::Pushed(self.publish(site, commit).await?)
                } else {
                    StepOutcome::ChangesCi(versions)
                }
            }
            Stage::PullRequest => match &site.checkout.pull_request {
                Some(opened) => match self.pull_request_state(site, &opened.thread).await? {
                    Some(PullRequestState::Merged { head, .. }) if head != *commit => {
                        StepOutcome::MergedWithout(opened.thread.clone())
                    }
                    _ => StepOutcome::Published(opened.clone()),
                },
                None => StepOutcome::Published(self.open_pull_request(ticket, site).await?),
            },
        })
    }

    /// Returns the two sides if the commit has commits that the base has dropped. A branch that was pushed is exempt,
    /// since it cannot be rewritten and the remote has its commits anyway.
    async fn rewritten_base(
        &self,
        ticket: &Ticket,
        site: CloneSite<'_>,
        commit: &CommitId,
    ) -> Result<Option<Sides>, RepositoryError> {
        if site.checkout.pull_request.is_some() || site.checkout.pushed.is_some() {
            return Ok(None);
        }
        let base = match self.ports.clones.current_base(site).await {
            // A base that was deleted says nothing about its commits.
            Err(RepositoryError::Unusable(_)) => return Ok(None),
            base => base?,
        };
        let history = self.history_of(ticket, Some(commit)).await?;
        let sides = history.sides(&*self.ports.landings, site, base, commit.clone()).await?;
        Ok(Some(sides).filter(|sides| !sides.dropped.is_empty()))
    }

    async fn record_step(
        &self,
        draft: &mut Draft<'_>,
        effect: &Effect,
        ticket: &mut Ticket,
        stage: Stage,
        outcome: &Result<StepOutcome, RepositoryError>,
    ) -> Result<(), Error> {
        // A clone or a setup that fails while the disk is short has probably failed for that.
        if matches!(outcome, Ok(StepOutcome::SetupFailed(_)) | Err(RepositoryError::Failed(_)))
            && stage <= Stage::Setup
            && let Some(shortage) = self.disk_shortage().await
        {
            outbox::settle(draft, effect);
            ticket.state.watch.probed_at = draft.now;
            shortage.hold(draft, ticket);
            return Ok(());
        }
        match outcome {
            Err(RepositoryError::Refused(words)) if stage >= Stage::Push => {
                refusal::refused(draft, effect, ticket, words);
                return Ok(());
            }
            Err(RepositoryError::Declined(words)) if stage >= Stage::Push => {
                refusal::declined(draft, effect, ticket, words);
                return Ok(());
            }
            Err(RepositoryError::Failed(why)) => outbox::defer(draft, effect, why),
            _ => outbox::settle(draft, effect),
        }
        // The step's time is neither the worker's silence nor its running time.
        ticket.state.watch.probed_at = draft.now;
        match outcome {
            Ok(StepOutcome::Cloned(base)) => cloned(draft, ticket, base),
            Ok(StepOutcome::ClonedGoal(base, tip)) => {
                whole_goal::start_from(ticket, tip);
                cloned(draft, ticket, base);
            }
            Ok(StepOutcome::Withheld(earlier, why)) => {
                lineage::start_without(ticket, earlier, &self.ports.workspace.directory(earlier), why);
                draft.log(LogKind::ProjectWithheld, &ticket.id, why::about_ticket(earlier, why));
                machine::apply(draft, ticket, Event::CloneAgain);
            }
            // A message that came meanwhile is for a worker to read.
            Ok(StepOutcome::SetUpGoal(changed, Some(commit))) if ticket.state.prompts.last_message == 0 => {
                note_setup(ticket, changed);
                let goal = match &ticket.state.part_of {
                    Some(part) => self.ticket(&part.goal).await?,
                    None => ticket.clone(),
                };
                whole_goal::claim(draft, ticket, &goal, commit);
            }
            Ok(StepOutcome::SetUp(changed) | StepOutcome::SetUpGoal(changed, _)) => {
                if let Some(checkout) = &mut ticket.state.checkout {
                    checkout.merges_base |= checkout.gathers.is_some();
                }
                note_setup(ticket, changed);
                let background = self.background(ticket).await?;
                machine::apply(draft, ticket, Event::SetUp(&background));
            }
            Ok(StepOutcome::SetupFailed(ran)) => {
                ending::fail(draft, ticket, &why::setup_command(claim_outcome::describe(ran, 450)))
            }
            Ok(StepOutcome::Judged(claim_outcome, pulled)) => {
                if let Some((checkout, pulled)) = ticket.state.checkout.as_mut().zip(pulled.clone()) {
                    checkout.add_former_base(pulled);
                }
                verification::judged(draft, ticket, claim_outcome)
            }
            Ok(StepOutcome::Proved(proof)) => verification::proved(draft, ticket, proof),
            Ok(StepOutcome::Reverted(base, reversal)) => revert::attempted(draft, ticket, base, reversal),
            Ok(StepOutcome::BaseRewritten(sides)) => rewritten_base::send_back(draft, ticket, sides),
            Ok(StepOutcome::ChangesCi(versions)) => ci_hold::hold(draft, ticket, versions),
            Ok(StepOutcome::Pushed(pushed)) => verification::pushed(draft, ticket, pushed),
            Ok(StepOutcome::Published(opened)) => {
                verification::published(
                    draft,
                    ticket,
                    opened.clone(),
                    &mut self.store().followers(&opened.thread).await?,
                );
            }
            Ok(StepOutcome::MergedWithout(thread)) => {
                lineage::leave_pull_request(draft, ticket, &self.store().followers(thread).await?.thread, true);
            }
            Err(error @ RepositoryError::Diverged(reference)) => {
                let why = why::diverged_advice(error.why(), reference);
                verification::send_back(draft, ticket, &why, &error.why());
            }
            // The commits of landed work go with its branch, and the base has what they did.
            Err(RepositoryError::Lost(earlier))
                if stage == Stage::Clone
                    && self.store().ticket(earlier).await?.is_some_and(|it| result::has_landed(&it)) =>
            {
                lineage::forget_commits(ticket, earlier);
                machine::apply(draft, ticket, Event::CloneAgain);
            }
            Err(error @ RepositoryError::Lost(earlier)) => {
                lineage::forget_lineage(ticket, earlier);
                ending::fail(draft, ticket, &step_failed(stage, &error.why()));
            }
            Err(RepositoryError::Unusable(why)) => ending::fail(draft, ticket, &step_failed(stage, why)),
            Err(RepositoryError::Unreachable(why)) => {
                let remote = Service::Remote(project::name(ticket).unwrap_or_default().into());
                let mut installation = self.store().installation().await?;
                let why = self.scrubbed_why(why).await?;
                waiting::refused(
                    draft,
                    &mut installation,
                    ticket,
                    &remote,
                    &why,
                    Setback::Congested { retry_after: None },
                );
            }
            // The work is finished and holds no slot, so it waits for the remote for as long as that takes.
            Err(RepositoryError::Failed(_)) if stage >= Stage::Push => return Ok(()),
            // A proof counts its own tries, and gives up without failing the work.
            Err(RepositoryError::Failed(_)) if stage == Stage::Prove && effect.attempts <= ending::RETRIES => {
                return Ok(());
            }
            Err(
                RepositoryError::Failed(why)
                | RepositoryError::Store(why)
                | RepositoryError::Refused(why)
                | RepositoryError::Declined(why),
            ) => {
                ending::survives_error(draft, ticket, &step_failed(stage, why));
            }
        }
        draft.save(ticket);
        Ok(())
    }

    async fn wait_for_project(&self, effect: &Effect, id: &TicketId) -> Result<(), Error> {
        let mut ticket = self.ticket(id).await?;
        let mut installation = self.store().installation().await?;
        let mut draft = self.draft();
        if self.is_next(effect).await? {
            outbox::settle(&mut draft, effect);
            waiting::if_project_is_missing(&mut draft, &mut installation, &mut ticket);
        }
        self.commit(draft).await
    }
}
