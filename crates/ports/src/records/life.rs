//! Where a Ticket is on its way from a request to its end. Only the domain's state machine changes this.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::records::checkout::{Claim, RedBase, Stage};
use crate::records::incident::{Service, Wait};
use crate::records::review::Submission;
use crate::records::time::Timestamp;
use crate::why::Why;
use crate::{codes, why};

codes! { "snake_case",
    pub enum Status { Queued, Running, Done, Failed, Cancelled }
}

impl Status {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }

    /// The status as a word in a sentence.
    pub fn why(self) -> Why {
        match self {
            Self::Queued => why::status_queued(),
            Self::Running => why::status_running(),
            Self::Done => why::status_done(),
            Self::Failed => why::status_failed(),
            Self::Cancelled => why::status_cancelled(),
        }
    }
}

codes! { "snake_case",
    /// The names under which a Ticket that may not take a slot is listed: those of its blockers, and that of a step which
    /// needs no slot. [`Life`] has the details.
    pub enum Hold {
        Answer, Dependency, Budget, Provider, Paused, Stale, Publish, Project, Check, RedBase, Review, NotBefore, CiChange,
        Isolation, HourlyLimit, Disk,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Life {
    /// It takes a slot for this step once nothing blocks it.
    Queued(Step, Blockers),
    /// It has a slot. A Ticket that is blocked gives its slot up, so this has no blockers.
    Running(Step),
    /// Its worker has reported `done`, and this step needs no slot. The step goes on while nothing blocks it.
    Finishing(FinalStep, Blockers),
    Closed {
        at: Timestamp,
        ending: Ending,
    },
}

/// A step that needs a slot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Clone,
    Setup,
    Work,
    Check(Claim),
    Review(Box<Submission>),
}

/// A step that needs no slot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FinalStep {
    /// The check had to wait for others, or is repeated after this failure of the base.
    Check(Claim, Option<Box<RedBase>>),
    /// The check has passed, and runs again on parts of the change. The submission is for any reviewer.
    Prove(Claim, Box<Submission>),
    /// The engine makes the commit that reverts a landed result.
    Revert,
    /// The check fails on the base as well, so the claim waits for the base to change.
    RedBase(Claim, Box<RedBase>),
    /// No reviewer has approved the work, so the operator decides.
    ReviewDecision(Box<Submission>),
    /// With the remote's words, while it refuses for a reason that only the operator can mend.
    Push(Claim, Option<Why>),
    /// The commits change CI definitions, so the operator decides whether they are pushed.
    CiDecision(Claim),
    /// With the forge's words, while it refuses.
    OpenPullRequest(Claim, Option<Why>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Done,
    Failed(Why),
    Cancelled(Option<Why>),
}

/// A reason to wait that can arise in any step. Each is lifted only by its own cause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blocker {
    /// The worker has asked a question. With a time, it goes on then even if nobody has answered.
    Answer(Option<Timestamp>),
    NotBefore(Timestamp),
    /// A model's provider, a remote or a project's config is not available.
    Service(Box<Wait>),
    Dependency,
    Budget,
    Paused,
    /// Nobody had seen it for too long when the engine started again.
    Stale,
    /// It is from outside, and the operator has not accepted this machine's incomplete sandbox.
    Isolation,
    /// Its Source has started all the Tickets that it may in an hour.
    HourlyLimit,
    /// There is no room for its clone.
    Disk,
}

impl Blocker {
    pub fn hold(&self) -> Hold {
        match self {
            Self::Answer(_) => Hold::Answer,
            Self::NotBefore(_) => Hold::NotBefore,
            Self::Service(wait) => wait.service.hold(),
            Self::Dependency => Hold::Dependency,
            Self::Budget => Hold::Budget,
            Self::Paused => Hold::Paused,
            Self::Stale => Hold::Stale,
            Self::Isolation => Hold::Isolation,
            Self::HourlyLimit => Hold::HourlyLimit,
            Self::Disk => Hold::Disk,
        }
    }

    /// When it ends by itself.
    pub fn ends_at(&self) -> Option<Timestamp> {
        match self {
            Self::Answer(until) => *until,
            Self::NotBefore(time) => Some(*time),
            _ => None,
        }
    }
}

impl Service {
    /// The hold of a Ticket that waits for it.
    pub fn hold(&self) -> Hold {
        match self {
            Self::Model(_) => Hold::Provider,
            Self::Remote(_) | Self::Project(_) => Hold::Project,
        }
    }
}

/// At most one blocker of each kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blockers(Vec<Blocker>);

impl Blockers {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Replaces any blocker of the same kind.
    pub fn with(mut self, blocker: Blocker) -> Self {
        self.0.retain(|known| std::mem::discriminant(known) != std::mem::discriminant(&blocker));
        self.0.push(blocker);
        self.0.sort_by_key(Blocker::hold);
        self
    }

    pub fn without(mut self, hold: Hold) -> Self {
        self.0.retain(|blocker| blocker.hold() != hold);
        self
    }
}

impl FromIterator<Blocker> for Blockers {
    fn from_iter<I: IntoIterator<Item = Blocker>>(blockers: I) -> Self {
        blockers.into_iter().fold(Self::default(), Self::with)
    }
}

impl Step {
    fn stage(&self) -> Option<Stage> {
        match self {
            Self::Clone => Some(Stage::Clone),
            Self::Setup => Some(Stage::Setup),
            Self::Work => None,
            Self::Check(_) => Some(Stage::Check),
            Self::Review(_) => Some(Stage::Review),
        }
    }
}

impl FinalStep {
    fn stage(&self) -> Stage {
        match self {
            Self::Check(..) | Self::RedBase(..) => Stage::Check,
            Self::Prove(..) => Stage::Prove,
            Self::Revert => Stage::Revert,
            Self::ReviewDecision(_) => Stage::Review,
            Self::Push(..) | Self::CiDecision(_) => Stage::Push,
            Self::OpenPullRequest(..) => Stage::PullRequest,
        }
    }

    /// The hold that names what the step waits for, if it does nothing but wait.
    pub fn awaited(&self) -> Option<Hold> {
        match self {
            Self::RedBase(..) => Some(Hold::RedBase),
            Self::ReviewDecision(_) => Some(Hold::Review),
            Self::CiDecision(_) => Some(Hold::CiChange),
            Self::Check(..) | Self::Prove(..) | Self::Revert | Self::Push(..) | Self::OpenPullRequest(..) => None,
        }
    }

    /// The holds under which the step is listed, and which keep the Ticket from being given a slot.
    fn holds(&self) -> impl Iterator<Item = Hold> {
        let place = match self {
            Self::Check(..) | Self::Prove(..) | Self::Revert => Some(Hold::Check),
            Self::Push(..) | Self::CiDecision(_) | Self::OpenPullRequest(..) => Some(Hold::Publish),
            Self::RedBase(..) | Self::ReviewDecision(_) => None,
        };
        place.into_iter().chain(self.awaited())
    }
}

/// The life of a Ticket that was just filed.
impl Default for Life {
    fn default() -> Self {
        Self::Queued(Step::Work, Blockers::default())
    }
}

impl Life {
    pub fn status(&self) -> Status {
        match self {
            Self::Queued(..) | Self::Finishing(..) => Status::Queued,
            Self::Running(_) => Status::Running,
            Self::Closed { ending: Ending::Done, .. } => Status::Done,
            Self::Closed { ending: Ending::Failed(_), .. } => Status::Failed,
            Self::Closed { ending: Ending::Cancelled(_), .. } => Status::Cancelled,
        }
    }

    pub fn blockers(&self) -> &[Blocker] {
        match self {
            Self::Queued(_, blockers) | Self::Finishing(_, blockers) => &blockers.0,
            Self::Running(_) | Self::Closed { .. } => &[],
        }
    }

    fn slot_step(&self) -> Option<&Step> {
        match self {
            Self::Queued(step, _) | Self::Running(step) => Some(step),
            Self::Finishing(..) | Self::Closed { .. } => None,
        }
    }

    pub fn final_step(&self) -> Option<&FinalStep> {
        match self {
            Self::Finishing(step, _) => Some(step),
            Self::Queued(..) | Self::Running(_) | Self::Closed { .. } => None,
        }
    }

    pub fn holds(&self) -> BTreeSet<Hold> {
        let of_step = self.final_step().into_iter().flat_map(FinalStep::holds);
        self.blockers().iter().map(Blocker::hold).chain(of_step).collect()
    }

    /// When its first timer ends.
    pub fn wake_at(&self) -> Option<Timestamp> {
        self.blockers().iter().filter_map(Blocker::ends_at).min()
    }

    pub fn wait(&self) -> Option<&Wait> {
        self.blockers().iter().find_map(|blocker| match blocker {
            Blocker::Service(wait) => Some(&**wait),
            _ => None,
        })
    }

    /// The slow step that is under way or comes next. Unset if that is the worker's own work.
    pub fn stage(&self) -> Option<Stage> {
        self.slot_step().and_then(Step::stage).or(self.final_step().map(FinalStep::stage))
    }

    /// The slow step that is under way.
    pub fn active_stage(&self) -> Option<Stage> {
        match self {
            Self::Running(step) => step.stage(),
            Self::Finishing(step, blockers) if blockers.is_empty() && step.awaited().is_none() => Some(step.stage()),
            Self::Queued(..) | Self::Finishing(..) | Self::Closed { .. } => None,
        }
    }

    /// Whether its worker may call the model.
    pub fn is_working(&self) -> bool {
        matches!(self, Self::Running(Step::Work))
    }

    /// Whether its reviewer may call the model.
    pub fn is_reviewing(&self) -> bool {
        matches!(self, Self::Running(Step::Review(_)))
    }

    /// The `done` on a project that does not count yet.
    pub fn claim(&self) -> Option<&Claim> {
        use FinalStep::{Check, CiDecision, OpenPullRequest, Prove, Push, RedBase};
        match (self.slot_step(), self.final_step()) {
            (Some(Step::Check(claim)), _) => Some(claim),
            (_, Some(Check(claim, _) | RedBase(claim, _) | Push(claim, _))) => Some(claim),
            (_, Some(Prove(claim, _) | CiDecision(claim) | OpenPullRequest(claim, _))) => Some(claim),
            _ => self.submission()?.claim.as_ref(),
        }
    }

    /// The work that waits for a reviewer's verdict, or for the operator's in its place.
    pub fn submission(&self) -> Option<&Submission> {
        match (self.slot_step(), self.final_step()) {
            (Some(Step::Review(submission)), _) | (_, Some(FinalStep::ReviewDecision(submission))) => Some(submission),
            _ => None,
        }
    }

    /// The failure of the base for which the claim waits or has waited.
    pub fn red_base(&self) -> Option<&RedBase> {
        match self.final_step()? {
            FinalStep::Check(_, Some(red_base)) | FinalStep::RedBase(_, red_base) => Some(red_base),
            _ => None,
        }
    }

    /// What the remote or the forge refuses the work with.
    pub fn refusal(&self) -> Option<&Why> {
        match self.final_step()? {
            FinalStep::Push(_, refusal) | FinalStep::OpenPullRequest(_, refusal) => refusal.as_ref(),
            _ => None,
        }
    }

    pub fn ended_at(&self) -> Option<Timestamp> {
        match self {
            Self::Closed { at, .. } => Some(*at),
            _ => None,
        }
    }

    /// Why it failed or was cancelled, if that was said.
    pub fn failure(&self) -> Option<&Why> {
        match self {
            Self::Closed { ending: Ending::Failed(why) | Ending::Cancelled(Some(why)), .. } => {
                Some(why).filter(|why| !why.is_empty())
            }
            _ => None,
        }
    }
}
