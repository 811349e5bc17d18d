//! What the command line asks of the core, beyond the tools. Its caller is the operator. No tool and no route leads to
//! these ports, so no model can grant itself anything, or widen who may start work.

use std::time::Duration;

use async_trait::async_trait;
use strum::VariantNames;

use crate::inbound::projects::{ProjectOrder, ProjectsView};
use crate::inbound::refusal::Error;
use crate::inbound::stats::{Stats, StatsQuery};
use crate::inbound::tools::{PlanEdit, Tools};
use crate::inbound::views::answers::{Controlled, HostLine, Leftover, Situation, TicketDetail, TicketView, Traces};
use crate::inbound::views::cost::{CostReport, CostsBy, ModelLine};
use crate::inbound::views::isolation::Isolation;
use crate::inbound::views::results::{FileView, Opened, ResultView};
use crate::inbound::views::revisions::RevisionPair;
use crate::inbound::views::schedules::ScheduleView;
use crate::inbound::views::sources::{SourceDetail, SourceView};
use crate::inbound::views::state::State;
use crate::inbound::views::tryouts::{EventPreview, ProjectTrial, TestedDestination};
use crate::outbound::source_kind::{Flags, SourceKind};
use crate::records::assessment::Policy;
use crate::records::channel::{Outbound, OutboundState};
use crate::records::checkout::{Project, Stage};
use crate::records::content::LogEntry;
use crate::records::grant::Grant;
use crate::records::ids::{HostId, OutboundId, SourceId, TicketId};
use crate::records::result::{Changes, CheckLog};
use crate::records::settings::Settings;
use crate::records::source::CommonConfig;
use crate::records::ticket::{Hold, Permission, Status};
use crate::store::board::Slice;
use crate::store::pruning::Pruned;
use crate::why::Why;

/// The values of [`TicketFilter::waits_for`] that are no hold and no step.
pub const OPERATOR: &str = "you";
pub const SLOT: &str = "slot";

#[derive(Clone, Debug, Default)]
pub struct TicketFilter {
    pub status: Option<Status>,
    pub state: Option<State>,
    /// Each of these words must be in the Ticket's id, title, request, failure or last report.
    pub words: String,
    /// The first day on which it may last have changed, as the operator wrote it.
    pub since: Option<String>,
    pub project: Option<String>,
    /// One of [`awaitable`].
    pub waits_for: Option<String>,
    pub slice: Slice,
}

/// All that a Ticket can wait for.
pub fn awaitable() -> Vec<&'static str> {
    let steps = Stage::VARIANTS.iter().filter(|step| !Hold::VARIANTS.contains(step));
    [OPERATOR, SLOT].iter().chain(Hold::VARIANTS).chain(steps).copied().collect()
}

#[derive(Clone, Debug, Default)]
pub struct NewSource {
    pub id: SourceId,
    pub kind: String,
    pub common: CommonConfig,
    pub flags: Flags,
}

#[derive(Clone, Debug, Default)]
pub struct CostQuery {
    pub by: CostsBy,
    /// The first and the last day, as the operator wrote them.
    pub since: Option<String>,
    pub until: Option<String>,
    pub project: Option<String>,
    /// How many lines to give.
    pub limit: Option<usize>,
}

/// The end of what a running `setup` or check has printed, with its secrets blanked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunningOutput {
    pub step: Stage,
    /// Whole lines, oldest first.
    pub lines: Vec<String>,
}

/// The whole core, as the command line sees it.
pub trait Commands: Tools + TicketCommands + SourceCommands + InstallationCommands {}

impl<T: Tools + TicketCommands + SourceCommands + InstallationCommands> Commands for T {}

/// `concierge ticket`.
#[async_trait]
pub trait TicketCommands: Send + Sync {
    /// The id that starts with these letters, with or without `t-`. If none does, they are returned as they are.
    async fn resolve_id(&self, written: &str) -> Result<TicketId, Error>;
    /// Newest first.
    async fn find_tickets(&self, filter: TicketFilter) -> Result<Vec<TicketView>, Error>;
    async fn ticket_view(&self, id: &TicketId) -> Result<TicketView, Error>;
    async fn ticket_detail(&self, id: &TicketId) -> Result<TicketDetail, Error>;
    /// The whole log, oldest first.
    async fn ticket_log(&self, id: &TicketId) -> Result<Vec<LogEntry>, Error>;
    /// Unset unless the Ticket's `setup` or check runs on this host.
    async fn running_output(&self, id: &TicketId) -> Result<Option<RunningOutput>, Error>;
    async fn show_result(&self, id: &TicketId) -> Result<ResultView, Error>;
    /// The content is empty if the file was left out of the result.
    async fn show_file(&self, id: &TicketId, path: &str) -> Result<Opened<FileView>, Error>;
    async fn show_diff(&self, id: &TicketId) -> Result<Opened<Changes>, Error>;
    async fn show_comparison(&self, id: &TicketId, pair: RevisionPair) -> Result<Opened<Changes>, Error>;
    async fn show_check_log(&self, id: &TicketId) -> Result<Opened<CheckLog>, Error>;
    async fn set_model(&self, id: &TicketId, name: &str) -> Result<Controlled, Error>;
    async fn request_landing(&self, id: &TicketId, onto: Option<&str>) -> Result<Controlled, Error>;
    async fn change_plan(&self, id: &TicketId, edit: PlanEdit) -> Result<Controlled, Error>;
    async fn end_preview(&self, id: &TicketId) -> Result<Controlled, Error>;
    /// Gives the operator the newest commit of the Ticket's result in a worktree, and returns its path.
    async fn check_out_result(&self, id: &TicketId, directory: Option<&str>) -> Result<String, Error>;
    async fn raise_permission(&self, id: &TicketId, permission: Permission) -> Result<TicketView, Error>;
    async fn add_grants(&self, id: &TicketId, grants: &[Grant]) -> Result<TicketView, Error>;
}

/// `concierge source`, `policy`, `delivery` and `notify`.
#[async_trait]
pub trait SourceCommands: Send + Sync {
    /// An error names the kinds that exist.
    fn source_kind(&self, name: &str) -> Result<&dyn SourceKind, Why>;
    async fn list_sources(&self) -> Result<Vec<SourceView>, Error>;
    async fn show_source(&self, id: &SourceId) -> Result<SourceDetail, Error>;
    /// Checks all but the secret. Without `may_replace`, it fails if a Source with that id would lose a setting or be
    /// enabled.
    async fn validate_source(&self, new: &NewSource, may_replace: bool) -> Result<(), Error>;
    /// Replaces a Source with that id, and enables it.
    async fn store_source(&self, new: &NewSource) -> Result<SourceView, Error>;
    /// Returns how many Tickets that waited their turn are cancelled.
    async fn set_source_enabled(&self, id: &SourceId, enabled: bool) -> Result<usize, Error>;
    /// Returns how many Tickets that waited their turn are cancelled. An unknown id is no error.
    async fn delete_source(&self, id: &SourceId) -> Result<usize, Error>;
    /// Lets the Source answer in that place. Returns the messages that had been kept from it, and are now sent.
    async fn allow_answers_in(&self, id: &SourceId, place: &str) -> Result<Vec<OutboundId>, Error>;
    /// What a posted body would do. Nothing is stored.
    async fn try_sample(
        &self,
        id: &SourceId,
        body: &[u8],
        headers: &[(String, String)],
    ) -> Result<Vec<EventPreview>, Error>;
    async fn show_policy(&self) -> Result<Policy, Error>;
    async fn store_policy(&self, text: &str) -> Result<Policy, Error>;
    /// Latest first, ending with the built-in policy.
    async fn list_policies(&self) -> Result<Vec<Policy>, Error>;
    /// Newest first.
    async fn list_messages(&self, state: Option<OutboundState>, limit: u32) -> Result<Vec<Outbound>, Error>;
    async fn retry_message(&self, id: &OutboundId) -> Result<Outbound, Error>;
    async fn drop_message(&self, id: &OutboundId) -> Result<Outbound, Error>;
    /// Sends a message to each destination in `notify`, past the queue.
    async fn send_test_notification(&self) -> Result<Vec<TestedDestination>, Error>;
}

/// The commands that concern the whole installation.
#[async_trait]
pub trait InstallationCommands: Send + Sync {
    /// The config that the engine last ran with, without its secrets.
    fn config(&self) -> &Settings;
    async fn show_status(&self) -> Result<Situation, Error>;
    async fn cost_report(&self, query: CostQuery) -> Result<CostReport, Error>;
    async fn stats_report(&self, query: StatsQuery) -> Result<Stats, Error>;
    async fn list_models(&self) -> Result<Vec<ModelLine>, Error>;
    async fn list_schedules(&self) -> Result<Vec<ScheduleView>, Error>;
    async fn list_hosts(&self) -> Result<Vec<HostLine>, Error>;
    async fn give_up_host(&self, id: &HostId) -> Result<(), Error>;
    /// The directories of Tickets that ended at least `age` ago. With `remove`, those that are not spared are removed.
    async fn gc_directories(&self, age: Duration, remove: bool) -> Result<Vec<Leftover>, Error>;
    /// The refs and Sessions of those Tickets. With `remove`, the refs that are not spared are deleted, and the engine
    /// is told to archive the Sessions.
    async fn gc_traces(&self, age: Duration, remove: bool) -> Result<Traces, Error>;
    /// Counts the filtered Triggers and log rows of at least that age. With `remove`, they are pruned.
    async fn gc_history(&self, age: Duration, remove: bool) -> Result<Pruned, Error>;
    /// Counts the stored attachments of at least that age that no Ticket needs. With `remove`, they are removed.
    async fn gc_attachments(&self, age: Duration, remove: bool) -> Result<u64, Error>;
    /// Asks the engine to test the sandbox against the canaries.
    async fn request_isolation_test(&self) -> Result<(), Error>;
    async fn is_isolation_test_pending(&self) -> Result<bool, Error>;
    async fn show_isolation(&self) -> Result<Isolation, Error>;
    /// Lets Tickets from outside run despite the gaps that the latest test has shown.
    async fn accept_isolation_gaps(&self) -> Result<Isolation, Error>;
    /// As the Router's tool, but it may also name hidden folders and the files that hold secrets.
    async fn order_project(&self, order: ProjectOrder) -> Result<ProjectsView, Error>;
    /// Asks the engine to run a project's `setup` and `check`. Pass what this returns to `trial_outcome`.
    async fn request_trial(&self, project: &str) -> Result<ProjectTrial, Error>;
    /// Unset while the trial runs.
    async fn trial_outcome(&self, requested: &ProjectTrial) -> Result<Option<ProjectTrial>, Error>;
    /// Why no Source can open the project's pull requests, if none can.
    async fn pull_request_problem(&self, project: &Project) -> Result<Option<String>, Error>;
}
