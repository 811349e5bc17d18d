//! The command line. It commits the same Changes as the tools, so it works whether or not the Harness is running.

mod advice;
mod backup;
mod cost;
mod current_project;
mod db;
mod delivery;
mod doctor;
mod filing;
mod follow;
mod gc;
mod goal;
mod host;
mod installation;
mod isolation;
mod landing;
mod logs;
mod note;
mod notify;
mod output;
mod page;
mod plan;
mod policy;
pub mod ports;
mod preview;
mod project;
mod proof;
mod result;
mod revisions;
mod schedule;
mod several;
mod source;
mod state;
mod stats;
mod status;
mod ticket;
pub mod user_file;

use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use concierge_ports::inbound::tools::ControlAction;
use installation::Installation;
use output::Output;
use ports::{KindFlags, Process};
use strum::VariantNames;

/// Hand work to DeepSeek Harness and walk away.
#[derive(Parser)]
#[command(name = "concierge", version)]
pub struct Arguments {
    /// The plugin's state directory [default: the last one used]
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
    /// Keep standing instructions for workers, planners and reviewers
    #[command(subcommand)]
    Note(note::Command),
    /// Add, change and try the repositories that workers may change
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
    Dismiss {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Hold one Ticket, or all work
    Pause { id: Option<String> },
    /// Let one held Ticket go on, granting its budget again, or lift every pause
    Resume { id: Option<String> },
    /// Show the engine, the slots, the queue and what needs you
    Status,
    /// Show what work has cost, by Ticket, project, model or day
    Cost(cost::Arguments),
    /// Show how many results have landed, their cost, and their time to land
    Stats(stats::Arguments),
    /// List the models that a Ticket can work with, and their prices
    Models,
    /// Show which old directories and logs can be removed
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

/// Every command and flag, with those that the kinds of Source bring.
pub fn definition(kind_flags: &KindFlags) -> clap::Command {
    // `mut_subcommand` would move the command that it changes to the end of its list.
    let with_flags = |command: clap::Command| match command.get_name() {
        "add" => source::add::with_kind_flags(command, kind_flags),
        _ => command,
    };
    Arguments::command().mut_subcommands(|command| match command.get_name() {
        "source" => command.mut_subcommands(with_flags),
        _ => command,
    })
}

/// Reads the process's arguments. It exits for `--help`, and with status 2 for arguments that do not parse.
pub fn parse(kind_flags: &KindFlags) -> Arguments {
    let mut definition = definition(kind_flags);
    let matches = definition.get_matches_mut();
    let mut arguments =
        Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.format(&mut definition).exit());
    if let Command::Source { command: Some(source::Command::Add(add)) } = &mut arguments.command
        && let Some(matches) = matches.subcommand_matches("source").and_then(|source| source.subcommand_matches("add"))
    {
        add.read_kind_flags(matches, kind_flags);
    }
    arguments
}

pub async fn run(arguments: Arguments, process: &dyn Process) -> anyhow::Result<ExitCode> {
    run_command(arguments, process).await.map_err(|error| anyhow::Error::msg(advice::worded(&error)))
}

async fn run_command(arguments: Arguments, process: &dyn Process) -> anyhow::Result<ExitCode> {
    let output = Output::choose(arguments.json);
    let location = arguments.database.with_state_dir(arguments.state_dir);
    let place = || process.locate(&location);
    let open = async || Installation::open(place()?).await;
    match arguments.command {
        Command::Serve => process.serve().await?,
        Command::EndCommands { round } => process.end_commands(round).await?,
        Command::Doctor => return doctor::run(process, place()?, output).await,
        Command::AcceptIsolation => isolation::accept(&open().await?, output).await?,
        Command::Project(command) => return project::run(&open().await?, command, output).await,
        Command::Notify(command) => return notify::run(&open().await?, command, output).await,
        Command::Db(command) => db::run(&*place()?, command, output).await?,
        Command::Host(command) => host::run(&open().await?, command, output).await?,
        Command::Backup { file } => backup::run(&*place()?, &file, output)?,
        Command::Status => status::run(&open().await?, output).await?,
        Command::Cost(arguments) => cost::run(&open().await?, arguments, output).await?,
        Command::Stats(arguments) => stats::run(&open().await?, arguments, output).await?,
        Command::Models => cost::models(&open().await?, output).await?,
        Command::Schedule(command) => schedule::run(&open().await?, command, output).await?,
        Command::Ticket(command) => return ticket::run(&open().await?, command, output).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut definition(&process.kind_flags()), "concierge", &mut script);
            output::write(&script)?;
        }
        Command::Source { command } => source::run(&open().await?, command, output).await?,
        Command::Note(command) => note::run(&open().await?, command, output).await?,
        Command::Policy(command) => policy::run(&open().await?, command, output).await?,
        Command::Delivery { command } => delivery::run(&open().await?, command, output).await?,
        Command::Dismiss { ids } => {
            return ticket::control_each(&*open().await?.core, ControlAction::Dismiss, ids, None, output).await;
        }
        Command::Gc(arguments) => gc::run(&open().await?, arguments, output).await?,
        Command::Pause { id } => ticket::control(&open().await?, ControlAction::Pause, id, output).await?,
        Command::Resume { id } => ticket::control(&open().await?, ControlAction::Resume, id, output).await?,
    }
    Ok(ExitCode::SUCCESS)
}

fn code<T: FromStr + VariantNames>(written: &str) -> Result<T, String> {
    written.parse().map_err(|_| format!("use one of {}", T::VARIANTS.join(", ")))
}
