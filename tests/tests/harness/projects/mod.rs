//! Work on real git repositories, with the sandbox on.

mod attachments;
mod bad_input;
mod branches;
mod burst;
mod checks;
mod cleanup;
mod clones;
mod colleague;
mod confinement;
mod contraband;
mod defaults;
mod everyday;
mod forge;
mod goal;
mod isolation;
mod landing;
mod large_files;
mod leaks;
mod learning;
mod loud_checks;
mod outages;
mod previews;
mod proof;
mod pull_requests;
mod red_base;
mod results;
mod reverts;
mod review;
mod revisions;
mod second_thoughts;
mod trying_out;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use concierge_testkit::{
    Builder, Harness, Model, Puppet, Reply, Session, ToolResult, paths, process, stock, until, worker_session,
};
use serde_json::Value;
use tempfile::TempDir;

use crate::support::*;

/// In the prompt of a subagent that the test plays.
const HELPER: &str = "Help, as the test says";

/// The operator's repositories.
struct Folder(TempDir);

impl Folder {
    fn new() -> Result<Self> {
        let folder =
            Self(tempfile::Builder::new().prefix("projects-").tempdir_in(concierge_testkit::paths::scratch()?)?);
        fs::write(folder.at("gitconfig"), "[user]\nname = Operator\nemail = operator@localhost\n")?;
        Ok(folder)
    }

    fn at(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The same, as a word for the shell.
    fn word(&self, name: &str) -> String {
        format!("'{}'", self.at(name).display().to_string().replace('\'', r"'\''"))
    }

    fn sh(&self, directory: &str, script: &str) -> Result<String> {
        let mut command = Command::new("sh");
        command.args(["-ec", script]).current_dir(self.at(directory)).env("GIT_CONFIG_GLOBAL", self.at("gitconfig"));
        Ok(process::output(&mut command)?.trim().into())
    }

    /// A repository whose one commit has what the script writes.
    fn repository(&self, name: &str, script: &str) -> Result<PathBuf> {
        self.sh(".", &format!("git init -qb main {name}; cd {name}; {script}\ngit add -A; git commit -qm Begin"))?;
        Ok(self.at(name))
    }

    /// The Router asks for whatever is typed as JSON, and the test plays the workers.
    async fn harness(&self, config: Value) -> Result<(Model, Builder)> {
        let model = Model::start(async |request| {
            let mut typed = request.new_texts.iter().filter_map(|text| serde_json::from_str::<Value>(text).ok());
            match typed.find(|typed| typed.get("kind").is_none()) {
                _ if request.ticket_id().is_some() || request.is_from(DESK) => Reply::Hold,
                _ if request.texts.iter().any(|text| text.starts_with(HELPER)) => Reply::Hold,
                Some(ask) => Reply::call("superagent_ask", ask),
                None => stock::router(&request),
            }
        })
        .await?;
        let builder = Harness::scripted(&model).config(config).env("GIT_CONFIG_GLOBAL", self.at("gitconfig"));
        Ok((model, builder))
    }
}

struct Scene {
    harness: Harness,
    model: Model,
    router: Session,
    folder: Folder,
}

struct Worker {
    ticket: String,
    puppet: Puppet,
}

impl Scene {
    async fn start(folder: Folder, (model, builder): (Model, Builder)) -> Result<Self> {
        let harness = builder.start().await?;
        Ok(Self { router: harness.create_router(OPERATOR).await?, harness, model, folder })
    }

    async fn ask(&self, ask: Value) -> Result<ToolResult> {
        self.router.converse(&ask.to_string()).await?;
        let request = self.model.requests_from(OPERATOR).pop().context("the Router was not called")?;
        request.results.iter().rfind(|result| result.input == ask).cloned().context("the Router did not ask")
    }

    async fn file(&self, ask: Value) -> Result<Worker> {
        Ok(self.worker(&string(&self.ask(ask).await?.json()?["ticket_id"])?))
    }

    fn worker(&self, ticket: &str) -> Worker {
        Worker { ticket: ticket.into(), puppet: self.model.puppet(&worker_session(ticket)) }
    }

    async fn ticket(&self, worker: &Worker) -> Result<Value> {
        Ok(self.harness.cli().show(&worker.ticket).await?["ticket"].take())
    }

    /// Reports `done`, and returns what the Router then hears.
    async fn finish(&self, worker: &Worker) -> Result<Value> {
        worker.claim().await?;
        self.harness.cli().reaches(&worker.ticket, "done").await?;
        Ok(self.router.hears(&worker.ticket, "done").await?.raw)
    }

    async fn lands(&self, worker: &Worker) -> Result<()> {
        until("it to land", async || Ok(self.ticket(worker).await?["landing"]["state"] == "landed")).await
    }

    /// Where the project's checks run.
    fn check_tree(&self, project: &str) -> PathBuf {
        self.harness.worker_dir(&format!("check.{project}.1"))
    }

    async fn appears(&self, path: &Path) -> Result<()> {
        until(&path.display().to_string(), async || Ok(path.exists())).await
    }
}

impl Worker {
    /// Runs a script that must succeed, and returns what it printed.
    async fn sh(&self, script: &str) -> Result<String> {
        let text = self.puppet.bash(&format!("set -e; {script}\necho 'went well'")).await?.text;
        ensure!(text.contains("went well"), "{script}: {text}");
        Ok(text.replace("went well", "").trim().into())
    }

    async fn commit(&self, script: &str) -> Result<()> {
        self.sh(&format!("{script}\ngit add -A; git commit -qm Work")).await.map(drop)
    }

    async fn claim(&self) -> Result<()> {
        self.puppet.answer(stock::report(&self.ticket, "done", &format!("Result of {}.", self.ticket))).await
    }

    /// What the worker is told with its next model call.
    async fn news(&self) -> Result<String> {
        let request = self.puppet.request().await?;
        Ok(request.new_results.iter().map(|result| &result.text).chain(&request.new_texts).cloned().collect())
    }

    async fn brief(&self) -> Result<Value> {
        self.puppet.request().await?.brief().context("no brief")
    }
}

fn contents(directory: &Path) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    paths::files_in(directory)?.into_iter().map(|file| Ok((file.clone(), fs::read(directory.join(file))?))).collect()
}
