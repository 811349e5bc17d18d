//! DNS in a sandbox. No query leaves the sandbox, since a name can carry data. Each name that the sandbox may reach
//! resolves to an address on its own loopback, where the relay listens.

use std::fs;
use std::net::{IpAddr, Ipv4Addr};
use std::path::Path;

use simple_dns::rdata::RData;
use simple_dns::{CLASS, Packet, PacketFlag, QTYPE, RCODE, ResourceRecord, TYPE};

use crate::files::view::{Access, View};

/// Replaces the sandbox's resolver files, so that its queries go to the relay.
pub fn redirect(view: &mut View) {
    let hosts = fs::read_to_string("/etc/hosts").unwrap_or_default();
    let is_loopback = |line: &&str| {
        line.split_whitespace().next().and_then(|it| it.parse::<IpAddr>().ok()).is_some_and(|it| it.is_loopback())
    };
    let own = format!("127.0.0.1 localhost {}", gethostname::gethostname().to_string_lossy());
    let hosts: Vec<_> = hosts.lines().filter(is_loopback).chain([own.as_str(), ""]).collect();
    view.set(Path::new("/etc/hosts"), Access::Replaced(hosts.join("\n")));
    view.set(Path::new("/etc/resolv.conf"), Access::Replaced("nameserver 127.0.0.1\n".into()));
}

pub fn answer(query: &[u8], address_of: impl FnOnce(&str) -> Option<Ipv4Addr>) -> Option<Vec<u8>> {
    let mut reply = Packet::parse(query).ok()?.into_reply();
    reply.additional_records.clear();
    reply.set_flags(PacketFlag::RECURSION_DESIRED | PacketFlag::RECURSION_AVAILABLE);
    let question = reply.questions.first()?.clone();
    match address_of(&question.qname.to_string().to_lowercase()) {
        Some(address) if question.qtype == QTYPE::TYPE(TYPE::A) => {
            reply.answers.push(ResourceRecord::new(question.qname, CLASS::IN, 0, RData::A(address.into())));
        }
        Some(_) => {}
        None => *reply.rcode_mut() = RCODE::NameError,
    }
    reply.build_bytes_vec().ok()
}
