//! `concierge ticket plan` and `ticket approve`.

use std::path::{Path, PathBuf};
use std::{env, fs, io, process};

use anyhow::{Context, ensure};
use clap::Args;
use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::commands::Commands;
use concierge_ports::inbound::tools::{Control, PlanEdit};
use concierge_ports::inbound::views::answers::Controlled;
use concierge_ports::inbound::views::goals::PlanView;
use concierge_ports::records::goal::Plan;
use concierge_ports::records::ids::TicketId;
use concierge_ports::{limits, why};
use serde::Serialize;
use serde_json::Value;

use super::output::Output;
use super::{goal, user_file};

const FILE_BYTES: u64 = 4 * limits::TEXT_CHARS as u64;
/// What `--json` prints beyond the plan itself, of the whole and of each step.
const ONLY_SHOWN: [&str; 4] = ["revision", "awaitsApproval", "dropped", "parts"];
const ONLY_SHOWN_OF_STEP: [&str; 3] = ["state", "ticket", "why"];

#[derive(Args)]
pub struct Changes {
    /// Leave this step out (repeatable)
    #[arg(long, value_name = "STEP")]
    drop: Vec<String>,
    /// Replace the plan with JSON, as --json prints it (- for standard input)
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// Change the plan in $VISUAL or $EDITOR
    #[arg(long, conflicts_with_all = ["file", "drop"])]
    edit: bool,
}

#[derive(Serialize)]
struct WithPlan {
    #[serde(flatten)]
    done: Controlled,
    plan: PlanView,
}

async fn plan_of(core: &dyn Commands, id: &TicketId) -> anyhow::Result<PlanView> {
    core.ticket_detail(id).await?.plan.with_context(|| format!("{id} has no plan"))
}

async fn print_with_plan(core: &dyn Commands, id: &TicketId, done: Controlled, output: Output) -> anyhow::Result<()> {
    let shown = WithPlan { done, plan: plan_of(core, id).await? };
    output.print(&shown, |shown| format!("{}\n\n{}", shown.done.message, goal::plan(&shown.plan)))
}

pub async fn approve(core: &dyn Commands, id: &TicketId, control: Control, output: Output) -> anyhow::Result<()> {
    let done = core.control(&Caller::Operator, control).await?;
    print_with_plan(core, id, done, output).await
}

pub async fn run(core: &dyn Commands, id: &TicketId, changes: Changes, output: Output) -> anyhow::Result<()> {
    let edit = match changes.file {
        Some(file) if file == Path::new("-") => {
            parse(&user_file::read(io::stdin(), FILE_BYTES).context("cannot read standard input")?)?
        }
        Some(file) => parse(&user_file::at(&file, FILE_BYTES)?)?,
        None if changes.edit => return change_in_editor(core, id, output).await,
        None if changes.drop.is_empty() => return output.print(&plan_of(core, id).await?, goal::plan),
        None => PlanEdit::default(),
    };
    let done = core.change_plan(id, PlanEdit { drop: changes.drop, ..edit }).await?;
    print_with_plan(core, id, done, output).await
}

/// Reads a plan as `--json` prints it. Its `revision` keeps it from replacing a newer one.
fn parse(json: &str) -> anyhow::Result<PlanEdit> {
    let mut plan: Value = serde_json::from_str(json).context("the plan is not JSON")?;
    let fields = plan.as_object_mut().context("the plan must be a JSON object with a summary and steps")?;
    let revision = fields.get("revision").cloned().unwrap_or_default();
    let revision = serde_json::from_value(revision).context("the plan's revision is not usable")?;
    fields.retain(|name, _| !ONLY_SHOWN.contains(&name.as_str()));
    if let Some(steps) = fields.get_mut("steps").and_then(Value::as_array_mut) {
        // A step that is done is shown with a later plan, and is no part of it.
        steps.retain(|step| step["state"] != "done");
        for step in steps.iter_mut().filter_map(Value::as_object_mut) {
            step.retain(|name, _| !ONLY_SHOWN_OF_STEP.contains(&name.as_str()));
        }
    }
    let plan: Plan = serde_json::from_value(plan).context("the plan is not usable")?;
    Ok(PlanEdit { revision, plan: Some(plan), drop: Vec::new() })
}

async fn change_in_editor(core: &dyn Commands, id: &TicketId, output: Output) -> anyhow::Result<()> {
    let shown = plan_of(core, id).await?;
    ensure!(shown.awaits_approval, why::no_plan_waits(id).english());
    let before = serde_json::to_string_pretty(&shown)?;
    let path = tempfile::Builder::new().prefix("plan-").suffix(".json").tempfile()?.into_temp_path();
    fs::write(&path, &before)?;
    open_editor(&path)?;
    let after = user_file::at(&path, FILE_BYTES)?;
    if after == before {
        return output.print(&shown, |_| "The plan is unchanged.".into());
    }
    let outcome = async { anyhow::Ok(core.change_plan(id, parse(&after)?).await?) }.await;
    match outcome {
        Ok(done) => print_with_plan(core, id, done, output).await,
        Err(error) => Err(error.context(format!("your version is kept in {}, for --file", path.keep()?.display()))),
    }
}

/// The variable may hold arguments too, so a shell reads it.
fn open_editor(path: &Path) -> anyhow::Result<()> {
    let named = ["VISUAL", "EDITOR"].into_iter().find_map(|name| env::var(name).ok().filter(|it| !it.is_empty()));
    let editor = named.context("set VISUAL or EDITOR to your editor, or use --file")?;
    let status = if cfg!(windows) {
        process::Command::new("cmd").arg("/c").args(editor.split_whitespace()).arg(path).status()
    } else {
        process::Command::new("sh").arg("-c").arg(format!("{editor} \"$1\"")).arg("sh").arg(path).status()
    };
    let status = status.with_context(|| format!("cannot start {editor}"))?;
    ensure!(status.success(), "{editor} ended with {status}, so the plan is unchanged");
    Ok(())
}

#[cfg(test)]
mod tests {
    use concierge_ports::inbound::views::goals::StepView;
    use concierge_ports::records::goal::{PlanStep, StepState};

    use super::*;

    #[test]
    fn a_printed_plan_reads_back_without_its_finished_steps() {
        let step = |id: &str, state| StepView {
            id: id.into(),
            title: "Mow".into(),
            text: (state != StepState::Done).then(|| "All of it".into()),
            after: Vec::new(),
            project: None,
            model: None,
            state,
            ticket: Some("t-1".into()),
            why: Some("It rains.".into()),
        };
        let shown = PlanView {
            revision: 2,
            awaits_approval: true,
            summary: "The lawn".into(),
            steps: vec![step("front", StepState::Done), step("back", StepState::Held)],
            dropped: vec![step("hedge", StepState::Failed)],
            parts: Vec::new(),
        };
        let edit = parse(&serde_json::to_string(&shown).unwrap()).unwrap();
        let back = PlanStep { id: "back".into(), title: "Mow".into(), text: "All of it".into(), ..PlanStep::default() };
        assert_eq!(edit.plan, Some(Plan { summary: "The lawn".into(), steps: vec![back] }));
        assert_eq!(edit.revision, Some(2));
    }

    #[test]
    fn a_mistake_in_a_plan_is_named() {
        for (json, cause) in [
            ("steps:", "not JSON"),
            ("[]", "must be a JSON object"),
            (r#"{"revision": "two"}"#, "revision is not usable"),
            (r#"{"summary": "s", "steps": [{"id": "a", "title": "t"}]}"#, "missing field `text`"),
            (r#"{"summary": "s", "steps": [{"aftr": []}]}"#, "unknown field `aftr`"),
        ] {
            let message = format!("{:#}", parse(json).unwrap_err());
            assert!(message.contains(cause), "{message}");
        }
    }
}
