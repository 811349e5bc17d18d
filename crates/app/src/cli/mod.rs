//! The command line. It commits the same Changes as the tools, so it works whether or not the Harness is running.

mod backup;
mod cost;
mod db;
mod delivery;
mod doctor;
mod follow;
mod gc;
mod host;
mod isolation;
mod landing;
#[cfg(test)]
mod manual;
mod notify;
mod output;
mod policy;
mod project;
mod result;
mod schedule;
mod source;
mod status;
mod ticket;

use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::Context;
use clap::{CommandFactory, Parser, Subcommand};
use concierge_domain::{Concierge, acting_host};
use concierge_ports::inbound::tools::ControlAction;
use concierge_ports::records::settings::Settings;
use output::Output;
use strum::VariantNames;

use crate::database::{Database, Place};
use crate::wiring::{self, NoHarness};
use crate::{config, engine, launcher, leftovers};

/// Hand work to DeepSeek Harness and walk away.
#[derive(Parser)]
#[command(name = "concierge", version)]
pub struct Arguments {
    /// The plugin's state directory [default: the one that the plugin last used]
    #[arg(long, global = true, env = "CONCIERGE_STATE_DIR", value_name = "DIR")]
    state_dir: Option<PathBuf>,
    #[command(flatten)]
    database: db::Choice,
    /// Print JSON, as in a pipe
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// File, list and steer Tickets
    #[command(subcommand)]
    Ticket(ticket::Command),
    /// Have a request filed again and again
    #[command(subcommand)]
    Schedule(schedule::Command),
    /// Set up a repository to work on, and try its commands
    #[command(subcommand)]
    Project(project::Command),
    /// Add and manage the Sources through which work arrives
    Source {
        #[command(subcommand)]
        command: Option<source::Command>,
    },
    /// Try the destinations that are told of your work
    #[command(subcommand)]
    Notify(notify::Command),
    /// Show and change what the assessor accepts
    #[command(subcommand)]
    Policy(policy::Command),
    /// List, retry and drop outbound messages
    Delivery {
        #[command(subcommand)]
        command: Option<delivery::Command>,
    },
    /// Take an alert or a failed Ticket off the attention list
    Dismiss { id: String },
    /// Hold one Ticket, or all work
    Pause { id: Option<String> },
    /// Let one Ticket go on, granting its budget again, or lift every pause and try what is away now
    Resume { id: Option<String> },
    /// Show the engine, the slots, the queue and what needs you
    Status,
    /// Show what work has cost, by Ticket, project, model or day
    Cost(cost::Arguments),
    /// List the models that a Ticket can work with, and their prices
    Models,
    /// Show which old directories and logs can go, and with --yes remove them
    Gc(gc::Arguments),
    /// Copy the database to a new file, even while the engine runs
    Backup { file: PathBuf },
    /// Move the history from SQLite to PostgreSQL
    #[command(subcommand)]
    Db(db::Command),
    /// Manage the hosts that share a PostgreSQL database
    #[command(subcommand)]
    Host(host::Command),
    /// Check the installation, and say how to mend what is wrong
    Doctor,
    /// Let Tickets from outside run on a machine that cannot isolate them in full
    AcceptIsolation,
    /// Print the script that completes these commands in your shell
    Completions { shell: clap_complete::Shell },
    /// Run as the engine. The Harness does this.
    #[command(hide = true)]
    Serve,
    /// End the processes that a worker's round has left running. The Harness does this.
    #[command(hide = true)]
    EndCommands { round: String },
}

pub async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let output = Output::choose(arguments.json);
    let state_dir = || -> anyhow::Result<_> {
        // A mistyped path would otherwise get a database that no engine reads.
        if let Some(given) = arguments.state_dir.as_ref().filter(|given| !given.is_dir()) {
            anyhow::bail!("there is no state directory {}. Create it first if you mean to start one", given.display());
        }
        Ok(std::path::absolute(arguments.state_dir.clone().map_or_else(launcher::last_state_dir, Ok)?)?)
    };
    let place = || arguments.database.place(state_dir()?);
    let open = async || Installation::open(&place()?).await;
    match arguments.command {
        Command::Serve => engine::serve().await?,
        Command::EndCommands { round } => leftovers::end(round).await?,
        Command::Doctor => return doctor::run(&place()?, output).await,
        Command::AcceptIsolation => isolation::accept(&open().await?, output).await?,
        Command::Project(command) => return project::run(open(), command, output).await,
        Command::Notify(command) => return notify::run(&open().await?, command, output).await,
        Command::Db(command) => db::run(place()?, command, output).await?,
        Command::Host(command) => host::run(&open().await?, command, output).await?,
        Command::Backup { file } => backup::run(&place()?, &file, output)?,
        Command::Status => status::run(&open().await?, output).await?,
        Command::Cost(arguments) => cost::run(&open().await?, arguments, output).await?,
        Command::Models => cost::models(&open().await?, output).await?,
        Command::Schedule(command) => schedule::run(&open().await?, command, output).await?,
        Command::Ticket(command) => return ticket::run(&open().await?, command, output).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "concierge", &mut script);
            output::write(&script)?;
        }
        Command::Source { command } => source::run(&open().await?, command, output).await?,
        Command::Policy(command) => policy::run(&open().await?, command, output).await?,
        Command::Delivery { command } => delivery::run(&open().await?, command, output).await?,
        Command::Dismiss { id } => {
            ticket::control(&open().await?, ControlAction::Dismiss, Some(id), None, output).await?
        }
        Command::Gc(arguments) => gc::run(&open().await?, arguments, output).await?,
        Command::Pause { id } => ticket::control(&open().await?, ControlAction::Pause, id, None, output).await?,
        Command::Resume { id } => ticket::control(&open().await?, ControlAction::Resume, id, None, output).await?,
    }
    Ok(ExitCode::SUCCESS)
}

/// A state directory, opened with the config that its engine last stored.
struct Installation {
    state_dir: PathBuf,
    store: Database,
    core: Arc<Concierge>,
}

impl Installation {
    async fn open(Place { state_dir, server }: &Place) -> anyhow::Result<Self> {
        let store = Database::open(state_dir, server.as_ref()).await?;
        let own = server.as_ref().map_or(Settings::default().host, |server| server.host_id.clone());
        let host = acting_host(own, &store.store().hosts().await?);
        let stored = store.store().remembered(&wiring::stored_config(&host)).await?;
        let raw = serde_json::from_str(stored.as_deref().unwrap_or("null")).context("the stored config is damaged")?;
        let settings = Settings { host, ..config::read(&raw).config.settings };
        let (core, _) = wiring::assemble(state_dir, &store, Arc::new(NoHarness), settings).await?;
        Ok(Self { state_dir: state_dir.to_owned(), store, core })
    }
}

fn code<T: FromStr + VariantNames>(written: &str) -> Result<T, String> {
    written.parse().map_err(|_| format!("use one of {}", T::VARIANTS.join(", ")))
}
