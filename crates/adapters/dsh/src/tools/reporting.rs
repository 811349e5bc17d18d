//! The tools by which a worker says how its Ticket stands.

use concierge_ports::inbound::caller::{Audience, Caller};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{NewReport, Tools};
use concierge_ports::records::report::ReportState;
use schemars::JsonSchema;
use serde::Deserialize;
use strum::VariantNames;

use super::arguments::{filled, names, positive};
use super::tool::{Entry, Tool};
use crate::wire::to_engine::ToolOutcome;

pub const TOOLS: &[Entry] = &[Entry::of::<ReportTool>()];

/// Report on your Ticket. Send "progress" beside another tool call. The other states end your turn.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReportTool {
    ticket_id: String,
    /// Keep it short. With "blocked", your question.
    summary: String,
    #[schemars(with = "Option<String>", extend("enum" = ReportState::VARIANTS))]
    state: Option<ReportState>,
    next: Option<String>,
    /// Where the work is.
    workspace: Option<String>,
    /// Files or folders in your working directory that are or show the result.
    evidence: Option<Vec<String>>,
    /// With "blocked", if you wait for something mechanical: seconds until you resume, 60 or more.
    retry_after_s: Option<f64>,
    /// Only if your brief explains it.
    quiet: Option<bool>,
    /// Likewise.
    title: Option<String>,
    /// One sentence for later workers. Only if you were corrected, or something about the project cost you time.
    note: Option<String>,
    /// Other work that you noticed and left, each as a whole request.
    follow_ups: Option<Vec<String>>,
}

impl Tool for ReportTool {
    const NAME: &str = "superagent_report";
    const AUDIENCE: Audience = Audience::Workers;
    const IS_REPORT: bool = true;

    async fn call(self, tools: &dyn Tools, caller: &Caller) -> Result<ToolOutcome, Error> {
        let report = NewReport {
            ticket_id: self.ticket_id.trim().into(),
            state: self.state.unwrap_or_default(),
            summary: self.summary,
            next: filled(self.next),
            workspace: filled(self.workspace),
            evidence: self.evidence.unwrap_or_default(),
            retry_after_s: positive(self.retry_after_s),
            title: filled(self.title),
            note: filled(self.note),
            follow_ups: names(self.follow_ups),
            quiet: self.quiet.unwrap_or_default(),
        };
        let concludes_turn = report.state != ReportState::Progress;
        Ok(ToolOutcome { concludes_turn, ..ToolOutcome::ok(tools.report(caller, report).await?) })
    }
}
