//! `concierge schedule`.

use clap::{Args, Subcommand};
use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::tools::{ScheduleAction, ScheduleOrder};
use concierge_ports::inbound::views::schedules::{RunView, ScheduleView, Scheduled};

use super::Installation;
use super::output::{Output, fields, listed, table};
use super::user_file::text_or_input;

#[derive(Subcommand)]
pub enum Command {
    /// Add a schedule, and print its next three times
    Add {
        /// Its name, such as morning-report
        #[arg(long)]
        id: String,
        /// Minute, hour, day, month and weekday, such as "0 9 * * 1-5"
        #[arg(long, value_name = "EXPR")]
        cron: String,
        #[command(flatten)]
        options: Options,
        /// The request for one run, or - for standard input
        text: String,
    },
    /// Change a schedule. An empty value restores an option's default
    Update {
        id: String,
        #[arg(long, value_name = "EXPR")]
        cron: Option<String>,
        #[command(flatten)]
        options: Options,
        /// The request for one run, or - for standard input
        #[arg(long)]
        text: Option<String>,
    },
    /// List the schedules, with their next and last runs
    List,
    /// Show one schedule
    Show { id: String },
    /// Let a schedule run again, from its next time on
    Enable { id: String },
    /// Keep a schedule from running
    Disable { id: String },
    /// Start a run now
    Run { id: String },
    /// Remove a schedule. Its Tickets stay
    Remove { id: String },
}

#[derive(Args)]
pub struct Options {
    /// A time zone such as Europe/Berlin [default: this machine's]
    #[arg(long, value_name = "ZONE")]
    tz: Option<String>,
    /// Work in a clone of this project
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// A name from `concierge models`, `cheapest`, or a list `a,b` from cheap to strong
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
}

fn order(action: ScheduleAction, id: String) -> ScheduleOrder {
    ScheduleOrder { action, id: Some(id.into()), ..ScheduleOrder::default() }
}

impl Options {
    fn fill(self, order: ScheduleOrder, cron: Option<String>, text: Option<String>) -> anyhow::Result<ScheduleOrder> {
        let Self { tz, project, model } = self;
        Ok(ScheduleOrder { cron, zone: tz, text: text.map(text_or_input).transpose()?, project, model, ..order })
    }
}

pub async fn run(Installation { core, place }: &Installation, command: Command, output: Output) -> anyhow::Result<()> {
    let order = match command {
        Command::List => return output.print(&core.list_schedules().await?, |schedules| list(schedules)),
        Command::Add { id, cron, options, text } => {
            options.fill(order(ScheduleAction::Add, id), Some(cron), Some(text))?
        }
        Command::Update { id, cron, options, text } => options.fill(order(ScheduleAction::Update, id), cron, text)?,
        Command::Show { id } => order(ScheduleAction::List, id),
        Command::Enable { id } => order(ScheduleAction::Enable, id),
        Command::Disable { id } => order(ScheduleAction::Disable, id),
        Command::Run { id } => order(ScheduleAction::Run, id),
        Command::Remove { id } => order(ScheduleAction::Remove, id),
    };
    let answer = core.schedule(&Caller::Operator, order).await?;
    if let Some(schedule) = &answer.schedule {
        return output.print(schedule, detail);
    }
    output.print(&answer, |Scheduled { message, next, ticket_id, .. }| {
        let times = next.iter().map(|time| format!("\n  {time}")).collect::<String>();
        let is_waiting = (ticket_id.is_some() || !next.is_empty()) && !place.is_engine_running();
        let hint = if is_waiting { "\nThe Harness is not running here, and runs start only while one is." } else { "" };
        format!("{message}{}{times}{hint}", if next.is_empty() { "" } else { " Its next times:" })
    })
}

fn why_not(schedule: &ScheduleView) -> String {
    schedule.stopped_because.as_ref().map_or("disabled".into(), |why| format!("stopped: {}", why.english()))
}

fn outcome(RunView { ticket_id, status, quiet, skipped, .. }: &RunView) -> String {
    let skipped = if *skipped > 0 { format!(", {skipped} skipped") } else { String::new() };
    format!("{ticket_id} {status}{}{skipped}", if *quiet { ", nothing to tell" } else { "" })
}

fn list(schedules: &[ScheduleView]) -> String {
    if schedules.is_empty() {
        return "No schedules.".into();
    }
    let row = |schedule: &ScheduleView| {
        [
            schedule.id.to_string(),
            format!("{} ({})", schedule.cron, schedule.tz),
            schedule.next.first().cloned().unwrap_or_else(|| why_not(schedule)),
            listed(schedule.last_run.as_ref().map(outcome)),
            concierge_ports::text::clip(schedule.text.trim().lines().next().unwrap_or_default(), 60),
        ]
    };
    table(["ID", "WHEN", "NEXT", "LAST RUN", "REQUEST"], schedules.iter().map(row))
}

fn detail(schedule: &ScheduleView) -> String {
    let last = schedule.last_run.as_ref();
    fields([
        ("Schedule", schedule.id.to_string()),
        ("When", format!("{} ({})", schedule.cron, schedule.tz)),
        ("Next", if schedule.enabled { schedule.next.join("\n") } else { why_not(schedule) }),
        ("Request", schedule.text.clone()),
        ("Project", listed(&schedule.project)),
        ("Model", listed(&schedule.model)),
        ("Tells", schedule.tells.to_string()),
        ("Last run", listed(last.map(|run| format!("{}: {}", run.opened, outcome(run))))),
        ("Its summary", listed(last.and_then(|run| run.summary.as_ref()))),
        ("Failures in a row", listed(Some(schedule.failures).filter(|count| *count > 0))),
    ])
}
