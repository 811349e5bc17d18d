//! The ways in which a request is turned down.

use serde::Serialize;

use crate::codes;
use crate::outbound::repositories::RepositoryError;
use crate::outbound::sessions::SessionError;
use crate::outbound::workspace::WorkspaceError;
use crate::records::ids::HostId;
use crate::records::ticket::Status;
use crate::store::error::StoreError;
use crate::why::{self, InEnglish, Locale, Why};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The caller may not do this. A tool throws it.
    #[error("{}", self.why().english())]
    Forbidden(Forbidden, Why),
    /// The state of things does not allow it. A tool returns it, with `ok: false`.
    #[error("{}", .0.message.english())]
    Refused(Refusal),
    /// The request itself is wrong. The text says how to put it right.
    #[error("{}", .0.english())]
    Invalid(Why),
    /// Another host has the lease of our id.
    #[error("{}", self.why().english())]
    HostIdTaken { id: HostId, home: String },
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The Harness or the file system failed. Nothing was changed.
    #[error("{}", .0.english())]
    Unavailable(Why),
}

impl Error {
    pub fn why(&self) -> Why {
        match self {
            Self::Forbidden(code, why) => why::labelled(format!("superagent/{code}"), why),
            Self::Refused(refusal) => refusal.message.clone(),
            Self::Invalid(why) | Self::Unavailable(why) => why.clone(),
            Self::HostIdTaken { id, home } => why::host_id_in_use(id, home),
            Self::Store(error) => error.why(),
        }
    }

    /// The same error with its reason fixed in that language, for a model that reads the error's text.
    pub fn worded(self, locale: Locale) -> Self {
        let fixed = |why: Why| Why::Quote(why.words(locale));
        match self {
            Self::Forbidden(code, why) => Self::Forbidden(code, fixed(why)),
            Self::Refused(refusal) => Self::Refused(Refusal { message: fixed(refusal.message), ..refusal }),
            Self::Invalid(why) => Self::Invalid(fixed(why)),
            Self::Unavailable(why) => Self::Unavailable(fixed(why)),
            Self::HostIdTaken { .. } | Self::Store(_) => self,
        }
    }
}

codes! { "kebab-case",
    pub enum Forbidden { RouterOnly, WorkerOnly, WrongTicket, ForeignReference, ReviewerOnly }
}

codes! { "kebab-case",
    pub enum Reason {
        UnknownTicket, ClosedTicket, UnreadMessage, MissingEvidence, ReplacedWorker, AlreadyBlocked,
        NoWorker, AlreadyDone, ProcedureIncomplete, OperatorNeeded, NotFailed, ReadOnly,
        UncommittedWork, BeingChecked, ReviewOver, NotHeldByReview, NoResult, AlreadyLanded, BeingLanded, OtherCommit,
        RunOpen, BeingRevised,
        NotLanded,
        TooLateToUndo,
        PlanExpected,
        CannotPlan,
        NoPlanWaits,
        OtherRevision,
        PartOfGoal,
        TooManyFollowUps,
        Reverted,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Refusal {
    pub reason: Reason,
    #[serde(serialize_with = "serde_with::As::<InEnglish>::serialize")]
    pub message: Why,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket_status: Option<Status>,
    /// Which step of the lost-worker procedure is missing: `a`, `b` or `wait`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<&'static str>,
}

impl Refusal {
    pub fn new(reason: Reason, message: Why) -> Self {
        Self { reason, message, ticket_status: None, step: None }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<SessionError> for Error {
    fn from(error: SessionError) -> Self {
        Self::Unavailable(error.why())
    }
}

impl From<WorkspaceError> for Error {
    fn from(error: WorkspaceError) -> Self {
        Self::Unavailable(error.why())
    }
}

/// For a use case that reads or writes our own records in the middle of a step on a repository.
impl From<Error> for RepositoryError {
    fn from(error: Error) -> Self {
        Self::Store(error.why())
    }
}
