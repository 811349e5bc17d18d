//! Every state against every event.

use std::collections::BTreeSet;

use concierge_ports::outbound::sessions::StopManner;
use concierge_ports::records::checkout::Claim;
use concierge_ports::records::life::{Blocker, Blockers, Ending, FinalStep, Life, Step};
use concierge_ports::records::review::Submission;
use concierge_ports::records::ticket::Hold;
use concierge_ports::records::time::Timestamp;
use concierge_ports::why::Why;
use strum::VariantNames;

use super::event::Event;
use super::transition::next;
use crate::ticket::brief::Background;

/// For each event, the states that take it and where each goes. Every other state refuses it.
///
/// A state is its place (`q`ueued, `r`unning, `f`inishing or `c`losed) and its step. `*` is any step, and `=` the same one.
const TABLE: &str = "
    ProjectAssigned   q.work q.clone > q.clone
    ProjectDropped    q.clone > q.work
    RevertAsked       q.clone > f.revert
    RevertMade        f.revert > f.check
    SlotTaken         q.* > r.=
    Restarted         r.* > r.=
    Requeued          q.* r.* > q.=
    Blocked           q.* r.* > q.= | f.* > f.=
    Unblocked         q.* > q.= | r.* > r.= | f.* > f.= | c.* > c.=
    Cloned            r.clone > r.setup
    CloneAgain        r.clone > r.clone
    SetUp             r.setup > r.work
    PlanProposed      q.work r.work > f.plan
    StepsAwaited      q.work r.work f.plan > f.steps
    StepsGathered     f.steps > q.clone
    Claimed           q.work > q.check | r.work > r.check | r.setup > f.check
    CheckQueued       r.check > f.check
    BaseFailed        r.check f.check f.recheck > f.red_base
    Recheck           f.red_base > f.recheck
    BaseMerged        f.recheck > f.recheck
    Signed            r.check > r.check | f.check f.recheck > f.=
    ProofDue          r.check f.check f.recheck > f.prove
    Submitted         q.work r.work r.check f.check f.recheck f.prove > q.review
    DossierStored     r.review > r.review
    ReviewerFailed    q.review r.review > q.review
    Unapproved        q.review r.review > f.review_decision
    ReviewAgain       f.review_decision > q.review
    Publish           r.check r.review f.check f.recheck f.prove f.review_decision > f.push
    CiChangeFound     f.push f.refused_push > f.ci_decision
    CiChangeAccepted  f.ci_decision > f.push
    Refused           f.push f.refused_push > f.refused_push | f.open f.refused_open > f.refused_open
    Pushed            f.push f.refused_push > f.open
    BranchChanged     f.push f.refused_push f.open f.refused_open > f.push
    Message           r.check > r.work | f.push f.open > f.= | q.check q.review r.review f.* > q.work | q.* > q.= | r.* > r.=
    SentBack          r.check > r.work | f.* > q.work
    HostLost          f.plan f.steps > f.= | q.* r.* f.* > q.clone
    Ended             q.* r.* f.* > c.done
";

fn claim() -> Claim {
    Claim { commit: "c1".into(), summary: "Done".into(), round: 1 }
}

fn states(blockers: &Blockers) -> Vec<Life> {
    let submission = || Box::new(Submission { claim: Some(claim()), ..Submission::default() });
    let steps = [Step::Clone, Step::Setup, Step::Work, Step::Check(claim()), Step::Review(submission())];
    let final_steps = [
        FinalStep::Check(claim(), None),
        FinalStep::Check(claim(), Some(Box::default())),
        FinalStep::Prove(claim(), submission()),
        FinalStep::Revert,
        FinalStep::RedBase(claim(), Box::default()),
        FinalStep::ReviewDecision(submission()),
        FinalStep::Push(claim(), None),
        FinalStep::Push(claim(), Some(Why::quote("no"))),
        FinalStep::CiDecision(claim()),
        FinalStep::OpenPullRequest(claim(), None),
        FinalStep::OpenPullRequest(claim(), Some(Why::quote("no"))),
        FinalStep::PlanDecision,
        FinalStep::Steps,
    ];
    let endings = [Ending::Done, Ending::Failed(Why::quote("no")), Ending::Cancelled(None)];
    let mut states = Vec::from(steps.clone().map(|step| Life::Queued(step, blockers.clone())));
    states.extend(final_steps.map(|step| Life::Finishing(step, blockers.clone())));
    if blockers.is_empty() {
        states.extend(steps.map(Life::Running));
        states.extend(endings.map(|ending| Life::Closed { at: Timestamp(1), ending }));
    }
    states
}

fn name(life: &Life) -> (&'static str, &'static str) {
    let of_step = |step: &Step| match step {
        Step::Clone => "clone",
        Step::Setup => "setup",
        Step::Work => "work",
        Step::Check(_) => "check",
        Step::Review(_) => "review",
    };
    match life {
        Life::Queued(step, _) => ("q", of_step(step)),
        Life::Running(step) => ("r", of_step(step)),
        Life::Finishing(FinalStep::Check(_, None), _) => ("f", "check"),
        Life::Finishing(FinalStep::Check(_, Some(_)), _) => ("f", "recheck"),
        Life::Finishing(FinalStep::Prove(..), _) => ("f", "prove"),
        Life::Finishing(FinalStep::Revert, _) => ("f", "revert"),
        Life::Finishing(FinalStep::RedBase(..), _) => ("f", "red_base"),
        Life::Finishing(FinalStep::ReviewDecision(_), _) => ("f", "review_decision"),
        Life::Finishing(FinalStep::Push(_, None), _) => ("f", "push"),
        Life::Finishing(FinalStep::Push(_, Some(_)), _) => ("f", "refused_push"),
        Life::Finishing(FinalStep::CiDecision(_), _) => ("f", "ci_decision"),
        Life::Finishing(FinalStep::OpenPullRequest(_, None), _) => ("f", "open"),
        Life::Finishing(FinalStep::OpenPullRequest(_, Some(_)), _) => ("f", "refused_open"),
        Life::Finishing(FinalStep::PlanDecision, _) => ("f", "plan"),
        Life::Finishing(FinalStep::Steps, _) => ("f", "steps"),
        Life::Closed { .. } => ("c", life.status().into()),
    }
}

fn events(background: &Background) -> Vec<Event<'_>> {
    vec![
        Event::ProjectAssigned,
        Event::ProjectDropped,
        Event::RevertAsked,
        Event::RevertMade(claim()),
        Event::SlotTaken(background),
        Event::Restarted(background),
        Event::Requeued(StopManner::AtOnce),
        Event::Blocked(Blocker::Budget),
        Event::Unblocked(Hold::Budget),
        Event::Cloned,
        Event::CloneAgain,
        Event::SetUp(background),
        Event::PlanProposed,
        Event::StepsAwaited,
        Event::StepsGathered,
        Event::Claimed(claim()),
        Event::CheckQueued,
        Event::BaseFailed(Default::default()),
        Event::Recheck { force: false },
        Event::BaseMerged("c2".into()),
        Event::Signed("c2".into()),
        Event::ProofDue(Submission::default()),
        Event::Submitted(Submission::default()),
        Event::DossierStored("blob".into()),
        Event::ReviewerFailed,
        Event::Unapproved,
        Event::ReviewAgain,
        Event::Publish,
        Event::CiChangeFound,
        Event::CiChangeAccepted,
        Event::Refused(Why::quote("no")),
        Event::Pushed,
        Event::BranchChanged,
        Event::Message,
        Event::SentBack,
        Event::HostLost { has_project: true },
        Event::Ended(Ending::Done, StopManner::AtOnce),
    ]
}

/// Where the table sends that state. The first part of the event's line that names the state counts.
fn listed(event: &str, (place, step): (&str, &str)) -> Option<String> {
    let line = TABLE.lines().find_map(|line| line.trim().strip_prefix(&format!("{event} "))).unwrap();
    let names = [format!("{place}.{step}"), format!("{place}.*")];
    let mut parts = line.split('|').map(|part| part.split_once('>').unwrap());
    let (_, to) = parts.find(|(from, _)| from.split_whitespace().any(|each| names.iter().any(|name| name == each)))?;
    Some(to.trim().replace('=', step))
}

#[test]
fn every_state_takes_every_event_as_the_table_says() {
    let background = Background::default();
    let events = events(&background);
    assert_eq!(Vec::from_iter(events.iter().map(<&str>::from)), Event::VARIANTS);
    for blockers in [Blockers::default(), Blockers::from_iter([Blocker::Paused])] {
        for (life, event) in states(&blockers).iter().flat_map(|life| events.iter().map(move |event| (life, event))) {
            let label: &str = event.into();
            let is_barred = !blockers.is_empty() && matches!(event, Event::SlotTaken(_));
            let expected = listed(label, name(life)).filter(|_| !is_barred);
            let found = next(life, event, Timestamp(2)).map(|next| format!("{}.{}", name(&next).0, name(&next).1));
            assert_eq!(found, expected, "{label} in {life:?}");
        }
    }
}

#[test]
fn a_blocker_is_lifted_only_by_its_own_event_or_by_the_end() {
    let background = Background::default();
    for life in states(&Blockers::from_iter([Blocker::Paused])) {
        for after in events(&background).iter().filter_map(|event| next(&life, event, Timestamp(2))) {
            assert!(after.holds().contains(&Hold::Paused) || after.ended_at().is_some(), "{life:?} became {after:?}");
        }
        let resumed = next(&life, &Event::Unblocked(Hold::Paused), Timestamp(2)).unwrap();
        assert!(resumed.blockers().is_empty() && name(&resumed) == name(&life), "{resumed:?}");
    }
}

#[test]
fn a_question_and_a_time_to_start_each_have_their_own_timer() {
    let blockers = [Blocker::NotBefore(Timestamp(90)), Blocker::Answer(Some(Timestamp(40)))];
    let life = Life::Queued(Step::Work, Blockers::from_iter(blockers));
    assert_eq!(life.wake_at(), Some(Timestamp(40)));
    let answered = next(&life, &Event::Unblocked(Hold::Answer), Timestamp(2)).unwrap();
    assert_eq!((answered.wake_at(), answered.holds()), (Some(Timestamp(90)), BTreeSet::from([Hold::NotBefore])));
}
