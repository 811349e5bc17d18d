//! Which state follows from each state and event. This has no effects, and `tests.rs` lists all of it.

use concierge_ports::records::checkout::{Claim, RedBase};
use concierge_ports::records::life::Life::{Closed, Finishing, Queued, Running};
use concierge_ports::records::life::{Blockers, FinalStep, Life, Step};
use concierge_ports::records::review::Submission;
use concierge_ports::records::time::Timestamp;

use crate::ticket::machine::event::Event;

/// `None` if the event cannot happen in that state.
pub fn next(life: &Life, event: &Event, now: Timestamp) -> Option<Life> {
    let blockers: Blockers = life.blockers().iter().cloned().collect();
    let queued = |step| Queued(step, blockers.clone());
    let finishing = |step| Finishing(step, blockers.clone());
    let in_review = |submission| queued(Step::Review(Box::new(submission)));
    Some(match (life.clone(), event) {
        (closed @ Closed { .. }, Event::Unblocked(_)) => closed,
        (Closed { .. }, _) => return None,
        (_, Event::Ended(ending, _)) => Closed { at: now, ending: ending.clone() },
        // A goal that waits needs nothing from its host.
        (same @ Finishing(FinalStep::PlanDecision | FinalStep::Steps, _), Event::HostLost { .. }) => same,
        (_, Event::HostLost { has_project }) => queued(if *has_project { Step::Clone } else { Step::Work }),

        (Queued(step, _) | Running(step), Event::Blocked(blocker)) => Queued(step, blockers.with(blocker.clone())),
        (Finishing(step, _), Event::Blocked(blocker)) => Finishing(step, blockers.with(blocker.clone())),
        (Queued(step, _), Event::Unblocked(hold)) => Queued(step, blockers.without(*hold)),
        (Finishing(step, _), Event::Unblocked(hold)) => Finishing(step, blockers.without(*hold)),
        (running @ Running(_), Event::Unblocked(_) | Event::Restarted(_)) => running,
        (Queued(step, _), Event::SlotTaken(_)) if blockers.is_empty() => Running(step),
        (Queued(step, _) | Running(step), Event::Requeued(_)) => queued(step),

        (Queued(Step::Work | Step::Clone, _), Event::ProjectAssigned) => queued(Step::Clone),
        (Queued(Step::Clone, _), Event::ProjectDropped) => queued(Step::Work),
        (Queued(Step::Clone, _), Event::RevertAsked) => finishing(FinalStep::Revert),
        (Finishing(FinalStep::Revert, _), Event::RevertMade(claim)) => finishing(FinalStep::Check(claim.clone(), None)),
        (Running(Step::Clone), Event::CloneAgain) => Running(Step::Clone),
        (Running(Step::Clone), Event::Cloned) => Running(Step::Setup),
        (Running(Step::Setup), Event::SetUp(_)) => Running(Step::Work),

        (Queued(Step::Work, _) | Running(Step::Work), Event::PlanProposed) => finishing(FinalStep::PlanDecision),
        (Queued(Step::Work, _) | Running(Step::Work) | Finishing(FinalStep::PlanDecision, _), Event::StepsAwaited) => {
            finishing(FinalStep::Steps)
        }
        (Finishing(FinalStep::Steps, _), Event::StepsGathered) => queued(Step::Clone),
        // The engine makes the claim for a goal's steps. No worker is loaded, so one that is needed later gets a brief.
        (Running(Step::Setup), Event::Claimed(claim)) => finishing(FinalStep::Check(claim.clone(), None)),
        (Running(Step::Work), Event::Claimed(claim)) => Running(Step::Check(claim.clone())),
        // The report has crossed a stop, so it is checked when the Ticket has a slot again.
        (Queued(Step::Work, _), Event::Claimed(claim)) => queued(Step::Check(claim.clone())),
        (Running(Step::Check(claim)), Event::CheckQueued) => finishing(FinalStep::Check(claim, None)),
        (Running(Step::Check(claim)) | Finishing(FinalStep::Check(claim, _), _), Event::BaseFailed(red_base)) => {
            finishing(FinalStep::RedBase(claim, Box::new(red_base.clone())))
        }
        (Finishing(FinalStep::RedBase(claim, red_base), _), Event::Recheck { force }) => {
            let red_base = RedBase { force_recheck: *force, ..*red_base };
            finishing(FinalStep::Check(claim, Some(Box::new(red_base))))
        }
        (Finishing(FinalStep::Check(claim, red_base @ Some(_)), _), Event::BaseMerged(commit))
        | (Finishing(FinalStep::Check(claim, red_base), _), Event::Signed(commit)) => {
            finishing(FinalStep::Check(Claim { commit: commit.clone(), ..claim }, red_base))
        }
        (Running(Step::Check(claim)), Event::Signed(commit)) => {
            Running(Step::Check(Claim { commit: commit.clone(), ..claim }))
        }

        (Running(Step::Check(claim)) | Finishing(FinalStep::Check(claim, _), _), Event::ProofDue(submission)) => {
            finishing(FinalStep::Prove(claim, Box::new(submission.clone())))
        }
        (
            Queued(Step::Work, _)
            | Running(Step::Work | Step::Check(_))
            | Finishing(FinalStep::Check(..) | FinalStep::Prove(..), _),
            Event::Submitted(submission),
        ) => in_review(Submission { claim: life.claim().cloned(), ..submission.clone() }),
        (Running(Step::Review(submission)), Event::DossierStored(blob)) => {
            Running(Step::Review(Box::new(Submission { dossier: Some(blob.clone()), ..*submission })))
        }
        (Queued(Step::Review(submission), _) | Running(Step::Review(submission)), Event::ReviewerFailed) => {
            in_review(Submission { failures: submission.failures + 1, ..*submission })
        }
        (Queued(Step::Review(submission), _) | Running(Step::Review(submission)), Event::Unapproved) => {
            finishing(FinalStep::ReviewDecision(submission))
        }
        (Finishing(FinalStep::ReviewDecision(submission), _), Event::ReviewAgain) => {
            in_review(Submission { failures: 0, ..*submission })
        }

        (
            Running(Step::Check(_) | Step::Review(_))
            | Finishing(FinalStep::Check(..) | FinalStep::Prove(..) | FinalStep::ReviewDecision(_), _),
            Event::Publish,
        ) => finishing(FinalStep::Push(life.claim()?.clone(), None)),
        (Finishing(FinalStep::Push(claim, _), _), Event::CiChangeFound) => finishing(FinalStep::CiDecision(claim)),
        (Finishing(FinalStep::CiDecision(claim), _), Event::CiChangeAccepted)
        | (Finishing(FinalStep::Push(claim, _) | FinalStep::OpenPullRequest(claim, _), _), Event::BranchChanged) => {
            finishing(FinalStep::Push(claim, None))
        }
        (Finishing(FinalStep::Push(claim, _), _), Event::Refused(words)) => {
            finishing(FinalStep::Push(claim, Some(words.clone())))
        }
        (Finishing(FinalStep::OpenPullRequest(claim, _), _), Event::Refused(words)) => {
            finishing(FinalStep::OpenPullRequest(claim, Some(words.clone())))
        }
        (Finishing(FinalStep::Push(claim, _), _), Event::Pushed) => finishing(FinalStep::OpenPullRequest(claim, None)),

        (Running(Step::Check(_)), Event::Message | Event::SentBack) => Running(Step::Work),
        (Queued(Step::Check(_) | Step::Review(_), _) | Running(Step::Review(_)), Event::Message) => queued(Step::Work),
        // A push that is under way cannot be called back, so the worker reads the message after it.
        (same @ Finishing(FinalStep::Push(_, None) | FinalStep::OpenPullRequest(_, None), _), Event::Message) => same,
        (Finishing(..), Event::Message | Event::SentBack) => queued(Step::Work),
        (same @ (Queued(..) | Running(_)), Event::Message) => same,

        _ => return None,
    })
}
