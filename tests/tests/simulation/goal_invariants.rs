//! An approved plan is filed once, and no other ever (invariant 25). An open goal advances or needs the operator
//! (invariant 26). The base has nothing of a goal until it lands, and then every step that was done (invariant 27).

use std::collections::{BTreeMap, BTreeSet};

use concierge_ports::outbound::repositories::CloneSite;
use concierge_ports::records::goal::StepState;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::ticket::Ticket;

use crate::World;
use crate::engine::{Task, now};

pub fn is_gathered(ticket: &Ticket) -> bool {
    ticket.state.goal.as_ref().is_some_and(|goal| goal.is_gathered)
}

pub fn works_for(ticket: &Ticket, goal: &TicketId) -> bool {
    ticket.state.part_of.as_ref().is_some_and(|part| part.goal == *goal)
}

/// What the operator has really approved, whether or not the engine took it.
#[derive(Default)]
pub struct Approvals {
    /// By goal and revision: for each approval, the steps that it has left out.
    given: BTreeMap<(TicketId, u32), Vec<Vec<String>>>,
    /// The goal, the revision and the id of each step.
    filed: BTreeSet<(TicketId, u32, String)>,
}

impl Approvals {
    pub fn give(&mut self, goal: &TicketId, revision: u32, without: &[String]) {
        self.given.entry((goal.clone(), revision)).or_default().push(without.to_vec());
    }

    fn of(&self, goal: &TicketId, revision: u32) -> &[Vec<String>] {
        self.given.get(&(goal.clone(), revision)).map_or(&[], Vec::as_slice)
    }

    pub fn check_new(&mut self, world: &World, ticket: &Ticket) {
        let is_first_attempt = ticket.reopened_from.is_none() && ticket.state.continues.is_none();
        let Some(part) = ticket.state.part_of.as_ref().filter(|_| is_first_attempt) else { return };
        let (goal, step) = (&part.goal, part.step.clone().unwrap());
        let revision = now(world.ticket(goal)).state.goal.unwrap().revision;
        let is_approved = self.of(goal, revision).iter().any(|without| !without.contains(&step));
        assert!(is_approved, "invariant 25: nobody has approved {step} in revision {revision} of {goal}");
        let is_new = self.filed.insert((goal.clone(), revision, step.clone()));
        assert!(is_new, "invariant 25: {step} in revision {revision} of {goal} is filed twice");
    }

    /// The commit that records an approval has a Ticket for each step.
    pub fn check_move(&self, world: &World, task: &Task, before: &Ticket, after: &Ticket) {
        let goals = before.state.goal.as_ref().zip(after.state.goal.as_ref());
        let Some((old, new)) = goals.filter(|(old, new)| old.approved != new.approved) else { return };
        let id = &after.id;
        assert!(matches!(task, Task::Attended(_)), "invariant 25: no person has approved the plan of {id}");
        let is_filed = |name: &String| {
            new.steps.iter().any(|step| step.id == *name && now(world.store.ticket(&step.ticket)).unwrap().is_some())
        };
        let wanted = &old.proposed.as_ref().unwrap().steps;
        let is_met = |without: &Vec<String>| wanted.iter().all(|step| without.contains(&step.id) || is_filed(&step.id));
        assert!(self.of(id, old.revision).iter().any(is_met), "invariant 25: {id} lacks a step that was approved");
    }
}

/// For a goal that waits for its steps, while no duty has anything to do.
pub fn check_advances(worlds: &[&World], tickets: &BTreeMap<TicketId, Ticket>, Ticket { id, .. }: &Ticket) {
    let is_unlanded =
        |state| matches!(state, LandingState::Waiting | LandingState::Landing | LandingState::BeingRevised);
    let is_under_way = |ticket: &Ticket| {
        ticket.status().is_open() || ticket.state.landing.as_ref().is_some_and(|landing| is_unlanded(landing.code()))
    };
    let will_look =
        |world: &&World| now(world.store.lane_head(&world.settings.host, &format!("goal:{id}"))).unwrap().is_some();
    let has_work = tickets.values().any(|ticket| works_for(ticket, id) && is_under_way(ticket));
    assert!(has_work || worlds.iter().any(will_look), "invariant 26: {id} waits for nothing, and says it needs nobody");
}

/// What kind of result a commit of the queue brings.
#[derive(Clone, Copy, PartialEq)]
pub enum Bringer {
    /// A goal's own Ticket has made it.
    Whole,
    /// It is later work on another result, which may be a goal's.
    Successor,
    Unrelated,
}

impl Bringer {
    /// `site` is that of the commit's author, and `holder` is the Ticket that has the result's record.
    pub fn of(CloneSite { ticket, checkout, .. }: CloneSite<'_>, holder: &str) -> Self {
        if checkout.keeps_commits && ticket.as_str() == holder {
            Self::Whole
        } else if checkout.keeps_commits || !checkout.builds_on.is_empty() {
            Self::Successor
        } else {
            Self::Unrelated
        }
    }
}

/// Whose steps each commit really has.
#[derive(Default)]
pub struct Steps {
    in_commit: BTreeMap<String, BTreeSet<TicketId>>,
    on_base: BTreeSet<TicketId>,
    /// For each goal whose steps are all in, those that it counts as done with a commit.
    done: BTreeMap<TicketId, BTreeSet<TicketId>>,
}

impl Steps {
    /// A merge of the base, which is called `<commit>+<base>`, has the steps of its first parent.
    pub fn of(&self, commit: &str) -> BTreeSet<TicketId> {
        let own = commit.split_once('+').map_or(commit, |(own, _)| own);
        self.in_commit.get(own).cloned().unwrap_or_default()
    }

    /// `step` is set if the commit puts that Ticket's work on its goal's branch.
    pub fn committed(&mut self, commit: &str, parents: &[&str], step: Option<&TicketId>) {
        let steps = parents.iter().flat_map(|parent| self.of(parent)).chain(step.cloned()).collect();
        self.in_commit.insert(commit.into(), steps);
    }

    pub fn note(&mut self, ticket: &Ticket) {
        if let Some(goal) = ticket.state.goal.as_ref().filter(|goal| goal.is_gathered) {
            let done = goal.steps.iter().filter(|step| step.state == StepState::Done && step.has_commit);
            self.done.insert(ticket.id.clone(), done.map(|step| step.ticket.clone()).collect());
        }
    }

    /// The base gets `commit` as the result of `ticket`.
    pub fn check_landing(&mut self, ticket: &TicketId, commit: &str, bringer: Bringer) {
        let steps = self.of(commit);
        let new = &steps - &self.on_base;
        assert!(
            new.is_empty() || bringer != Bringer::Unrelated,
            "invariant 27: {ticket} has brought the steps {new:?}"
        );
        if let Some(done) = self.done.get(ticket).filter(|_| bringer == Bringer::Whole) {
            let missing = done - &steps;
            assert!(missing.is_empty(), "invariant 27: {ticket} has landed without its steps {missing:?}");
        }
        self.on_base.extend(steps);
    }
}
