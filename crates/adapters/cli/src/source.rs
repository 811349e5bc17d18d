//! `concierge source`.

pub mod add;
mod sample;

use clap::Subcommand;
use concierge_ports::inbound::views::sources::{SourceDetail, SourceView};
use concierge_ports::records::ids::SourceId;
use concierge_ports::records::trigger::Trigger;
use concierge_ports::text::clip;
use serde_json::{Value, json};

use super::Installation;
use super::output::{Output, fields, listed, table, time};

#[derive(Subcommand)]
pub enum Command {
    /// Add a Source, or add to the one with that id
    Add(Box<add::Arguments>),
    /// List the Sources
    List,
    /// Show a Source with its latest Triggers
    Show(Which),
    /// Show what a sample body would do, and store nothing
    Try(sample::Arguments),
    /// Let a Source answer in a public place, and post what was held back
    AnswerIn {
        id: String,
        /// A repository's owner/name, or a channel's id
        place: String,
    },
    /// Let a Source take events again, from now on
    Enable(Which),
    /// Have a Source take no events and hold its replies
    Disable(Which),
    /// Remove a Source. Its Tickets and Triggers stay
    Remove(Which),
}

#[derive(clap::Args)]
pub struct Which {
    #[arg(long)]
    id: Option<String>,
    /// The id, without its flag
    #[arg(conflicts_with = "id", value_name = "ID")]
    bare: Option<String>,
}

impl Which {
    fn id(&self) -> anyhow::Result<SourceId> {
        let id = self.id.as_ref().or(self.bare.as_ref()).map(|id| id.trim()).filter(|id| !id.is_empty());
        id.map(Into::into).ok_or_else(|| anyhow::anyhow!("--id is required"))
    }
}

pub async fn run(installation: &Installation, command: Option<Command>, output: Output) -> anyhow::Result<()> {
    let core = &installation.core;
    let enable = async |id: SourceId, enabled| {
        let cancelled = core.set_source_enabled(&id, enabled).await?;
        let text = format!("{id} is {}.", if enabled { "enabled" } else { "disabled" });
        print_change(output, json!({"ok": true, "id": id, "enabled": enabled}), text, cancelled)
    };
    match command.unwrap_or(Command::List) {
        Command::Add(arguments) => add::run(installation, *arguments, output).await,
        Command::Try(arguments) => sample::run(installation, arguments, output).await,
        Command::List => output.print(&core.list_sources().await?, |sources| list(sources)),
        Command::Show(which) => output.print(&core.show_source(&which.id()?).await?, detail),
        Command::AnswerIn { id, place } => {
            let (id, place) = (id.trim().into(), place.trim());
            let released = core.allow_answers_in(&id, place).await?;
            let text = format!("{id} may answer in {place}. Messages that are posted now: {}.", released.len());
            output.print(&json!({"ok": true, "id": id, "place": place, "released": released}), |_| text)
        }
        Command::Enable(which) => enable(which.id()?, true).await,
        Command::Disable(which) => enable(which.id()?, false).await,
        Command::Remove(which) => {
            let id = which.id()?;
            let was_there = core.list_sources().await?.iter().any(|source| source.id == id);
            let cancelled = core.delete_source(&id).await?;
            installation.place.forget_token(&id)?;
            let text = if was_there { format!("{id} is removed.") } else { format!("There was no Source {id}.") };
            print_change(output, json!({"ok": true, "removed": id}), text, cancelled)
        }
    }
}

fn print_change(output: Output, mut answer: Value, mut text: String, cancelled: usize) -> anyhow::Result<()> {
    if cancelled > 0 {
        answer["cancelled"] = cancelled.into();
        text += &format!(" Tickets that waited their turn and are cancelled: {cancelled}.");
    }
    output.print(&answer, |_| text)
}

fn state(source: &SourceView) -> String {
    match &source.health {
        _ if !source.enabled => "disabled".into(),
        Some(health) => format!("{}: {}", health.state, health.detail),
        None => "enabled".into(),
    }
}

fn list(sources: &[SourceView]) -> String {
    if sources.is_empty() {
        return "No Sources. Add one with `concierge source add`.".into();
    }
    let row = |source: &SourceView| {
        [
            source.id.to_string(),
            source.kind.clone(),
            listed(&source.token_fingerprint),
            listed(&source.cursor),
            state(source),
        ]
    };
    table(["ID", "KIND", "TOKEN", "CURSOR", "STATE"], sources.iter().map(row))
}

fn detail(SourceDetail { source, subscriptions, triggers, problem }: &SourceDetail) -> String {
    let head = fields([
        ("Source", format!("{} ({})", source.id, source.kind)),
        ("State", state(source)),
        ("Problem", listed(problem)),
        ("Token", listed(&source.token_fingerprint)),
        ("Open Tickets", listed(subscriptions.iter().map(|each| &each.ticket_id))),
        ("Config", format!("{:#}", source.config)),
    ]);
    let row = |trigger: &Trigger| {
        let outcome = trigger.meta["problem"].as_str().or(trigger.reason.as_deref()).unwrap_or("admitted").into();
        [time(trigger.at), listed(&trigger.actor), outcome, clip(&trigger.text, 80)]
    };
    format!("{head}\n\n{}", table(["TIME", "FROM", "OUTCOME", "TEXT"], triggers.iter().map(row)))
}
