//! Clones of real repositories. The shell here has no sandbox; what that confines is tested in the real Harness.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic too")]

mod bare;
mod bases;
mod changes;
mod checks;
mod collecting;
mod copied_files;
mod failures;
mod goals;
mod history;
mod hooks;
mod landing;
mod large_files;
mod left_refs;
mod line_endings;
mod moving;
mod new_git;
mod operator_settings;
mod parts;
mod protection;
mod remote;
mod results;
mod reverts;
mod rewritten_base;
mod setup;
mod signing;
mod stacks;
mod starting;
mod stopped;
mod submodules;
mod undone;
mod unpushed;
mod work_so_far;
mod worktrees;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use concierge_git::Repositories;
use concierge_ports::outbound::checks::{
    CheckPlace, CheckRun, Checks, Contraband, SecretFinder, SharedFinder, Sighting, Withheld,
};
use concierge_ports::outbound::clones::Clones;
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError, Trust};
use concierge_ports::outbound::shell::{CommandOutput, Environment, Shell, ShellCall};
use concierge_ports::records::checkout::{Checkout, Lineage, Project, branch_of};
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::ticket::Permission;
use concierge_ports::why::Why;
use tempfile::TempDir;

fn shell(directory: &Path, script: &str, environment: &Environment) -> CommandOutput {
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(directory).envs(environment).env("GIT_CONFIG_GLOBAL", "/dev/null");
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@localhost");
    }
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    CommandOutput { exit_code: output.status.code(), stdout, stderr, ..CommandOutput::default() }
}

/// In the script, `add NAME` commits a new file, and `submodule` takes local URLs.
#[track_caller]
fn sh(directory: impl AsRef<Path>, script: &str) -> String {
    let add = r#"add() { echo "$1" > "./$1"; git add -A; git commit -qm "$1"; }
        submodule() { git -c protocol.file.allow=always submodule -q "$@"; }"#;
    let ran = shell(directory.as_ref(), &format!("{add}; {script}"), &Environment::new());
    assert!(ran.succeeded(), "{script}: {ran:?}");
    ran.stdout.trim().into()
}

#[derive(Default)]
struct PlainShell {
    /// Runs after each command, as a job of the worker's could.
    meddling: Mutex<String>,
}

#[async_trait]
impl Shell for PlainShell {
    async fn run(&self, call: &ShellCall) -> Result<CommandOutput, String> {
        // The Harness's shell goes on after a line that fails.
        let ShellCall { directory, command, environment, .. } = call.clone();
        let run = move || shell(directory.as_ref(), &format!("set +e; {command}"), &environment);
        let ran = tokio::task::spawn_blocking(run).await.unwrap();
        shell(call.directory.as_ref(), &self.meddling.lock().unwrap(), &call.environment);
        Ok(ran)
    }

    /// Each command of these tests ends before `run` returns, and starts no job.
    async fn end_leftovers(&self, _: &str) {}
}

const SECRET: &str = "sword-fish";

struct OneSecret;

impl SecretFinder for OneSecret {
    fn find(&self, text: &str) -> Vec<Sighting> {
        text.matches(SECRET).map(|it| Sighting { what: Contraband::ConfiguredSecret, lines: vec![it.into()] }).collect()
    }

    fn scrub(&self, _: &mut String) {}

    fn scrubbed_part(&self, text: &str, part: std::ops::Range<usize>) -> String {
        text.get(part).unwrap().into()
    }
}

struct Scene {
    folder: TempDir,
    project: Project,
    shell: Arc<PlainShell>,
    repositories: Repositories,
}

/// A Ticket with a clone.
struct Work {
    ticket: TicketId,
    checkout: Checkout,
    claim: Option<CommitId>,
    directory: PathBuf,
}

impl Scene {
    /// The script finds a repository `first` with the files `a` and `b`, and leaves the project at `path`.
    fn new(path: &str, script: &str) -> Self {
        // The product refuses a state directory in the temporary folder, so the tests avoid that folder too.
        Self::within("/var/tmp", path, script)
    }

    fn within(place: &str, path: &str, script: &str) -> Self {
        let folder = tempfile::tempdir_in(place).unwrap();
        sh(&folder, "git init -qb main first; cd first; add a; add b");
        sh(&folder, script);
        let project = Project { path: folder.path().join(path).display().to_string(), ..Project::default() };
        let shell = Arc::new(PlainShell::default());
        Self {
            repositories: Repositories::new(&folder.path().join("st'ate $x"), shell.clone()),
            folder,
            project,
            shell,
        }
    }

    fn plain() -> Self {
        Self::new("first", "")
    }

    #[track_caller]
    fn operator(&self, script: &str) -> String {
        sh(&self.project.path, script)
    }

    fn site<'a>(&'a self, Work { ticket, checkout, claim, .. }: &'a Work) -> CloneSite<'a> {
        let (project, limit) = (&self.project, Duration::from_mins(1));
        CloneSite {
            ticket,
            project,
            checkout,
            claim: claim.as_ref(),
            permission: Permission::WorkspaceWrite,
            limit,
            trust: Trust::Operator,
        }
    }

    async fn try_start(&self, id: &str, checkout: Checkout) -> Result<Work, RepositoryError> {
        let directory = self.folder.path().join("st'ate $x/agent").join(id);
        let mut work = Work { ticket: id.into(), checkout, claim: None, directory };
        if work.checkout.branch.is_empty() {
            work.checkout.branch = branch_of(&work.ticket);
        }
        work.checkout.base = Some(self.repositories.check_out(self.site(&work)).await?);
        Ok(work)
    }

    async fn start(&self, id: &str) -> Work {
        self.try_start(id, Checkout::default()).await.unwrap()
    }

    async fn refusal(&self, id: &str) -> RepositoryError {
        self.try_start(id, Checkout::default()).await.map(|work| work.ticket).unwrap_err()
    }

    async fn uncommitted(&self, work: &Work) -> Vec<String> {
        self.repositories.work_tree(self.site(work)).await.unwrap().uncommitted
    }

    async fn undeliverable(&self, work: &Work) -> String {
        self.repositories
            .delivery(self.site(work))
            .await
            .unwrap()
            .undeliverable
            .iter()
            .map(Why::english)
            .collect::<Vec<_>>()
            .join("\n")
    }

    async fn collect(&self, work: &Work) -> Result<String, RepositoryError> {
        self.screen(work, Some(&work.head())).await?;
        self.repositories.collect(self.site(work), &work.head()).await
    }

    async fn screen(&self, work: &Work, head: Option<&CommitId>) -> Result<Vec<Withheld>, RepositoryError> {
        let secrets: SharedFinder = Arc::new(OneSecret);
        self.repositories.screen_commits(self.site(work), head, &secrets).await
    }

    async fn withheld(&self, work: &Work) -> Vec<(String, Contraband)> {
        let withheld = self.screen(work, None).await.unwrap();
        withheld.into_iter().map(|each| (each.file.unwrap_or_default(), each.what)).collect()
    }

    async fn admit(&self, work: &Work) {
        assert_eq!(self.withheld(work).await, []);
    }

    async fn check(&self, work: &Work) -> CheckRun {
        let secrets: SharedFinder = Arc::new(OneSecret);
        self.repositories.check(self.site(work), &work.head(), CheckPlace::Tree, &secrets).await.unwrap()
    }

    /// Lets a Ticket add one file, and checks that exactly that file reaches its branch.
    async fn round_trip(&self, id: &str) -> Work {
        let work = self.start(id).await;
        work.sh("add new");
        assert_eq!(self.collect(&work).await.unwrap(), " new | 1 +\n 1 file changed, 1 insertion(+)");
        assert_eq!(
            self.operator(&format!("git fsck --no-dangling; git rev-parse concierge/{id}")),
            work.head().as_str()
        );
        work
    }
}

impl Work {
    #[track_caller]
    fn sh(&self, script: &str) -> String {
        sh(&self.directory, script)
    }

    /// Runs a script that must fail, and returns its standard error.
    #[track_caller]
    fn fails(&self, script: &str) -> String {
        let ran = shell(&self.directory, script, &Environment::new());
        assert!(!ran.succeeded(), "{script}: {ran:?}");
        ran.stderr
    }

    fn head(&self) -> CommitId {
        self.sh("git rev-parse HEAD").into()
    }

    fn files(&self) -> String {
        self.sh("echo *")
    }

    fn collected(&self) -> Lineage {
        Lineage { ticket: self.ticket.clone(), commit: Some(self.head()) }
    }

    fn uncollected(&self) -> Lineage {
        Lineage { ticket: self.ticket.clone(), commit: None }
    }

    fn remove(&self) {
        fs::remove_dir_all(&self.directory).unwrap();
    }
}

fn from(lineage: Lineage) -> Checkout {
    Checkout { from: Some(lineage), ..Checkout::default() }
}
