//! `concierge ticket add`.

use anyhow::{Result, bail};
use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::commands::Commands;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::Ask;
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::records::attachment::FileSource;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Priority;

use crate::follow::Outcome;
use crate::output::Output;
use crate::user_file::{given_file, text_or_input};
use crate::{Installation, code, current_project, follow};

#[derive(clap::Args)]
pub struct Arguments {
    /// The request, or - for standard input
    text: String,
    /// Copy this file or folder to the worker (repeatable)
    #[arg(long = "file", value_name = "PATH", value_parser = given_file)]
    files: Vec<FileSource>,
    #[arg(long)]
    title: Option<String>,
    /// Start from the files and reports of this closed Ticket. A result that has not landed is sent back
    #[arg(long, value_name = "ID")]
    continues: Option<String>,
    /// Hold the Ticket after this many tokens
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    budget_tokens: Option<u64>,
    /// Work in a clone of this project [default: the current folder's]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Work in an empty directory instead
    #[arg(long, conflicts_with = "project")]
    no_project: bool,
    /// Start from this branch, tag or commit of the project
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Start only when this Ticket is done (repeatable)
    #[arg(long, value_name = "ID")]
    after: Vec<String>,
    /// high, normal or low
    #[arg(long, value_parser = code::<Priority>)]
    priority: Option<Priority>,
    /// Have a second model review the work
    #[arg(long)]
    review: bool,
    /// Make it a goal, with a plan for you to approve
    #[arg(long)]
    plan: bool,
    /// A name from `concierge models`, `cheapest`, or a list `a,b` from cheap to strong
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Start no earlier than this, such as 22:00, "2027-01-31 22:00", 2027-01-31T22:00Z or 2h
    #[arg(long, value_name = "TIME")]
    not_before: Option<String>,
    /// Land its result when it is done
    #[arg(long, conflicts_with = "no_project")]
    land: bool,
    /// Then do as `ticket wait` does
    #[arg(long)]
    wait: bool,
}

impl Arguments {
    /// Each argument that names a Ticket.
    pub fn ids(&mut self) -> Vec<&mut String> {
        self.continues.iter_mut().chain(&mut self.after).collect()
    }

    /// The project that the current folder is in, unless a flag or an earlier Ticket decides.
    fn project_here(&self, core: &dyn Commands) -> Result<Option<String>> {
        let is_decided =
            self.no_project || self.project.is_some() || self.continues.is_some() || !self.after.is_empty();
        match std::env::current_dir() {
            Ok(folder) if !is_decided => current_project::of(&folder, &core.config().projects),
            _ => Ok(None),
        }
    }
}

/// Returns the Ticket and how it has ended, if the command was to wait for that.
pub async fn run(
    installation: &Installation,
    arguments: Arguments,
    output: Output,
) -> Result<Option<(TicketId, Outcome)>> {
    let core = &*installation.core;
    let here = arguments.project_here(core)?;
    let ask = Ask {
        text: text_or_input(arguments.text)?,
        files: arguments.files,
        title: arguments.title,
        new: true,
        continues: arguments.continues.map(Into::into),
        budget_tokens: arguments.budget_tokens,
        project: arguments.project.or_else(|| here.clone()),
        base: arguments.base,
        after: arguments.after.into_iter().map(Into::into).collect(),
        priority: arguments.priority,
        review: arguments.review,
        plan: arguments.plan,
        land: arguments.land,
        model: arguments.model,
        not_before: arguments.not_before,
        ticket_id: None,
        comments: Vec::new(),
    };
    let asked = core.ask(&Caller::Operator, ask).await?;
    let ticket_id = match &asked.routed {
        Routed::UnknownTicket { message } | Routed::ClosedTicket { message, .. } => {
            bail!(Error::Invalid(message.clone()))
        }
        Routed::NewTicket { ticket_id, .. }
        | Routed::Duplicate { ticket_id, .. }
        | Routed::Thread { ticket_id, .. } => ticket_id,
    };
    if let Some(project) = here {
        eprintln!("It works on the project {project}, since this folder is in it. Give --no-project for work on none.");
    }
    let start = core.ticket_view(ticket_id).await?.not_before;
    let when = match (start, installation.place.is_engine_running()) {
        (None, true) => String::new(),
        (None, false) => " It starts when the Harness does.".into(),
        (Some(time), true) => format!(" It starts on {time}."),
        (Some(time), false) => format!(" It starts on {time}, if the Harness is running by then."),
    };
    let told = match asked.routed {
        Routed::Thread { .. } => format!("Sent to {ticket_id}, which is revising that result.{when}"),
        _ if arguments.land => format!("Queued {ticket_id}, to land when it is done.{when}"),
        _ => format!("Queued {ticket_id}.{when}"),
    };
    if !arguments.wait {
        return output.print(&asked, |_| told).map(|()| None);
    }
    eprintln!("{told}");
    let id = ticket_id.clone();
    let ended = if arguments.land { follow::wait_for_landing(core, id).await? } else { follow::wait(core, id).await? };
    Ok(Some(ended))
}
