//! Which hosts and addresses a sandbox may reach. Nothing here touches the network.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr};

use concierge_ports::outbound::sandbox::Reach;
use concierge_ports::records::grant::{Grant, GrantKind};
use url::{Host, Url};

pub const WEB: [u16; 2] = [80, 443];
/// The ports of SSH, HTTP, HTTPS and git. The relay listens on other ports only if they are listed, since a command
/// could not bind those on `0.0.0.0` then.
const DEFAULT_PORTS: [u16; 4] = [22, 80, 443, 9418];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Endpoint {
    /// The host as a URL writes it. Every form of this machine's loopback becomes `localhost`.
    pub host: String,
    pub port: u16,
}

impl Endpoint {
    pub fn new(host: &str, port: u16) -> Self {
        let is_local = |address: IpAddr| address.to_canonical().is_loopback() || address.is_unspecified();
        let host = match Host::parse(host.trim_end_matches('.')) {
            Ok(Host::Ipv4(address)) if is_local(address.into()) => "localhost".into(),
            Ok(Host::Ipv6(address)) if is_local(address.into()) => "localhost".into(),
            Ok(Host::Domain(name)) if name.ends_with(".localhost") => "localhost".into(),
            Ok(host) => host.to_string(),
            Err(_) => host.to_lowercase(),
        };
        Self { host, port }
    }

    pub fn parse(written: &str) -> Option<Self> {
        let (host, port) = written.rsplit_once(':')?;
        Some(Self::new(host, port.parse().ok()?))
    }

    pub fn of_url(url: &Url) -> Option<Self> {
        Some(Self::new(url.host_str()?, url.port_or_known_default()?))
    }

    pub fn is_local(&self) -> bool {
        self.host == "localhost"
    }

    pub fn host_and_port(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }

    /// Returns the grant that opens exactly this endpoint.
    pub fn grant(&self) -> Grant {
        if self.is_local() {
            Grant::new(GrantKind::Ports, self.port)
        } else {
            Grant::new(GrantKind::Hosts, self.host_and_port())
        }
    }

    /// Returns the grant to propose to the operator. It leaves out a web port, since people name a web server without
    /// one.
    pub fn proposed_grant(&self) -> Grant {
        if !self.is_local() && WEB.contains(&self.port) {
            Grant::new(GrantKind::Hosts, &self.host)
        } else {
            self.grant()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressClass {
    /// An address that no grant opens, such as a cloud's metadata service, which hands out the machine's credentials.
    Forbidden,
    ThisMachine,
    Private,
    Public,
}

pub fn classify(address: IpAddr) -> AddressClass {
    match address.to_canonical() {
        IpAddr::V4(address) => match address.octets() {
            [127, ..] | [0, 0, 0, 0] => AddressClass::ThisMachine,
            [0 | 224.., ..] | [169, 254, ..] | [192, 0, 0, _] | [100, 100, 100, 200] | [168, 63, 129, 16] => {
                AddressClass::Forbidden
            }
            [10, ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] => AddressClass::Private,
            _ => AddressClass::Public,
        },
        IpAddr::V6(address) => match address.segments() {
            [0, 0, 0, 0, 0, 0, 0, 0 | 1] => AddressClass::ThisMachine,
            // NAT64 and 6to4 lead to the IPv4 address that they hold.
            [0x64, 0xff9b, .., high, low] | [0x2002, high, low, ..] => {
                match classify(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into()) {
                    AddressClass::ThisMachine => AddressClass::Forbidden,
                    class => class,
                }
            }
            [0xfd00, 0xec2, ..] | [0xfd20, 0xce, ..] => AddressClass::Forbidden,
            [0xfc00..=0xfdff, ..] => AddressClass::Private,
            [0x2000..=0x3fff, ..] => AddressClass::Public,
            _ => AddressClass::Forbidden,
        },
    }
}

/// `host`, `*.domain` or `*`, with a port or without.
#[derive(Clone, Debug)]
struct Listed {
    host: String,
    port: Option<u16>,
}

impl Listed {
    fn names(&self, host: &str) -> bool {
        self.host.strip_prefix('*').map_or(self.host == host, |ending| host.ends_with(ending))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Rules {
    reach: Reach,
    listed: Vec<Listed>,
    pub closed: Vec<Endpoint>,
}

impl Rules {
    pub fn new(reach: Reach, listed: impl IntoIterator<Item = String>, closed: Vec<Endpoint>) -> Self {
        let read = |written: String| match Endpoint::parse(&written) {
            Some(Endpoint { host, port }) => Listed { host, port: Some(port) },
            None => Listed { host: Endpoint::new(&written, 0).host, port: None },
        };
        Self { reach, listed: listed.into_iter().map(read).collect(), closed }
    }

    /// Whether the endpoint's name may be resolved. This is decided first, since a DNS lookup can itself carry data
    /// out.
    pub fn may_look_up(&self, endpoint: &Endpoint) -> bool {
        self.reach != Reach::Listed || self.entries(endpoint).next().is_some()
    }

    pub fn may_connect(&self, endpoint: &Endpoint, class: AddressClass) -> bool {
        let mut named = self.entries(endpoint).filter(|entry| entry.host != "*");
        match class {
            AddressClass::Forbidden => false,
            // The owner of a listed name can point it at this machine, so a name counts here only if it is listed with
            // its port.
            AddressClass::ThisMachine => {
                self.reach != Reach::Listed || named.any(|entry| entry.port.is_some() || entry.host == "localhost")
            }
            AddressClass::Private => self.reach == Reach::Private || named.next().is_some(),
            AddressClass::Public => self.may_look_up(endpoint),
        }
    }

    /// Lists the closed endpoints whose addresses are closed on this port too. Remote web servers often share
    /// addresses, so on web ports only their names are closed.
    pub fn closed_on_port(&self, port: u16) -> impl Iterator<Item = &Endpoint> {
        self.closed.iter().filter(move |it| it.port == port && (it.is_local() || !WEB.contains(&port)))
    }

    /// Returns the ports on which a program that ignores the proxy can reach the host.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub fn ports_of(&self, host: &str) -> BTreeSet<u16> {
        let mut ports = BTreeSet::from_iter(DEFAULT_PORTS.into_iter().filter(|_| self.reach != Reach::Listed));
        for entry in self.listed.iter().filter(|entry| entry.names(host)) {
            ports.extend(entry.port.map_or_else(|| DEFAULT_PORTS.into(), |port| vec![port]));
        }
        ports
    }

    fn entries(&self, endpoint: &Endpoint) -> impl Iterator<Item = &Listed> {
        self.listed.iter().filter(|it| it.names(&endpoint.host) && it.port.is_none_or(|port| port == endpoint.port))
    }
}
