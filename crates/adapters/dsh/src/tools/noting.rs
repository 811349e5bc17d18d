//! The tool for the operator's notes.

use concierge_ports::inbound::caller::{Audience, Caller};
use concierge_ports::inbound::notes::{NoteAction, NoteOrder};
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

pub const TOOLS: &[Entry] = &[Entry::of::<NoteTool>()];

/// Keep the operator's standing rules for all later workers. "accept" keeps a worker's suggestion, and "remove" also refuses one.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NoteTool {
    #[schemars(with = "String", extend("enum" = NoteAction::VARIANTS))]
    action: NoteAction,
    #[schemars(with = "Option<f64>")]
    number: Option<u32>,
    /// A sentence or two.
    text: Option<String>,
    /// Leave it out for all work.
    project: Option<String>,
}

impl Tool for NoteTool {
    const NAME: &str = "superagent_note";
    const AUDIENCE: Audience = Audience::Routers;

    async fn call(self, tools: &dyn Tools, caller: &Caller) -> Result<ToolOutcome, Error> {
        let order = NoteOrder {
            action: self.action,
            number: self.number.filter(|number| *number > 0),
            text: filled(self.text),
            project: filled(self.project),
        };
        Ok(ToolOutcome::ok(tools.notes(caller, order).await?))
    }

    fn cuts(answer: &Value) -> Cuts {
        const OF_A_LIST: Cuts = &[
            ("", Cut::Without(&["message"])),
            ("/notes", Cut::Only(&["number", "project", "text"])),
            ("/suggestions", Cut::Only(&["number", "project", "text", "isOutside"])),
        ];
        const OF_A_CHANGE: Cuts = &[("", Cut::Without(&["notes", "suggestions"]))];
        if answer["message"] == "" { OF_A_LIST } else { OF_A_CHANGE }
    }
}
