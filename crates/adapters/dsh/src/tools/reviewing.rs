//! The tool by which a reviewer ends its review.

use concierge_ports::inbound::caller::{Audience, Caller};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{NewVerdict, Tools};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tool::{Entry, Tool};
use crate::wire::to_engine::ToolOutcome;

pub const TOOLS: &[Entry] = &[Entry::of::<VerdictTool>()];

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum ReviewChoice {
    Approve,
    RequestChanges,
}

/// Give your verdict on the work that you review. It ends your turn.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct VerdictTool {
    #[schemars(with = "String", extend("enum" = ["approve", "request_changes"]))]
    verdict: ReviewChoice,
    /// Why, in a few sentences.
    summary: String,
    /// Each thing to mend: where it is, what is wrong and what would put it right. With "approve", minor remarks.
    findings: Option<Vec<String>>,
}

impl Tool for VerdictTool {
    const NAME: &str = "superagent_verdict";
    const AUDIENCE: Audience = Audience::Reviewers;
    const IS_REPORT: bool = true;

    async fn call(self, tools: &dyn Tools, caller: &Caller) -> Result<ToolOutcome, Error> {
        let (approves, findings) = (self.verdict == ReviewChoice::Approve, self.findings.unwrap_or_default());
        tools.give_verdict(caller, NewVerdict { approves, summary: self.summary, findings }).await?;
        Ok(ToolOutcome { concludes_turn: true, ..ToolOutcome::ok(json!({"message": "Your review is over."})) })
    }
}
