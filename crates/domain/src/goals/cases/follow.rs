//! A goal looks at its steps whenever one of them, or the goal itself, has changed.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::goal::{Goal, StepState};
use concierge_ports::records::host::Host;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::{Hold, Status, Ticket};
use concierge_ports::store::effect::Effect;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::change::outbox;
use crate::concierge::Concierge;
use crate::goals::gathering;
use crate::goals::members::Member;
use crate::landing::{queue, record};
use crate::ticket::goal;

impl Concierge {
    pub(super) async fn member(&self, id: &TicketId) -> Result<Member, Error> {
        let ticket = self.latest_attempt(id).await?;
        let helper = self.reviser_of(&ticket).await?.or(self.resolver_of(&ticket).await?);
        Ok(Member { ticket, helper })
    }

    /// Brings the goal's notes up to date, and returns its parts and the steps that may still change.
    pub(crate) async fn load_members(
        &self,
        draft: &Draft<'_>,
        goal: &mut Goal,
        hosts: &[Host],
    ) -> Result<Vec<Member>, Error> {
        let mut members = Vec::new();
        let parts_from = goal.steps.len();
        for (index, step) in goal.steps.iter_mut().chain(&mut goal.parts).enumerate() {
            if step.state != StepState::Done || index >= parts_from {
                let member = self.member(&step.ticket).await?;
                member.note_in(draft, step);
                members.push(member);
            }
            let branch = step
                .project
                .as_ref()
                .and_then(|name| goal.branches.get(name))
                .filter(|_| step.has_commit && !goal.is_gathered);
            if let Some(lost) = branch.filter(|branch| !queue::is_alive(&self.settings, hosts, &branch.host)) {
                step.state = StepState::Failed;
                step.why = Some(why::goal_branch_elsewhere(&lost.host));
            }
        }
        Ok(members)
    }

    pub(crate) async fn follow_goal(&self, effect: &Effect, id: &TicketId) -> Result<(), Error> {
        if !self.is_next(effect).await? {
            return Ok(());
        }
        let mut whole = self.ticket(id).await?;
        let mut draft = self.draft();
        outbox::settle(&mut draft, effect);
        let Some(before) = whole.state.goal.clone() else { return self.commit(draft).await };
        let mut goal = before.clone();
        let mut members = self.load_members(&draft, &mut goal, &self.store().hosts().await?).await?;
        for (step, _) in goal.members().zip(before.members()).filter(|(now, was)| now.state != was.state) {
            let kind = match step.state {
                StepState::Done => LogKind::GoalStepDone,
                StepState::Failed => LogKind::GoalStepFailed,
                _ => continue,
            };
            draft.log(kind, id, why::about_ticket(&step.ticket, &step.title));
        }
        let is_all_in = goal.members().all(|member| member.state.is_settled());
        if goal != before {
            whole.state.goal = Some(goal);
            draft.save(&mut whole);
        }
        if is_given_up(&whole) {
            for member in &mut members {
                member.stop(&mut draft, None, &why::goal_has_ended(id));
            }
        } else if whole.is_open() {
            for member in &mut members {
                member.follow(&mut draft, &whole);
                member.pass_follow_ups(&mut draft, &mut whole);
            }
            if is_all_in && whole.has(Hold::Steps) {
                self.gather_goal(&mut draft, &mut whole, &mut members).await?;
            }
        }
        self.commit(draft).await
    }

    async fn gather_goal(
        &self,
        draft: &mut Draft<'_>,
        whole: &mut Ticket,
        members: &mut [Member],
    ) -> Result<(), Error> {
        let mut goal = whole.state.goal.clone().unwrap_or_default();
        let mut projects = gathering::projects(&goal);
        match projects.pop() {
            None => gathering::start_last_step(draft, whole),
            Some(_) if !projects.is_empty() && goal.parts.is_empty() => {
                let request = self.task_of(whole).await?;
                goal.parts = projects
                    .iter()
                    .map(|(name, branch)| gathering::file_part(draft, whole, &request, name, branch))
                    .collect();
                whole.state.goal = Some(goal);
                draft.save(whole);
            }
            Some((name, branch)) => {
                let is_result =
                    |member: &&mut Member| member.state() == StepState::Done && !goal::is_step(&member.ticket);
                let parts = members.iter_mut().filter(is_result).map(|member| &mut member.ticket).collect();
                gathering::gather(draft, whole, &name, &branch, parts);
            }
        }
        Ok(())
    }
}

/// Whether nothing that works for the goal is wanted any more. A failure of the whole may be reopened with its parts.
fn is_given_up(whole: &Ticket) -> bool {
    match whole.status() {
        Status::Cancelled => true,
        Status::Failed => !goal::is_whole(whole),
        Status::Done => !goal::is_whole(whole) || record::is_in(whole, LandingState::Discarded),
        Status::Queued | Status::Running => false,
    }
}
