//! Proving a result's tests: the base runs with only those tests, and the result's code runs with the base's.

use concierge_ports::outbound::checks::CheckPlace;
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::proof::{OldTests, Proof, ProofFinding, ProvePolicy};
use concierge_ports::why::{self, Why};

use crate::concierge::Concierge;
use crate::projects::claim_outcome::Failure;
use crate::projects::proof_plan::ProofPlan;
use crate::projects::test_files::{self, FileKind, TestFiles};

impl Concierge {
    async fn plan_proof(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<ProofPlan, RepositoryError> {
        let git = &self.ports.checks;
        let change = git.own_change(site, commit).await?;
        let kinds = TestFiles::new(&site.project.tests);
        let mut plan = ProofPlan::new(change.start);
        let mut sources = Vec::new();
        for (path, edit) in change.files {
            match kinds.kind(&path) {
                FileKind::Code if test_files::may_have_inline_tests(&path) => sources.push(path),
                kind => plan.add_file(&path, kind, edit),
            }
        }
        if !sources.is_empty() {
            let before = git.read_texts(site, &plan.start, &sources).await?;
            let after = git.read_texts(site, commit, &sources).await?;
            for (path, (before, after)) in sources.iter().zip(before.iter().zip(&after)) {
                plan.add_source(path, before, after);
            }
        }
        Ok(plan)
    }

    /// The proof of a commit that has passed, before any run. It is unset if the project has no check or wants no proof.
    pub(super) async fn first_proof(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
    ) -> Result<Option<Proof>, RepositoryError> {
        if site.project.check.is_none() || site.project.prove == ProvePolicy::Never {
            return Ok(None);
        }
        Ok(Some(self.plan_proof(site, commit).await?.first_proof(commit)))
    }

    /// Makes the runs. The work has passed its check, so on the last try a run that cannot be made is only noted.
    pub(super) async fn prove(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        is_last_try: bool,
    ) -> Result<Proof, RepositoryError> {
        let give_up = |error: RepositoryError| match error {
            RepositoryError::Store(_) => Err(error),
            _ if is_last_try => Ok(error.why()),
            _ => Err(RepositoryError::Failed(error.why())),
        };
        let plan = self.plan_proof(site, commit).await?;
        let mut proof = Proof { finding: plan.finding(), ..plan.first_proof(commit) };
        if proof.finding == ProofFinding::Pending {
            (proof.finding, proof.output) = match self.try_new_tests(site, commit, &plan).await {
                Ok(found) => found,
                Err(error) => (ProofFinding::Inconclusive, Some(give_up(error)?)),
            };
        }
        if plan.runs_old_tests() {
            let files = plan.suspects();
            match self.failure_with_tests_of(site, commit, &plan.start, &plan).await {
                Ok(None) => {}
                Ok(Some(output)) => proof.old_tests = Some(OldTests { files, have_failed: true, output }),
                Err(error) => proof.old_tests = Some(OldTests { files, have_failed: false, output: give_up(error)? }),
            }
        }
        Ok(proof)
    }

    /// A failure proves something only if the base passes by itself.
    async fn try_new_tests(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        plan: &ProofPlan,
    ) -> Result<(ProofFinding, Option<Why>), RepositoryError> {
        let base_fails = (ProofFinding::Inconclusive, Some(why::proof_base_fails()));
        let known = self.known_outcome(site, &plan.start).await?;
        if known == Some(false) {
            return Ok(base_fails);
        }
        let Some(output) = self.failure_with_tests_of(site, &plan.start, commit, plan).await? else {
            return Ok((ProofFinding::PassesWithout, None));
        };
        if known.is_none() && self.failure_of(site, &plan.start).await?.is_some() {
            return Ok(base_fails);
        }
        Ok((ProofFinding::Proven, Some(output)))
    }

    async fn failure_with_tests_of(
        &self,
        site: CloneSite<'_>,
        code: &CommitId,
        tests: &CommitId,
        plan: &ProofPlan,
    ) -> Result<Option<Why>, RepositoryError> {
        self.failure_of(site, &self.ports.checks.with_files_of(site, code, tests, &plan.tests).await?).await
    }

    /// How the check fails on a commit, if it does. It is not run on files whose outcome is remembered.
    async fn failure_of(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Option<Why>, RepositoryError> {
        let tree = self.ports.landings.tree(site, commit).await?;
        let memory = self.check_memory(&site.checkout.project, site.project).await?;
        if memory.has_passed(&tree) == Some(true) {
            return Ok(None);
        }
        if let Some(output) = memory.failure(&tree) {
            return Ok(Some(output.clone()));
        }
        let run = self.run_check(site, commit, CheckPlace::Tree, &self.secret_finder(site.ticket).await?).await?;
        let failure = (!run.output.succeeded()).then_some(Failure { run });
        // A failure of `setup`, or a command that was killed, says nothing about the tests.
        if let Some(failure) = failure.as_ref().filter(|failure| !failure.is_of_the_check()) {
            return Err(RepositoryError::Failed(failure.short()));
        }
        let output = failure.map(|failure| failure.long());
        self.update_check_memory(site, |_, memory| memory.note_with_output(&tree, output.clone())).await?;
        Ok(output)
    }
}
