//! `concierge source try`: what a body would do.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::tryouts::EventPreview;
use concierge_ports::records::ids::SourceId;
use concierge_ports::records::source::Access;
use concierge_ports::records::ticket::Status;
use concierge_ports::store::change::Write;
use concierge_ports::why::Why;

use crate::concierge::Concierge;
use crate::sources::instance;

impl Concierge {
    /// Each event is judged as if it came alone. Nothing is stored, and no secret is asked for.
    pub async fn try_body(
        &self,
        id: &SourceId,
        body: &[u8],
        headers: &[(String, String)],
    ) -> Result<Vec<EventPreview>, Error> {
        let source = self.source(id).await?.ok_or_else(|| instance::unknown(id))?;
        let events = self.kind(&source.kind).and_then(|kind| kind.sample(&source, body, headers).map_err(Why::quote));
        let access = Access { secret: self.secret(&source).await.ok().flatten(), source };
        let mut previews = Vec::new();
        for mut event in events.map_err(Error::Invalid)? {
            self.clean(&access, &mut event, &mut None).await?;
            let (draft, receipt) = self.plan_intake(&access.source, &event).await?;
            let consequence = draft.finish()?.writes.into_iter().find_map(|write| match write {
                Write::InsertTicket(ticket) => Some(("opens", Some(ticket.title))),
                Write::UpdateTicket(ticket) if ticket.status() == Status::Cancelled => Some(("cancels", None)),
                Write::UpdateTicket(_) => Some(("reaches", None)),
                Write::PutDecision(_) => Some(("assessed", None)),
                _ => None,
            });
            let (outcome, title) = consequence.unwrap_or((receipt.outcome.into(), None));
            previews.push(EventPreview {
                outcome: if outcome == "stored" { "nothing" } else { outcome }.into(),
                reason: event.meta["problem"].as_str().map(Into::into).or(receipt.reason),
                tickets: if title.is_some() { Vec::new() } else { receipt.ticket_ids },
                id: self.scrubbed(&event.id).await?,
                thread: self.scrubbed(&event.thread).await?,
                sender: event.actor,
                title,
                text: event.text,
            });
        }
        Ok(previews)
    }
}
