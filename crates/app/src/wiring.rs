//! Puts the core together with its adapters.

use std::env;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use async_trait::async_trait;
use concierge_assessor::ModelAssessor;
use concierge_domain::{Concierge, Ports, acting_host};
use concierge_files::Directories;
use concierge_git::{PreviewServers, Repositories};
use concierge_ports::outbound::model::{Completion, Model, ModelCall, ModelError, OfferedModel};
use concierge_ports::outbound::sessions::{
    IfMissing, Observation, Picture, Prompt, SessionError, Sessions, StopManner, Worker,
};
use concierge_ports::outbound::shell::{CommandOutput, Shell, ShellCall};
use concierge_ports::records::ids::{HostId, SessionId};
use concierge_ports::records::settings::Settings;
use concierge_ports::why;
use concierge_sandbox::{LoopbackLinks, ShellCanaries};
use concierge_webhook::Webhook;

use crate::database::{Database, Server};
use crate::kinds::{self, Kind};
use crate::repository::LocalFolders;
use crate::secrets::LocalSecrets;
use crate::system::{self, System};
use crate::{config, own_places};

/// The key under which the engine stores its config for the CLI.
pub fn stored_config(host: &HostId) -> String {
    format!("config:{host}")
}

pub async fn assemble(
    state_dir: &Path,
    database: &Database,
    harness: Arc<impl Sessions + Model + Shell + 'static>,
    mut settings: Settings,
) -> anyhow::Result<(Arc<Concierge>, Vec<Kind>)> {
    let client = kinds::client()?;
    let kinds = kinds::all(&client);
    let local = [Some(state_dir.to_owned()), env::home_dir(), env::var_os("DSH_HOME").map(Into::into)];
    settings.local_paths.extend(local.iter().flatten().map(|path| path.to_string_lossy().into_owned()));
    settings.local_paths.extend(settings.projects.values().map(|project| project.path.clone()));
    let repositories = Arc::new(Repositories::new(state_dir, harness.clone()));
    let ports = Ports {
        store: database.store(),
        commits: database.commits(),
        sessions: harness.clone(),
        clones: repositories.clone(),
        checks: repositories.clone(),
        remotes: repositories.clone(),
        landings: repositories,
        previews: Arc::new(PreviewServers::new(state_dir, harness.clone(), Arc::new(LoopbackLinks))),
        project_folders: Arc::new(LocalFolders),
        assessor: Arc::new(ModelAssessor(harness.clone())),
        canaries: Arc::new(ShellCanaries { shell: harness.clone(), folder: state_dir.join("canaries") }),
        model: harness,
        kinds: kinds.iter().map(|each| each.kind.clone()).collect(),
        secrets: Arc::new(LocalSecrets),
        notifier: Arc::new(Webhook::new(client)),
        workspace: Arc::new(Directories::new(state_dir)),
        clock: Arc::new(System),
        database_clock: database.clock(),
        entropy: Arc::new(System),
    };
    let core = Concierge::new(ports, settings);
    core.adopt().await?;
    Ok((Arc::new(core), kinds))
}

/// The core for the command line, with the config that the engine last stored.
pub async fn without_harness(
    state_dir: &Path,
    database: &Database,
    server: Option<&Server>,
) -> anyhow::Result<Arc<Concierge>> {
    let store = database.store();
    let own_host = server.map_or(Settings::default().host, |server| server.host_id.clone());
    let host = acting_host(own_host, &store.hosts().await?);
    let stored = store.remembered(&stored_config(&host)).await?;
    let raw = serde_json::from_str(stored.as_deref().unwrap_or("null")).context("the stored config is damaged")?;
    let config = config::read(&raw).config;
    let harness_home = env::var_os("DSH_HOME").map_or_else(|| system::with_home("~/.dsh".into()), Into::into);
    let own_places = own_places::of(&config, &harness_home, state_dir);
    let settings = Settings { host, own_places, ..config.settings };
    let (core, _) = assemble(state_dir, database, Arc::new(NoHarness), settings).await?;
    Ok(core)
}

/// The CLI reaches no Session. It commits effects, and the engine performs them.
struct NoHarness;

fn out_of_reach<T>() -> Result<T, SessionError> {
    Err(SessionError::NotYet(why::harness_out_of_reach()))
}

#[async_trait]
impl Sessions for NoHarness {
    async fn prompt_worker(&self, _: &Worker, _: &Prompt, _: &[Picture]) -> Result<(), SessionError> {
        out_of_reach()
    }

    async fn stop_worker(&self, _: &SessionId, _: StopManner) -> Result<(), SessionError> {
        out_of_reach()
    }

    async fn archive(&self, _: &SessionId) -> Result<(), SessionError> {
        out_of_reach()
    }

    async fn notify(&self, _: &SessionId, _: &Prompt, _: IfMissing) -> Result<(), SessionError> {
        out_of_reach()
    }

    async fn post(&self, _: &SessionId, _: &Prompt) -> Result<(), SessionError> {
        out_of_reach()
    }

    async fn observe(&self, _: &SessionId) -> Result<Observation, SessionError> {
        out_of_reach()
    }
}

#[async_trait]
impl Model for NoHarness {
    async fn complete(&self, _: Option<&str>, _: &ModelCall) -> Result<Completion, ModelError> {
        Err(ModelError::Other("only the engine reaches the model".into()))
    }

    /// With no models listed, the core uses the list that the engine has stored.
    async fn offered(&self) -> Result<Vec<OfferedModel>, ModelError> {
        Ok(Vec::new())
    }

    /// Only the Harness knows its default model.
    async fn name(&self) -> Result<String, ModelError> {
        Ok(String::new())
    }
}

#[async_trait]
impl Shell for NoHarness {
    async fn run(&self, _: &ShellCall) -> Result<CommandOutput, String> {
        Err("only the engine reaches the sandbox".into())
    }

    /// This shell starts no command, so it leaves no process behind.
    async fn end_leftovers(&self, _: &str) {}
}
