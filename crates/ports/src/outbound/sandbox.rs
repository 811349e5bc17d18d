//! What a worker or a command may reach. The domain decides it, and the sandbox adapter enforces it.
//!
//! In the names of variables and tools, a `*` at the end stands for any ending.

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::codes;
use crate::records::ids::TicketId;

/// Whose sandbox is wanted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Subject {
    /// A Ticket that does not exist gets the least access that any Ticket has, unless its command runs on the base.
    pub ticket: TicketId,
    /// Set for one of the engine's own commands. It is unset for the Ticket's worker, its subagents and its reviewer.
    pub command: Option<CommandSubject>,
}

/// One of the engine's own commands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CommandSubject {
    pub project: Option<String>,
    pub directory: String,
    /// The directory's annex. See [`Workspace::annex`](crate::outbound::workspace::Workspace::annex).
    pub annex: String,
    /// Whether the directory has held nothing but the project's own base.
    pub is_on_base: bool,
    pub is_setup: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Sandbox {
    pub is_outside: bool,
    /// Whether nothing may run on a machine that cannot enforce all of this.
    pub needs_full_isolation: bool,
    /// The working directory. It and `home` are all that the sandbox may write, as far as its permission allows.
    pub directory: String,
    pub home: String,
    /// The rule with the longest matching path decides. Of two rules for the same path, the later one does.
    pub files: Vec<FileRule>,
    /// The operator's repository, from which the clone fetches.
    pub repository: Option<String>,
    /// The operator's repositories that are readable as ordinary folders. Their git settings may hold credentials.
    pub open_repositories: Vec<String>,
    /// The host's Unix sockets that the sandbox may use.
    pub sockets: Vec<String>,
    pub network: Network,
    pub variables: Variables,
    pub tools: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct FileRule {
    /// Absolute and literal, or a glob that begins with `~` or with a variable such as `$GOROOT`.
    pub path: String,
    pub access: FileAccess,
}

codes! { "snake_case",
    pub enum FileAccess {
        Read,
        /// Like `Read`, except that a matching link does not make its target readable.
        ReadUnlessLink,
        /// Readable even inside a sealed folder.
        Given,
        Hidden,
        /// Hidden, and never proposed as a grant.
        Secret,
        /// Like `Secret`, and `Read` rules inside it are ignored.
        Sealed,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Network {
    pub reach: Reach,
    /// The hosts that are open. Each is `host` or `*.domain`, with or without `:port`. A local port is
    /// `localhost:port`.
    pub hosts: Vec<String>,
    /// The endpoints that stay closed whatever is granted, each as `host:port`.
    pub closed: Vec<String>,
    /// The shell sets this from a command's call. Without it, nothing can connect into the sandbox's own network.
    pub entrance: Option<Entrance>,
}

/// A way from the engine to one port of a sandbox that has a network of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Entrance {
    /// A name that no other entrance on this machine has.
    pub name: String,
    pub port: u16,
}

codes! { "snake_case",
    /// What is open besides the listed hosts and the indexes in the user's package settings.
    #[derive(Default)]
    pub enum Reach {
        #[default]
        Listed,
        /// Public addresses and this machine's ports.
        Public,
        /// Private addresses too.
        Private,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Variables {
    /// Variables that commands get, with the credentials in any URL removed. A pattern does not pass a variable whose
    /// name suggests a secret.
    pub allowed: Vec<String>,
    /// Variables that hold our own secrets. Commands never get them.
    pub secret: Vec<String>,
    /// Variables that commands get unchanged.
    pub granted: Vec<String>,
    pub set: BTreeMap<String, String>,
}

codes! { "snake_case",
    /// The means by which a machine isolates commands. Only the first enforces everything.
    pub enum Mechanism { Namespaces, Landlock, Seatbelt, ToolChecks }
}

codes! { "snake_case",
    /// A decoy that a test command tries to reach from inside the sandbox.
    pub enum Canary { File, Variable, Port, Socket }
}

/// The outcome of running a test command against the canaries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CanaryRun {
    pub mechanism: Mechanism,
    pub hidden: Vec<Canary>,
    pub reached: Vec<Canary>,
}

#[async_trait]
pub trait Canaries: Send + Sync {
    /// An error says why no command could be run.
    async fn run(&self) -> Result<CanaryRun, String>;
}
