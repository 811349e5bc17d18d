//! One host's parts, and the database's clock.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use concierge_domain::{Concierge, Ports};
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::traits::DatabaseClock;
use concierge_tests::{SeededEntropy, VirtualClock};

use crate::World;
use crate::cast::ROUTERS;
use crate::engine::Engine;
use crate::fairness::Weather;
use crate::far::{UnreliableKind, UnreliableModel, UnreliableNotifier};
use crate::ports::{Sabotage, State, Unreliable};
use crate::projects::UnreliableRepositories;
use crate::reads::UnreliableReads;

pub const LEASE: Duration = Duration::from_secs(30);

/// It keeps its own time, whatever the hosts' clocks do.
#[derive(Default)]
pub struct ServerClock(VirtualClock);

impl ServerClock {
    pub fn time(&self) -> Timestamp {
        self.0.now()
    }

    pub fn pass(&self, time: Duration) {
        self.0.set(self.time() + time);
    }
}

#[async_trait]
impl DatabaseClock for ServerClock {
    async fn now(&self) -> StoreResult<Timestamp> {
        Ok(self.time())
    }
}

struct Ahead(Arc<ServerClock>);

#[async_trait]
impl DatabaseClock for Ahead {
    async fn now(&self) -> StoreResult<Timestamp> {
        Ok(self.0.time() + LEASE)
    }
}

/// While it acts, its parts are the fields of `Sim` with the same names.
pub struct Host {
    pub world: World,
    pub engine: Engine,
    pub outside: Arc<Unreliable>,
    pub ports: Ports,
    pub last_request: Option<(&'static str, String)>,
    /// Frozen or dead.
    pub is_away: bool,
}

impl Host {
    pub fn new(
        world: World,
        clock: &Arc<ServerClock>,
        weather: &Arc<Mutex<Weather>>,
        sabotage: Option<Sabotage>,
        rng: &mut fastrand::Rng,
    ) -> Self {
        ROUTERS.iter().for_each(|router| world.sessions.with(&(*router).into(), |_| ()));
        let state = State {
            rng: rng.fork(),
            fault_rate: [0, 3, 10][rng.usize(..3)],
            is_disk_full: false,
            store_failures: 0,
            is_calm: false,
            has_event: false,
            committed: Vec::new(),
            undelivered: Vec::new(),
            started_from: BTreeMap::new(),
            from_bases: BTreeMap::new(),
        };
        let (store, sessions) = (world.store.clone(), world.sessions.clone());
        let outside =
            Arc::new(Unreliable { store, sessions, sabotage, state: Mutex::new(state), weather: weather.clone() });
        let is_ahead = sabotage == Some(Sabotage::FastClock) && world.settings.host.as_str() == "one";
        let model = Arc::new(UnreliableModel(outside.clone(), world.model.clone()));
        let repositories = Arc::new(UnreliableRepositories(outside.clone(), world.repositories.clone()));
        let ports = Ports {
            store: Arc::new(UnreliableReads(outside.clone())),
            model: model.clone(),
            notifier: Arc::new(UnreliableNotifier(outside.clone(), world.outside.clone())),
            commits: outside.clone(),
            sessions: outside.clone(),
            entropy: Arc::new(SeededEntropy::new(rng.u64(..))),
            kinds: [&world.chat, &world.feed]
                .map(|kind| Arc::new(UnreliableKind(outside.clone(), kind.clone())) as _)
                .into(),
            assessor: model,
            clones: repositories.clone(),
            checks: repositories.clone(),
            remotes: repositories.clone(),
            landings: repositories.clone(),
            previews: repositories.clone(),
            database_clock: Some(if is_ahead { Arc::new(Ahead(clock.clone())) } else { clock.clone() }),
            ..world.ports.clone()
        };
        let engine = Engine::start(Concierge::new(ports.clone(), world.settings.clone()));
        Self { world, engine, outside, ports, last_request: None, is_away: false }
    }
}
