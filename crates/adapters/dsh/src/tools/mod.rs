//! The `superagent_*` tools.

mod params;
mod schema;

use concierge_ports::{Audience, Caller, Desk, Error, NewReport, ReportState};
use params::{
    AskParams, ControlParams, ReadParams, ReopenParams, ReportParams, SendParams, SourcesParams, StatusParams,
};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use strum::VariantArray;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, VariantArray)]
pub enum Tool {
    #[serde(rename = "superagent_ask")]
    Ask,
    #[serde(rename = "superagent_send")]
    Send,
    #[serde(rename = "superagent_read")]
    Read,
    #[serde(rename = "superagent_report")]
    Report,
    #[serde(rename = "superagent_status")]
    Status,
    #[serde(rename = "superagent_reopen")]
    Reopen,
    #[serde(rename = "superagent_control")]
    Control,
    #[serde(rename = "superagent_sources")]
    Sources,
}

/// Every tool, as the shim registers it.
pub fn described() -> Vec<Value> {
    let describe = |tool: &Tool| {
        let (description, parameters) = tool.schema();
        let shown_to: &[_] = match tool.audience() {
            Audience::Routers => &["router"],
            Audience::Workers => &["worker"],
            Audience::Everyone => &["router", "worker", "helper"],
        };
        json!({"name": tool, "description": description, "parameters": parameters, "shown_to": shown_to})
    };
    Tool::VARIANTS.iter().map(describe).collect()
}

pub fn of_routers() -> Vec<Tool> {
    Tool::VARIANTS.iter().copied().filter(|tool| tool.audience() != Audience::Workers).collect()
}

fn with_ok(ok: bool, fields: impl Serialize) -> Value {
    #[derive(Serialize)]
    struct Outcome<T> {
        ok: bool,
        #[serde(flatten)]
        fields: T,
    }
    json!(Outcome { ok, fields })
}

impl Tool {
    pub fn audience(self) -> Audience {
        match self {
            Self::Ask | Self::Send | Self::Status | Self::Reopen | Self::Control | Self::Sources => Audience::Routers,
            Self::Report => Audience::Workers,
            Self::Read => Audience::Everyone,
        }
    }

    fn schema(self) -> (Value, Value) {
        match self {
            Self::Ask => schema::of::<AskParams>(),
            Self::Send => schema::of::<SendParams>(),
            Self::Read => schema::of::<ReadParams>(),
            Self::Report => schema::of::<ReportParams>(),
            Self::Status => schema::of::<StatusParams>(),
            Self::Reopen => schema::of::<ReopenParams>(),
            Self::Control => schema::of::<ControlParams>(),
            Self::Sources => schema::of::<SourcesParams>(),
        }
    }

    pub async fn call(self, desk: &dyn Desk, caller: &Caller, arguments: Option<&RawValue>) -> Result<Value, Error> {
        desk.admit(caller, self.audience()).await?;
        let mut concludes_turn = false;
        let mut value = match self.run(desk, caller, arguments, &mut concludes_turn).await {
            Err(Error::Refused(refusal)) => with_ok(false, refusal),
            outcome => outcome?,
        };
        // The call has had its effect, so a failure to fetch the news must not make it look failed.
        let progress = desk.take_progress(caller).await.unwrap_or_default();
        if !progress.is_empty() {
            value["progress"] = progress.into();
        }
        Ok(json!({"value": value, "concludes_turn": concludes_turn}))
    }

    async fn run(
        self,
        desk: &dyn Desk,
        caller: &Caller,
        arguments: Option<&RawValue>,
        concludes_turn: &mut bool,
    ) -> Result<Value, Error> {
        Ok(match self {
            Self::Ask => json!(desk.ask(caller, schema::read::<AskParams>(arguments)?.into()).await?),
            Self::Read => json!(desk.read(caller, schema::read::<ReadParams>(arguments)?.into()).await?),
            Self::Sources => json!(desk.survey(caller, schema::read::<SourcesParams>(arguments)?.into()).await?),
            Self::Send => {
                let SendParams { ticket_id, text } = schema::read(arguments)?;
                with_ok(true, desk.send(caller, &ticket_id.trim().into(), &text).await?)
            }
            Self::Status => {
                let StatusParams { ticket_id } = schema::read(arguments)?;
                with_ok(true, desk.request_status(caller, &ticket_id.trim().into()).await?)
            }
            Self::Reopen => with_ok(true, desk.reopen(caller, schema::read::<ReopenParams>(arguments)?.into()).await?),
            Self::Control => {
                with_ok(true, desk.control(caller, schema::read::<ControlParams>(arguments)?.into()).await?)
            }
            Self::Report => {
                let report: NewReport = schema::read::<ReportParams>(arguments)?.into();
                let is_closing = report.state != ReportState::Progress;
                let reported = desk.report(caller, report).await?;
                *concludes_turn = is_closing;
                with_ok(true, reported)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_each_tool_with_exactly_its_parameters() {
        let manual = include_str!("../../../../../docs/tools.md");
        for tool in described() {
            let start = format!("| `{}` |", tool["name"].as_str().unwrap());
            let row = manual.lines().find(|row| row.starts_with(&start)).unwrap_or_else(|| panic!("no row {start}"));
            let required = tool["parameters"]["required"].as_array().cloned().unwrap_or_default();
            let written = |name: &String| match required.contains(&json!(name)) {
                true => format!("**`{name}`**"),
                false => format!("`{name}`"),
            };
            let parameters: Vec<_> =
                tool["parameters"]["properties"].as_object().unwrap().keys().map(written).collect();
            assert_eq!(row.split('|').nth(3).unwrap().trim(), parameters.join(", "));
            assert_eq!(tool["parameters"]["additionalProperties"], false);
        }
    }
}
