//! The ports on which this machine's own programs listen. They are read through netlink, since reading `/proc/net/tcp`
//! takes milliseconds.

use std::collections::BTreeSet;
use std::io;

use netlink_packet_core::{NLM_F_DUMP, NLM_F_REQUEST, NetlinkHeader, NetlinkMessage, NetlinkPayload};
use netlink_packet_sock_diag::SockDiagMessage;
use netlink_packet_sock_diag::constants::{AF_INET, AF_INET6, IPPROTO_TCP};
use netlink_packet_sock_diag::inet::{ExtensionFlags, InetRequest, SocketId, StateFlags};
use netlink_sys::protocols::NETLINK_SOCK_DIAG;
use netlink_sys::{Socket, SocketAddr};

pub fn listening() -> BTreeSet<u16> {
    let families = [(AF_INET, SocketId::new_v4()), (AF_INET6, SocketId::new_v6())];
    // An error is ignored, since a kernel may lack IPv4 or IPv6.
    families.into_iter().flat_map(|(family, any)| of_family(family, any).unwrap_or_default()).collect()
}

fn of_family(family: u8, socket_id: SocketId) -> io::Result<Vec<u16>> {
    let protocol = IPPROTO_TCP;
    let extensions = ExtensionFlags::empty();
    let states = StateFlags::LISTEN;
    let query = SockDiagMessage::InetRequest(InetRequest { family, protocol, extensions, states, socket_id });
    let mut request = NetlinkMessage::new(NetlinkHeader::default(), query.into());
    request.header.flags = NLM_F_REQUEST | NLM_F_DUMP;
    request.finalize();
    let mut bytes = vec![0; request.buffer_len()];
    request.serialize(&mut bytes);
    let socket = Socket::new(NETLINK_SOCK_DIAG)?;
    socket.send_to(&bytes, &SocketAddr::new(0, 0), 0)?;
    let mut ports = Vec::new();
    loop {
        let (batch, _) = socket.recv_from_full()?;
        let mut rest = batch.as_slice();
        while !rest.is_empty() {
            let message = NetlinkMessage::<SockDiagMessage>::deserialize(rest).map_err(io::Error::other)?;
            let NetlinkPayload::InnerMessage(SockDiagMessage::InetResponse(found)) = message.payload else {
                return Ok(ports);
            };
            let SocketId { source_address: address, source_port: port, .. } = found.header.socket_id;
            ports.extend((address.to_canonical().is_loopback() || address.is_unspecified()).then_some(port));
            rest = rest.get(message.header.length as usize..).unwrap_or_default();
        }
    }
}
