//! Following a Ticket: `ticket wait`, `ticket logs`, and the `--wait` of `ticket add` and `ticket revert`.

use std::process::ExitCode;
use std::time::Duration;

use concierge_ports::inbound::commands::Commands;
use concierge_ports::inbound::panel_query::PanelAction;
use concierge_ports::inbound::views::answers::TicketView;
use concierge_ports::inbound::views::state::State;
use concierge_ports::records::content::LogEntry;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Need;
use concierge_ports::why::Why;
use tokio::time::sleep;

use super::output::{Output, listed, time};

pub const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// The exit status for a Ticket that needs the operator. Status 2 is taken by arguments that do not parse.
const NEEDS_OPERATOR: u8 = 3;

/// Unset while the Ticket is open. A result that waits to land needs the operator, but its Ticket has succeeded.
fn exit_code(state: State) -> Option<ExitCode> {
    match state {
        State::Queued | State::Held | State::Preparing | State::Working => None,
        State::Planning | State::PlanReady | State::InSteps => None,
        State::Checking | State::Reviewing | State::Publishing => None,
        State::ReadyToLand | State::Landing | State::Landed | State::Discarded | State::Done => Some(ExitCode::SUCCESS),
        State::BeingRevised | State::Revised | State::Reverted => Some(ExitCode::SUCCESS),
        State::Failed | State::Cancelled => Some(ExitCode::FAILURE),
    }
}

/// Waits until the Ticket has ended or needs the operator. A reopened Ticket is followed to its successor, whose id is
/// returned.
pub async fn wait(core: &dyn Commands, mut id: TicketId) -> anyhow::Result<(TicketId, ExitCode)> {
    loop {
        let ticket = core.ticket_view(&id).await?;
        match (ticket.reopened_as.clone(), exit_code(ticket.state)) {
            (Some(successor), _) => id = successor,
            (None, Some(code)) => return Ok((id, code)),
            (None, None) if needs_operator(core, &ticket).await? => return Ok((id, NEEDS_OPERATOR.into())),
            (None, None) => sleep(POLL_INTERVAL).await,
        }
    }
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

/// As `wait`, but it goes on until the Ticket's result has landed.
pub async fn wait_for_landing(core: &dyn Commands, mut id: TicketId) -> anyhow::Result<(TicketId, ExitCode)> {
    loop {
        let (ended, code) = wait(core, id).await?;
        id = ended;
        let ticket = core.ticket_view(&id).await?;
        let code = match ticket.state {
            State::Landing if !is_stuck(core, &ticket).await? => None,
            State::Landing | State::ReadyToLand | State::BeingRevised | State::Revised => Some(NEEDS_OPERATOR.into()),
            State::Discarded => Some(ExitCode::FAILURE),
            _ => Some(code),
        };
        if let Some(code) = code {
            return Ok((id, code));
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

fn line(entry: &LogEntry) -> String {
    format!("{}  {:<20}  {}", time(entry.at), entry.kind, listed(entry.detail.iter().map(Why::english)))
        .trim_end()
        .into()
}

pub async fn logs(core: &dyn Commands, id: &TicketId, follows: bool, output: Output) -> anyhow::Result<()> {
    let mut printed = 0;
    loop {
        // The state is read before the log, so the log of a Ticket that has ended includes its ending.
        let is_open = exit_code(core.ticket_view(id).await?.state).is_none();
        for entry in core.ticket_log(id).await?.iter().skip(printed) {
            printed += 1;
            if !output.print_line(entry, line)? {
                return Ok(());
            }
        }
        if !(follows && is_open) {
            return Ok(());
        }
        sleep(POLL_INTERVAL).await;
    }
}
