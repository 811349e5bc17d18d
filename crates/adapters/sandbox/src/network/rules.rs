//! Which hosts and addresses a sandbox may reach. Nothing here touches the network.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr};

use concierge_ports::outbound::sandbox::Reach;
use concierge_ports::records::grant::{Grant, GrantKind};
use url::{Host, Url};

pub const WEB: [u16; 2] = [80, 443];
/// SSH, the web and git. The relay listens on no others unasked, since a server on `0.0.0.0` could not have them then.
const USUAL: [u16; 4] = [22, 80, 443, 9418];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Endpoint {
    /// In the form of a URL's host. This machine's loopback is `localhost`.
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

    pub fn written(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }

    /// The one that opens exactly this.
    pub fn grant(&self) -> Grant {
        if self.is_local() {
            Grant::new(GrantKind::Ports, self.port)
        } else {
            Grant::new(GrantKind::Hosts, self.written())
        }
    }

    /// The one to propose. People name a web server without its port.
    pub fn usual_grant(&self) -> Grant {
        if !self.is_local() && WEB.contains(&self.port) {
            Grant::new(GrantKind::Hosts, &self.host)
        } else {
            self.grant()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Such as a cloud's metadata service, which hands out the machine's credentials.
    Forbidden,
    ThisMachine,
    Private,
    Public,
}

pub fn place_of(address: IpAddr) -> Place {
    match address.to_canonical() {
        IpAddr::V4(address) => match address.octets() {
            [127, ..] | [0, 0, 0, 0] => Place::ThisMachine,
            [0 | 224.., ..] | [169, 254, ..] | [192, 0, 0, _] | [100, 100, 100, 200] | [168, 63, 129, 16] => {
                Place::Forbidden
            }
            [10, ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] => Place::Private,
            _ => Place::Public,
        },
        IpAddr::V6(address) => match address.segments() {
            [0, 0, 0, 0, 0, 0, 0, 0 | 1] => Place::ThisMachine,
            // NAT64 and 6to4 lead to the IPv4 address that they hold.
            [0x64, 0xff9b, .., high, low] | [0x2002, high, low, ..] => {
                match place_of(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into()) {
                    Place::ThisMachine => Place::Forbidden,
                    place => place,
                }
            }
            [0xfd00, 0xec2, ..] | [0xfd20, 0xce, ..] => Place::Forbidden,
            [0xfc00..=0xfdff, ..] => Place::Private,
            [0x2000..=0x3fff, ..] => Place::Public,
            _ => Place::Forbidden,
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

    /// Decided before the name is looked up, since the lookup itself can carry data out.
    pub fn may_look_up(&self, endpoint: &Endpoint) -> bool {
        self.reach != Reach::Listed || self.entries(endpoint).next().is_some()
    }

    pub fn may_connect(&self, endpoint: &Endpoint, place: Place) -> bool {
        let mut named = self.entries(endpoint).filter(|entry| entry.host != "*");
        match place {
            Place::Forbidden => false,
            // Whoever owns a listed name can point it here, so only a listed port is open.
            Place::ThisMachine => {
                self.reach != Reach::Listed || named.any(|entry| entry.port.is_some() || entry.host == "localhost")
            }
            Place::Private => self.reach == Reach::Private || named.next().is_some(),
            Place::Public => self.may_look_up(endpoint),
        }
    }

    /// Web servers share their addresses, so on their ports only the name counts.
    pub fn closed_on_port(&self, port: u16) -> impl Iterator<Item = &Endpoint> {
        self.closed.iter().filter(move |it| it.port == port && (it.is_local() || !WEB.contains(&port)))
    }

    /// Those on which a program that uses no proxy can reach the host.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub fn ports_of(&self, host: &str) -> BTreeSet<u16> {
        let mut ports = BTreeSet::from_iter(USUAL.into_iter().filter(|_| self.reach != Reach::Listed));
        for entry in self.listed.iter().filter(|entry| entry.names(host)) {
            ports.extend(entry.port.map_or_else(|| USUAL.into(), |port| vec![port]));
        }
        ports
    }

    fn entries(&self, endpoint: &Endpoint) -> impl Iterator<Item = &Listed> {
        self.listed.iter().filter(|it| it.names(&endpoint.host) && it.port.is_none_or(|port| port == endpoint.port))
    }
}
