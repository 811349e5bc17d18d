//! A range of ports for each worker and each check, so that their test servers do not clash.

use std::collections::VecDeque;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use concierge_ports::outbound::shell::Environment;
use sha2::{Digest, Sha256};

/// The first port of the first range. All ranges lie below the ports that systems assign to outgoing connections.
const FIRST: u16 = 20_000;
const RANGES: u16 = 600;
const PORTS: u16 = 20;
/// How many owners keep their range. It is far more than run at once.
const MAX_OWNERS: usize = 300;

/// The first port of each owner's range, with the most recently used owner last.
static ASSIGNED: Mutex<VecDeque<(PathBuf, u16)>> = Mutex::new(VecDeque::new());

/// Returns the variables that name the owner's range.
pub fn environment(owner: &Path) -> Environment {
    let first = first_port(owner);
    [("CONCIERGE_PORT", first), ("CONCIERGE_LAST_PORT", first + PORTS - 1)]
        .map(|(name, port)| (name.into(), port.to_string()))
        .into()
}

/// An owner keeps the same range, since its own servers may be listening there by now.
pub fn first_port(owner: &Path) -> u16 {
    let mut assigned = ASSIGNED.lock().unwrap_or_else(PoisonError::into_inner);
    let own = assigned.iter().position(|(other, _)| other == owner).and_then(|at| assigned.remove(at));
    let first = own.map_or_else(|| choose(owner, &assigned), |(_, first)| first);
    if assigned.len() >= MAX_OWNERS {
        assigned.pop_front();
    }
    assigned.push_back((owner.into(), first));
    first
}

/// Forgets the owner's range, so that it gets a free one the next time.
pub fn release(owner: &Path) {
    ASSIGNED.lock().unwrap_or_else(PoisonError::into_inner).retain(|(other, _)| other != owner);
}

/// Finds a free range. The search begins at a hash of the owner, so that an owner usually has the same range after a
/// restart.
fn choose(owner: &Path, assigned: &VecDeque<(PathBuf, u16)>) -> u16 {
    let hash = Sha256::digest(owner.as_os_str().as_encoded_bytes());
    let start = u16::from_be_bytes([hash[0], hash[1]]) % RANGES;
    let is_free = |first: &u16| {
        assigned.iter().all(|(_, other)| other != first)
            && (*first..first + PORTS).all(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok())
    };
    (0..RANGES).map(|step| FIRST + (start + step) % RANGES * PORTS).find(is_free).unwrap_or(FIRST + start * PORTS)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn ranges_are_apart_and_steady_and_a_new_one_is_free() {
        let first = |owner: &str| environment(Path::new(owner))["CONCIERGE_PORT"].parse::<u16>().unwrap();
        let all: BTreeSet<_> = (0..100).map(|number| first(&format!("t-{number}")) / PORTS).collect();
        assert_eq!(all.len(), 100);

        let own = first("t-7");
        let _server = TcpListener::bind((Ipv4Addr::LOCALHOST, own + 3)).unwrap();
        assert_eq!(first("t-7"), own);
        release(Path::new("t-7"));
        assert_ne!(first("t-7"), own);
    }
}
