//! `concierge project`.

mod add;
mod trial;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Subcommand;
use concierge_ports::inbound::projects::{ProjectAction, ProjectOrder, ProjectView, ProjectsView, TrialState};
use concierge_ports::inbound::views::tryouts::ProjectTrial;
use serde::Serialize;

use super::Installation;
use super::output::{Output, table};

#[derive(Subcommand)]
pub enum Command {
    /// Add a repository, with the `setup` and `check` that its files suggest, and try them
    Add(add::Arguments),
    /// List this host's projects
    List,
    /// Show a project, and how its latest trial went
    Show { name: String },
    /// Change keys of an added project
    Set {
        name: String,
        /// A project's key of the config, such as land=auto. A list is JSON, and an empty value unsets the key
        #[arg(required = true, value_name = "KEY=VALUE")]
        keys: Vec<String>,
    },
    /// Remove an added project, and leave its repository as it is
    Remove { name: String },
    /// Have the engine run `setup` and `check` on the base, and say what to mend
    Try { name: String },
}

pub async fn run(installation: &Installation, command: Command, output: Output) -> Result<ExitCode> {
    let core = &installation.core;
    let about = |action, name| ProjectOrder { action, name: Some(name), ..ProjectOrder::default() };
    match command {
        Command::Add(arguments) => change(installation, add::order(arguments)?, output).await?,
        Command::Set { name, keys } => {
            change(installation, ProjectOrder { keys: Some(keys), ..about(ProjectAction::Set, name) }, output).await?;
        }
        Command::List => {
            let projects = core.order_project(ProjectOrder::default()).await?.projects;
            output.print(&projects, |projects| list(projects))?;
        }
        Command::Show { name } => {
            let project = core.order_project(about(ProjectAction::List, name)).await?.projects.pop();
            output.print(&project.context("the project is gone")?, show)?;
        }
        Command::Remove { name } => {
            let view = core.order_project(about(ProjectAction::Remove, name)).await?;
            output.print(&view, |view| view.message.clone())?;
        }
        Command::Try { name } => {
            trial::require_engine(installation)?;
            let trial = trial::outcome(installation, &core.request_trial(&name).await?).await?;
            output.print(&trial, |trial| trial::report(installation, trial))?;
            return Ok(if trial.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
    }
    Ok(ExitCode::SUCCESS)
}

#[derive(Serialize)]
struct Changed {
    #[serde(flatten)]
    project: ProjectView,
    message: String,
    trial: Option<ProjectTrial>,
}

/// The change stands whatever its trial shows, so a failed trial does not fail the command.
async fn change(installation: &Installation, order: ProjectOrder, output: Output) -> Result<()> {
    let ProjectsView { message, mut projects, trial_request } = installation.core.order_project(order).await?;
    let mut project = projects.pop().context("the project is gone")?;
    let mut trial = None;
    let mut parts = vec![message.clone(), commands(&project)];
    match trial_request {
        Some(request) if installation.place.is_engine_running() => {
            eprintln!("Trying {} in the sandbox. The change is saved, so you need not wait.", project.name);
            let asked = ProjectTrial { request, project: project.name.clone(), ..ProjectTrial::default() };
            let outcome = trial::outcome(installation, &asked).await?;
            project.tried = Some(if outcome.ok { TrialState::Passed } else { TrialState::Failed });
            parts.push(trial::report(installation, &outcome));
            trial = Some(outcome);
        }
        Some(_) => parts.push(format!(
            "The commands are tried when the Harness starts. `concierge project show {}` then has the outcome.",
            project.name
        )),
        None => {}
    }
    output.print(&Changed { project, message, trial }, |_| parts.join("\n\n"))
}

fn commands(ProjectView { path, setup, check, preview, .. }: &ProjectView) -> String {
    let keys =
        [("path", Some(path)), ("setup", setup.as_ref()), ("check", check.as_ref()), ("preview", preview.as_ref())];
    let lines = keys.into_iter().filter_map(|(key, value)| Some(format!("{key:<8}{}", value?)));
    lines.collect::<Vec<_>>().join("\n")
}

fn list(projects: &[ProjectView]) -> String {
    if projects.is_empty() {
        return "No projects. Add one with `concierge project add PATH`.".into();
    }
    let row = |project: &ProjectView| {
        let from = if project.is_in_config { "config" } else { "added" };
        let tried = project.tried.map(|state| state.to_string()).unwrap_or_default();
        [project.name.clone(), from.into(), tried, project.path.clone()]
    };
    table(["PROJECT", "FROM", "TRIAL", "PATH"], projects.iter().map(row))
}

fn show(ProjectView { name, path, yaml, tried, advice, .. }: &ProjectView) -> String {
    let keys = yaml.clone().unwrap_or_else(|| format!("{name} is in {path}. Its other keys are in the config."));
    let tried = tried.map(|state| format!("Latest trial: {state}"));
    [keys].into_iter().chain(tried).chain(advice.clone()).collect::<Vec<_>>().join("\n\n")
}
