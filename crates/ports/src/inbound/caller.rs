//! Who makes a call, and whom a tool is for.

use crate::records::ids::SessionId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caller {
    /// A person, at the CLI or the panel.
    Operator,
    Session {
        id: SessionId,
        /// For a subagent or a fork: its parent, that one's parent, and so on.
        ancestors: Vec<SessionId>,
        /// Whether a message that the operator typed is part of the turn in which the call was made.
        operator_turn: bool,
    },
}

impl Caller {
    /// Whether a person is behind the call.
    pub fn is_attended(&self) -> bool {
        matches!(self, Self::Operator | Self::Session { operator_turn: true, .. })
    }
}

/// Whom a tool is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Routers,
    /// Workers themselves, not their subagents or forks.
    Workers,
    Everyone,
    /// Reviewers themselves.
    Reviewers,
}
