//! `superagent_plan`, and the operator's own changes to a plan.

use std::sync::OnceLock;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Reason, Refusal};
use concierge_ports::inbound::tools::{NewReport, PlanEdit};
use concierge_ports::inbound::views::answers::Controlled;
use concierge_ports::records::attachment::ATTACHED;
use concierge_ports::records::goal::{Plan, StepState};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::why;

use crate::concierge::{Concierge, retrying};
use crate::goals::{plan, proposal};
use crate::projects::project;
use crate::ticket::machine::{self, Event};
use crate::ticket::{goal, holds, outside, plan_view, repeats, view};
use crate::work::report;
use crate::{limits, text};

impl Concierge {
    pub(crate) async fn take_plan(&self, caller: &Caller, plan: &Plan) -> Result<u32, Error> {
        let (id, clone) = (self.as_worker(caller).await?, &OnceLock::new());
        retrying(|| async {
            let mut ticket = self.ticket(&id).await?;
            self.as_worker(caller).await?;
            proposal::require_plannable(&ticket)?;
            let plan = self.checked_plan(&ticket, plan.clone()).await?;
            // A plan ends the round as `done` does, so the same things stand in its way.
            let ending = NewReport { ticket_id: id.clone(), state: ReportState::Done, ..NewReport::default() };
            let mut findings = self.inspect_report(&ticket, &ending, clone).await?;
            let is_untouched = match findings.work_tree.take() {
                _ if goal::is_planning(&ticket) => true,
                Some(tree) => proposal::is_untouched(&ticket, &tree),
                None => plan.steps.iter().all(|step| step.project.is_none()) || !self.has_own_files(&ticket).await?,
            };
            let mut draft = self.draft();
            let call = self.call.as_deref().map(|call| repeats::of_worker(&ticket, call));
            repeats::once(&mut draft, &mut ticket, call.as_deref(), |draft, ticket| {
                report::check(draft, ticket, &ending, &findings)?;
                if !is_untouched {
                    return Err(Refusal::new(Reason::CannotPlan, why::plan_after_changes()));
                }
                proposal::record(draft, ticket, &plan, LogKind::GoalPlanned);
                if caller.is_attended() {
                    holds::lift(draft, ticket, Hold::Answer);
                }
                machine::apply(draft, ticket, Event::PlanProposed);
                proposal::tell_routers(draft, ticket);
                Ok(())
            })?;
            self.commit(draft).await?;
            Ok(ticket.state.goal.map_or(0, |goal| goal.revision))
        })
        .await
    }

    async fn has_own_files(&self, ticket: &Ticket) -> Result<bool, Error> {
        Ok(self.ports.workspace.names(&ticket.id).await?.iter().any(|name| name != ATTACHED))
    }

    /// The plan as it is stored: valid, in order, with no secret, and with each project and model by its full name.
    pub(super) async fn checked_plan(&self, ticket: &Ticket, mut plan: Plan) -> Result<Plan, Error> {
        plan::validate(&plan)?;
        let filed = ticket.state.goal.iter().flat_map(|goal| &goal.steps);
        let done: Vec<_> = filed.filter(|step| step.state == StepState::Done).map(|step| step.id.clone()).collect();
        plan::put_in_order(&mut plan, &done)?;
        let projects = self.projects().await?;
        let own = project::name(ticket);
        for step in &mut plan.steps {
            let in_step = |error: Error| match error {
                Error::Invalid(why) => Error::Invalid(why::in_step(&step.id, why)),
                error => error,
            };
            step.title = text::summarize(&step.title, limits::TITLE_CHARS);
            step.project = match step.project.as_deref().map(str::trim).filter(|name| !name.is_empty()) {
                Some(name) if outside::is_outside(ticket) && !own.is_some_and(|own| own.eq_ignore_ascii_case(name)) => {
                    return Err(in_step(Error::Invalid(why::outside_plan_project())));
                }
                Some(name) => Some(project::named(&projects, name).map_err(in_step)?.0.clone()),
                None => own.map(Into::into),
            };
            step.model = match step.model.as_deref().filter(|name| !name.trim().is_empty()) {
                Some(name) => Some(self.choose_model(name).await.map_err(in_step)?),
                None => None,
            };
        }
        let texts = plan.steps.iter_mut().flat_map(|step| [&mut step.title, &mut step.text]);
        self.screen_words(&ticket.id, texts.chain([&mut plan.summary]).collect::<Vec<_>>()).await?;
        Ok(plan)
    }

    /// The waiting plan with the operator's changes.
    pub(super) async fn edited_plan(&self, ticket: &Ticket, edit: &PlanEdit) -> Result<Plan, Error> {
        let waiting = proposal::waiting(ticket, edit.revision)?;
        let mut plan = edit.plan.clone().unwrap_or_else(|| waiting.clone());
        plan::drop_steps(&mut plan, &edit.drop)?;
        // A step that the plan repeats may have been finished since it was proposed.
        let filed = ticket.state.goal.iter().flat_map(|goal| &goal.steps);
        let done: Vec<_> = filed.filter(|step| step.state == StepState::Done).map(|step| &step.digest).collect();
        plan.steps.retain(|step| !done.contains(&&plan_view::digest(step)));
        self.checked_plan(ticket, plan).await
    }

    pub async fn edit_plan(&self, id: &TicketId, edit: &PlanEdit) -> Result<Controlled, Error> {
        retrying(|| async {
            let mut ticket = self.ticket(id).await?;
            let plan = self.edited_plan(&ticket, edit).await?;
            let mut draft = self.draft();
            let revision = proposal::record(&mut draft, &mut ticket, &plan, LogKind::GoalEdited);
            self.commit(draft).await?;
            let message = format!("The plan of {id} is now at revision {revision}, and waits for approval.");
            Ok(Controlled { message, ticket: Some(view::ticket(&self.settings, &ticket)) })
        })
        .await
    }
}
