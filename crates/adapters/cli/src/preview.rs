//! `concierge ticket preview`, and a preview in the other commands.

use anyhow::{Context, bail, ensure};
use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::tools::{Control, ControlAction};
use concierge_ports::inbound::views::evidence::PreviewView;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::preview::PreviewState;
use tokio::time::sleep;

use super::Installation;
use super::follow::POLL_INTERVAL;
use super::output::{Output, section, without_controls};

const NO_ENGINE: &str = "the Harness is not running, and a preview needs it";

/// Waits until the preview runs, and prints its link.
pub async fn start(Installation { core, place }: &Installation, id: TicketId, output: Output) -> anyhow::Result<()> {
    ensure!(place.is_engine_running(), NO_ENGINE);
    let control = Control::new(ControlAction::Preview, Some(id.clone()));
    // The preview belongs to the result's newest revision, which another Ticket may have.
    let id = core.control(&Caller::Operator, control).await?.ticket.map_or(id, |ticket| ticket.id);
    loop {
        let preview = core.ticket_view(&id).await?.preview.with_context(|| format!("{id} has no preview"))?;
        match preview.state {
            PreviewState::Starting => ensure!(place.is_engine_running(), NO_ENGINE),
            PreviewState::Running => return output.print_bare(&preview, preview.url.as_deref().unwrap_or_default()),
            PreviewState::Failed | PreviewState::Stopped => {
                let why = without_controls(preview.why.as_deref().unwrap_or_default());
                bail!("the preview of {id} has {}. {why}", preview.state)
            }
        }
        sleep(POLL_INTERVAL).await;
    }
}

/// The log of a failure is left to `failure`.
pub fn describe(PreviewView { state, url, why }: &PreviewView) -> String {
    match (state, url, why) {
        (_, Some(url), _) => url.clone(),
        (PreviewState::Stopped, _, Some(why)) => format!("{state}: {why}"),
        _ => state.to_string(),
    }
}

pub fn failure(preview: &PreviewView) -> Option<String> {
    let log = preview.why.as_ref().filter(|_| preview.state == PreviewState::Failed)?;
    section("Preview".into(), log.lines().map(Into::into))
}

/// The line about a running preview that goes under a table.
pub fn note(id: &TicketId, preview: &PreviewView) -> Option<String> {
    preview.url.as_ref().map(|url| format!("The preview of {id} runs at {url}"))
}
