//! One seed: a storm of work and faults, then calm, in which everything must come to an end.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use concierge_domain::{Concierge, Duty, Ports};
use concierge_ports::{Clock, Event, ModelError, Sessions, Settings};
use concierge_tests::{SeededEntropy, World};

use crate::engine::{Engine, now};
use crate::far::{UnreliableAssessor, UnreliableKind};
use crate::invariants::{Checker, Promises};
use crate::ports::{Sabotage, State, Unreliable};
use crate::projects::{PROJECT, UnreliableRepositories, project};

const STORM_STEPS: u32 = 1200;
const CALM_ROUNDS: u32 = 400;
pub const ROUTERS: [&str; 2] = ["router", "second"];

pub struct Sim {
    pub rng: fastrand::Rng,
    pub world: World,
    pub engine: Engine,
    pub checker: Checker,
    pub promises: Rc<RefCell<Promises>>,
    pub is_calm: bool,
    /// The last request, which an operator may repeat. A jump of the clock ends that.
    pub last_request: Option<(&'static str, String)>,
    /// Such a seed costs about twice as much, so only one in three has them.
    pub has_sources: bool,
    /// What was posted to a Source, and may be posted again.
    pub sent: Vec<Event>,
    outside: Arc<Unreliable>,
    ports: Ports,
    is_traced: bool,
}

fn settings(rng: &mut fastrand::Rng) -> Settings {
    Settings {
        concurrency: rng.u32(1..=3),
        inline_chars: if rng.bool() { 200 } else { 2400 },
        watchdog_interval: Duration::from_secs(20),
        loop_repeat_limit: rng.u32(1..=3),
        loop_call_limit: 3,
        tool_call_limit: Duration::from_mins(2),
        resume_max_age: Duration::from_hours(6),
        ticket_token_budget: [0, 0, 500][rng.usize(..3)],
        daily_token_budget: [0, 0, 0, 1500][rng.usize(..4)],
        ticket_run_limit: Duration::from_mins(rng.u64(5..60)),
        semantic_assessment: rng.u8(..5) > 0,
        defer_base: Duration::from_secs(10),
        max_deferrals: 2,
        // Looking sooner than a deadline finds nothing, and would use up the calm's rounds.
        channel_tick: Duration::from_hours(24),
        assessor_tick: Duration::from_hours(24),
        ..Settings::default()
    }
}

/// Returns what became of each Ticket.
pub fn simulate(seed: u64, sabotage: Option<Sabotage>, is_traced: bool) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let has_sources = sabotage.map_or(seed.is_multiple_of(3), Sabotage::needs_sources);
    let has_projects = sabotage.is_none() && seed.is_multiple_of(2);
    let projects = has_projects.then(|| (PROJECT.into(), project(has_sources))).into_iter().collect();
    let world = now(World::with(Settings { projects, ..settings(&mut rng) }));
    ROUTERS.iter().for_each(|router| world.sessions.with(&(*router).into(), |_| ()));
    let state = State {
        rng: rng.fork(),
        fault_rate: [0, 3, 10][rng.usize(..3)],
        is_disk_full: false,
        is_calm: false,
        committed: Vec::new(),
        undelivered: Vec::new(),
    };
    let (store, sessions) = (world.store.clone(), world.sessions.clone());
    let outside = Arc::new(Unreliable { store, sessions, sabotage, state: Mutex::new(state) });
    let entropy = Arc::new(SeededEntropy::new(seed));
    let ports = Ports {
        commits: outside.clone(),
        sessions: outside.clone(),
        entropy,
        kinds: [&world.chat, &world.feed]
            .map(|kind| Arc::new(UnreliableKind(outside.clone(), kind.clone())) as _)
            .into(),
        assessor: Arc::new(UnreliableAssessor(outside.clone(), world.model.clone())),
        repositories: Arc::new(UnreliableRepositories(outside.clone(), world.repositories.clone())),
        ..world.ports.clone()
    };
    let engine = Engine::start(Concierge::new(ports.clone(), world.settings.clone()));
    let (checker, promises, last_request, sent, is_calm) = Default::default();
    let mut sim = Sim {
        rng,
        world,
        engine,
        checker,
        promises,
        is_calm,
        last_request,
        has_sources,
        sent,
        outside,
        ports,
        is_traced,
    };
    if has_sources {
        sim.add_sources();
    }
    (0..STORM_STEPS).for_each(|_| sim.storm_step());
    sim.calm_down();
    sim.checker.at_the_end(&sim.world, &sim.promises.borrow())
}

impl Sim {
    pub fn trace(&self, event: impl std::fmt::Debug) {
        if self.is_traced {
            eprintln!("{} {:.420}", self.world.clock.now().0 % 1_000_000_000, format!("{event:?}"));
        }
    }

    fn storm_step(&mut self) {
        match self.rng.u32(..1000) {
            0..500 => self.advance(),
            500..700 => self.engine.wake(self.rng.usize(..Duty::ALL.len())),
            815..845 if self.engine.is_up() && self.has_sources => self.outsider_acts(),
            700..830 if self.engine.is_up() => self.worker_acts(),
            830..865 if self.engine.is_up() => self.operator_acts(),
            865..900 => self.router_thinks(),
            900..975 => self.world.clock.set(self.world.clock.now() + Duration::from_millis(self.rng.u64(..8000))),
            975..988 => self.come_to_rest(),
            988.. => self.fault(),
            _ => {}
        }
    }

    fn advance(&mut self) {
        let Some(task) = self.engine.advance(&mut self.rng) else { return };
        let writes = std::mem::take(&mut self.outside.state.lock().unwrap().committed);
        writes.iter().for_each(|write| self.trace((&task, write)));
        self.checker.after_step(&self.world, &task, &writes, &self.promises.borrow());
    }

    fn fault(&mut self) {
        let (kind, clock) = (self.rng.u8(..10), &self.world.clock);
        self.trace(("fault", kind));
        let mut outside = self.outside.state.lock().unwrap();
        let mut provider = self.world.model.error.lock().unwrap();
        (outside.is_disk_full, *provider) = (kind == 0, provider.take().filter(|_| self.rng.bool()));
        match kind {
            1 => *provider = Some(ModelError::Provider { detail: "RATE_LIMIT".into(), retry_after: None }),
            2 | 3 => {
                let jump = Duration::from_mins(self.rng.u64(1..600));
                clock.set(if kind == 2 { clock.now() + jump } else { clock.now() - jump });
                self.last_request = None;
                self.checker.forget_requests();
            }
            4..8 => {
                if kind < 6 {
                    self.world.sessions.unload_all();
                }
                outside.undelivered.clear();
                self.engine = Engine::start(Concierge::new(self.ports.clone(), self.world.settings.clone()));
            }
            _ => {}
        }
    }

    /// Runs every duty until one more round changes nothing.
    fn come_to_rest(&mut self) {
        let mut commits = self.world.store.changes();
        for _ in 0..200 {
            commits.mark_unchanged();
            (0..Duty::ALL.len()).for_each(|duty| self.engine.wake(duty));
            while !self.engine.is_at_rest() {
                self.advance();
            }
            for (router, prompt, if_missing) in std::mem::take(&mut self.outside.state.lock().unwrap().undelivered) {
                drop(now(self.world.sessions.notify(&router, &prompt, if_missing)));
            }
            if !commits.has_changed().unwrap() {
                return;
            }
        }
        panic!("the duties never come to rest");
    }

    /// The faults stop. Workers that hang or loop go on doing so, and the operator gives only what is asked for.
    fn calm_down(&mut self) {
        self.trace("calm");
        self.is_calm = true;
        *self.world.model.error.lock().unwrap() = None;
        let mut outside = self.outside.state.lock().unwrap();
        (outside.fault_rate, outside.is_disk_full, outside.is_calm) = (0, false, true);
        drop(outside);
        for _ in 0..CALM_ROUNDS {
            self.come_to_rest();
            self.come_to_rest();
            if self.checker.has_settled(&self.world) {
                return;
            }
            self.operator_unblocks();
            if self.has_sources {
                self.operator_mends_sources();
            }
            for _ in 0..4 {
                self.worker_acts();
                self.router_thinks();
            }
            // With no Ticket open, what is left may be an assessment that waits for the next day's budget.
            let least =
                if self.checker.open().next().is_some() { Duration::from_secs(1) } else { Duration::from_mins(30) };
            let soon = self.world.clock.now() + least;
            self.world.clock.set(self.engine.deadline().unwrap_or(soon).max(soon));
        }
        let (open, outside): (Vec<_>, _) = (self.checker.open().collect(), self.checker.sources.unsettled(&self.world));
        panic!("invariant 5: the work does not settle: {open:?} {outside:?}");
    }
}
