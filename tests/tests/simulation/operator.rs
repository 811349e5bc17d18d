//! The operator, and Routers that act with nobody present.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::tools::{Ask, Control, ControlAction, Reopen, Tools};
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::{Behind, LandingState};
use concierge_ports::records::ticket::{Hold, Need, Ticket};
use concierge_tests::{session, unattended};

use crate::cast::ROUTERS;
use crate::engine::now;
use crate::projects::PROJECT;
use crate::run::Sim;

impl Sim {
    pub fn operator_acts(&mut self) {
        let router = self.rng.choice(ROUTERS).unwrap();
        let (is_attended, roll) = (self.rng.u8(..3) > 0, self.rng.u8(..24));
        let caller = if is_attended { session(router) } else { unattended(router) };
        let ticket = self.rng.choice(self.checker.tickets.keys()).cloned();
        self.trace((&caller, roll, &ticket));
        let held = self.checker.open().find(|ticket| ticket.has(Hold::Review)).map(|held| held.id.clone());
        let of_result = self.ticket_of_unlanded_result();
        match (roll, ticket) {
            (7 | 8, _) if let Some(id) = of_result.clone() => self.send_back(caller, id),
            (9, _) if let Some(id) = of_result.clone() => self.ask_after(router, id),
            (12.., _) if let Some(held) = held => self.decide(caller, held),
            (14.., _) if let Some(held) = self.held_for_ci() => self.accept_ci_change(caller, held),
            (22.., _) if self.is_held_for_isolation() => self.accept_isolation(),
            (..2, Some(earlier)) if !self.world.settings.projects.is_empty() => self.ask_after(router, earlier),
            (2..5, _) if self.has_goals => self.operator_steers_goals(),
            (..6, _) | (_, None) => {
                let link = if self.has_sources && self.rng.u8(..4) == 0 { " for feed://ops:1" } else { "" };
                let text = format!("Job {} on f{}.txt{link}", self.rng.u32(..), self.rng.u8(..8));
                self.last_request = Some((router, text.clone()));
                self.checker.requests.push(text.clone());
                self.ask(router, text, Vec::new());
            }
            (6..9, _) => {
                self.last_request.clone().into_iter().for_each(|(router, text)| self.ask(router, text, Vec::new()))
            }
            (9..14, Some(ticket)) => self.send(caller, ticket),
            (14..16, Some(ticket)) => {
                self.engine.call(is_attended, async move |core| drop(core.request_status(&caller, &ticket).await));
            }
            (16..19, Some(ticket_id)) => self.engine.call(is_attended, async move |core| {
                drop(core.reopen(&caller, Reopen { ticket_id, ..Reopen::default() }).await);
            }),
            (19..22, Some(any))
                if let Some(id) =
                    of_result.clone().or(self.checker.tickets[&any].state.landing.as_ref().map(|_| any.clone())) =>
            {
                self.control(caller, if roll < 21 { ControlAction::Land } else { ControlAction::Discard }, Some(id));
            }
            (_, ticket) => {
                use ControlAction::*;
                let action = self.rng.choice([Cancel, Pause, Resume, Resume, Resume, Dismiss]).unwrap();
                let ticket = ticket.filter(|_| self.rng.u8(..3) > 0);
                self.control(caller, action, ticket);
            }
        }
    }

    /// Any Ticket that has worked on a result that has not landed.
    fn ticket_of_unlanded_result(&mut self) -> Option<TicketId> {
        let is_unlanded = |ticket: &&Ticket| ticket.state.landing.as_ref().is_some_and(|it| !it.has_landed());
        let mut ids = Vec::new();
        for ticket in self.checker.tickets.values().filter(is_unlanded) {
            ids.push(&ticket.id);
            ids.extend(ticket.state.landing.iter().flat_map(|landing| &landing.workers));
        }
        self.rng.choice(ids).cloned()
    }

    /// Decides only about the results and Tickets that say that they need the operator (invariant 19).
    fn unblock_results(&mut self) {
        let needs = |id: &TicketId| self.checker.tickets[id].needs;
        let mut orders = Vec::new();
        for (id, landing) in self.checker.unsettled_results() {
            // A result is given up if its worker has failed, or if it is still stuck after a turn in the calm.
            let is_stuck = landing.is_stuck()
                && landing.entry().and_then(|entry| entry.delay).is_some_and(|delay| delay.tries > 20);
            if is_stuck || landing.resolver().and_then(needs) == Some(Need::Failed) {
                orders.push((ControlAction::Discard, id.clone()));
            }
            if let Some(reviser) = landing.reviser().filter(|reviser| needs(reviser) == Some(Need::Failed)) {
                orders.push((ControlAction::Dismiss, reviser.clone()));
            }
            if let Some(Behind::Result(first)) = landing.entry().and_then(|entry| entry.behind.as_ref())
                && needs(first).is_some()
                && self.checker.results(LandingState::Waiting).any(|(waiting, _)| waiting == first)
            {
                let action =
                    if needs(first) == Some(Need::Result) { ControlAction::Land } else { ControlAction::Discard };
                orders.push((action, first.clone()));
            }
        }
        for (action, id) in orders {
            self.control(Caller::Operator, action, Some(id));
        }
    }

    /// Answers each question, and resumes what only a person can, but pays for no Ticket without end.
    pub fn operator_unblocks(&mut self) {
        if self.checker.results(LandingState::Landing).next().is_some()
            && now(self.world.store.installation()).unwrap().state.paused_at.is_some()
        {
            self.control(Caller::Operator, ControlAction::Resume, None);
        }
        self.unblock_results();
        let held: Vec<_> = self
            .checker
            .open()
            .map(|ticket| (ticket.id.clone(), ticket.holds(), ticket.wake_at(), ticket.rounds, ticket.needs))
            .collect();
        for (id, holds, wake_at, rounds, needs) in held {
            if holds.contains(&Hold::Budget) && rounds > 10 {
                self.control(Caller::Operator, ControlAction::Cancel, Some(id));
            } else if holds.contains(&Hold::Answer) && wake_at.is_none() {
                self.send(Caller::Operator, id);
            } else if holds.contains(&Hold::Review) {
                self.decide(Caller::Operator, id);
            } else if holds.contains(&Hold::Isolation) {
                self.on_each_host(Self::accept_isolation);
            } else if holds.contains(&Hold::CiChange) {
                self.accept_ci_change(Caller::Operator, id);
            } else if needs == Some(Need::Dependency)
                || [Hold::Budget, Hold::Paused, Hold::Stale].iter().any(|hold| holds.contains(hold))
            {
                self.control(Caller::Operator, ControlAction::Resume, Some(id));
            } else if wake_at.is_some() && self.rng.u8(..10) == 0 {
                self.send(Caller::Operator, id);
            }
        }
    }

    /// About work that a review holds back.
    fn decide(&mut self, caller: Caller, id: TicketId) {
        match self.rng.u8(..4) {
            0 => self.send(caller, id),
            1 => self.control(caller, ControlAction::Resume, Some(id)),
            _ => {
                self.promises.borrow_mut().reviews.accepted.extend(caller.is_attended().then(|| id.clone()));
                self.control(caller, ControlAction::Accept, Some(id));
            }
        }
    }

    fn ask(&mut self, router: &'static str, text: String, after: Vec<TicketId>) {
        let promises = self.promises.clone();
        // It follows from the text, so that a repeat is the same ask.
        let is_on_project = !self.world.settings.projects.is_empty() && !text.contains("f0.txt");
        let project = is_on_project.then(|| PROJECT.into());
        let review = self.has_reviews && !text.contains("f1.txt");
        let has_models = !self.world.settings.prices.0.is_empty();
        let model = (has_models && (text.contains("f2.txt") || text.contains("f3.txt"))).then(|| "cheapest".into());
        let model = model.or_else(|| self.has_lists.then(|| crate::stronger_models::LIST.into()));
        let files = self.files_for(&text);
        promises.borrow_mut().with_files.extend(files.first().map(|_| text.clone()));
        self.file(session(router), Ask { text, files, project, after, review, model, ..Ask::default() });
    }

    fn ask_after(&mut self, router: &'static str, earlier: TicketId) {
        let text = format!("Then job {}", self.rng.u32(..));
        self.ask(router, text, vec![earlier]);
    }

    fn send_back(&mut self, caller: Caller, id: TicketId) {
        let text = format!("Revision {}", self.rng.u32(..));
        self.file(caller, Ask { text, continues: Some(id), ..Ask::default() });
    }

    pub fn file(&mut self, caller: Caller, ask: Ask) {
        let (promises, text) = (self.promises.clone(), ask.text.clone());
        self.engine.call(caller.is_attended(), async move |core| {
            let asked = core.ask(&caller, ask).await;
            if let Ok(Routed::NewTicket { ticket_id, .. } | Routed::Thread { ticket_id, .. }) =
                asked.map(|asked| asked.routed)
            {
                promises.borrow_mut().texts.push((ticket_id, text));
            }
        });
    }

    pub fn send(&mut self, caller: Caller, ticket: TicketId) {
        let (promises, text) = (self.promises.clone(), format!("Follow-up {}", self.rng.u32(..)));
        let files = self.files_for(&text);
        promises.borrow_mut().with_files.extend(files.first().map(|_| text.clone()));
        self.engine.call(caller.is_attended(), async move |core| {
            if core.send(&caller, &ticket, &text, &files).await.is_ok() {
                promises.borrow_mut().texts.push((ticket, text));
            }
        });
    }

    pub fn control(&mut self, caller: Caller, action: ControlAction, ticket_id: Option<TicketId>) {
        self.engine.call(caller.is_attended(), async move |core| {
            drop(core.control(&caller, Control::new(action, ticket_id)).await);
        });
    }
}
