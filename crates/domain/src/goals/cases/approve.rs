//! The operator's word on a goal: approving its plan, keeping the old one, and skipping a step.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Reason, Refusal};
use concierge_ports::inbound::tools::{Control, PlanEdit};
use concierge_ports::inbound::views::answers::Controlled;
use concierge_ports::inbound::views::state::State;
use concierge_ports::records::goal::{Goal, GoalBranch, Plan, StepState};
use concierge_ports::records::host::Host;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::records::trigger::Trigger;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::{reply, result};
use crate::concierge::{Concierge, retrying};
use crate::goals::{proposal, steps};
use crate::landing::{order, queue};
use crate::projects::project;
use crate::reference::Reference;
use crate::ticket::machine::{self, Event};
use crate::ticket::{goal, plan_view, state, view};

/// Whether that revision, or the latest if none is named, has been approved.
pub fn is_approved(ticket: &Ticket, revision: Option<u32>) -> bool {
    let goal = ticket.state.goal.as_ref().filter(|goal| goal.proposed.is_none() && !goal.steps.is_empty());
    goal.is_some_and(|goal| revision.is_none_or(|revision| goal.approved.contains(&revision)))
}

impl Concierge {
    pub(crate) async fn approve(&self, caller: &Caller, id: &TicketId, control: &Control) -> Result<Controlled, Error> {
        let through = self.for_operator(caller, &why::to_approve_plan()).await?;
        if through.is_some() && control.revision.is_none() {
            return Err(Error::Invalid(why::value_required("revision")));
        }
        retrying(|| async {
            let mut ticket = self.ticket(id).await?;
            let mut draft = self.draft();
            let message = if is_approved(&ticket, control.revision) {
                format!("The plan of {id} is approved already.")
            } else {
                let edit = PlanEdit { revision: control.revision, plan: None, drop: control.drop.clone() };
                let plan = match edit.drop.is_empty() {
                    true => proposal::waiting(&ticket, edit.revision)?.clone(),
                    false => self.edited_plan(&ticket, &edit).await?,
                };
                let filed = self.file_plan(&mut draft, &mut ticket, &plan).await?;
                let revision = ticket.state.goal.as_ref().map_or(0, |goal| goal.revision);
                format!("Revision {revision} of the plan of {id} is approved. Steps filed: {filed}.")
            };
            self.commit(draft).await?;
            Ok(Controlled { message, ticket: Some(view::ticket(&self.settings, &ticket)) })
        })
        .await
    }

    /// Takes a message on the goal's Thread that approves a plan. Returns false for any other message.
    pub(crate) async fn approve_on_thread(
        &self,
        draft: &mut Draft<'_>,
        ticket: &mut Ticket,
        trigger: &Trigger,
    ) -> Result<bool, Error> {
        let is_its_thread = ticket.state.reply_to.as_ref().is_some_and(|to| to.thread == trigger.thread_key);
        let has_plan = ticket.state.goal.as_ref().is_some_and(|goal| goal.revision > 0);
        let named = proposal::approval_in(&trigger.text).filter(|_| trigger.human && is_its_thread && has_plan);
        let Some(revision) = named else { return Ok(false) };
        if is_approved(ticket, Some(revision)) {
            return Ok(true);
        }
        let filed = match proposal::waiting(ticket, Some(revision)).cloned() {
            Ok(plan) => self.file_plan(draft, ticket, &plan).await,
            Err(refusal) => Err(refusal.into()),
        };
        match filed {
            Ok(_) => draft.link(&Reference::ticket(&ticket.id), &Reference::Trigger(trigger.id.clone()), "approved-by"),
            Err(Error::Refused(_) | Error::Invalid(_)) => {
                reply::say_fixed(draft, ticket, &format!("unapproved/{}", trigger.id), &why::thread_plan_not_approved())
            }
            Err(error) => return Err(error),
        }
        Ok(true)
    }

    /// Files the plan's new steps, stops those of an earlier plan that it does not keep, and returns how many are new.
    /// If it refuses, it has added nothing to the draft.
    async fn file_plan(&self, draft: &mut Draft<'_>, ticket: &mut Ticket, plan: &Plan) -> Result<usize, Error> {
        if let Some(earlier) = self.prerequisites(ticket).await?.first() {
            return Err(Error::Invalid(why::plan_builds_on(&ticket.id, &earlier.id)));
        }
        let hosts = self.store().hosts().await?;
        let mut goal = ticket.state.goal.as_deref().cloned().unwrap_or_default();
        let mut members = self.load_members(draft, &mut goal, &hosts).await?;
        let former = goal.branches.clone();
        for name in plan.steps.iter().filter_map(|step| step.project.as_ref()) {
            self.place_branch(ticket, &mut goal, name, &hosts)?;
        }
        // An unfinished step cannot go on without its branch.
        let is_replaced = |name: &String| former.get(name) != goal.branches.get(name);
        for step in goal
            .steps
            .iter_mut()
            .filter(|step| !step.state.is_settled() && step.project.as_ref().is_some_and(is_replaced))
        {
            step.state = StepState::Failed;
        }
        let mut kept: Vec<_> = plan_view::kept(&goal, plan).into_iter().cloned().collect();
        members.retain(|member| kept.iter().all(|step| step.ticket != member.ticket.id));
        members.iter().try_for_each(|member| order::require_still(&member.ticket))?;

        for member in &mut members {
            member.skip(draft, None, &why::step_dropped(&ticket.id));
        }
        let new: Vec<_> =
            plan.steps.iter().filter(|step| kept.iter().all(|it| it.digest != plan_view::digest(step))).collect();
        for finished in kept.iter_mut().filter(|it| new.iter().any(|step| step.id == it.id)) {
            finished.id += &format!("~{}", goal.revision);
        }
        goal.steps = kept;
        for step in &new {
            let filed = steps::file(draft, ticket, &goal, step);
            goal.steps.push(filed);
        }
        goal.parts.clear();
        goal.proposed = None;
        goal.summary.clone_from(&plan.summary);
        goal.approved.push(goal.revision);
        draft.log(LogKind::GoalApproved, &ticket.id, Why::quote(goal.revision));
        reply::say_fixed(draft, ticket, &format!("approved/{}", goal.revision), &why::thread_plan_approved());
        ticket.state.goal = Some(goal.into());
        // Approving a plan is a later word than any `discard`.
        ticket.state.is_given_up = false;
        machine::apply(draft, ticket, Event::StepsAwaited);
        Ok(new.len())
    }

    /// Gives the goal a branch in that project, unless it has one on a living host.
    fn place_branch(&self, ticket: &Ticket, goal: &mut Goal, name: &String, hosts: &[Host]) -> Result<(), Error> {
        let known = goal.branches.get(name);
        if known.is_some_and(|branch| queue::is_alive(&self.settings, hosts, &branch.host)) {
            return Ok(());
        }
        let own = self.settings.projects.contains_key(name).then_some(&self.settings.host);
        let others = hosts.iter().filter(|host| host.state.projects.contains_key(name)).map(|host| &host.id);
        let living = own.into_iter().chain(others).filter(|host| queue::is_alive(&self.settings, hosts, host));
        let host = living.min_by_key(|host| Some(*host) != ticket.host.as_ref());
        let host = host.ok_or_else(|| Error::Invalid(why::no_host_for_project(name)))?.clone();
        // A lost host may come back with the old branch, so a new one has another name.
        let ending = known.map(|_| format!("-{}", goal.revision)).unwrap_or_default();
        let checkout = ticket.state.checkout.as_ref().filter(|_| project::name(ticket) == Some(name));
        let base =
            checkout.and_then(|checkout| result::base_name(ticket).map(Into::into).or(checkout.asked_base.clone()));
        goal.branches
            .insert(name.clone(), GoalBranch { name: format!("concierge/goal-{}{ending}", ticket.id), host, base });
        Ok(())
    }

    /// `discard` on a goal whose new plan waits, while an approved one is under way. Returns nothing for any other Ticket.
    pub(crate) async fn keep_approved_plan(
        &self,
        caller: &Caller,
        id: &TicketId,
        shown: Option<u32>,
    ) -> Result<Option<Controlled>, Error> {
        self.for_operator(caller, &why::to_discard()).await?;
        let (ticket, is_kept) = self
            .change_ticket(id, |draft, ticket| {
                let is_waiting = ticket.has(Hold::Plan);
                if shown.is_some() {
                    proposal::waiting(ticket, shown)?;
                }
                let Some(goal) = ticket.state.goal.as_mut().filter(|goal| is_waiting && !goal.steps.is_empty()) else {
                    return if is_waiting { Err(Error::Invalid(why::plan_is_not_a_result(id))) } else { Ok(false) };
                };
                goal.proposed = None;
                machine::apply(draft, ticket, Event::StepsAwaited);
                Ok(true)
            })
            .await?;
        let message = format!("The new plan of {id} is discarded, and the approved one goes on.");
        Ok(is_kept.then(|| Controlled { message, ticket: Some(view::ticket(&self.settings, &ticket)) }))
    }

    pub(crate) async fn skip(&self, caller: &Caller, id: &TicketId) -> Result<Controlled, Error> {
        let through = self.for_operator(caller, &why::to_skip_step()).await?;
        retrying(|| async {
            let mut member = self.member(id).await?;
            let not_a_step = || Refusal::new(Reason::PartOfGoal, why::not_a_step(id));
            let whole = self
                .open_goal_of(&member.ticket)
                .await?
                .filter(|_| member.state() != StepState::Done)
                .ok_or_else(not_a_step)?;
            order::require_still(&member.ticket)?;
            let mut draft = self.draft();
            if !goal::is_skipped(&member.ticket) {
                draft.log(LogKind::GoalSkipped, &whole.id, Why::quote(&member.ticket.id));
                member.skip(&mut draft, through.as_ref(), &why::step_dropped(&whole.id));
            }
            self.commit(draft).await?;
            Ok(Controlled {
                message: format!("{} goes on without {id}.", whole.id),
                ticket: Some(view::ticket(&self.settings, &member.ticket)),
            })
        })
        .await
    }

    /// The goal that the Ticket works for, while that still waits for its steps.
    async fn open_goal_of(&self, ticket: &Ticket) -> Result<Option<Ticket>, Error> {
        let Some(part) = &ticket.state.part_of else { return Ok(None) };
        let whole = self.ticket(&part.goal).await?;
        Ok((whole.is_open() && goal::is_planning(&whole)).then_some(whole))
    }

    /// Refuses to reopen or continue a step whose goal would never take its work.
    pub(crate) async fn require_awaited_by_goal(&self, ticket: &Ticket) -> Result<(), Error> {
        let is_finished = matches!(state::name(ticket), State::Landed | State::Done);
        if !is_finished && !goal::is_skipped(ticket) && self.open_goal_of(ticket).await?.is_some() {
            return Ok(());
        }
        Ok(goal::refuse_step(ticket)?)
    }
}
