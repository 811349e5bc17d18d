//! The tool for the operator's projects.

use concierge_ports::inbound::caller::{Audience, Caller};
use concierge_ports::inbound::projects::{ProjectAction, ProjectOrder};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::Tools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use strum::VariantNames;

use super::arguments::filled;
use super::shown::{Cut, Cuts};
use super::tool::{Entry, Tool};
use crate::wire::to_engine::ToolOutcome;

pub const TOOLS: &[Entry] = &[Entry::of::<ProjectTool>()];

/// Manage the repositories that workers may change. "add" proposes `setup` and `check` and tries them; a later "list" has the outcome.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ProjectTool {
    #[schemars(with = "String", extend("enum" = ProjectAction::VARIANTS))]
    action: ProjectAction,
    name: Option<String>,
    /// To add: its folder, as the operator gave it.
    path: Option<String>,
    /// Only those that the operator names, as key=value, such as "land=auto".
    keys: Option<Vec<String>>,
}

impl Tool for ProjectTool {
    const NAME: &str = "superagent_project";
    const AUDIENCE: Audience = Audience::Routers;

    async fn call(self, tools: &dyn Tools, caller: &Caller) -> Result<ToolOutcome, Error> {
        let path = filled(self.path).map(|path| format!("path={path}"));
        let keys = self.keys.into_iter().flatten().chain(path).collect();
        let order = ProjectOrder { action: self.action, name: filled(self.name), keys: Some(keys), dry_run: None };
        Ok(ToolOutcome::ok(tools.project(caller, order).await?))
    }

    fn cuts(_: &Value) -> Cuts {
        &[("/projects", Cut::Only(&["name", "path", "setup", "check", "tried", "advice"]))]
    }
}
