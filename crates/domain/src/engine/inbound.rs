//! The inbound ports, each handed to its use case.

use async_trait::async_trait;
use concierge_ports::inbound::caller::{Audience, Caller};
use concierge_ports::inbound::notes::{NoteOrder, NotesView};
use concierge_ports::inbound::projects::{ProjectOrder, ProjectsView};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::signals::{Condition, HarnessSignals};
use concierge_ports::inbound::stats::{Recap, StatsQuery};
use concierge_ports::inbound::tools::{
    Ask, Control, ListQuery, NewReport, NewVerdict, ReadRequest, Reopen, ScheduleOrder, SourcesQuery, Tools,
};
use concierge_ports::inbound::views::answers::{Asked, Controlled, Excerpt, Reopened, Reported, Sent, StatusRequested};
use concierge_ports::inbound::views::listing::Listed;
use concierge_ports::inbound::views::schedules::Scheduled;
use concierge_ports::inbound::views::sources::SourcesOverview;
use concierge_ports::outbound::sandbox::{Sandbox, Subject};
use concierge_ports::records::attachment::FileSource;
use concierge_ports::records::goal::Plan;
use concierge_ports::records::grant::Denial;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Permission;
use concierge_ports::records::tokens::Tokens;
use concierge_ports::store::change::Write;
use concierge_ports::why::Why;

use crate::concierge::Concierge;
use crate::projects::reach::Via;
use crate::text;

#[async_trait]
impl Tools for Concierge {
    fn for_call(&self, key: &str) -> Box<dyn Tools> {
        let ports = self.ports.clone();
        let settings = self.settings.clone();
        let secret_memory = self.secret_memory.clone();
        let fresh = Self::new(ports, settings.clone());
        Box::new(Self { settings, secret_memory, call: Some(text::digest(key)), ..fresh })
    }

    async fn admit(&self, caller: &Caller, audience: Audience) -> Result<(), Error> {
        self.refresh_projects().await?;
        self.in_callers_language(caller, self.check_audience(caller, audience).await).await
    }

    async fn ask(&self, caller: &Caller, ask: Ask) -> Result<Asked, Error> {
        self.file_ask(caller, &ask).await
    }

    async fn send(&self, caller: &Caller, ticket: &TicketId, text: &str, files: &[FileSource]) -> Result<Sent, Error> {
        self.send_follow_up(caller, ticket, text, files).await
    }

    async fn report(&self, caller: &Caller, report: NewReport) -> Result<Reported, Error> {
        self.in_callers_language(caller, self.take_report(caller, &report).await).await
    }

    async fn propose_plan(&self, caller: &Caller, plan: Plan) -> Result<u32, Error> {
        self.in_callers_language(caller, self.take_plan(caller, &plan).await).await
    }

    async fn give_verdict(&self, caller: &Caller, verdict: NewVerdict) -> Result<(), Error> {
        self.in_callers_language(caller, self.take_verdict(caller, verdict).await).await
    }

    async fn read(&self, caller: &Caller, read: ReadRequest) -> Result<Excerpt, Error> {
        self.in_callers_language(caller, self.read_reference(caller, &read).await).await
    }

    async fn list_tickets(&self, caller: &Caller, query: ListQuery) -> Result<Listed, Error> {
        self.list_for(caller, &query).await
    }

    async fn request_status(&self, caller: &Caller, ticket: &TicketId) -> Result<StatusRequested, Error> {
        self.ask_worker(caller, ticket).await
    }

    async fn reopen(&self, caller: &Caller, reopen: Reopen) -> Result<Reopened, Error> {
        self.reopen_ticket(caller, reopen).await
    }

    async fn control(&self, caller: &Caller, control: Control) -> Result<Controlled, Error> {
        self.take_control(caller, &control).await
    }

    async fn survey(&self, caller: &Caller, survey: SourcesQuery) -> Result<SourcesOverview, Error> {
        self.survey_sources(caller, survey).await
    }

    async fn recap(&self, caller: &Caller, query: StatsQuery) -> Result<Recap, Error> {
        self.recap_for(caller, query).await
    }

    async fn schedule(&self, caller: &Caller, order: ScheduleOrder) -> Result<Scheduled, Error> {
        self.take_schedule_order(caller, order).await
    }

    async fn notes(&self, caller: &Caller, order: NoteOrder) -> Result<NotesView, Error> {
        self.take_note_order(caller, order).await
    }

    async fn project(&self, caller: &Caller, order: ProjectOrder) -> Result<ProjectsView, Error> {
        self.take_project_order(caller, Via::Harness, &order).await
    }

    async fn take_progress(&self, caller: &Caller) -> Result<Vec<serde_json::Value>, Error> {
        self.take_pending_progress(caller).await
    }
}

#[async_trait]
impl HarnessSignals for Concierge {
    async fn sandbox(&self, subject: &Subject) -> Result<Sandbox, Error> {
        self.refresh_projects().await?;
        self.sandbox_of(subject).await
    }

    async fn denied(&self, ticket: &TicketId, denials: &[Denial]) -> Result<(), Error> {
        self.record_denials(ticket, denials).await
    }

    async fn spent(&self, caller: &Caller, total: Tokens, model: Option<&str>) -> Result<(), Error> {
        self.meter(caller, total, model, None).await.map(drop)
    }

    async fn may_call_model(
        &self,
        caller: &Caller,
        total: Tokens,
        model: Option<&str>,
        calls: u32,
    ) -> Result<bool, Error> {
        self.meter(caller, total, model, Some(calls)).await
    }

    async fn why_refused(&self, caller: &Caller) -> Result<String, Error> {
        self.explain_refusal(caller).await
    }

    async fn models_changed(&self) -> Result<(), Error> {
        self.fresh_catalogue().await.map(drop)
    }

    async fn project_names(&self) -> Result<Vec<String>, Error> {
        Ok(self.projects().await?.into_keys().collect())
    }

    async fn operator_typed(&self, caller: &Caller, message_id: &str, text: &str) -> Result<(), Error> {
        self.take_typed(caller, message_id, text).await
    }

    async fn condition(&self, condition: Condition, problem: Option<Why>) -> Result<(), Error> {
        let why: &str = condition.into();
        let is_unconfined = self.settings.worker_permission == Permission::DangerFullAccess;
        let problem = problem.filter(|_| !(condition == Condition::Sandbox && is_unconfined));
        let id = format!("{why}:{}", self.settings.host);
        let mut draft = self.draft();
        match problem {
            Some(detail) => draft.raise(id, why, detail),
            None => draft.write(Write::ClearAlert(id)),
        }
        self.commit(draft).await
    }
}
