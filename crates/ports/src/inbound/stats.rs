//! What the work is worth: the question, and its answers for people, programs and Routers.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::codes;
use crate::inbound::views::answers::TicketLine;
use crate::inbound::views::cost::Cost;
use crate::records::ids::TicketId;
use crate::records::time::Timestamp;
use crate::store::traits::OpenCounts;

codes! { "snake_case",
    pub enum StatsBy { Model, Project, Source }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct StatsQuery {
    /// A day or a delay, as it was written. It is 30 days ago when unset.
    pub since: Option<String>,
    pub project: Option<String>,
    pub by: Option<StatsBy>,
    /// Whether the answer lists the results behind its figures.
    pub list: bool,
}

codes! { "camelCase",
    pub enum ResultOutcome { FirstTry, Revised, Reverted, Discarded, Failed, Cancelled, NothingToLand }
}

impl ResultOutcome {
    pub fn is_landed(self) -> bool {
        matches!(self, Self::FirstTry | Self::Revised)
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::FirstTry => "landed at the first try",
            Self::Revised => "landed after revision",
            Self::Reverted => "reverted",
            Self::Discarded => "discarded",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::NothingToLand => "done with nothing to land",
        }
    }
}

/// The figures of all results, or of one group of them. docs/stats.md defines each.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Figures {
    pub name: Option<String>,
    pub results: usize,
    pub landed: usize,
    pub first_try: usize,
    pub revised: usize,
    pub reverted: usize,
    pub discarded: usize,
    pub failed: usize,
    pub cancelled: usize,
    pub nothing_to_land: usize,
    pub cost: Option<Cost>,
    pub routers_cost: Option<Cost>,
    pub cost_per_landed: Option<Cost>,
    pub median_to_land_ms: Option<u64>,
    pub waiting: Option<WaitingShare>,
}

/// Sums over those landed results whose waits for the operator are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WaitingShare {
    pub results: usize,
    pub waited_ms: u64,
    pub to_land_ms: u64,
}

impl Figures {
    pub fn counts(&self) -> [(ResultOutcome, usize); 7] {
        [
            (ResultOutcome::FirstTry, self.first_try),
            (ResultOutcome::Revised, self.revised),
            (ResultOutcome::Reverted, self.reverted),
            (ResultOutcome::Discarded, self.discarded),
            (ResultOutcome::Failed, self.failed),
            (ResultOutcome::Cancelled, self.cancelled),
            (ResultOutcome::NothingToLand, self.nothing_to_land),
        ]
    }

    /// Each figure with its count. One that there is nothing to say about is left out.
    pub fn in_words(&self) -> Vec<String> {
        let Self { results, landed, .. } = self;
        let counts = self.counts().into_iter().filter(|(_, count)| *count > 0);
        let counts = Vec::from_iter(counts.map(|(outcome, count)| format!("{count} {}", outcome.in_words())));
        if counts.is_empty() {
            return vec!["No result has ended.".into()];
        }
        let mut lines = vec![format!("Results: {results} ({}).", counts.join(", "))];
        if let Some(cost) = &self.cost {
            let routers = self.routers_cost.as_ref().map(|share| format!(" (Routers' share: {share})"));
            lines.push(format!("Cost: {cost} for all {results}{}.", routers.unwrap_or_default()));
        }
        if let Some(cost) = &self.cost_per_landed {
            lines.push(format!("Cost for each landed change: {cost} ({landed} landed)."));
        }
        if let Some(median) = self.median_to_land_ms {
            lines.push(format!("Median time from ask to landing: {} ({landed} landed).", time_in_words(median)));
            lines.push(match self.waiting {
                Some(WaitingShare { results, waited_ms, to_land_ms }) => format!(
                    "Waiting for the operator: {} of {} in all (known for {results} of {landed} landed).",
                    time_in_words(waited_ms),
                    time_in_words(to_land_ms)
                ),
                None => format!("Waiting for the operator: known for 0 of {landed} landed."),
            });
        }
        lines
    }
}

/// To the second, such as `2h 30m`.
pub fn time_in_words(ms: u64) -> String {
    format!("{:#}", SignedDuration::from_secs(i64::try_from(ms / 1000).unwrap_or(i64::MAX)))
}

/// One result, under the Ticket that has its outcome and the title of its first ask.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct CountedResult {
    pub id: TicketId,
    pub title: String,
    pub title_note: Option<&'static str>,
    pub group: Option<String>,
    pub outcome: ResultOutcome,
    pub at: Timestamp,
    pub cost: Option<Cost>,
    pub to_land_ms: Option<u64>,
    pub waited_ms: Option<u64>,
}

/// `concierge stats`. `needs_operator` counts the Tickets of all projects that need the operator now, and `results` has
/// the latest first.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Stats {
    pub since: Timestamp,
    pub by: Option<StatsBy>,
    pub total: Figures,
    pub groups: Vec<Figures>,
    pub needs_operator: u64,
    pub results: Option<Vec<CountedResult>>,
}

/// `superagent_stats`. The fields are in the order in which the operator is to hear of them.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Recap {
    pub needs_operator: Shortlist<NeedyTicket>,
    pub alerts: Shortlist<String>,
    pub since: String,
    pub figures: String,
    /// Says which models have no price.
    pub note: Option<String>,
    pub groups: Option<Shortlist<String>>,
    pub ended: Shortlist<EndedResult>,
    /// In all projects.
    pub open: OpenCounts,
    pub paused: bool,
}

/// The first few of a list, and the length of the whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Shortlist<T> {
    pub count: usize,
    pub first: Vec<T>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NeedyTicket {
    #[serde(flatten)]
    pub line: TicketLine,
    pub question: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct EndedResult {
    pub id: TicketId,
    pub title: String,
    pub title_note: Option<&'static str>,
    pub outcome: &'static str,
}
