//! One seed: a storm of work and faults, then calm, in which everything must come to an end.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use concierge_domain::{Duty, Ports};
use concierge_ports::outbound::clock::Clock;
use concierge_ports::outbound::sessions::Sessions;
use concierge_ports::records::checkout::Project;
use concierge_ports::records::destination::{Destination, DestinationKind, Occasion};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::source::SecretPlace;
use concierge_ports::records::ticket::Hold;
use concierge_ports::records::trigger::Event;
use concierge_ports::store::traits::Store;
use tokio::sync::watch::Receiver;

use crate::engine::{Engine, now};
use crate::host::{Host, LEASE, ServerClock};
use crate::invariants::{Checker, Promises};
use crate::ports::{Sabotage, Unreliable};
use crate::projects::{PROJECT, project};
use crate::schedules::SCHEDULES_DUTY;
use crate::spending::{Ledger, MODELS};
use crate::{World, hourly};

const STORM_STEPS: usize = 1200;
const CALM_ROUNDS: u32 = 400;

pub struct Sim {
    pub rng: fastrand::Rng,
    pub world: World,
    pub engine: Engine,
    pub checker: Checker,
    pub promises: Rc<RefCell<Promises>>,
    pub ledger: Ledger,
    pub is_calm: bool,
    /// The last request, which an operator may repeat. A jump of the clock ends that.
    pub last_request: Option<(&'static str, String)>,
    /// Such a seed costs about twice as much, so only one in three has them.
    pub has_sources: bool,
    pub has_hourly_limit: bool,
    /// Whether most asks want a review.
    pub has_reviews: bool,
    /// Whether goals take the place of some asks.
    pub has_goals: bool,
    /// Whether most asks name a list of models.
    pub has_lists: bool,
    pub has_notes: bool,
    /// Set if there are schedules, and asks for later.
    pub schedules_rng: Option<fastrand::Rng>,
    /// Whether half of the asks and follow-ups have a file.
    pub has_attachments: bool,
    /// What was posted to a Source, and may be posted again.
    pub sent: Vec<Event>,
    pub outside: Arc<Unreliable>,
    pub ports: Ports,
    /// The hosts that are not acting.
    pub others: Vec<Host>,
    pub server_clock: Arc<ServerClock>,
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
        lease: LEASE,
        ..Settings::default()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Plan {
    /// Beside the first.
    pub more_hosts: usize,
    pub sabotage: Option<Sabotage>,
    pub is_traced: bool,
}

/// Returns what became of each Ticket.
pub fn simulate(seed: u64, plan: Plan) -> String {
    let store = concierge_sqlite::SqliteStore::in_memory().unwrap();
    simulate_on(store.changes(), Arc::new(store), seed, plan)
}

pub fn simulate_on(changes: Receiver<()>, store: Arc<dyn Store>, seed: u64, plan: Plan) -> String {
    let Plan { more_hosts, sabotage, is_traced } = plan;
    let mut rng = fastrand::Rng::with_seed(seed);
    let has_sources = sabotage.map_or(seed.is_multiple_of(3), Sabotage::needs_sources);
    let has_projects = sabotage.map_or(seed.is_multiple_of(2), Sabotage::needs_projects);
    let has_reviews = sabotage.map_or(seed % 5 < 2, |sabotage| sabotage == Sabotage::RubberStamp);
    let project = Project { review: has_reviews && seed.is_multiple_of(5), ..project(has_sources, seed % 8 != 2) };
    let projects = has_projects.then(|| (PROJECT.into(), project)).into_iter().collect();
    let (mut ledger, mut settings) = (Ledger::new(seed), Settings { projects, ..settings(&mut rng) });
    let has_lists = sabotage.map_or(matches!(seed % 7, 1 | 2), Sabotage::needs_lists);
    let has_money = has_lists || sabotage.map_or(seed % 7 < 3, |sabotage| sabotage == Sabotage::FreeModels);
    if has_money {
        ledger.add_prices(&mut settings);
    }
    if has_sources && seed.is_multiple_of(3) {
        let (kind, url) = (DestinationKind::Feishu, SecretPlace::File("token".into()));
        settings.notify.push(Destination { kind, url, secret: None, occasions: Occasion::ALL.into() });
    }
    let (common, server_clock) = (now(concierge_tests::World::with(settings)), Arc::default());
    if has_money {
        common.model.offer(&MODELS);
    }
    if sabotage.is_none() && seed % 9 == 3 {
        crate::leaks::prepare(&common);
    }
    let checker = Checker::default();
    let has_schedules = sabotage.map_or(seed % 3 == 1, |sabotage| sabotage == Sabotage::NoScheduleGuard);
    checker.weather.lock().unwrap().has_schedules = has_schedules;
    let mut hosts = ["one", "two", "three"]
        .map(|id| Settings { host: id.into(), ..common.settings.clone() })
        .into_iter()
        .map(|settings| {
            Host::new(
                common.beside(store.clone(), changes.clone(), settings),
                &server_clock,
                &checker.weather,
                sabotage,
                &mut rng,
            )
        });
    let Host { world, engine, outside, ports, .. } = hosts.next().unwrap();
    let others = hosts.take(more_hosts).collect();
    let (promises, last_request, sent, is_calm) = Default::default();
    let mut sim = Sim {
        rng,
        world,
        engine,
        checker,
        promises,
        ledger,
        is_calm,
        last_request,
        has_sources,
        has_hourly_limit: sabotage.is_none() && seed % 5 > 2,
        has_reviews,
        has_goals: sabotage.map_or(seed % 13 < 4, Sabotage::needs_goals),
        has_lists,
        has_notes: sabotage.map_or(seed % 11 < 4, |sabotage| sabotage == Sabotage::SelfAccepted),
        schedules_rng: has_schedules.then(|| fastrand::Rng::with_seed(!seed)),
        has_attachments: sabotage.is_none() && seed % 7 < 4,
        sent,
        outside,
        ports,
        others,
        server_clock,
        is_traced,
    };
    if has_sources {
        sim.add_sources();
    }
    if has_sources && sabotage.is_none() && seed % 4 == 2 {
        sim.open_gaps();
    }
    (0..STORM_STEPS * (1 + more_hosts)).for_each(|_| sim.storm_step());
    sim.calm_down();
    sim.check_books();
    sim.checker.at_the_end(&sim.worlds(), &sim.promises.borrow())
}

impl Sim {
    pub fn trace(&self, event: impl std::fmt::Debug) {
        if self.is_traced {
            let (time, host) = (self.world.clock.now().0 % 1_000_000_000, &self.world.settings.host);
            eprintln!("{time} {host} {:.420}", format!("{event:?}"));
        }
    }

    fn storm_step(&mut self) {
        self.hosts_move();
        self.schedules_move();
        match self.rng.u32(..1000) {
            0..500 => self.advance(),
            650..660 if self.engine.is_up() && self.has_notes => self.operator_keeps_notes(),
            660..675 if self.engine.is_up() && self.has_goals => self.operator_steers_goals(),
            675..685 if self.engine.is_up() && self.operator_previews() => {}
            685..700 if self.engine.is_up() && self.operator_takes_back() => {}
            500..700 => {
                let duty = self.rng.usize(..SCHEDULES_DUTY);
                self.wake(duty);
            }
            815..845 if self.engine.is_up() && self.has_sources => self.outsider_acts(),
            700..740 if self.engine.is_up() && self.reviewer_acts() => {}
            700..830 if self.engine.is_up() => self.worker_acts(),
            830..865 if self.engine.is_up() => self.operator_acts(),
            865..900 => self.router_thinks(),
            900..975 => {
                let time = Duration::from_millis(self.rng.u64(..8000));
                self.world.clock.set(self.world.clock.now() + time);
                self.server_clock.pass(time);
            }
            975..988 => self.come_to_rest(),
            988.. => self.fault(),
            _ => {}
        }
    }

    fn take_events(&mut self) {
        if std::mem::take(&mut self.outside.state.lock().unwrap().has_event) {
            self.engine.sessions_changed();
        }
    }

    pub fn wake(&mut self, duty: usize) {
        self.take_events();
        self.engine.wake(duty, self.world.clock.now());
    }

    pub fn wake_every_host(&mut self) {
        self.engine.store_changed();
        self.others.iter_mut().for_each(|host| host.engine.store_changed());
    }

    fn advance(&mut self) {
        let Some(task) = self.engine.advance(&mut self.rng, self.world.clock.now()) else { return };
        let writes = std::mem::take(&mut self.outside.state.lock().unwrap().committed);
        if !writes.is_empty() {
            self.wake_every_host();
        }
        writes.iter().for_each(|write| self.trace((&task, write)));
        let worlds: Vec<_> = [&self.world].into_iter().chain(self.others.iter().map(|host| &host.world)).collect();
        self.checker.server_time = self.server_clock.time();
        self.checker.after_step(&worlds, &task, &writes, &self.promises.borrow());
    }

    fn finish_tasks(&mut self) {
        while !self.engine.is_at_rest() {
            self.advance();
        }
    }

    fn run_duties(&mut self) {
        self.check_lease();
        if !self.others.is_empty() {
            self.engine.renew(self.server_clock.time());
        }
        (0..Duty::ALL.len()).for_each(|duty| self.wake(duty));
        self.finish_tasks();
        self.take_events();
        for (router, prompt, if_missing) in std::mem::take(&mut self.outside.state.lock().unwrap().undelivered) {
            drop(now(self.world.sessions.notify(&router, &prompt, if_missing)));
        }
    }

    /// Runs the duties until nothing wakes them at this instant.
    fn come_to_rest(&mut self) {
        for _ in 0..200 {
            self.on_each_host(Self::run_duties);
            let mut is_woken = false;
            self.on_each_host(|sim| is_woken |= sim.engine.is_woken());
            if !is_woken {
                return;
            }
        }
        panic!("invariant 5: the duties of {} never come to rest", self.world.settings.host);
    }

    /// The faults stop. Workers that hang or loop go on doing so, and the operator gives only what is asked for.
    fn calm_down(&mut self) {
        self.trace("calm");
        self.is_calm = true;
        self.end_outages();
        self.checker.weather.lock().unwrap().is_calm = true;
        self.hosts_return();
        self.wake_every_host();
        self.on_each_host(|sim| {
            let mut outside = sim.outside.state.lock().unwrap();
            (outside.fault_rate, outside.is_disk_full, outside.is_calm) = (0, false, true);
        });
        for _ in 0..CALM_ROUNDS {
            self.come_to_rest();
            if self.checker.has_settled(&self.worlds()) {
                return;
            }
            self.checker.check_goals_advance(&self.worlds());
            self.operator_unblocks();
            self.operator_unblocks_goals();
            self.operator_ends_schedules();
            if self.has_sources {
                self.operator_mends_sources();
            }
            for _ in 0..4 {
                self.on_each_host(|sim| {
                    sim.worker_acts();
                    sim.reviewer_acts();
                    sim.finish_tasks();
                    sim.router_thinks();
                });
            }
            self.come_to_rest();
            // What is left may wait for its Source's next hour, or be an assessment that waits for the next day's budget.
            let is_quiet = self.checker.open().all(|ticket| hourly::waits(ticket) || ticket.has(Hold::Dependency));
            let least = if is_quiet { Duration::from_mins(30) } else { Duration::from_secs(1) };
            let soon = self.world.clock.now() + least;
            let mut deadlines = Vec::new();
            self.on_each_host(|sim| deadlines.extend(sim.engine.deadline()));
            self.world.clock.set(deadlines.into_iter().min().unwrap_or(soon).max(soon));
            // However far the hosts' clocks jump, every lease is renewed on time.
            self.server_clock.pass(LEASE / 4);
        }
        let hanging = Vec::from_iter(self.checker.unsettled_results());
        assert!(hanging.is_empty(), "invariant 19: these results neither land nor need the operator: {hanging:?}");
        let misread = self.checker.misread_results();
        assert!(misread.is_empty(), "invariant 22: the base and the store disagree on what is reverted: {misread:?}");
        let stalled = Vec::from_iter(self.checker.goals_in_steps().map(|goal| &goal.id));
        assert!(
            stalled.is_empty(),
            "invariant 26: {stalled:?} never got on: {:?}",
            Vec::from_iter(self.checker.open())
        );
        let (open, outside): (Vec<_>, _) = (self.checker.open().collect(), self.checker.sources.unsettled(&self.world));
        panic!("invariant 5: the work does not settle: {open:?} {outside:?}");
    }
}
