//! Connecting to a local server, which may listen on only one of `127.0.0.1` and `::1`.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use tokio::net::{TcpSocket, TcpStream};

/// Makes a socket for each loopback address that the kernel supports. They belong to this thread's network.
pub fn sockets() -> Vec<(TcpSocket, IpAddr)> {
    let both =
        [(TcpSocket::new_v4(), IpAddr::V4(Ipv4Addr::LOCALHOST)), (TcpSocket::new_v6(), Ipv6Addr::LOCALHOST.into())];
    both.into_iter().filter_map(|(socket, address)| Some((socket.ok()?, address))).collect()
}

pub async fn connect(sockets: Vec<(TcpSocket, IpAddr)>, port: u16) -> io::Result<TcpStream> {
    for (socket, address) in sockets {
        if let Ok(server) = socket.connect(SocketAddr::new(address, port)).await {
            server.set_nodelay(true)?;
            return Ok(server);
        }
    }
    Err(io::ErrorKind::ConnectionRefused.into())
}
