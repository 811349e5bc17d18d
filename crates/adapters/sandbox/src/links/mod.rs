//! The Links port. A link is a loopback listener that serves one random name under `.localhost`.
//!
//! A cookie ignores the port, so a browser sends the Harness's cookies with any request to `localhost` or `127.0.0.1`.
//! The link's own name has none of them, and a request for any other name never reaches the server.

mod forwarding;
#[cfg(test)]
mod tests;

use std::net::{Ipv4Addr, Ipv6Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use concierge_ports::outbound::links::{Link, Links};
use concierge_ports::outbound::sandbox::Entrance;
use tokio::task::JoinSet;

use self::forwarding::Forwarder;
use crate::network::certificates::Failure;
use crate::random;

pub struct LoopbackLinks;

impl Links for LoopbackLinks {
    fn open(&self, port: u16) -> Result<Box<dyn Link>, String> {
        Ok(Box::new(LoopbackLink::open(port).map_err(|error| error.to_string())?))
    }
}

struct LoopbackLink {
    forwarder: Arc<Forwarder>,
    /// Dropping these closes the listeners and their connections.
    _listeners: JoinSet<()>,
}

impl LoopbackLink {
    fn open(server_port: u16) -> Result<Self, Failure> {
        let first = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let port = first.local_addr()?.port();
        // A browser tries `::1` first. A machine may have no IPv6.
        let second = TcpListener::bind((Ipv6Addr::LOCALHOST, port)).ok();
        let host = format!("{}.localhost:{port}", random::word()?);
        // Every user can list the names of sockets, so the entrance's name tells nothing about the link's.
        let entrance = Entrance { name: format!("concierge-{}", random::word()?), port: server_port };
        let forwarder = Arc::new(Forwarder::new(host, entrance));
        let listeners = [first].into_iter().chain(second).map(|listener| forwarder.clone().serve(listener)).collect();
        Ok(Self { forwarder, _listeners: listeners })
    }
}

#[async_trait]
impl Link for LoopbackLink {
    fn url(&self) -> String {
        format!("http://{}/", self.forwarder.host)
    }

    fn entrance(&self) -> Entrance {
        self.forwarder.entrance.clone()
    }

    fn idle(&self) -> Duration {
        self.forwarder.idle()
    }

    async fn is_answered(&self) -> bool {
        self.forwarder.connect().await.is_ok()
    }
}
