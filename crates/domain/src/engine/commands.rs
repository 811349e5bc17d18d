//! The command line's inbound ports, each handed to its use case.

use std::time::Duration;

use async_trait::async_trait;
use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::commands::{
    CostQuery, InstallationCommands, NewSource, RunningOutput, SourceCommands, TicketCommands, TicketFilter,
};
use concierge_ports::inbound::projects::{ProjectOrder, ProjectsView};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::stats::{Stats, StatsQuery};
use concierge_ports::inbound::tools::PlanEdit;
use concierge_ports::inbound::views::answers::{
    Controlled, HostLine, Leftover, Situation, TicketDetail, TicketView, Traces,
};
use concierge_ports::inbound::views::cost::{CostReport, ModelLine};
use concierge_ports::inbound::views::isolation::Isolation;
use concierge_ports::inbound::views::results::{FileView, Opened, ResultView};
use concierge_ports::inbound::views::revisions::RevisionPair;
use concierge_ports::inbound::views::schedules::ScheduleView;
use concierge_ports::inbound::views::sources::{SourceDetail, SourceView};
use concierge_ports::inbound::views::tryouts::{EventPreview, ProjectTrial, TestedDestination};
use concierge_ports::outbound::source_kind::SourceKind;
use concierge_ports::records::assessment::Policy;
use concierge_ports::records::channel::{Outbound, OutboundState};
use concierge_ports::records::checkout::Project;
use concierge_ports::records::content::LogEntry;
use concierge_ports::records::grant::Grant;
use concierge_ports::records::ids::{HostId, OutboundId, SourceId, TicketId};
use concierge_ports::records::result::{Changes, CheckLog};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Permission;
use concierge_ports::store::pruning::Pruned;
use concierge_ports::why::Why;

use crate::concierge::Concierge;
use crate::projects::reach::Via;

#[async_trait]
impl TicketCommands for Concierge {
    async fn resolve_id(&self, written: &str) -> Result<TicketId, Error> {
        self.complete_id(written).await
    }

    async fn find_tickets(&self, filter: TicketFilter) -> Result<Vec<TicketView>, Error> {
        self.list_by(filter).await
    }

    async fn ticket_view(&self, id: &TicketId) -> Result<TicketView, Error> {
        self.look_at(id).await
    }

    async fn ticket_detail(&self, id: &TicketId) -> Result<TicketDetail, Error> {
        self.detail(id).await
    }

    async fn ticket_log(&self, id: &TicketId) -> Result<Vec<LogEntry>, Error> {
        self.log_of(id).await
    }

    async fn running_output(&self, id: &TicketId) -> Result<Option<RunningOutput>, Error> {
        self.output_so_far(id).await
    }

    async fn show_result(&self, id: &TicketId) -> Result<ResultView, Error> {
        self.result(id).await
    }

    async fn show_file(&self, id: &TicketId, path: &str) -> Result<Opened<FileView>, Error> {
        self.result_file(id, path).await
    }

    async fn show_diff(&self, id: &TicketId) -> Result<Opened<Changes>, Error> {
        self.result_diff(id).await
    }

    async fn show_comparison(&self, id: &TicketId, pair: RevisionPair) -> Result<Opened<Changes>, Error> {
        self.compare_revisions(id, pair).await
    }

    async fn show_check_log(&self, id: &TicketId) -> Result<Opened<CheckLog>, Error> {
        self.result_check_log(id).await
    }

    async fn set_model(&self, id: &TicketId, name: &str) -> Result<Controlled, Error> {
        self.change_model(id, name).await
    }

    async fn request_landing(&self, id: &TicketId, onto: Option<&str>) -> Result<Controlled, Error> {
        self.land(&Caller::Operator, id, onto).await
    }

    async fn change_plan(&self, id: &TicketId, edit: PlanEdit) -> Result<Controlled, Error> {
        self.edit_plan(id, &edit).await
    }

    async fn end_preview(&self, id: &TicketId) -> Result<Controlled, Error> {
        self.stop_preview(id).await
    }

    async fn check_out_result(&self, id: &TicketId, directory: Option<&str>) -> Result<String, Error> {
        self.check_out_for_operator(id, directory).await
    }

    async fn raise_permission(&self, id: &TicketId, permission: Permission) -> Result<TicketView, Error> {
        self.grant(id, permission).await
    }

    async fn add_grants(&self, id: &TicketId, grants: &[Grant]) -> Result<TicketView, Error> {
        self.grant_access(id, grants).await
    }
}

#[async_trait]
impl SourceCommands for Concierge {
    fn source_kind(&self, name: &str) -> Result<&dyn SourceKind, Why> {
        self.kind(name)
    }

    async fn list_sources(&self) -> Result<Vec<SourceView>, Error> {
        self.sources().await
    }

    async fn show_source(&self, id: &SourceId) -> Result<SourceDetail, Error> {
        self.source_detail(id).await
    }

    async fn validate_source(&self, new: &NewSource, may_replace: bool) -> Result<(), Error> {
        let planned = self.plan_source(new).await?;
        if may_replace { Ok(()) } else { self.refuse_to_replace(&planned).await }
    }

    async fn store_source(&self, new: &NewSource) -> Result<SourceView, Error> {
        self.add_source(new).await
    }

    async fn set_source_enabled(&self, id: &SourceId, enabled: bool) -> Result<usize, Error> {
        self.enable_source(id, enabled).await
    }

    async fn delete_source(&self, id: &SourceId) -> Result<usize, Error> {
        self.remove_source(id).await
    }

    async fn allow_answers_in(&self, id: &SourceId, place: &str) -> Result<Vec<OutboundId>, Error> {
        self.answer_in(id, place).await
    }

    async fn try_sample(
        &self,
        id: &SourceId,
        body: &[u8],
        headers: &[(String, String)],
    ) -> Result<Vec<EventPreview>, Error> {
        self.try_body(id, body, headers).await
    }

    async fn show_policy(&self) -> Result<Policy, Error> {
        self.policy().await
    }

    async fn store_policy(&self, text: &str) -> Result<Policy, Error> {
        self.set_policy(text, "cli").await
    }

    async fn list_policies(&self) -> Result<Vec<Policy>, Error> {
        self.policy_history().await
    }

    async fn list_messages(&self, state: Option<OutboundState>, limit: u32) -> Result<Vec<Outbound>, Error> {
        self.deliveries(state, limit).await
    }

    async fn retry_message(&self, id: &OutboundId) -> Result<Outbound, Error> {
        self.retry_delivery(id).await
    }

    async fn drop_message(&self, id: &OutboundId) -> Result<Outbound, Error> {
        self.drop_delivery(id).await
    }

    async fn send_test_notification(&self) -> Result<Vec<TestedDestination>, Error> {
        self.test_destinations().await
    }
}

#[async_trait]
impl InstallationCommands for Concierge {
    fn config(&self) -> &Settings {
        self.settings()
    }

    async fn show_status(&self) -> Result<Situation, Error> {
        self.situation().await
    }

    async fn cost_report(&self, query: CostQuery) -> Result<CostReport, Error> {
        self.costs(query).await
    }

    async fn stats_report(&self, query: StatsQuery) -> Result<Stats, Error> {
        self.stats(query).await
    }

    async fn list_models(&self) -> Result<Vec<ModelLine>, Error> {
        self.models().await
    }

    async fn list_schedules(&self) -> Result<Vec<ScheduleView>, Error> {
        self.schedules().await
    }

    async fn list_hosts(&self) -> Result<Vec<HostLine>, Error> {
        self.hosts().await
    }

    async fn give_up_host(&self, id: &HostId) -> Result<(), Error> {
        self.forget_host(id).await
    }

    async fn gc_directories(&self, age: Duration, remove: bool) -> Result<Vec<Leftover>, Error> {
        self.collect_garbage(age, remove).await
    }

    async fn gc_traces(&self, age: Duration, remove: bool) -> Result<Traces, Error> {
        self.collect_traces(age, remove).await
    }

    async fn gc_history(&self, age: Duration, remove: bool) -> Result<Pruned, Error> {
        self.prune_history(age, remove).await
    }

    async fn gc_attachments(&self, age: Duration, remove: bool) -> Result<u64, Error> {
        self.collect_attachments(age, remove).await
    }

    async fn request_isolation_test(&self) -> Result<(), Error> {
        self.ask_for_canaries().await
    }

    async fn is_isolation_test_pending(&self) -> Result<bool, Error> {
        self.are_canaries_pending().await
    }

    async fn show_isolation(&self) -> Result<Isolation, Error> {
        self.isolation().await
    }

    async fn accept_isolation_gaps(&self) -> Result<Isolation, Error> {
        self.accept_isolation().await
    }

    async fn order_project(&self, order: ProjectOrder) -> Result<ProjectsView, Error> {
        self.take_project_order(&Caller::Operator, Via::CommandLine, &order).await
    }

    async fn request_trial(&self, project: &str) -> Result<ProjectTrial, Error> {
        self.ask_for_trial(project).await
    }

    async fn trial_outcome(&self, requested: &ProjectTrial) -> Result<Option<ProjectTrial>, Error> {
        self.finished_trial(requested).await
    }

    async fn pull_request_problem(&self, project: &Project) -> Result<Option<String>, Error> {
        Ok(self.forge_of(project).await?.err().map(|why| why.english()))
    }
}
