//! How a Ticket stands, for every reader: what it is, what it waits for, its check, and what the operator can do.

use concierge_ports::inbound::commands::SLOT;
use concierge_ports::inbound::panel_query::PanelAction;
use concierge_ports::inbound::views::state::{CheckState, State};
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::life::{Blocker, Ending, FinalStep, Life};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Hold, Need, Status, Ticket};
use concierge_ports::why::{self, Why};

use crate::change::{ci_change, opinion, preview, result};
use crate::ticket::goal;

pub fn name(ticket: &Ticket) -> State {
    match (&ticket.life, ticket.life.active_stage()) {
        (_, Some(Stage::Clone | Stage::Setup | Stage::Revert)) => State::Preparing,
        (_, Some(Stage::Check | Stage::Prove)) => State::Checking,
        (_, Some(Stage::Review)) => State::Reviewing,
        (_, Some(Stage::Push | Stage::PullRequest)) => State::Publishing,
        (Life::Running(_), None) if goal::is_planning(ticket) => State::Planning,
        (Life::Running(_), None) => State::Working,
        (Life::Finishing(FinalStep::PlanDecision, blockers), None) if blockers.is_empty() => State::PlanReady,
        (Life::Finishing(FinalStep::Steps, blockers), None) if blockers.is_empty() => State::InSteps,
        (Life::Queued(_, blockers), None) if blockers.is_empty() => State::Queued,
        (Life::Queued(..) | Life::Finishing(..), None) => State::Held,
        (Life::Closed { ending: Ending::Failed(_), .. }, None) => State::Failed,
        (Life::Closed { ending: Ending::Cancelled(_), .. }, None) => State::Cancelled,
        (Life::Closed { ending: Ending::Done, .. }, None) => match result::landing_state(ticket) {
            Some(LandingState::Waiting) => State::ReadyToLand,
            Some(LandingState::BeingRevised) => State::BeingRevised,
            Some(LandingState::Revised) => State::Revised,
            Some(LandingState::Landing) => State::Landing,
            Some(LandingState::Landed) => State::Landed,
            Some(LandingState::Reverted) => State::Reverted,
            Some(LandingState::Discarded) => State::Discarded,
            None => State::Done,
        },
    }
}

/// The holds that stop the Ticket, without those that only name a step.
pub fn held_by(ticket: &Ticket) -> Vec<Hold> {
    let of_step = ticket.life.final_step().and_then(FinalStep::awaited);
    ticket.life.blockers().iter().map(Blocker::hold).chain(of_step).collect()
}

/// What the Ticket waits for: the step that is under way, a slot, or its holds.
pub fn awaits(ticket: &Ticket) -> Vec<&'static str> {
    match ticket.life.active_stage() {
        Some(stage) => vec![stage.into()],
        None if name(ticket) == State::Queued => vec![SLOT],
        None => held_by(ticket).into_iter().map(Into::into).collect(),
    }
}

/// What is wrong, for the holds that have more to say than their names.
pub fn held_because(ticket: &Ticket) -> Option<Why> {
    let of_service = ticket.life.wait().map(|wait| wait.why.clone()).filter(|why| !why.is_empty());
    let of_step = || match ticket.life.final_step()? {
        FinalStep::RedBase(_, red_base) => Some(red_base.why.clone()),
        FinalStep::ReviewDecision(_) => opinion::why_held(ticket),
        FinalStep::CiDecision(_) => ci_change::why_held(ticket),
        FinalStep::Push(_, refusal) | FinalStep::OpenPullRequest(_, refusal) => refusal.clone(),
        FinalStep::Check(..)
        | FinalStep::Prove(..)
        | FinalStep::Revert
        | FinalStep::PlanDecision
        | FinalStep::Steps => None,
    };
    of_service.or_else(of_step).or_else(|| ticket.has(Hold::Isolation).then(why::isolation_not_accepted))
}

/// The local time at which the Ticket is to start, while it waits for that.
pub fn awaited_time(ticket: &Ticket) -> Option<&str> {
    let time = ticket.state.not_before.as_ref().filter(|_| ticket.has(Hold::NotBefore));
    time.map(|time| time.shown.as_str())
}

/// The state of the Ticket's check. It is unset if the Ticket has no project.
pub fn check(ticket: &Ticket) -> Option<CheckState> {
    let checkout = ticket.state.checkout.as_ref()?;
    let stage = ticket.life.stage();
    // Once its worker goes on, the last commit that passed is no longer what the Ticket stands for.
    let passed = checkout.result.as_ref().filter(|_| checkout.is_all_collected || stage > Some(Stage::Check));
    Some(match passed {
        _ if let Some(check) = result::queue_check(ticket) => {
            if check.passed {
                CheckState::Passed
            } else {
                CheckState::Failed
            }
        }
        Some(_) if result::is_own_revert(ticket) && !result::has_landed(ticket) => CheckState::Waiting,
        Some(_) if checkout.remarks.is_no_change => CheckState::NotRun,
        Some(result) if result.checked => CheckState::Passed,
        Some(_) => CheckState::None,
        None if ticket.has(Hold::RedBase) => CheckState::Failed,
        None if stage == Some(Stage::Check) => CheckState::Waiting,
        None if checkout.checks.failed.is_some() => CheckState::Failed,
        None if ticket.is_open() => CheckState::Waiting,
        None => CheckState::NotRun,
    })
}

/// Whether the Ticket is a dismissed failure that would need the operator again if it were put back.
pub fn can_be_restored(ticket: &Ticket) -> bool {
    ticket.status() == Status::Failed && ticket.state.dismissed && ticket.state.reopened_as.is_none()
}

/// What the operator can do with the Ticket.
pub fn actions(settings: &Settings, ticket: &Ticket) -> Vec<PanelAction> {
    const RESUMABLE: [Hold; 7] =
        [Hold::Paused, Hold::Budget, Hold::Stale, Hold::RedBase, Hold::Review, Hold::NotBefore, Hold::HourlyLimit];
    let state = name(ticket);
    let holds = held_by(ticket);
    let needs = ticket.needs;
    let is_finished = matches!(state, State::Done | State::Landed | State::Revised);
    let project = ticket.state.checkout.as_ref().and_then(|checkout| settings.projects.get(&checkout.project));
    let can_preview = project.is_some_and(|project| project.preview.is_some()) && preview::commit(ticket).is_some();
    let has_any = |wanted: &[Hold]| wanted.iter().any(|hold| holds.contains(hold));
    let offered = [
        (
            PanelAction::Land,
            needs == Some(Need::Landing)
                || matches!(state, State::ReadyToLand | State::Discarded) && !result::is_undone(ticket),
        ),
        (PanelAction::Approve, has_any(&[Hold::Plan])),
        (PanelAction::EditPlan, has_any(&[Hold::Plan])),
        (PanelAction::Revise, ticket.status() == Status::Done && !(goal::is_step(ticket) && is_finished)),
        (PanelAction::Discard, matches!(state, State::ReadyToLand | State::Landing)),
        (PanelAction::Revert, state == State::Landed && !goal::is_step(ticket)),
        (PanelAction::Preview, can_preview && !preview::is_active(ticket)),
        (PanelAction::StopPreview, preview::is_active(ticket)),
        (PanelAction::Accept, has_any(&[Hold::Review, Hold::CiChange])),
        (PanelAction::Answer, ticket.is_open()),
        (PanelAction::Resume, has_any(&RESUMABLE) || needs == Some(Need::Dependency)),
        (PanelAction::Pause, ticket.is_open() && !has_any(&[Hold::Paused])),
        (PanelAction::Cancel, ticket.is_open()),
        (
            PanelAction::Reopen,
            matches!(state, State::Failed | State::Cancelled | State::Reverted) && ticket.state.reopened_as.is_none(),
        ),
        (
            PanelAction::Skip,
            ticket.state.part_of.is_some()
                && !is_finished
                && !goal::is_skipped(ticket)
                && ticket.state.reopened_as.is_none()
                && ticket.state.resolves.is_none(),
        ),
        (PanelAction::Dismiss, needs == Some(Need::Failed)),
    ];
    offered.into_iter().filter_map(|(action, applies)| applies.then_some(action)).collect()
}
