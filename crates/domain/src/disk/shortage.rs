//! When a disk counts as low or full, and what follows.

use concierge_ports::outbound::workspace::{DiskSpace, WorkspaceError};
use concierge_ports::records::ids::HostId;
use concierge_ports::records::life::Blocker;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::ticket::holds;

const MEGABYTE: u64 = 1_000_000;
/// The free space that new clones need. On a small disk, a tenth of its size is enough.
const ENOUGH: u64 = 1000 * MEGABYTE;
/// The code of the alert that a disk is low or full.
pub const DISK: &str = "disk";

#[derive(Clone, Copy)]
pub enum Shortage {
    Low { free: u64, needed: u64 },
    Full,
}

pub fn alert_id(host: &HostId) -> String {
    format!("{DISK}:{host}")
}

impl Shortage {
    /// A disk that cannot be measured holds nothing up.
    pub fn of(space: Result<DiskSpace, WorkspaceError>) -> Option<Self> {
        match space {
            Ok(DiskSpace { free, total }) => {
                let needed = ENOUGH.min(total / 10);
                (free < needed).then_some(if free < MEGABYTE { Self::Full } else { Self::Low { free, needed } })
            }
            Err(WorkspaceError::Full(_)) => Some(Self::Full),
            Err(WorkspaceError::Failed(_)) => None,
        }
    }

    pub fn describe(self, host: &HostId) -> Why {
        match self {
            Self::Low { free, needed } => why::disk_is_low(host, free / MEGABYTE, needed.div_ceil(MEGABYTE)),
            Self::Full => why::disk_is_full(host),
        }
    }

    pub fn raise(self, draft: &mut Draft) {
        let host = &draft.settings.host;
        draft.raise(alert_id(host), DISK, self.describe(host));
    }

    pub fn hold(self, draft: &mut Draft, ticket: &mut Ticket) {
        holds::put(draft, ticket, Blocker::Disk);
        self.raise(draft);
    }
}
