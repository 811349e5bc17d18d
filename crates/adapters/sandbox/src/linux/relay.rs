//! The relay, which serves programs that ignore the proxy. It listens inside a sandbox's network for this machine's
//! ports, and for other hosts by name.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, UdpSocket};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::task::JoinSet;

use crate::files::view::View;
use crate::linux::namespaces::Namespaces;
use crate::linux::{names, ports};
use crate::network::gate::Gate;
use crate::network::proxy;
use crate::network::rules::Endpoint;

const PORT_POLL_INTERVAL: Duration = Duration::from_millis(500);
/// How many host names are relayed at once. Each needs its own listeners, and a process can hold only so many.
const MAX_NAMES: usize = 200;

#[derive(Default)]
struct Listeners {
    /// The listeners for each local port. Dropping a `JoinSet` closes them.
    local: BTreeMap<u16, JoinSet<()>>,
    named: BTreeMap<String, (Ipv4Addr, BTreeSet<u16>, JoinSet<()>)>,
    /// The keys of `named`, oldest first.
    order: Vec<String>,
    names_given: u32,
}

pub struct Relay {
    pub namespaces: Namespaces,
    gate: Arc<Gate>,
    listeners: Mutex<Listeners>,
}

impl Relay {
    pub fn start(namespaces: Namespaces, gate: Arc<Gate>) -> io::Result<Arc<Self>> {
        let lookups = namespaces.inside(|| UdpSocket::bind((Ipv4Addr::LOCALHOST, 53)))??;
        lookups.set_nonblocking(true)?;
        let lookups = tokio::net::UdpSocket::from_std(lookups)?;
        let relay = Arc::new(Self { namespaces, gate, listeners: Mutex::default() });
        let answering = relay.clone();
        let watching = relay.clone();
        tokio::spawn(async move {
            let mut query = [0; 1500];
            loop {
                let Ok((length, client)) = lookups.recv_from(&mut query).await else { continue };
                if let Some(reply) = names::answer(&query[..length], |name| answering.address_of(name)) {
                    drop(lookups.send_to(&reply, client).await);
                }
            }
        });
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(PORT_POLL_INTERVAL).await;
                watching.follow_local_ports();
            }
        });
        Ok(relay)
    }

    pub fn prepare(&self, view: &mut View) {
        names::redirect(view);
        self.follow_local_ports();
    }

    /// Listens on the ports that this machine's programs listen on now. That includes ports that the sandbox may not
    /// reach, so that a denial can name the port.
    fn follow_local_ports(&self) {
        let mut wanted = ports::listening();
        wanted.retain(|port| !self.gate.is_closed_locally(*port));
        let mut listeners = self.listeners.lock().unwrap_or_else(PoisonError::into_inner);
        listeners.local.retain(|port, _| wanted.contains(port));
        wanted.retain(|port| !listeners.local.contains_key(port));
        let loopback = [IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()];
        let addresses = wanted.iter().flat_map(|port| loopback.map(|ip| SocketAddr::new(ip, *port)));
        for (port, listener) in self.bind(addresses.collect()) {
            let endpoint = Endpoint::new("localhost", port);
            listeners.local.entry(port).or_default().spawn(proxy::relay(listener, self.gate.clone(), endpoint));
        }
    }

    fn address_of(&self, name: &str) -> Option<Ipv4Addr> {
        if Endpoint::new(name, 0).is_local() {
            return Some(Ipv4Addr::LOCALHOST);
        }
        let ports = self.gate.look_up(name)?;
        let listeners = &mut *self.listeners.lock().unwrap_or_else(PoisonError::into_inner);
        if !listeners.named.contains_key(name) {
            if listeners.order.len() == MAX_NAMES {
                listeners.named.remove(&listeners.order.remove(0));
            }
            listeners.order.push(name.into());
            listeners.names_given = listeners.names_given % 0x7f_0000 + 1;
        }
        let fresh = Ipv4Addr::from_bits(Ipv4Addr::new(127, 128, 0, 0).to_bits() + listeners.names_given);
        let entry = listeners.named.entry(name.into());
        let (address, bound, tasks) = entry.or_insert_with(|| (fresh, BTreeSet::new(), JoinSet::new()));
        let addresses = ports.into_iter().filter(|port| !bound.contains(port)).map(|port| (*address, port).into());
        for (port, listener) in self.bind(addresses.collect()) {
            bound.insert(port);
            tasks.spawn(proxy::relay(listener, self.gate.clone(), Endpoint::new(name, port)));
        }
        Some(*address)
    }

    /// Binds the addresses that are free. An address on which a command runs its own server is skipped.
    fn bind(&self, addresses: Vec<SocketAddr>) -> Vec<(u16, TcpListener)> {
        let bind_all = || addresses.iter().filter_map(|it| Some((it.port(), TcpListener::bind(it).ok()?))).collect();
        if addresses.is_empty() { Vec::new() } else { self.namespaces.inside(bind_all).unwrap_or_default() }
    }
}
