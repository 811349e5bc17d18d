//! `concierge serve`: the child process of the Harness. It lives until its standard input closes.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail};
use concierge_domain::Concierge;
use concierge_dsh::{Bridge, Core, Hello, Welcome};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::store::error::StoreError;
use concierge_ports::why::{self, Why, WhyError};
use concierge_sqlite::{EngineLock, OpenError};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use crate::config::{self, Reading};
use crate::database::{self, Database, Server};
use crate::last_start::{LastStart, unfit_harness};
use crate::patch_files::{self, PatchFiles};
use crate::{endpoints, failures, launcher, lease, leftovers, logging, own_places, panel, wiring};

struct Started {
    core: Arc<Concierge>,
    endpoints: axum::Router,
    store: Database,
    safe_until: Option<Instant>,
    _lock: EngineLock,
}

pub async fn serve() -> anyhow::Result<()> {
    let (bridge, hello) = Bridge::accept(tokio::io::stdin(), tokio::io::stdout()).await?;
    let files = PatchFiles::of(&hello);
    let reading = config::read_placed(&hello.config, |key, remark| files.with_place(key, remark));
    let state_dir = reading.config.state_dir.clone().unwrap_or_else(|| launcher::folder(&hello.dsh_home));
    let warnings: Vec<_> = reading.warnings.iter().map(Why::english).collect();
    let mut messages = warnings.clone();
    if let Err(error) = logging::start(&state_dir) {
        messages.push(format!("there will be no log in {}: {error}", state_dir.display()));
    }
    tracing::info!(version = env!("CARGO_PKG_VERSION"), harness = hello.harness_version, "starting");
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    // With a wrong config, or the stand-in's empty one, the state directory may be wrong too. The launcher then keeps
    // the one that it has.
    let is_config_lost = patch_files::mistakes(&files.paths).iter().any(|mistake| mistake.loses_config);
    let is_refused = is_config_lost || !reading.errors.is_empty() || !hello.missing.is_empty();
    let launcher_state_dir =
        launcher::state_dir_of(&hello.dsh_home).filter(|_| is_refused).unwrap_or(state_dir.clone());
    if let Err(error) = LastStart::new(&hello, &reading).save(&launcher_state_dir) {
        tracing::warn!(%error, "`concierge doctor` will not know of this start");
    }
    messages.push(match launcher::install(&hello.dsh_home, &launcher_state_dir) {
        Ok(launcher) => format!("command line: {}", launcher.display()),
        Err(error) => format!("the launcher for the command line could not be written: {error}"),
    });
    panel::serve(&bridge, &reading, &hello, &state_dir);
    let welcome = Welcome {
        router_preset_id: reading.config.router_preset_id.clone(),
        router_directory: state_dir.join("router"),
        workers_directory: concierge_workdir::layout::root(&state_dir),
        messages,
    };

    let work = async {
        let mut welcome = Some(welcome);
        loop {
            let attempt = || start(&bridge, &state_dir, &reading, &hello, &files);
            run(&bridge, &files, start_with_retries(&bridge, welcome.take(), attempt).await).await?;
        }
    };
    let outcome = tokio::select! {
        outcome = work => outcome,
        () = bridge.closed() => Ok(()),
    };
    // The plugin was unloaded or the Harness was killed, so the workers' commands end. If the engine itself failed,
    // they go on.
    if let (Ok(()), Some(run)) = (&outcome, &hello.run) {
        leftovers::end_or_warn(run).await;
    }
    tracing::info!(?outcome, "stopping");
    outcome
}

/// Returns once a newer build has migrated the database, and our workers are stopped.
async fn run(bridge: &Bridge, files: &PatchFiles, started: Started) -> anyhow::Result<()> {
    let mut duties = JoinSet::new();
    duties.spawn(started.store.clone().listen());
    duties.spawn(endpoints::publish(started.core.clone(), bridge.clone(), started.store.changes()));
    duties.spawn(patch_files::watch(files.paths.clone(), started.core.clone(), bridge.clone()));
    duties.spawn(panel::announce_changes(bridge.clone(), started.store.changes()));
    duties.spawn(lease::work(started.core.clone(), bridge.clone(), started.store.clone(), started.safe_until));
    let newer = tokio::select! {
        newer = started.store.wait_for_newer_format() => newer,
        // A duty ends only by a panic. The shim then starts a new engine, which loses nothing.
        ended = duties.join_next() => {
            ended.transpose().context("a duty stopped")?;
            bail!("a duty stopped")
        }
    };
    duties.shutdown().await;
    let why = why::engine_has_stopped(newer.why());
    let message = why.english();
    tracing::warn!("{message}");
    bridge.say(&message);
    bridge.set_core(Err(why));
    bridge.panel_changed();
    bridge.stop_workers().await;
    Ok(())
}

/// Retries until the engine starts, since a lock or a full disk may go away. Meanwhile every tool call fails with the
/// reason.
async fn start_with_retries<F: Future<Output = anyhow::Result<Started>>>(
    bridge: &Bridge,
    mut welcome: Option<Welcome>,
    attempt: impl Fn() -> F,
) -> Started {
    let mut outcome = attempt().await;
    let mut last_reported = None;
    loop {
        let problem = outcome.as_ref().err().map(|error| cannot_start(error).english());
        bridge.set_core(match &outcome {
            Ok(Started { core, endpoints, .. }) => Ok(Core {
                tools: core.clone(),
                signals: core.clone(),
                panel: core.clone(),
                endpoints: endpoints.clone(),
            }),
            Err(error) => Err(cannot_start(error)),
        });
        if let Some(welcome) = welcome.take() {
            bridge.welcome(welcome);
        }
        if problem != last_reported {
            let message = problem.as_deref().unwrap_or("the engine has started");
            tracing::warn!("{message}");
            bridge.say(message);
            last_reported = problem;
        }
        if let Ok(started) = outcome {
            return started;
        }
        sleep(failures::AFTER_FAILURE).await;
        outcome = attempt().await;
    }
}

/// An error that is not ours has no entry in the catalogue, and is quoted.
fn cannot_start(error: &anyhow::Error) -> Why {
    let ours = (error.downcast_ref().map(|WhyError(why)| why.clone()))
        .or_else(|| error.downcast_ref().map(OpenError::why))
        .or_else(|| error.downcast_ref().map(StoreError::why))
        .or_else(|| error.downcast_ref().map(Error::why));
    why::engine_cannot_start(ours.unwrap_or_else(|| Why::quote(format!("{error:#}"))))
}

async fn start(
    bridge: &Bridge,
    state_dir: &Path,
    reading: &Reading,
    hello: &Hello,
    files: &PatchFiles,
) -> anyhow::Result<Started> {
    if let Some(problem) = unfit_harness(&hello.missing) {
        bail!(WhyError(problem));
    }
    if let Some(problem) = files.refusal(!reading.errors.is_empty()) {
        bail!(WhyError(problem));
    }
    if let Some(errors) = Why::join(&reading.errors, why::two_clauses) {
        bail!(WhyError(why::correct_the_config(errors)));
    }
    if !hello.isolates {
        bail!(WhyError(why::harness_needs_restart()));
    }
    own_places::refuse_if_writable(state_dir)?;
    let lock = EngineLock::acquire(state_dir)?;
    if let Some(run) = &hello.run {
        leftovers::take_over(state_dir, run).await;
    }
    concierge_git::discard_left_scratch(state_dir);
    concierge_git::discard_left_previews(state_dir, Arc::new(bridge.clone()));
    let (server, mut settings) = (reading.config.server(), reading.config.settings.clone());
    settings.own_places = own_places::of(&reading.config, &hello.dsh_home, state_dir);
    Server::remember(server.as_ref(), state_dir)
        .map_err(|error| WhyError(why::database_pointer_not_written(format!("{error:#}"))))?;
    // With SQLite, the lock tells two engines apart.
    if server.is_some() {
        settings.home = database::home(state_dir).map_err(|error| WhyError(why::host_mark_not_written(error)))?;
    }
    let (store, key) = (Database::open(state_dir, server.as_ref()).await?, wiring::stored_config(&settings.host));
    let (core, kinds) = wiring::assemble(state_dir, &store, Arc::new(bridge.clone()), settings).await?;
    let safe_until = lease::renew(&core, bridge).await?.1;
    core.remember(&key, config::known_part(&hello.config).to_string()).await?;
    core.ask_for_canaries().await?;
    core.recover().await?;
    Ok(Started { endpoints: endpoints::router(&core, &kinds), core, store, safe_until, _lock: lock })
}
