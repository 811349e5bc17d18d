//! What goes wrong in the storm, beside the calls that get lost.

use std::time::Duration;

use concierge_domain::Concierge;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::outbound::model::ModelError;

use crate::World;
use crate::engine::Engine;
use crate::fairness::Fault;
use crate::projects::RED;
use crate::run::Sim;

impl Sim {
    pub fn fault(&mut self) {
        let kind = self.rng.u8(..13);
        self.trace(("fault", kind));
        self.outside.state.lock().unwrap().is_disk_full = kind == 0;
        if self.rng.bool() {
            self.end_outages();
        }
        match kind {
            0 => self.checker.weather.lock().unwrap().begin(Fault::Disk),
            1 => self.provider_goes(),
            2 | 3 => self.clock_jumps(kind == 2),
            4..8 => self.crash(kind < 6),
            8 | 9 => self.remote_goes(),
            10 => self.base_moves(RED, false),
            11 => self.base_moves("amended", true),
            _ => self.world.directories.leave_free(500),
        }
    }

    pub fn end_outages(&mut self) {
        *self.world.model.error.lock().unwrap() = None;
        self.worlds().iter().for_each(|world| world.repositories.unreachable.lock().unwrap().clear());
        self.worlds().iter().for_each(|world| world.directories.leave_free(5000));
        let is_red =
            |world: &&World| world.repositories.moved_base.lock().unwrap().iter().any(|it| it.starts_with(RED));
        if self.worlds().iter().any(is_red) {
            self.base_moves("mended", false);
        }
    }

    pub fn base_moves(&mut self, name: &str, is_amended: bool) {
        let commit = format!("{name}-{}", self.rng.u32(..));
        // Each host has a repository of its own.
        for (number, world) in self.worlds().iter().enumerate() {
            let (tip, commit) = (world.repositories.base_commit(), format!("{commit}-{number}x"));
            self.checker.weather.lock().unwrap().merges.ancestry.base_moved(&tip, &commit, is_amended);
            *world.repositories.moved_base.lock().unwrap() = Some(commit);
        }
    }

    fn provider_goes(&mut self) {
        let error = match self.rng.u8(..3) {
            0 => ModelError::Provider { detail: "RATE_LIMIT".into(), retry_after: None },
            1 => ModelError::Provider { detail: "SERVER".into(), retry_after: None },
            _ => ModelError::Other("402 Insufficient credits".into()),
        };
        if self.world.model.error.lock().unwrap().replace(error).is_none() {
            self.checker.weather.lock().unwrap().begin(Fault::Provider);
        }
    }

    /// For this host alone, as when its network fails.
    fn remote_goes(&mut self) {
        let paths = self.world.settings.projects.values().map(|project| project.path.clone()).collect();
        if std::mem::replace(&mut *self.world.repositories.unreachable.lock().unwrap(), paths).is_empty() {
            self.checker.weather.lock().unwrap().begin(Fault::Remote);
        }
    }

    fn clock_jumps(&mut self, is_forward: bool) {
        let (jump, clock) = (Duration::from_mins(self.rng.u64(1..600)), &self.world.clock);
        clock.set(if is_forward { clock.now() + jump } else { clock.now() - jump });
        self.server_clock.pass(if is_forward { jump } else { Duration::ZERO });
        self.last_request = None;
        self.others.iter_mut().for_each(|host| host.last_request = None);
        self.checker.forget_requests();
        self.checker.weather.lock().unwrap().clock_jumps += 1;
        // The runner compares its deadlines with the clock every 30 seconds.
        self.wake_every_host();
    }

    fn crash(&mut self, with_harness: bool) {
        if with_harness {
            self.world.sessions.unload_all();
        }
        self.outside.state.lock().unwrap().undelivered.clear();
        self.world.repositories.previews().running.clear();
        self.engine = Engine::start(Concierge::new(self.ports.clone(), self.world.settings.clone()));
    }
}
