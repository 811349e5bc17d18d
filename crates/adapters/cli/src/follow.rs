//! Waiting for a Ticket: `ticket wait`, and the `--wait` of other commands.

use std::process::ExitCode;
use std::time::Duration;

use concierge_ports::inbound::commands::Commands;
use concierge_ports::inbound::panel_query::PanelAction;
use concierge_ports::inbound::views::answers::TicketView;
use concierge_ports::inbound::views::state::State;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Need;
use tokio::time::sleep;

pub const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// How a command has ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Succeeded,
    NeedsOperator,
    Failed,
}

impl From<Outcome> for ExitCode {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Succeeded => Self::SUCCESS,
            Outcome::Failed => Self::FAILURE,
            // Status 2 is taken by arguments that do not parse.
            Outcome::NeedsOperator => Self::from(3),
        }
    }
}

/// Unset while the Ticket is open. A result that waits to land needs the operator, but its Ticket has succeeded.
fn outcome_of(state: State) -> Option<Outcome> {
    match state {
        State::Queued | State::Held | State::Preparing | State::Working => None,
        State::Planning | State::PlanReady | State::InSteps => None,
        State::Checking | State::Reviewing | State::Publishing => None,
        State::ReadyToLand | State::Landing | State::Landed | State::Discarded | State::Done => {
            Some(Outcome::Succeeded)
        }
        State::BeingRevised | State::Revised | State::Reverted => Some(Outcome::Succeeded),
        State::Failed | State::Cancelled => Some(Outcome::Failed),
    }
}

/// Waits until the Ticket has ended or needs the operator, and for a result in the merge queue until it has landed. A
/// reopened Ticket is followed to its successor, whose id is returned.
pub async fn wait(core: &dyn Commands, id: TicketId) -> anyhow::Result<(TicketId, Outcome)> {
    match wait_for_end(core, id).await? {
        (ticket, _) if ticket.state == State::Landing => wait_for_landing(core, ticket.id).await,
        (ticket, outcome) => Ok((ticket.id, outcome)),
    }
}

async fn wait_for_end(core: &dyn Commands, mut id: TicketId) -> anyhow::Result<(TicketView, Outcome)> {
    loop {
        let ticket = core.ticket_view(&id).await?;
        match (ticket.reopened_as.clone(), outcome_of(ticket.state)) {
            (Some(successor), _) => id = successor,
            (None, Some(outcome)) => return Ok((ticket, outcome)),
            (None, None) if needs_operator(core, &ticket).await? => return Ok((ticket, Outcome::NeedsOperator)),
            (None, None) => sleep(POLL_INTERVAL).await,
        }
    }
}

/// Whether the Ticket is open, or its result is on its way through the merge queue.
pub async fn is_under_way(core: &dyn Commands, ticket: &TicketView) -> anyhow::Result<bool> {
    Ok(outcome_of(ticket.state).is_none() || ticket.state == State::Landing && !is_stuck(core, ticket).await?)
}

/// Whether an open Ticket needs the operator, as a goal does when one of its steps does.
async fn needs_operator(core: &dyn Commands, ticket: &TicketView) -> anyhow::Result<bool> {
    let awaited = ticket.goal.as_ref().and_then(|goal| goal.step.as_ref());
    let Some(id) = awaited else { return Ok(ticket.needs.is_some()) };
    let step = core.ticket_view(id).await?;
    if ticket.needs == Some(Need::Step) {
        // A goal learns a moment later that its failed step was reopened or skipped. A landed one was lost with its host.
        return Ok(step.actions.contains(&PanelAction::Skip) || step.state == State::Landed);
    }
    // A result in another project waits to land with the goal's own.
    Ok(ticket.needs.is_some() || step.needs != Some(Need::Result) && is_stuck(core, &step).await?)
}

/// As `wait`, for a result that was to land. So one that waits outside the merge queue needs the operator.
pub async fn wait_for_landing(core: &dyn Commands, mut id: TicketId) -> anyhow::Result<(TicketId, Outcome)> {
    loop {
        let (ticket, outcome) = wait_for_end(core, id).await?;
        id = ticket.id.clone();
        let outcome = match ticket.state {
            State::Landing if !is_stuck(core, &ticket).await? => None,
            State::Landing | State::ReadyToLand | State::BeingRevised | State::Revised => Some(Outcome::NeedsOperator),
            State::Discarded => Some(Outcome::Failed),
            _ => Some(outcome),
        };
        if let Some(outcome) = outcome {
            return Ok((id, outcome));
        }
        sleep(POLL_INTERVAL).await;
    }
}

/// Whether a result in the merge queue needs the operator, or the worker that has it for the queue does.
async fn is_stuck(core: &dyn Commands, ticket: &TicketView) -> anyhow::Result<bool> {
    match ticket.landing.as_ref().and_then(|landing| landing.with_worker.as_ref()) {
        Some(worker) if ticket.needs.is_none() => Ok(core.ticket_view(worker).await?.needs.is_some()),
        _ => Ok(ticket.needs.is_some()),
    }
}
