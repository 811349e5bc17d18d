//! What the operator lets a worker reach beyond the sandbox's defaults.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::codes;

codes! { "snake_case",
    /// Each is a key of `grant` in the config, and a flag of `concierge ticket grant`.
    pub enum GrantKind { Read, Hosts, Ports, Sockets, Env, Tools }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct Grant {
    pub kind: GrantKind,
    /// A path, `host` or `host:port`, a local port, `NAME` or `NAME=value`, or a tool's name.
    pub what: String,
}

impl Grant {
    pub fn new(kind: GrantKind, what: impl ToString) -> Self {
        Self { kind, what: what.to_string() }
    }
}

/// Something that the sandbox has kept from a command or a tool.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct Denial {
    pub wanted: Grant,
    /// False for credentials and for what belongs to the Harness or to us. No grant is proposed for those.
    pub is_grantable: bool,
}
