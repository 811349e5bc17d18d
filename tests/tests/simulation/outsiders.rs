//! People, strangers and bots who write through two Sources, and the operator who changes those Sources.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::intake::Intake;
use concierge_ports::inbound::tools::ControlAction;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::channel::OutboundState;
use concierge_ports::records::trigger::{Closure, ClosureOutcome, Event, Nature};
use concierge_tests::{TOKEN, mention, remark};

use crate::cast::{CHAT, FEED};
use crate::engine::now;
use crate::leaks;
use crate::run::Sim;

const THREADS: [&str; 3] = ["ops:1", "ops:2", "quiet:1"];

impl Sim {
    pub fn add_sources(&self) {
        self.world.feed.far().converses = true;
        self.world.outside.secrets.lock().unwrap().insert("token".into(), TOKEN.into());
        for (kind, id) in [("chat", CHAT), ("feed", FEED)] {
            now(self.world.core.add_source(&self.source(kind, id, &["alice", "bob"]))).unwrap();
        }
    }

    pub fn outsider_acts(&mut self) {
        let (roll, event) = (self.rng.u8(..20), self.new_event());
        self.trace((roll, &event.id, &event.thread, &event.actor, event.addressed));
        match roll {
            ..8 => {
                self.sent.push(event.clone());
                (0..self.rng.u8(1..=2)).for_each(|_| self.post(event.clone()));
            }
            8..10 => self.rng.choice(&self.sent).cloned().into_iter().for_each(|event| self.post(event)),
            10..14 if event.id.ends_with('0') => {
                let nature = Nature::Withdrawal { by_author: false };
                self.world.feed.far().events.push(Event { nature, ..event });
            }
            10..14 if event.id.ends_with('1') => {
                self.world.feed.far().events.push(Event { nature: Nature::Resolution, ..event })
            }
            10..14 => self.world.feed.far().events.push(event),
            14 => {
                let feed = &mut self.world.feed.far().events;
                feed.extend(self.rng.choice(feed.iter()).cloned());
            }
            15 => {
                let outcome = if self.rng.bool() { ClosureOutcome::Merged } else { ClosureOutcome::Closed };
                self.world.feed.far().closures.push(Closure {
                    thread: event.thread,
                    outcome,
                    at: self.world.clock.now(),
                });
            }
            16..19 => {
                // The change crosses a message from the person whom it may take off the list.
                self.post(Event { actor: Some("bob".into()), human: true, ..event });
                let (kind, id) = if self.rng.u8(..3) > 0 { ("chat", CHAT) } else { ("feed", FEED) };
                let people = &["alice", "bob"][..self.rng.usize(1..=2)];
                let source = self.source(kind, id, people);
                self.engine.call(true, async move |core| drop(core.add_source(&source).await));
            }
            _ => {
                let enabled = self.rng.bool();
                self.engine.call(true, async move |core| drop(core.enable_source(&CHAT.into(), enabled).await));
            }
        }
    }

    fn new_event(&mut self) -> Event {
        let id = self.rng.u64(..).to_string();
        let actor = self.rng.choice(["alice", "alice", "alice", "bob", "mallory", "robot", "spambot"]).unwrap();
        let make = if self.rng.bool() { mention } else { remark };
        make(&id, self.rng.choice(THREADS).unwrap(), actor, &format!("Outside {id}."))
    }

    /// A bot counts as a model alone, so it may lift no hold.
    fn post(&mut self, event: Event) {
        let promises = self.promises.clone();
        self.engine.call(event.human, async move |core| {
            let Ok(Some(access)) = core.door("chat", &format!("/chat/{CHAT}")).await else { return };
            let receipt = core.receive(&access, event, None).await;
            promises.borrow_mut().receipts.extend(receipt);
        });
    }

    /// Enables what is disabled, retries what was dropped, and ends a pause of all work, which holds the assessor too.
    pub fn operator_mends_sources(&mut self) {
        if now(self.world.store.installation()).unwrap().state.paused_at.is_some() {
            self.control(Caller::Operator, ControlAction::Resume, None);
        }
        let has_open_room = leaks::is_prepared(&self.world);
        self.engine.call(true, async move |core| {
            drop(core.enable_source(&CHAT.into(), true).await);
            if has_open_room {
                drop(core.answer_in(&CHAT.into(), leaks::OPEN_ROOM).await);
            }
            for message in core.deliveries(Some(OutboundState::Dropped), u32::MAX).await.unwrap() {
                drop(core.retry_delivery(&message.id).await);
            }
        });
    }
}
