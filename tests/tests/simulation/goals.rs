//! Planners, and an operator who files goals and has their say on plans and steps.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::tools::{Ask, Control, ControlAction, PlanEdit, Reopen, Tools};
use concierge_ports::records::goal::{FiledStep, Goal, Plan, PlanStep, StepState};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::ticket::{Hold, Need, Permission, Ticket};
use concierge_tests::{session, unattended};

use crate::cast::ROUTERS;
use crate::goal_invariants::works_for;
use crate::projects::PROJECT;
use crate::run::Sim;

/// Of one seed, apart from those that are reopened.
const GOALS: usize = 2;
/// After this many, the operator pays for no further plan of a goal.
const PLANNER_ROUNDS: u32 = 8;
/// Nor for a step that its goal's budget has stopped this often.
const STEP_ROUNDS: u32 = 10;

pub fn is_planning(ticket: &Ticket) -> bool {
    ticket.state.goal.as_ref().is_some_and(|goal| !goal.is_gathered)
}

/// The same id always gives the same words, so that a later plan can repeat a step.
fn step(id: &str, after: Vec<String>) -> PlanStep {
    PlanStep { id: id.into(), title: format!("Step {id}"), text: format!("Do step {id}"), after, ..PlanStep::default() }
}

fn failed_step(goal: &Goal) -> Option<FiledStep> {
    goal.steps.iter().find(|step| step.state == StepState::Failed).cloned()
}

impl Sim {
    fn goal(&self, id: &TicketId) -> Goal {
        self.checker.tickets[id].state.goal.as_deref().unwrap().clone()
    }

    /// It repeats some unfinished steps, and adds up to three.
    fn next_plan(&mut self, goal: &Goal) -> Plan {
        let unfinished = goal.steps.iter().filter(|it| it.state != StepState::Done && it.after.is_empty());
        let mut steps = Vec::from_iter(unfinished.filter(|_| self.rng.bool()).map(|it| step(&it.id, Vec::new())));
        for number in 0..self.rng.u8(1..=3) {
            let earlier = self.rng.choice(&steps).filter(|_| self.rng.bool()).map(|it| it.id.clone());
            steps.push(step(&format!("s{}-{number}", goal.revision + 1), Vec::from_iter(earlier)));
        }
        Plan { summary: format!("Plan {}", self.rng.u32(..)), steps }
    }

    /// A planner proposes a plan, which may be invalid, or leaves the plan as it is.
    pub fn planner_ends(&mut self, id: &TicketId) {
        let permission = self.world.worker(id, |session| session.permission);
        assert_eq!(permission, Some(Permission::ReadOnly), "invariant 6: the planner of {id} may write");
        let roll = self.rng.u8(..8);
        if roll == 0 {
            let report = self.report(id, ReportState::Done, "The plan stays".into(), Vec::new());
            return self.go_on(id, report);
        }
        let mut plan = self.next_plan(&self.goal(id));
        let is_circle = roll == 1;
        if is_circle {
            plan.steps.push(step("circle", vec!["circle".into()]));
        }
        let caller = self.world.latest_worker(id);
        self.go_on(id, async move |core| {
            let is_taken = core.propose_plan(&caller, plan).await.is_ok();
            assert!(!is_taken || !is_circle, "invariant 26: the plan of {caller:?} can never end");
            is_taken
        });
    }

    pub fn operator_steers_goals(&mut self) {
        let goals = Vec::from_iter(self.checker.tickets.values().filter(|ticket| ticket.state.goal.is_some()));
        let may_file = goals.iter().filter(|ticket| ticket.reopened_from.is_none()).count() < GOALS;
        let chosen = self.rng.choice(goals).map(|ticket| ticket.id.clone());
        let router = self.rng.choice(ROUTERS).unwrap();
        let caller = if self.rng.u8(..6) == 0 { unattended(router) } else { session(router) };
        let roll = self.rng.u8(..20);
        self.trace(("steers", &chosen, &caller, roll));
        let Some(id) = chosen.filter(|_| !may_file || roll > 3) else { return self.file_goal(router) };
        let goal = self.goal(&id);
        let any_step = self.rng.choice(&goal.steps).map(|step| step.ticket.clone());
        match roll {
            _ if !self.checker.tickets[&id].status().is_open() => self.reopen(caller, id),
            ..14 if self.checker.tickets[&id].has(Hold::Plan) => self.decide_on_plan(caller, id),
            ..14 if let Some(failed) = failed_step(&goal) => self.mend_step(caller, id, failed),
            // The plan is approved already, or has yet to come.
            ..14 => self.approve(caller, id, Some(goal.revision), Vec::new()),
            14 => self.send(caller, id),
            15 => self.control(caller, ControlAction::Pause, Some(id)),
            16 | 17 => self.control(caller, ControlAction::Resume, Some(id)),
            18 => self.control(caller, ControlAction::Skip, any_step),
            _ => self.control(caller, ControlAction::Cancel, Some(id)),
        }
    }

    fn file_goal(&mut self, router: &str) {
        let project = (!self.world.settings.projects.is_empty()).then(|| PROJECT.into());
        let text = format!("Goal {}", self.rng.u32(..));
        self.file(session(router), Ask { text, project, plan: true, review: self.has_reviews, ..Ask::default() });
    }

    fn decide_on_plan(&mut self, caller: Caller, id: TicketId) {
        let goal = self.goal(&id);
        let (revision, steps) = (goal.revision, goal.proposed.unwrap().steps);
        let one_step = Vec::from_iter(self.rng.choice(steps).map(|step| step.id));
        match self.rng.u8(..14) {
            0 if self.checker.tickets[&id].rounds < PLANNER_ROUNDS => self.send(caller, id),
            1 => self.engine.call(true, async move |core| {
                drop(core.edit_plan(&id, &PlanEdit { revision: Some(revision), plan: None, drop: one_step }).await);
            }),
            2 => self.approve(caller, id, Some(revision - 1), Vec::new()),
            3 => self.approve(session(ROUTERS[0]), id, None, Vec::new()),
            4 => self.approve(caller, id, Some(revision), one_step),
            5 if !goal.steps.is_empty() => self.control(caller, ControlAction::Discard, Some(id)),
            6..9 => (0..2).for_each(|_| self.approve(caller.clone(), id.clone(), Some(revision), Vec::new())),
            _ => self.approve(caller, id, Some(revision), Vec::new()),
        }
    }

    fn approve(&mut self, caller: Caller, id: TicketId, revision: Option<u32>, without: Vec<String>) {
        if let Some(revision) = revision.filter(|_| caller.is_attended()) {
            self.checker.approvals.give(&id, revision, &without);
        }
        let (action, ticket_id) = (ControlAction::Approve, Some(id));
        let control = Control {
            action,
            ticket_id,
            reason: None,
            commit: None,
            onto: None,
            revision,
            drop: without,
            number: None,
        };
        self.engine.call(caller.is_attended(), async move |core| drop(core.control(&caller, control).await));
    }

    fn reopen(&mut self, caller: Caller, ticket_id: TicketId) {
        self.engine.call(caller.is_attended(), async move |core| {
            drop(core.reopen(&caller, Reopen { ticket_id, ..Reopen::default() }).await);
        });
    }

    fn mend_step(&mut self, caller: Caller, goal: TicketId, failed: FiledStep) {
        let may_plan = self.checker.tickets[&goal].rounds < PLANNER_ROUNDS;
        let is_first_attempt = self.checker.tickets[&failed.ticket].reopened_from.is_none();
        match self.rng.u8(..6) {
            // Its commit is on a host that was lost, so it can be neither reopened nor skipped.
            _ if failed.has_commit && may_plan => self.send(caller, goal),
            _ if failed.has_commit => self.control(caller, ControlAction::Cancel, Some(goal)),
            0 if may_plan => self.send(caller, goal),
            1..4 if is_first_attempt => self.reopen(caller, failed.ticket),
            _ => self.control(caller, ControlAction::Skip, Some(failed.ticket)),
        }
    }

    /// Decides only about the goals and steps that say that they need the operator (invariant 26).
    pub fn operator_unblocks_goals(&mut self) {
        let goals = self.checker.tickets.values().filter(|ticket| ticket.state.goal.is_some());
        for (id, needs) in Vec::from_iter(goals.map(|ticket| (ticket.id.clone(), ticket.needs))) {
            match needs {
                Some(Need::Plan) => self.decide_on_plan(Caller::Operator, id.clone()),
                Some(Need::Step) => {
                    let failed = failed_step(&self.goal(&id)).unwrap();
                    self.mend_step(Caller::Operator, id.clone(), failed);
                }
                Some(Need::Result) if self.rng.bool() => {
                    self.control(Caller::Operator, ControlAction::Land, Some(id.clone()));
                }
                _ => {}
            }
            self.unblock_steps(&id);
        }
    }

    fn unblock_steps(&mut self, goal: &TicketId) {
        let mut orders = Vec::new();
        for step in self.checker.tickets.values().filter(|ticket| works_for(ticket, goal)) {
            let result = step.state.landing.as_ref().map(|landing| landing.code());
            if result == Some(LandingState::Waiting) && step.needs.is_some() {
                orders.push((if self.rng.bool() { ControlAction::Land } else { ControlAction::Skip }, step.id.clone()));
            } else if step.has(Hold::Paused) && step.rounds > STEP_ROUNDS {
                orders.push((ControlAction::Cancel, step.id.clone()));
            }
        }
        for (action, id) in orders {
            self.control(Caller::Operator, action, Some(id));
        }
    }
}
