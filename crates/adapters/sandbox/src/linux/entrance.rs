//! Both ends of an entrance: the broker's, which connects to a port inside the sandbox's network, and the engine's.
//!
//! They meet on an abstract Unix socket. No browser can connect to one, it leaves no file behind, and it belongs to
//! this machine's network, so no sandbox sees it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use concierge_ports::outbound::sandbox::Entrance;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{UnixListener, UnixStream};

use crate::linux::relay::Relay;
use crate::network::loopback;

/// The byte that the broker sends once the server has accepted its connection.
const CONNECTED: u8 = 1;

fn address(entrance: &Entrance) -> String {
    format!("\0{}", entrance.name)
}

/// An abstract socket has no permissions, so each end checks who is at the other.
fn require_own_user(stream: &UnixStream) -> io::Result<()> {
    let is_own = stream.peer_cred()?.uid() == nix::unistd::geteuid().as_raw();
    if is_own { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

/// Serves the entrance for as long as the broker lives.
pub fn open(entrance: &Entrance, relay: Arc<Relay>) -> io::Result<()> {
    let listener = UnixListener::bind(address(entrance))?;
    let port = entrance.port;
    tokio::spawn(async move {
        loop {
            match listener.accept().await {
                Ok((engine, _)) => drop(tokio::spawn(let_in(engine, relay.clone(), port))),
                // The process has run out of descriptors.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
    });
    Ok(())
}

async fn let_in(mut engine: UnixStream, relay: Arc<Relay>, port: u16) -> io::Result<()> {
    require_own_user(&engine)?;
    let sockets = relay.namespaces.inside(loopback::sockets)?;
    let mut server = loopback::connect(sockets, port).await?;
    engine.write_u8(CONNECTED).await?;
    copy_bidirectional(&mut engine, &mut server).await.map(drop)
}

/// Connects to the server behind the entrance. Returns nothing if no broker has opened that, as when the command runs
/// in this machine's own network.
pub async fn enter(entrance: &Entrance) -> io::Result<Option<UnixStream>> {
    let mut broker = match UnixStream::connect(address(entrance)).await {
        Err(error) if error.kind() == io::ErrorKind::ConnectionRefused => return Ok(None),
        connected => connected?,
    };
    require_own_user(&broker)?;
    broker.read_u8().await.map_err(|_| io::Error::from(io::ErrorKind::ConnectionRefused))?;
    Ok(Some(broker))
}
