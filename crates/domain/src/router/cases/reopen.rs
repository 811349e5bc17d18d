//! `superagent_status` and `superagent_reopen`.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::Reopen;
use concierge_ports::inbound::views::answers::{Reopened, StatusRequested};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::router::RouterId;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why;

use crate::change::{prompts, steps};
use crate::concierge::{Concierge, retrying};
use crate::landing::record;
use crate::router::handover::{self, Handover};
use crate::supervision::lost_worker;
use crate::ticket::ending::{self, TicketEnding};
use crate::ticket::{holds, model, repeats, run_time};
use crate::{limits, text};

impl Concierge {
    pub(crate) async fn ask_worker(&self, caller: &Caller, id: &TicketId) -> Result<StatusRequested, Error> {
        self.as_router(caller).await?;
        let call = self.call.as_deref();
        let (ticket, _) =
            self.change_ticket(id, |draft, ticket| Ok(repeats::once(draft, ticket, call, lost_worker::ask)?)).await?;
        Ok(StatusRequested {
            ticket_id: ticket.id.clone(),
            nudged: true,
            ticket_status: ticket.status(),
            round: ticket.rounds,
            last_report: ticket.last_report_state,
            message: lost_worker::AFTER_ASKING.into(),
        })
    }

    pub(crate) async fn reopen_ticket(&self, caller: &Caller, mut reopen: Reopen) -> Result<Reopened, Error> {
        let by = self.as_router(caller).await?;
        reopen.leads.retain(|lead| !lead.trim().is_empty());
        if reopen.leads.len() > limits::LEADS {
            return Err(Error::Invalid(why::too_many_leads(limits::LEADS)));
        }
        reopen.leads.iter().try_for_each(|lead| limits::at_most(why::lead_name(), lead, limits::LEAD_CHARS))?;
        if let Some(task) = &reopen.task {
            limits::required_text("task", task)?;
        }
        if let Some(name) = &mut reopen.model {
            *name = self.choose_model(name).await?;
        }
        let named = self.ticket(&reopen.ticket_id).await?;
        if handover::why_reverted(&named).is_some() {
            holds::require_operator(caller.is_attended(), &why::to_redo_reverted())?;
            self.redo_reverted(&named, &mut reopen).await?;
        }
        let mut artifacts = self.ports.workspace.names(&reopen.ticket_id).await?;
        artifacts.retain(|name| handover::is_output(name));
        self.scrub(reopen.leads.iter_mut().chain(&mut reopen.task).chain(&mut artifacts)).await?;
        let new = retrying(|| self.replace(&reopen, &artifacts, by.as_ref(), caller.is_attended())).await?;
        Ok(Reopened {
            message: format!("{} is reopened as {}.", reopen.ticket_id, new.id),
            ticket_id: new.id,
            reopened_from: reopen.ticket_id,
            leads: new.leads.len(),
            artifacts: artifacts.len(),
        })
    }

    /// A reverted result is reopened as a whole: with all that was asked of its revisions, and the reason as a lead.
    async fn redo_reverted(&self, named: &Ticket, reopen: &mut Reopen) -> Result<(), Error> {
        let holder = self.last_holder(named).await?;
        let mut tasks = Vec::new();
        for revision in holder.state.landing.iter().flat_map(|landing| landing.revisions()) {
            let author = self.ticket(&revision.ticket).await?;
            if author.state.resolves.is_none() {
                tasks.push(self.task_of(&author).await?);
            }
        }
        reopen.task.get_or_insert_with(|| tasks.join("\n\n"));
        reopen.leads.extend(handover::why_reverted(&holder).map(|why| why.words(text::ticket_locale(&holder))));
        reopen.ticket_id = holder.id;
        Ok(())
    }

    async fn replace(
        &self,
        reopen: &Reopen,
        files: &[String],
        by: Option<&RouterId>,
        is_attended: bool,
    ) -> Result<Ticket, Error> {
        let mut old = self.ticket(&reopen.ticket_id).await?;
        if let Some(successor) = &old.state.reopened_as {
            return self.ticket(successor).await;
        }
        handover::require_unfinished(&old)?;
        self.require_awaited_by_goal(&old).await?;
        let mut draft = self.draft();
        if old.is_open() {
            let seen = match self.store().lane_head(&self.settings.host, &prompts::lane(&old.id)).await? {
                None if !self.is_elsewhere(&old) => self.ports.sessions.observe(&prompts::session(&old)).await.ok(),
                _ => None,
            };
            lost_worker::require_complete(&draft, &old, seen.as_ref())?;
            run_time::add_run_time(&draft, &mut old);
        }
        if let Some(goal) = &mut old.state.goal {
            self.load_members(&draft, goal, &self.store().hosts().await?).await?;
        }
        let restarts = handover::count_restart(&old, is_attended)?;
        let task = match &reopen.task {
            Some(task) => task.clone(),
            None => self.task_of(&old).await?,
        };
        let handover = Handover {
            task: &draft.scrubbed(&task),
            directory: &self.directory_of(&old),
            files,
            leads: &reopen.leads,
            messages: &self.store().messages(&old.id, u32::MAX).await?,
            followed: &self.store().subscriptions(&old.id).await?,
            pull_request_has_ended: self.pull_request_has_ended(&old).await?,
        };
        let mut new = handover::open(&mut draft, &old, &handover, by);
        new.state.unattended_reopens = restarts;
        if let Some(name) = reopen.model.clone() {
            model::choose(&mut new, name);
        }
        if old.state.revises.is_some() {
            if record::is_in(&self.holder_of(old.clone()).await?, LandingState::Landing) {
                holds::require_operator(is_attended, &why::revise_queued_result())?;
            }
            self.link_revision(&mut draft, &mut new, old.clone()).await?;
            if let Some(revises) = &new.state.revises {
                self.order_revision(&revises.ticket, &new.state.after).await?;
            }
        }
        draft.save(&mut new);
        old.state.reopened_as = Some(new.id.clone());
        if old.is_open() {
            ending::end(&mut draft, &mut old, TicketEnding::Replaced { by, successor: &new.id });
        } else {
            steps::wake_dependents(&mut draft, &old);
        }
        draft.save_quietly(&mut old);
        self.commit(draft).await?;
        Ok(new)
    }
}
