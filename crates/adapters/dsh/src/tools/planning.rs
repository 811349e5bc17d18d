//! The tool by which a worker proposes a plan.

use concierge_ports::inbound::caller::{Audience, Caller};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::Tools;
use concierge_ports::records::goal::{Plan, PlanStep};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::arguments::{filled, names};
use super::tool::{Entry, Tool};
use crate::wire::to_engine::ToolOutcome;

pub const TOOLS: &[Entry] = &[Entry::of::<PlanTool>()];

/// End your turn with a plan for other workers. Only if your brief asks for one, or the job is far too large for one change and you have changed nothing.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PlanTool {
    summary: String,
    steps: Vec<Step>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Step {
    /// One word.
    id: String,
    title: String,
    /// The whole task.
    text: String,
    /// The ids of steps that it needs.
    after: Option<Vec<String>>,
    /// Only if not this Ticket's.
    project: Option<String>,
    /// Only if requested.
    model: Option<String>,
}

impl From<Step> for PlanStep {
    fn from(Step { id, title, text, after, project, model }: Step) -> Self {
        Self { id: id.trim().into(), title, text, after: names(after), project: filled(project), model: filled(model) }
    }
}

impl Tool for PlanTool {
    const NAME: &str = "superagent_plan";
    const AUDIENCE: Audience = Audience::Workers;
    const IS_REPORT: bool = true;

    async fn call(self, tools: &dyn Tools, caller: &Caller) -> Result<ToolOutcome, Error> {
        let plan = Plan { summary: self.summary, steps: self.steps.into_iter().map(Into::into).collect() };
        let revision = tools.propose_plan(caller, plan).await?;
        let answer = json!({"revision": revision, "message": "The plan is with the operator."});
        Ok(ToolOutcome { concludes_turn: true, ..ToolOutcome::ok(answer) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::schema;

    #[test]
    fn a_step_is_described_in_place_and_in_plain_types() {
        let (_, parameters) = schema::of::<PlanTool>();
        let step = &parameters["properties"]["steps"]["items"];
        assert_eq!(step["required"], json!(["id", "title", "text"]));
        assert_eq!(step["properties"]["after"]["type"], "array");
        assert_eq!(step["properties"]["model"]["type"], "string");
    }
}
