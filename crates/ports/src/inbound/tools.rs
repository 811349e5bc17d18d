//! What the tools and the CLI ask of the core.

use async_trait::async_trait;

use crate::codes;
use crate::inbound::caller::{Audience, Caller};
use crate::inbound::notes::{NoteOrder, NotesView};
use crate::inbound::projects::{ProjectOrder, ProjectsView};
use crate::inbound::refusal::Error;
use crate::inbound::stats::{Recap, StatsQuery};
use crate::inbound::views::answers::{Asked, Controlled, Excerpt, Reopened, Reported, Sent, StatusRequested};
use crate::inbound::views::listing::Listed;
use crate::inbound::views::schedules::Scheduled;
use crate::inbound::views::sources::SourcesOverview;
use crate::records::attachment::FileSource;
use crate::records::comment::LineComment;
use crate::records::goal::Plan;
use crate::records::ids::{ScheduleId, SourceId, TicketId};
use crate::records::report::ReportState;
use crate::records::ticket::Priority;
use crate::records::trigger::Disposition;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ask {
    pub text: String,
    /// Only with the operator present.
    pub files: Vec<FileSource>,
    pub title: Option<String>,
    pub ticket_id: Option<TicketId>,
    pub new: bool,
    pub continues: Option<TicketId>,
    /// The comments on lines of the result that it continues. The worker reads them in `text`.
    pub comments: Vec<LineComment>,
    pub budget_tokens: Option<u64>,
    pub project: Option<String>,
    /// A branch, tag or commit of that project.
    pub base: Option<String>,
    pub after: Vec<TicketId>,
    pub priority: Option<Priority>,
    /// Have the work reviewed. `false` does not turn off a review that its project wants.
    pub review: bool,
    /// Make it a goal, which begins with a plan for the operator to approve.
    pub plan: bool,
    /// Land its result when it is done. Only with the operator present.
    pub land: bool,
    /// A model's name, or `cheapest`, or several with commas between them, from cheap to strong. A Ticket that the ask joins changes to it.
    pub model: Option<String>,
    /// The earliest start, as it was written: a date and time, a time of day, or a delay.
    pub not_before: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewReport {
    pub ticket_id: TicketId,
    pub state: ReportState,
    pub summary: String,
    pub next: Option<String>,
    pub workspace: Option<String>,
    pub evidence: Vec<String>,
    pub retry_after_s: Option<u64>,
    /// With `done` in a schedule's run: there is nothing to tell.
    pub quiet: bool,
    /// With `done`: the title of its pull request.
    pub title: Option<String>,
    /// A note that it suggests for later workers.
    pub note: Option<String>,
    /// Work that it has noticed and left alone.
    pub follow_ups: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewVerdict {
    pub approves: bool,
    pub summary: String,
    pub findings: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reopen {
    pub ticket_id: TicketId,
    pub leads: Vec<String>,
    /// The original request when unset.
    pub task: Option<String>,
    /// In place of the old Ticket's.
    pub model: Option<String>,
}

codes! { "snake_case",
    pub enum ControlAction { Cancel, Pause, Resume, Dismiss, Accept, Land, Discard, Revert, Preview, Approve, Skip, FollowUp }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Control {
    pub action: ControlAction,
    /// With none, `Pause` and `Resume` are about all work.
    pub ticket_id: Option<TicketId>,
    pub reason: Option<String>,
    /// To `Accept` a change to CI definitions: the commit that the operator was shown, or its beginning.
    pub commit: Option<String>,
    /// To `Land` on this branch, in place of the result's own base.
    pub onto: Option<String>,
    /// To `Approve` a plan: the revision that the operator was shown. Only the operator themselves may leave it out.
    pub revision: Option<u32>,
    /// To `Approve` a plan without the steps that have these ids.
    pub drop: Vec<String>,
    /// For `FollowUp`: which of the worker's suggestions to file, from 1. It may be left out if there is only one.
    pub number: Option<usize>,
}

codes! { "snake_case",
    #[derive(Default)]
    pub enum ScheduleAction { Add, #[default] List, Update, Enable, Disable, Run, Remove }
}

/// The fields after `id` are for `Add` and `Update`. An update keeps what is unset, and drops what is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ScheduleOrder {
    pub action: ScheduleAction,
    pub id: Option<ScheduleId>,
    pub cron: Option<String>,
    /// An IANA name. A new schedule has the host's by default.
    pub zone: Option<String>,
    pub text: Option<String>,
    pub project: Option<String>,
    /// A model's name, or `cheapest`.
    pub model: Option<String>,
}

/// `offset` and `limit` count characters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadRequest {
    pub reference: String,
    pub offset: usize,
    pub limit: Option<usize>,
    /// How many hops of derivations to list. The core keeps it between 1 and 4.
    pub follow: Option<usize>,
}

codes! { "snake_case",
    pub enum ListedStatus { Open, NeedsOperator, Queued, Running, Done, Failed, Cancelled }
}

/// `superagent_list`. A Ticket is listed if it meets every condition that is set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ListQuery {
    pub words: String,
    pub status: Option<ListedStatus>,
    pub project: Option<String>,
    /// The first and the last day on which it may have been open, as the caller wrote them.
    pub since: Option<String>,
    pub until: Option<String>,
    pub offset: u32,
    /// The core keeps it between 1 and 20.
    pub limit: Option<u32>,
}

/// `superagent_sources`. The two filters apply to Triggers alone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourcesQuery {
    pub source: Option<SourceId>,
    pub disposition: Option<Disposition>,
    /// The core keeps it between 1 and 50.
    pub limit: u32,
}

/// Every method checks its caller, refuses blank or oversized text, and returns only once its Change is on disk.
#[async_trait]
pub trait Tools: Send + Sync {
    /// The same tools for one call, which `key` tells from all others. If that call is made again within ten minutes,
    /// it is answered and changes nothing.
    fn for_call(&self, key: &str) -> Box<dyn Tools>;
    /// The caller check alone, so that a caller gets its refusal code before any complaint about its arguments.
    async fn admit(&self, caller: &Caller, audience: Audience) -> Result<(), Error>;
    async fn ask(&self, caller: &Caller, ask: Ask) -> Result<Asked, Error>;
    /// Sends a message to the Ticket's worker. `files` are allowed only with the operator present.
    async fn send(&self, caller: &Caller, ticket: &TicketId, text: &str, files: &[FileSource]) -> Result<Sent, Error>;
    async fn report(&self, caller: &Caller, report: NewReport) -> Result<Reported, Error>;
    /// Ends a worker's round with a plan. Returns its revision.
    async fn propose_plan(&self, caller: &Caller, plan: Plan) -> Result<u32, Error>;
    async fn give_verdict(&self, caller: &Caller, verdict: NewVerdict) -> Result<(), Error>;
    async fn read(&self, caller: &Caller, read: ReadRequest) -> Result<Excerpt, Error>;
    async fn list_tickets(&self, caller: &Caller, query: ListQuery) -> Result<Listed, Error>;
    /// Step (a) of the lost-worker procedure.
    async fn request_status(&self, caller: &Caller, ticket: &TicketId) -> Result<StatusRequested, Error>;
    async fn reopen(&self, caller: &Caller, reopen: Reopen) -> Result<Reopened, Error>;
    async fn control(&self, caller: &Caller, control: Control) -> Result<Controlled, Error>;
    async fn survey(&self, caller: &Caller, survey: SourcesQuery) -> Result<SourcesOverview, Error>;
    async fn recap(&self, caller: &Caller, query: StatsQuery) -> Result<Recap, Error>;
    async fn notes(&self, caller: &Caller, order: NoteOrder) -> Result<NotesView, Error>;
    async fn project(&self, caller: &Caller, order: ProjectOrder) -> Result<ProjectsView, Error>;
    async fn schedule(&self, caller: &Caller, order: ScheduleOrder) -> Result<Scheduled, Error>;

    /// Takes the `progress` that waits for this caller, to ride along with a tool result. Empty for a worker.
    async fn take_progress(&self, caller: &Caller) -> Result<Vec<serde_json::Value>, Error>;
}

/// The operator's own change to a plan that waits for them. It makes a new revision.
#[derive(Clone, Debug, Default)]
pub struct PlanEdit {
    /// The revision that they were shown.
    pub revision: Option<u32>,
    /// In place of the whole plan.
    pub plan: Option<Plan>,
    /// The ids of steps to leave out. What came after one of them comes after what it came after.
    pub drop: Vec<String>,
}

impl Control {
    /// The action with none of its options.
    pub fn new(action: ControlAction, ticket_id: Option<TicketId>) -> Self {
        Self {
            action,
            ticket_id,
            reason: None,
            commit: None,
            onto: None,
            revision: None,
            drop: Vec::new(),
            number: None,
        }
    }
}
