//! What the panel asks of the core.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::codes;
use crate::records::comment::LineComment;
use crate::records::goal::Plan;
use crate::records::ids::TicketId;
use crate::records::time::Timestamp;
use crate::why::Locale;

codes! { "snake_case",
    /// Which Tickets count, by when they last changed.
    #[derive(Default)]
    pub enum Range {
        /// Since the host's midnight.
        Today,
        /// The last 168 hours.
        #[serde(rename = "7d")]
        #[strum(serialize = "7d")]
        Week,
        #[default]
        All,
    }
}

codes! { "camelCase",
    /// Test Tickets are in `Test`, in `Attention` while they wait for the operator, and in any that is searched.
    pub enum List { Attention, All, Test, Queued, DoneToday, FailedToday }
}

/// Pages count from one. The core brings each number within its bounds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PanelQuery {
    pub range: Range,
    /// Every Ticket when unset.
    pub list: Option<List>,
    pub search: String,
    pub page: u32,
    pub page_size: Option<u32>,
    pub delivery_page: u32,
    /// The language in which reasons are worded.
    pub locale: Locale,
}

codes! { "snake_case",
    pub enum PanelAction { Answer, Pause, Resume, Cancel, Reopen, Dismiss, Retry, Drop, Land, Discard,
        Revert,
        Preview,
        StopPreview,
        Approve,
        /// Replaces the plan that waits for approval.
        EditPlan,
        /// Lets a goal go on without this step.
        Skip,
        /// Files one of the follow-ups that its worker has suggested.
        FollowUp,
        Accept,
        /// Opens a Ticket that continues a finished one.
        Revise,
        /// Undoes `Dismiss`, `Drop` or `Discard`.
        Restore,
        /// These three are about a schedule.
        Run, Enable, Disable,
    }
}

/// What an action has changed, which is all that taking it back may change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Undo {
    pub action: PanelAction,
    pub id: Option<String>,
    /// For a pause: since when all work was paused after it.
    pub paused_at: Option<Timestamp>,
    /// For a pause of all work: the Tickets that were paused before it.
    pub stay_paused: Vec<TicketId>,
    /// For a message that was given up: whether it was still being tried.
    pub was_pending: bool,
}

/// The proof that the request with some key has taken effect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    /// The Ticket that it has filed.
    pub filed: Option<TicketId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Act {
    pub action: PanelAction,
    /// A Ticket; an alert too for `dismiss`; a message for `retry` and `drop`. With none, `pause` and `resume` are
    /// about all work.
    #[ts(optional)]
    pub id: Option<String>,
    /// The answer, the changes that are wanted, the reason to cancel, discard or revert, or the commit to accept.
    #[ts(optional)]
    pub text: Option<String>,
    /// With `revise`: the comments on lines that `text` quotes. The next revision shows them beside their lines.
    #[ts(optional)]
    pub comments: Option<Vec<LineComment>>,
    /// With `approve` and `edit_plan`: the revision of the plan that the page shows.
    #[ts(optional)]
    pub revision: Option<u32>,
    /// With `edit_plan`.
    #[ts(optional)]
    pub plan: Option<Plan>,
    /// With `approve` and `edit_plan`: the ids of the steps to leave out.
    #[ts(optional)]
    pub drop: Option<Vec<String>>,
    /// With `follow_up`: which one, from 1.
    #[ts(optional)]
    pub number: Option<usize>,
    /// With `reopen` and `revise`.
    #[ts(optional)]
    pub model: Option<String>,
}
