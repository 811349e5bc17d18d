//! The ways in which a request is turned down.

use serde::Serialize;

use crate::codes;
use crate::outbound::sessions::SessionError;
use crate::outbound::workspace::WorkspaceError;
use crate::records::ids::HostId;
use crate::records::ticket::Status;
use crate::store::error::StoreError;
use crate::why::Why;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The caller may not do this. A tool throws it.
    #[error("superagent/{0}: {1}")]
    Forbidden(Forbidden, String),
    /// The state of things does not allow it. A tool returns it, with `ok: false`.
    #[error("{}", .0.message)]
    Refused(Refusal),
    /// The request itself is wrong. The text says how to put it right.
    #[error("{0}")]
    Invalid(String),
    /// Another host has the lease of our id.
    #[error("hostId {id} is in use by {home}; give each host its own")]
    HostIdTaken { id: HostId, home: String },
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The Harness or the file system failed. Nothing was changed.
    #[error("{0}")]
    Unavailable(String),
}

codes! { "kebab-case",
    pub enum Forbidden { RouterOnly, WorkerOnly, WrongTicket, ForeignReference, ReviewerOnly }
}

codes! { "kebab-case",
    pub enum Reason {
        UnknownTicket, ClosedTicket, UnreadMessage, MissingEvidence, ReplacedWorker, AlreadyBlocked,
        NoWorker, AlreadyDone, ProcedureIncomplete, OperatorNeeded, NotFailed, ReadOnly,
        UncommittedWork, BeingChecked, ReviewOver, NotHeldByReview, NoResult, AlreadyLanded, BeingLanded, OtherCommit,
        RunOpen,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Refusal {
    pub reason: Reason,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket_status: Option<Status>,
    /// Which step of the lost-worker procedure is missing: `a`, `b` or `wait`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<&'static str>,
}

impl Refusal {
    pub fn new(reason: Reason, message: impl Into<Why>) -> Self {
        Self { reason, message: message.into().english(), ticket_status: None, step: None }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<SessionError> for Error {
    fn from(error: SessionError) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl From<WorkspaceError> for Error {
    fn from(error: WorkspaceError) -> Self {
        Self::Unavailable(error.to_string())
    }
}
