//! Several hosts on one store. They take turns to be the one that acts, and they freeze, die and come back.

use std::mem::swap;

use concierge_domain::{Concierge, Ports};
use concierge_ports::records::ids::HostId;

use crate::World;
use crate::engine::{Engine, now};
use crate::host::LEASE;
use crate::run::Sim;

impl Sim {
    /// The acting host's first.
    pub fn worlds(&self) -> Vec<&World> {
        [&self.world].into_iter().chain(self.others.iter().map(|host| &host.world)).collect()
    }

    fn switch_to(&mut self, at: usize) {
        let other = &mut self.others[at];
        swap(&mut self.world, &mut other.world);
        swap(&mut self.engine, &mut other.engine);
        swap(&mut self.outside, &mut other.outside);
        swap(&mut self.ports, &mut other.ports);
        swap(&mut self.last_request, &mut other.last_request);
    }

    fn present(&self) -> Vec<usize> {
        (0..self.others.len()).filter(|at| !self.others[*at].is_away).collect()
    }

    pub fn on_each_host(&mut self, mut act: impl FnMut(&mut Self)) {
        act(self);
        for at in self.present() {
            self.switch_to(at);
            act(self);
        }
    }

    /// Comes before each step of the storm.
    pub fn hosts_move(&mut self) {
        if self.others.is_empty() {
            return;
        }
        let at = self.rng.usize(..self.others.len());
        match (self.rng.u32(..1000), self.others[at].is_away) {
            (..250, false) => self.switch_to(at),
            (250..290, _) => self.engine.renew(self.server_clock.time()),
            (290..500, _) => self.check_lease(),
            (roll @ 500..504, false) => {
                self.trace((if roll < 502 { "dies" } else { "freezes" }, &self.others[at].world.settings.host));
                let host = &mut self.others[at];
                host.is_away = true;
                if roll < 502 {
                    host.world.sessions.unload_all();
                    host.world.repositories.previews().running.clear();
                    host.engine = Engine::start(Concierge::new(host.ports.clone(), host.world.settings.clone()));
                }
            }
            (500..506, true) => self.others[at].is_away = false,
            _ => {}
        }
    }

    /// What the engine's timer does, which may be late.
    pub fn check_lease(&mut self) {
        if self.engine.stop_if_lease_is_lost(self.server_clock.time()) {
            self.trace("the lease is lost");
            self.world.sessions.unload_all();
        }
    }

    /// Every host comes back, but for one that the operator may give up.
    pub fn hosts_return(&mut self) {
        let gone = self.others.iter().position(|host| host.is_away).filter(|_| self.rng.bool());
        self.others.iter_mut().enumerate().for_each(|(at, host)| host.is_away = gone == Some(at));
        let Some(id): Option<HostId> = gone.map(|at| self.others[at].world.settings.host.clone()) else { return };
        self.trace(("retires", &id));
        self.server_clock.pass(LEASE);
        let ports = Ports { database_clock: Some(self.server_clock.clone()), ..self.world.ports.clone() };
        let is_known = now(self.world.store.hosts()).unwrap().iter().any(|host| host.id == id);
        assert_eq!(now(Concierge::new(ports, self.world.settings.clone()).forget_host(&id)).is_ok(), is_known);
        self.checker.retired = Some(id);
    }
}
