//! Judging a claim: what may leave the clone, the check, and whose fault a failure is.

use std::sync::Arc;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::checks::{CheckPlace, CheckRun, SharedFinder};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::checkout::{Collected, Project, Remarks};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::{Status, Ticket};
use serde_json::json;

use crate::concierge::Concierge;
use crate::projects::contraband::{self, Finder};
use crate::projects::memory::{self, CheckMemory};
use crate::projects::verdict::{Failure, Verdict};
use crate::projects::{turns, verification};
use crate::text;

const PROTECTED_NAMED: usize = 20;
/// Of a check that has passed.
const OUTPUT_CHARS: usize = 4_000;

pub(super) fn in_store(why: Error) -> RepositoryError {
    RepositoryError::Store(why.to_string())
}

/// One claim on its way through the check.
struct Judge<'a> {
    core: &'a Concierge,
    site: CloneSite<'a>,
    commit: &'a str,
    secrets: SharedFinder,
}

impl Concierge {
    pub(crate) async fn secret_finder(&self, id: &TicketId) -> Result<SharedFinder, RepositoryError> {
        Ok(Arc::new(Finder(self.screen_for(id).await.map_err(in_store)?)))
    }

    /// Brings a clone's commits into the project's repository, or says why they stay.
    pub(crate) async fn let_in(&self, site: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        let secrets = self.secret_finder(site.ticket).await?;
        let withheld = self.ports.checks.screen_commits(site, &secrets).await?;
        let mut why = contraband::describe(&withheld, site.project.largest_file());
        secrets.scrub(&mut why);
        Ok((!withheld.is_empty()).then_some(why))
    }

    /// What it printed comes back with no secret in it.
    pub(crate) async fn run_check(
        &self,
        site: CloneSite<'_>,
        commit: &str,
        place: CheckPlace,
        secrets: &SharedFinder,
    ) -> Result<CheckRun, RepositoryError> {
        let mut run = self.ports.checks.check(site, commit, place, secrets).await?;
        [&mut run.output.stdout, &mut run.output.stderr].into_iter().for_each(|output| secrets.scrub(output));
        Ok(run)
    }

    pub(crate) async fn check_memory(&self, name: &str, project: &Project) -> Result<CheckMemory, Error> {
        let stored = self.store().remembered(&memory::key(&self.settings.host, name)).await?;
        Ok(CheckMemory::read(stored.as_deref(), project))
    }

    /// Of two checks that end at the same moment one may be forgotten, which costs a run at most.
    pub(crate) async fn learn(
        &self,
        site: CloneSite<'_>,
        lesson: impl FnOnce(&mut CheckMemory),
    ) -> Result<(), RepositoryError> {
        let name = &site.checkout.project;
        let mut memory = self.check_memory(name, site.project).await.map_err(in_store)?;
        lesson(&mut memory);
        let mut draft = self.draft();
        draft.remember(memory::key(&self.settings.host, name), json!(memory).to_string());
        self.commit(draft).await.map_err(in_store)
    }

    pub(crate) async fn judge(
        &self,
        ticket: &Ticket,
        site: CloneSite<'_>,
        attempts: u32,
    ) -> Result<Verdict, RepositoryError> {
        let checkout = site.checkout;
        let Some(claim) = &checkout.claim else { return Ok(Verdict::Changed) };
        if let Some(red) = &checkout.checks.red_base
            && let Some(base) = self.moved_base(site).await
        {
            return Ok(match self.ports.clones.merge_base(site, &red.own_commit, &base).await? {
                Some(commit) => Verdict::CaughtUp { base, commit },
                None => Verdict::Conflict(base),
            });
        }
        // What an earlier run of the check has left in the clone is not the worker's to commit.
        let is_first = attempts == 0 && claim.round == ticket.rounds && ticket.status == Status::Running;
        let tree = self.ports.clones.work_tree(site).await?;
        if tree.commit != claim.commit || is_first && !tree.uncommitted.is_empty() {
            return Ok(Verdict::Changed);
        }
        if turns::is_no_change(checkout) {
            let result = Collected { commit: tree.commit, diffstat: String::new(), checked: false };
            let remarks = Remarks { is_no_change: true, ..Remarks::default() };
            return Ok(Verdict::Passed { result, remarks, pushes: site.project.pushes(), output: String::new() });
        }
        if let Some(why) = self.let_in(site).await? {
            return Ok(Verdict::Withheld(why));
        }
        Judge { core: self, site, commit: &claim.commit, secrets: self.secret_finder(site.ticket).await? }
            .verdict()
            .await
    }
}

impl Judge<'_> {
    async fn run(&self, commit: &str, place: CheckPlace) -> Result<CheckRun, RepositoryError> {
        self.core.run_check(self.site, commit, place, &self.secrets).await
    }

    async fn memory(&self) -> Result<CheckMemory, RepositoryError> {
        self.core.check_memory(&self.site.checkout.project, self.site.project).await.map_err(in_store)
    }

    async fn verdict(&self) -> Result<Verdict, RepositoryError> {
        if self.site.project.check.is_none() {
            return self.collect(&CheckRun::default()).await;
        }
        self.core.learn_setup_hosts(self.site).await?;
        let place = verification::place(self.site.checkout, self.commit);
        let run = self.run(self.commit, place).await?;
        if !run.output.succeeded() {
            return self.blame(Failure { run }).await;
        }
        if !run.rewritten.is_empty() {
            return Ok(Verdict::Rewrote(run.rewritten));
        }
        self.core.learn(self.site, |memory| memory.note(self.commit, true)).await?;
        self.collect(&run).await
    }

    async fn blame(&self, failure: Failure) -> Result<Verdict, RepositoryError> {
        // `setup` depends on registries, so how the base did earlier says nothing about a failure of that.
        if self.does_base_pass(failure.run.has_setup_failed).await? {
            Ok(Verdict::Failed(failure))
        } else {
            self.red_base(failure).await
        }
    }

    /// In a fresh copy. Unless that is doubted, each commit is tried once.
    async fn does_base_pass(&self, is_doubted: bool) -> Result<bool, RepositoryError> {
        let checkout = self.site.checkout;
        let Some(commit) = checkout.base.as_ref().map(|base| &base.commit) else { return Ok(true) };
        let is_doubted = is_doubted || checkout.checks.red_base.as_ref().is_some_and(|red| red.is_doubted);
        if let Some(known) = self.memory().await?.has_passed(commit).filter(|_| !is_doubted) {
            return Ok(known);
        }
        let run = self.run(commit, CheckPlace::EmptiedTree).await?;
        // A registry that is away for a minute says nothing about the commit.
        if !run.has_setup_failed {
            self.core.learn(self.site, |memory| memory.note(commit, run.output.succeeded())).await?;
        }
        Ok(run.output.succeeded())
    }

    async fn red_base(&self, failure: Failure) -> Result<Verdict, RepositoryError> {
        let will_wait = self.site.checkout.checks.has_heard_of_red_base;
        let unchecked = if will_wait { self.core.ports.clones.keep_unchecked(self.site).await? } else { None };
        Ok(Verdict::RedBase { failure, commands: memory::commands(self.site.project), unchecked })
    }

    async fn collect(&self, run: &CheckRun) -> Result<Verdict, RepositoryError> {
        let project = self.site.project;
        let mut protected = self.core.ports.checks.protected(self.site, self.commit).await?;
        protected.truncate(PROTECTED_NAMED);
        let diffstat = self.core.ports.clones.collect(self.site, self.commit).await?;
        Ok(Verdict::Passed {
            result: Collected { commit: self.commit.into(), diffstat, checked: project.check.is_some() },
            remarks: Remarks { is_no_change: false, protected },
            pushes: project.pushes(),
            output: text::tail(&[&*run.output.stdout, &run.output.stderr].concat(), OUTPUT_CHARS),
        })
    }
}
