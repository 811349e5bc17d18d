//! What can happen to a Ticket.

use concierge_ports::outbound::sessions::StopManner;
use concierge_ports::records::checkout::{Claim, RedBase};
use concierge_ports::records::ids::{BlobId, CommitId};
use concierge_ports::records::life::{Blocker, Ending};
use concierge_ports::records::review::Submission;
use concierge_ports::records::ticket::Hold;
use concierge_ports::why::Why;

use crate::ticket::brief::Background;

#[derive(strum::IntoStaticStr, strum::VariantNames)]
pub enum Event<'a> {
    /// A new Ticket is given a project, so it needs a clone first.
    ProjectAssigned,
    /// A new Ticket may not have a clone after all, as for a stranger's pull request.
    ProjectDropped,
    /// A new Ticket is to revert a landed result, which takes no worker.
    RevertAsked,
    /// The engine has made the reverting commit.
    RevertMade(Claim),
    /// A round begins in a slot that was free.
    SlotTaken(&'a Background),
    /// Another round begins in the same slot, as after an interrupted turn.
    Restarted(&'a Background),
    /// It gives up its slot, and queues for the same step.
    Requeued(StopManner),
    Blocked(Blocker),
    Unblocked(Hold),

    Cloned,
    /// The clone has to be made again, from other commits.
    CloneAgain,
    SetUp(&'a Background),

    /// Its worker has proposed a plan, or has left the proposed one as it is.
    PlanProposed,
    /// The plan is approved, or the approved one stays as it is.
    StepsAwaited,
    /// All steps are in, and their branch is to become the goal's own work.
    StepsGathered,
    /// Its worker has reported `done` on a project.
    Claimed(Claim),
    /// Its check has to wait for others, so it gives up its slot.
    CheckQueued,
    /// The check fails on the base too.
    BaseFailed(RedBase),
    /// The base or the project's commands have changed, or the operator wants the base checked again.
    Recheck {
        force: bool,
    },
    /// A newer base was merged into the claim, which made this commit.
    BaseMerged(CommitId),
    /// The claim's commits were made again with signatures, and this is the last of them.
    Signed(CommitId),

    /// The check has passed, and has to run on parts of the change.
    ProofDue(Submission),
    /// The work is finished and has passed any check, and a second opinion is wanted.
    Submitted(Submission),
    /// The reviewer's material is too long for a brief, and was stored under this id.
    DossierStored(BlobId),
    /// The reviewer gave no verdict, and another takes over.
    ReviewerFailed,
    /// The reviewers have not approved the work, and the operator is asked.
    Unapproved,
    /// The operator wants a fresh reviewer.
    ReviewAgain,

    /// The work has passed, and its branch goes to the remote.
    Publish,
    CiChangeFound,
    CiChangeAccepted,
    /// The remote or the forge refuses the work with these words.
    Refused(Why),
    /// The branch is on the remote, and a pull request follows.
    Pushed,
    /// Its pull request has ended, so its commits go to another branch.
    BranchChanged,

    /// Somebody has written to the worker. More work follows, so a check or a review of the old work is of no use.
    Message,
    /// The `done` does not count, and the worker has the Ticket again.
    SentBack,
    /// Its host is lost, and with it the directory.
    HostLost {
        has_project: bool,
    },
    Ended(Ending, StopManner),
}

impl Event<'_> {
    /// How the Session is stopped, if the event takes the Ticket out of its slot.
    pub(super) fn stop_manner(&self) -> StopManner {
        match self {
            Self::Requeued(manner) | Self::Ended(_, manner) => *manner,
            // The Session may be in the middle of the tool call that led to the event.
            Self::Blocked(Blocker::Answer(_))
            | Self::CheckQueued
            | Self::ProofDue(_)
            | Self::PlanProposed
            | Self::StepsAwaited
            | Self::Submitted(_)
            | Self::ReviewerFailed
            | Self::Unapproved
            | Self::Message => StopManner::AfterReport,
            _ => StopManner::AtOnce,
        }
    }

    /// Whether the step begins anew, even if the Ticket is in the same step as before.
    pub(super) fn restarts_step(&self) -> bool {
        matches!(
            self,
            Self::Restarted(_) | Self::CloneAgain | Self::BaseMerged(_) | Self::Signed(_) | Self::BranchChanged
        )
    }

    /// What a brief needs, for the events that may lead to one.
    pub(super) fn background(&self) -> Option<&Background> {
        match self {
            Self::SlotTaken(background) | Self::Restarted(background) | Self::SetUp(background) => Some(background),
            _ => None,
        }
    }
}
