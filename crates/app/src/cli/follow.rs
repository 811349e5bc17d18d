//! Staying with a Ticket: `ticket wait`, `ticket add --wait` and `ticket logs`.

use std::process::ExitCode;
use std::time::Duration;

use concierge_domain::Concierge;
use concierge_ports::records::content::LogEntry;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Status;
use concierge_ports::why::Why;
use tokio::time::sleep;

use super::output::{Output, listed, time};

const LOOK_AGAIN: Duration = Duration::from_millis(250);
/// Status 2 is for arguments that do not parse.
const NEEDS_OPERATOR: u8 = 3;

/// Waits until the Ticket, or the one as which it is reopened, has ended or needs the operator. Returns that one.
pub async fn wait(core: &Concierge, mut id: TicketId) -> anyhow::Result<(TicketId, ExitCode)> {
    loop {
        let ticket = core.look_at(&id).await?;
        match (ticket.reopened_as, ticket.status) {
            (Some(successor), _) => id = successor,
            (None, Status::Done) => return Ok((id, ExitCode::SUCCESS)),
            (None, Status::Failed | Status::Cancelled) => return Ok((id, ExitCode::FAILURE)),
            (None, _) if ticket.needs.is_some() => return Ok((id, NEEDS_OPERATOR.into())),
            (None, _) => sleep(LOOK_AGAIN).await,
        }
    }
}

fn line(entry: &LogEntry) -> String {
    format!("{}  {:<20}  {}", time(entry.at), entry.kind, listed(entry.detail.iter().map(Why::english)))
        .trim_end()
        .into()
}

pub async fn logs(core: &Concierge, id: &TicketId, follows: bool, output: Output) -> anyhow::Result<()> {
    let mut printed = 0;
    loop {
        // In this order, the log of a Ticket that has ended has its ending.
        let is_open = core.look_at(id).await?.status.is_open();
        for entry in core.log_of(id).await?.iter().skip(printed) {
            printed += 1;
            if !output.print_line(entry, line)? {
                return Ok(());
            }
        }
        if !(follows && is_open) {
            return Ok(());
        }
        sleep(LOOK_AGAIN).await;
    }
}
