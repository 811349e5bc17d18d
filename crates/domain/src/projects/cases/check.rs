//! Judging a claim: what may leave the clone, the check, and whose fault a failure is.

use std::sync::Arc;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::checks::{CheckPlace, CheckRun, SharedFinder};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::checkout::{Collected, Project, Remarks};
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::why::{self, Why};
use futures_util::future::{join, join3};
use serde_json::json;

use crate::change::draft::Draft;
use crate::concierge::Concierge;
use crate::projects::claim_outcome::{ClaimOutcome, Failure};
use crate::projects::contraband::{self, Finder};
use crate::projects::memory::{self, CheckMemory};
use crate::projects::{check_queue, verification};
use crate::text;

const PROTECTED_NAMED: usize = 20;
/// How much of a passed check's output is kept for the reviewer.
const OUTPUT_CHARS: usize = 4_000;

/// Says which of a clone's files may not leave it.
pub struct Withheld(pub Why);

/// A commit to check, and the base against which a failure is compared.
pub struct CheckRequest<'a> {
    pub commit: &'a CommitId,
    pub place: CheckPlace,
    pub base: Option<&'a CommitId>,
    /// Whether to check the base again, whatever is remembered of it.
    pub force_recheck: bool,
}

/// What a check has found, and whose fault a failure is.
pub enum Checked {
    Passed(CheckRun),
    /// The check has passed, but changed these files.
    Rewrote(Vec<String>),
    /// The base passes, so the commit is at fault.
    Failed(Failure),
    /// The base fails too. Its own failure is unset if that was only remembered.
    RedBase {
        failure: Failure,
        of_base: Option<Box<Failure>>,
    },
}

impl Concierge {
    pub(crate) async fn secret_finder(&self, id: &TicketId) -> Result<SharedFinder, RepositoryError> {
        Ok(Arc::new(Finder(self.screen_for(id).await?)))
    }

    /// Brings a clone's commits into the project's repository, unless they hold something that may not leave it.
    pub(crate) async fn screen_commits(
        &self,
        site: CloneSite<'_>,
        head: Option<&CommitId>,
    ) -> Result<Result<(), Withheld>, RepositoryError> {
        let secrets = self.secret_finder(site.ticket).await?;
        let withheld = self.ports.checks.screen_commits(site, head, &secrets).await?;
        let scrubbed = |quote: &str| secrets.scrubbed_part(quote, 0..quote.len());
        let why = contraband::describe(&withheld, site.project.largest_file()).map_quotes(&scrubbed);
        Ok(if withheld.is_empty() { Ok(()) } else { Err(Withheld(why)) })
    }

    /// Runs the check, and blanks the secrets in its output.
    pub(super) async fn run_check(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        place: CheckPlace,
        secrets: &SharedFinder,
    ) -> Result<CheckRun, RepositoryError> {
        let mut run = self.ports.checks.check(site, commit, place, secrets).await?;
        secrets.scrub(&mut run.output.stdout);
        secrets.scrub(&mut run.output.stderr);
        Ok(run)
    }

    pub(super) async fn check_memory(&self, name: &str, project: &Project) -> Result<CheckMemory, Error> {
        let stored = self.store().remembered(&memory::key(&self.settings.host, name)).await?;
        Ok(CheckMemory::read(stored.as_deref(), project))
    }

    /// Updates what is remembered of the project's checks. If two end at the same moment, one may be forgotten, which
    /// costs one more run at most.
    pub(super) async fn update_check_memory(
        &self,
        site: CloneSite<'_>,
        update: impl FnOnce(&mut Draft, &mut CheckMemory),
    ) -> Result<(), RepositoryError> {
        let name = &site.checkout.project;
        let mut memory = self.check_memory(name, site.project).await?;
        let mut draft = self.draft();
        update(&mut draft, &mut memory);
        draft.remember(memory::key(&self.settings.host, name), json!(memory).to_string());
        Ok(self.commit(draft).await?)
    }

    pub(super) async fn note_outcome(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        has_passed: bool,
    ) -> Result<(), RepositoryError> {
        let tree = self.ports.landings.tree(site, commit).await?;
        self.update_check_memory(site, |_, memory| memory.note(&tree, has_passed)).await
    }

    /// Whether a commit with the same files has passed the same commands. `None` if none was tried.
    pub(crate) async fn known_outcome(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
    ) -> Result<Option<bool>, RepositoryError> {
        let tree = self.ports.landings.tree(site, commit).await?;
        Ok(self.check_memory(&site.checkout.project, site.project).await?.has_passed(&tree))
    }

    /// Counts a check that failed and then passed, and alerts the operator if that happens often.
    pub(crate) async fn note_flake(&self, site: CloneSite<'_>, failure: &Failure) -> Result<(), RepositoryError> {
        let project = &site.checkout.project;
        self.update_check_memory(site, |draft, memory| {
            if memory.note_flake(draft.now) {
                let detail = why::flaky_project(project, memory::FLAKES, failure.short());
                draft.raise(format!("flaky:{}", project.to_lowercase()), "flaky-check", detail);
            }
        })
        .await
    }

    /// Checks a commit of the base in a fresh copy, and remembers how that went.
    pub(crate) async fn check_base(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        secrets: &SharedFinder,
    ) -> Result<CheckRun, RepositoryError> {
        let run = self.run_check(site, commit, CheckPlace::EmptiedTree, secrets).await?;
        // A failure of `setup` may come from a registry that is down, so it says nothing about the commit.
        if !run.has_setup_failed {
            self.note_outcome(site, commit, run.output.succeeded()).await?;
        }
        Ok(run)
    }

    /// The one way to check a commit, for a worker's `done` and for the merge queue.
    pub(crate) async fn check_and_blame(
        &self,
        site: CloneSite<'_>,
        request: CheckRequest<'_>,
    ) -> Result<Checked, RepositoryError> {
        let secrets = self.secret_finder(site.ticket).await?;
        let run = self.run_check(site, request.commit, request.place, &secrets).await?;
        if run.output.succeeded() {
            if !run.rewritten.is_empty() {
                return Ok(Checked::Rewrote(run.rewritten));
            }
            self.note_outcome(site, request.commit, true).await?;
            return Ok(Checked::Passed(run));
        }
        let failure = Failure { run };
        let Some(base) = request.base else { return Ok(Checked::Failed(failure)) };
        // `setup` depends on registries, so how the base did earlier says nothing about a failure of that.
        match self.known_outcome(site, base).await?.filter(|_| !failure.run.has_setup_failed) {
            Some(true) if !request.force_recheck => return Ok(Checked::Failed(failure)),
            Some(false) if !request.force_recheck => return Ok(Checked::RedBase { failure, of_base: None }),
            Some(_) | None => {}
        }
        let run = self.check_base(site, base, &secrets).await?;
        Ok(match run.output.succeeded() {
            true => Checked::Failed(failure),
            false => Checked::RedBase { failure, of_base: Some(Box::new(Failure { run })) },
        })
    }

    /// Decides whether a worker's `done` counts.
    pub(crate) async fn judge(
        &self,
        ticket: &Ticket,
        site: CloneSite<'_>,
        attempts: u32,
    ) -> Result<ClaimOutcome, RepositoryError> {
        let Some(claim) = ticket.life.claim() else { return Ok(ClaimOutcome::Changed) };
        let red_base = ticket.life.red_base();
        if let Some(red) = red_base
            && let Some(base) = self.moved_base(site).await
        {
            return Ok(match self.ports.clones.merge_base(site, &red.own_commit, &base).await? {
                Some(commit) => ClaimOutcome::CaughtUp { base, commit },
                None => ClaimOutcome::Conflict(base),
            });
        }
        // What an earlier run of the check has left in the clone is not the worker's to commit.
        let is_first = attempts == 0 && claim.round == ticket.rounds && ticket.status() == Status::Running;
        let screening = self.screen_commits(site, Some(&claim.commit));
        let (tree, screened) = join(self.ports.clones.work_tree(site), screening).await;
        let tree = tree?;
        if is_first && !tree.uncommitted.is_empty() {
            return Ok(ClaimOutcome::Changed);
        }
        if tree.commit != claim.commit {
            // An earlier attempt may have signed the commits, and been killed before the claim took them.
            let is_signed = self.ports.clones.is_signed_copy(site, &claim.commit, &tree.commit).await?;
            return Ok(if is_signed { ClaimOutcome::Signed(tree.commit) } else { ClaimOutcome::Changed });
        }
        if check_queue::is_no_change(site) {
            let result = Collected { commit: tree.commit, diffstat: String::new(), checked: false };
            let remarks = Remarks { is_no_change: true, ..Remarks::default() };
            return Ok(ClaimOutcome::Passed { result, remarks, pushes: site.project.pushes(), output: String::new() });
        }
        if let Err(Withheld(why)) = screened? {
            return Ok(ClaimOutcome::Withheld(why));
        }
        if site.project.keeps_workers_commits() {
            let kept = self.history_of(ticket, None).await?.recorded_commits();
            if let Some(signed) = self.ports.clones.sign_commits(site, &claim.commit, &kept).await? {
                return Ok(ClaimOutcome::Signed(signed));
            }
        }
        // A worker may report the same files again after a message. A reviewer is shown the check's output, so it needs a run.
        let may_repeat = site.checkout.result.is_some() && !ticket.state.review.is_wanted(Some(site.project));
        if site.project.check.is_none() || may_repeat && self.known_outcome(site, &claim.commit).await? == Some(true) {
            return self.collect(site, &claim.commit, &CheckRun::default()).await;
        }
        self.learn_setup_hosts(site).await?;
        let request = CheckRequest {
            commit: &claim.commit,
            place: verification::place(site.checkout, &claim.commit),
            base: site.checkout.base.as_ref().map(|base| &base.commit),
            force_recheck: red_base.is_some_and(|red| red.force_recheck),
        };
        Ok(match self.check_and_blame(site, request).await? {
            Checked::Passed(run) => self.collect(site, &claim.commit, &run).await?,
            Checked::Rewrote(files) => ClaimOutcome::Rewrote(files),
            Checked::Failed(failure) => ClaimOutcome::Failed(failure),
            Checked::RedBase { failure, .. } => {
                let will_wait = site.checkout.checks.has_heard_of_red_base;
                let unchecked = if will_wait { self.ports.clones.keep_unchecked(site).await? } else { None };
                ClaimOutcome::RedBase { failure, commands: memory::commands(site.project), unchecked }
            }
        })
    }

    /// Gives a commit that has passed its branch in the project's repository.
    async fn collect(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        run: &CheckRun,
    ) -> Result<ClaimOutcome, RepositoryError> {
        let (protected, diffstat, proof) = join3(
            self.ports.checks.protected(site, commit),
            self.ports.clones.collect(site, commit),
            self.first_proof(site, commit),
        )
        .await;
        let (mut protected, diffstat, proof) = (protected?, diffstat?, proof?);
        protected.truncate(PROTECTED_NAMED);
        Ok(ClaimOutcome::Passed {
            result: Collected { commit: commit.clone(), diffstat, checked: site.project.check.is_some() },
            remarks: Remarks { is_no_change: false, protected, proof },
            pushes: site.project.pushes(),
            output: text::tail(&[&*run.output.stdout, &run.output.stderr].concat(), OUTPUT_CHARS),
        })
    }
}
