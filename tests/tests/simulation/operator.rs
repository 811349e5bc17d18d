//! The operator, and Routers that act with nobody present.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::tools::{Ask, Control, ControlAction, Reopen, Tools};
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::{Hold, Need};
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
        match (roll, ticket) {
            (12.., _) if let Some(held) = held => self.decide(caller, held),
            (14.., _) if let Some(held) = self.held_for_ci() => self.accept_ci_change(caller, held),
            (22.., _) if self.is_held_for_isolation() => self.accept_isolation(),
            (..2, Some(earlier)) if !self.world.settings.projects.is_empty() => {
                let text = format!("Then job {}", self.rng.u32(..));
                self.ask(router, text, vec![earlier]);
            }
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
            (19..22, Some(ticket)) if self.checker.tickets[&ticket].state.landing.is_some() => {
                self.control(
                    caller,
                    if roll < 21 { ControlAction::Land } else { ControlAction::Discard },
                    Some(ticket),
                );
            }
            (_, ticket) => {
                use ControlAction::*;
                let action = self.rng.choice([Cancel, Pause, Resume, Resume, Resume, Dismiss]).unwrap();
                let ticket = ticket.filter(|_| self.rng.u8(..3) > 0);
                self.control(caller, action, ticket);
            }
        }
    }

    /// Answers each question, and resumes what only a person can, but pays for no Ticket without end.
    pub fn operator_unblocks(&mut self) {
        if self.checker.landing().next().is_some()
            && now(self.world.store.installation()).unwrap().state.paused_at.is_some()
        {
            self.control(Caller::Operator, ControlAction::Resume, None);
        }
        // A result is given up if its worker has failed, or if it is still stuck after a turn in the calm.
        let has_failed = |worker: &TicketId| self.checker.tickets[worker].needs == Some(Need::Failed);
        let stuck = self.checker.landing().filter(|(_, landing)| {
            let is_stuck = landing.is_stuck()
                && landing.entry().and_then(|entry| entry.delay).is_some_and(|delay| delay.tries > 20);
            is_stuck || landing.resolver().is_some_and(has_failed)
        });
        for id in Vec::from_iter(stuck.map(|(id, _)| id.clone())) {
            self.control(Caller::Operator, ControlAction::Discard, Some(id));
        }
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
        let files = self.files_for(&text);
        promises.borrow_mut().with_files.extend(files.first().map(|_| text.clone()));
        self.engine.call(true, async move |core| {
            let ask = Ask { text: text.clone(), files, project, after, review, model, ..Ask::default() };
            let asked = core.ask(&session(router), ask).await;
            if let Ok(Routed::NewTicket { ticket_id, .. } | Routed::Thread { ticket_id, .. }) =
                asked.map(|asked| asked.routed)
            {
                promises.borrow_mut().texts.push((ticket_id, text));
            }
        });
    }

    fn send(&mut self, caller: Caller, ticket: TicketId) {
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
            drop(core.control(&caller, Control { action, ticket_id, reason: None, commit: None, onto: None }).await);
        });
    }
}
