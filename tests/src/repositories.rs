//! Clones in memory, each with one commit that the test sets.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use concierge_ports::{
    Base, Environment, Project, Ran, Repositories, RepositoryError, Site, Stage, TicketId, WorkTree, branch_of,
};
use tokio::sync::Notify;

#[derive(Default)]
pub struct FakeRepositories {
    pub trees: Mutex<BTreeMap<TicketId, WorkTree>>,
    /// A command that is listed here fails with that output.
    pub failing: Mutex<BTreeMap<String, String>>,
    /// While set, every push fails with it.
    pub push_error: Mutex<Option<RepositoryError>>,
    /// The projects, by path, whose remote is away.
    pub unreachable: Mutex<Vec<String>>,
    /// The remote's commit, by branch.
    pub pushed: Arc<Mutex<BTreeMap<String, String>>>,
    /// While set, that step does not end.
    pub slow: Mutex<Option<Stage>>,
    /// Tells the world to go on without a slow step, which it takes up again at its next round.
    pub(crate) hangs: Notify,
}

impl FakeRepositories {
    pub fn commit(&self, ticket: &TicketId, commit: &str) {
        self.trees.lock().unwrap().get_mut(ticket).expect("it has a clone").commit = commit.into();
    }

    async fn take_time(&self, stage: Stage) {
        if *self.slow.lock().unwrap() == Some(stage) {
            self.hangs.notify_one();
            std::future::pending().await
        }
    }
}

#[async_trait]
impl Repositories for FakeRepositories {
    fn environment(&self, _: &TicketId) -> Environment {
        Environment::new()
    }

    async fn check_out(&self, Site { ticket, checkout, project, .. }: Site<'_>) -> Result<Base, RepositoryError> {
        self.take_time(Stage::Clone).await;
        self.reach(project).await?;
        let mut trees = self.trees.lock().unwrap();
        let inherited = checkout.from.as_ref().and_then(|from| Some(trees.get(&from.ticket)?.commit.clone()));
        if let Some(from) = checkout.from.as_ref().filter(|from| inherited.is_none() && from.commit.is_some()) {
            return Err(RepositoryError::Lost(from.ticket.clone()));
        }
        let tree =
            WorkTree { branch: branch_of(ticket), commit: inherited.unwrap_or("base".into()), uncommitted: Vec::new() };
        trees.entry(ticket.clone()).or_insert(tree);
        Ok(Base { name: "main".into(), commit: "base".into() })
    }

    async fn run(&self, site: Site<'_>, command: &str) -> Result<Ran, RepositoryError> {
        self.take_time(if site.checkout.is_set_up { Stage::Check } else { Stage::Setup }).await;
        let failure = self.failing.lock().unwrap().get(command).cloned();
        Ok(Ran { exit_code: Some(failure.is_some().into()), stdout: failure.unwrap_or_default(), ..Ran::default() })
    }

    async fn work_tree(&self, site: Site<'_>) -> Result<WorkTree, RepositoryError> {
        Ok(self.trees.lock().unwrap()[site.ticket].clone())
    }

    async fn collect(&self, _: Site<'_>, commit: &str) -> Result<String, RepositoryError> {
        Ok(if commit == "base" { "" } else { "1 file changed" }.into())
    }

    async fn push(&self, site: Site<'_>, commit: &str) -> Result<(), RepositoryError> {
        self.take_time(Stage::Push).await;
        self.reach(site.project).await?;
        self.push_error.lock().unwrap().clone().map_or(Ok(()), Err)?;
        self.pushed.lock().unwrap().insert(site.checkout.branch.clone(), commit.into());
        Ok(())
    }

    async fn reach(&self, project: &Project) -> Result<(), RepositoryError> {
        let is_away = self.unreachable.lock().unwrap().contains(&project.path);
        if is_away { Err(RepositoryError::Unreachable("Could not resolve host".into())) } else { Ok(()) }
    }

    async fn keeps(&self, _: &Project, _: &str) -> bool {
        true
    }
}
