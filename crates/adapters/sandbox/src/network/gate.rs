//! The gate, which allows or denies each connection of a sandbox, opens it, and records the outcome.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{io, mem};

use concierge_ports::outbound::sandbox::Network;
use concierge_ports::records::grant::{Denial, Grant, GrantKind};
use hyper_util::client::proxy::matcher::Intercept;
use rustls::RootCertStore;
use tokio::net::{TcpStream, lookup_host};
use tokio::time::timeout;
use url::Url;

use crate::denials::Record;
use crate::network::certificates::{self, Authority, Failure};
use crate::network::parent::{self, ParentProxy};
use crate::network::rules::{AddressClass, Endpoint, Rules, WEB, classify};
use crate::settings::Settings;
use crate::settings::logins::Login;
use crate::user::User;

/// The time limit for a DNS lookup behind the user's proxy, where this machine may get no answer at all for an outside
/// name.
const LOOKUP_BEHIND_PROXY: Duration = Duration::from_secs(1);
const LOOKUP_TTL: Duration = Duration::from_secs(30);
/// The time limit for connecting to one address of a host. The last address has no limit.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const CACHE_LIMIT: usize = 500;

pub enum Refusal {
    Denied(Denial),
    Unreachable(io::Error),
}

/// An allowed connection. It goes to exactly the addresses that were checked, with no second lookup.
pub struct Route {
    pub endpoint: Endpoint,
    addresses: Vec<SocketAddr>,
    parent: Option<Intercept>,
}

#[derive(Default)]
struct State {
    rules: Rules,
    parent: ParentProxy,
    logins: Vec<Login>,
    record: Record,
    lookups: BTreeMap<String, (Instant, Vec<IpAddr>)>,
    clients: BTreeMap<(String, Vec<SocketAddr>), reqwest::Client>,
}

#[derive(Default)]
pub struct Gate {
    state: Mutex<State>,
    authority: OnceLock<Authority>,
}

impl Gate {
    pub fn configure(&self, user: &User, settings: &Settings, network: &Network) -> Result<(), Failure> {
        if self.authority.get().is_none() && settings.logins.iter().any(|login| login.prefix.scheme() == "https") {
            drop(self.authority.set(Authority::new(&settings.named_paths)?));
        }
        let parent = ParentProxy::new(user, &settings.proxy);
        let indexes = settings.indexes.iter().filter_map(Endpoint::of_url).map(|index| index.host_and_port());
        let closed = network.closed.iter().filter_map(|it| Endpoint::parse(it)).chain(parent.endpoints()).collect();
        let mut state = self.state();
        state.rules = Rules::new(network.reach, network.hosts.iter().cloned().chain(indexes), closed);
        state.parent = parent;
        state.logins = settings.logins.clone();
        Ok(())
    }

    pub fn authority(&self) -> Option<&Authority> {
        self.authority.get()
    }

    pub fn take_record(&self) -> Record {
        mem::take(&mut self.state().record)
    }

    /// Returns the ports on which the relay should listen for a host name, or `None` if the name is denied.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub fn look_up(&self, name: &str) -> Option<BTreeSet<u16>> {
        let mut state = self.state();
        let ports = state.rules.ports_of(name);
        if ports.is_empty() {
            state.record.deny(Denial { wanted: Grant::new(GrantKind::Hosts, name), is_grantable: true });
        } else if state.record.unconnected.len() < CACHE_LIMIT {
            state.record.unconnected.insert(name.into());
        }
        Some(ports).filter(|ports| !ports.is_empty())
    }

    /// Whether the relay must not listen on this local port. It does listen on the port of the user's own proxy, where
    /// our proxy answers instead.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub fn is_closed_locally(&self, port: u16) -> bool {
        let endpoint = Endpoint::new("localhost", port);
        !self.is_parent(&endpoint) && self.state().rules.closed.contains(&endpoint)
    }

    pub fn is_parent(&self, endpoint: &Endpoint) -> bool {
        self.state().parent.endpoints().contains(endpoint)
    }

    /// Returns the URL of a package index at that endpoint for which the user has a login.
    pub fn index_with_login(&self, endpoint: &Endpoint) -> Option<Url> {
        let is_there = |login: &&Login| Endpoint::of_url(&login.prefix).as_ref() == Some(endpoint);
        self.state().logins.iter().find(is_there).map(|login| login.prefix.clone())
    }

    pub fn login_for(&self, url: &Url) -> Option<String> {
        let state = self.state();
        let covering = state.logins.iter().filter(|login| login.covers(url));
        covering.max_by_key(|login| login.prefix.path().len()).map(|login| login.header.clone())
    }

    pub async fn admit(&self, endpoint: &Endpoint, is_plain_http: bool) -> Result<Route, Refusal> {
        let route = self.route(endpoint, is_plain_http).await;
        let record = &mut self.state().record;
        record.unconnected.remove(&endpoint.host);
        match &route {
            Ok(_) => record.reach(endpoint.grant()),
            Err(Refusal::Denied(denial)) => record.deny(denial.clone()),
            Err(Refusal::Unreachable(_)) => {}
        }
        route
    }

    /// Checks an endpoint by its name alone. That is enough for the Harness's `web_fetch`, which connects by itself and
    /// refuses private addresses.
    pub fn check_fetch(&self, endpoint: &Endpoint) -> Option<Denial> {
        let rules = &self.state().rules;
        let is_closed = rules.closed.contains(endpoint);
        (is_closed || !rules.may_look_up(endpoint))
            .then(|| Denial { wanted: endpoint.proposed_grant(), is_grantable: !is_closed })
    }

    async fn route(&self, endpoint: &Endpoint, is_plain_http: bool) -> Result<Route, Refusal> {
        let deny = |is_grantable| Refusal::Denied(Denial { wanted: endpoint.proposed_grant(), is_grantable });
        if let Some(denial) = self.check_fetch(endpoint) {
            return Err(Refusal::Denied(denial));
        }
        let (rules, parent) = {
            let state = self.state();
            (state.rules.clone(), state.parent.for_endpoint(endpoint, is_plain_http))
        };
        let found = self.resolve(&endpoint.host, parent.is_some()).await.map_err(Refusal::Unreachable)?;
        let classes: Vec<_> = found.iter().map(|address| classify_here(*address)).collect();
        for closed in rules.closed_on_port(endpoint.port) {
            let theirs = self.resolve(&closed.host, true).await.unwrap_or_default();
            let are_both_here = classes.contains(&AddressClass::ThisMachine)
                && theirs.iter().any(|it| classify_here(*it) == AddressClass::ThisMachine);
            // A name that we cannot resolve is denied on a closed port, since the user's proxy might resolve it to this
            // machine.
            let is_unknown = found.is_empty() && !WEB.contains(&endpoint.port);
            if is_unknown || are_both_here || theirs.iter().any(|address| found.contains(address)) {
                return Err(deny(false));
            }
        }
        if !classes.iter().all(|class| rules.may_connect(endpoint, *class)) {
            return Err(match classes.contains(&AddressClass::ThisMachine) {
                true => Refusal::Denied(Denial { wanted: endpoint.grant(), is_grantable: true }),
                false => deny(!classes.contains(&AddressClass::Forbidden)),
            });
        }
        let addresses = found.into_iter().map(|address| SocketAddr::new(address, endpoint.port)).collect();
        Ok(Route { endpoint: endpoint.clone(), addresses, parent })
    }

    /// Resolves a host name. With `may_fail`, a failed lookup returns no addresses instead of an error.
    async fn resolve(&self, host: &str, may_fail: bool) -> io::Result<Vec<IpAddr>> {
        if host == "localhost" {
            return Ok(vec![[127, 0, 0, 1].into(), [0, 0, 0, 0, 0, 0, 0, 1].into()]);
        }
        let known = self.state().lookups.get(host).cloned();
        if let Some((_, addresses)) =
            known.filter(|(at, all)| at.elapsed() < LOOKUP_TTL && (may_fail || !all.is_empty()))
        {
            return Ok(addresses);
        }
        let lookup = async {
            Ok(lookup_host((host.trim_matches(['[', ']']), 0)).await?.map(|it| it.ip().to_canonical()).collect())
        };
        let addresses: Vec<_> = match may_fail {
            true => timeout(LOOKUP_BEHIND_PROXY, lookup).await.ok().and_then(io::Result::ok).unwrap_or_default(),
            false => lookup.await?,
        };
        remember(&mut self.state().lookups, host.into(), (Instant::now(), addresses.clone()));
        Ok(addresses)
    }

    /// Returns a cached HTTP client that reuses its connections, and connects only along the route.
    pub fn client(&self, Route { endpoint, addresses, parent }: &Route, url: &Url) -> Result<reqwest::Client, Failure> {
        let key = (url.origin().ascii_serialization(), addresses.clone());
        if let Some(client) = self.state().clients.get(&key) {
            return Ok(client.clone());
        }
        let tls = self
            .authority()
            .map_or_else(|| certificates::client(RootCertStore::empty()), |it| Ok(it.client.clone()))?;
        let builder =
            reqwest::Client::builder().tls_backend_preconfigured(tls).redirect(reqwest::redirect::Policy::none());
        let client = match parent {
            Some(parent) => builder.proxy(parent::for_requests(parent)?),
            None => builder.no_proxy().resolve_to_addrs(url.host_str().unwrap_or(&endpoint.host), addresses),
        };
        let client = client.build()?;
        remember(&mut self.state().clients, key, client.clone());
        Ok(client)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Route {
    pub async fn connect(&self) -> io::Result<TcpStream> {
        if let Some(parent) = &self.parent {
            return parent::connect(parent, &self.endpoint).await;
        }
        let (last, others) = self.addresses.split_last().ok_or(io::ErrorKind::NotFound)?;
        for address in others {
            if let Ok(Ok(stream)) = timeout(CONNECT_TIMEOUT, TcpStream::connect(address)).await {
                return Ok(stream);
            }
        }
        TcpStream::connect(last).await
    }
}

/// Classifies an address, counting this machine's own interfaces as local. Only such an address can be bound.
fn classify_here(address: IpAddr) -> AddressClass {
    match classify(address) {
        AddressClass::Private | AddressClass::Public if UdpSocket::bind((address, 0)).is_ok() => {
            AddressClass::ThisMachine
        }
        class => class,
    }
}

fn remember<K: Ord, V>(known: &mut BTreeMap<K, V>, key: K, value: V) {
    if known.len() >= CACHE_LIMIT {
        known.clear();
    }
    known.insert(key, value);
}
