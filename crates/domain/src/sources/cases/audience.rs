//! Keeping a message from a place in which we may not answer, and `concierge source answer-in`.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::source_kind::OpenPlace;
use concierge_ports::records::channel::{Outbound, OutboundState};
use concierge_ports::records::ids::{OutboundId, SourceId};

use crate::change::draft::Draft;
use crate::concierge::places::is_allowed;
use crate::concierge::{Concierge, retrying};
use crate::sources::{audience, delivery, instance};

impl Concierge {
    pub(super) async fn withhold_message(&self, place: &OpenPlace, listed: &Outbound) -> Result<(), Error> {
        let ticket = self.ticket_if_any(listed.ticket_id.as_ref()).await?;
        let source = self.source(&listed.channel).await?;
        // The operator has allowed the place while it was looked up, so the message stays due.
        if source.is_some_and(|source| is_allowed(&source, &place.name)) {
            return Ok(());
        }
        let keep = |draft: &mut Draft, stored: &mut Outbound| {
            if stored.revision == listed.revision {
                audience::withhold_message(draft, place, stored, ticket.as_ref());
            }
            Ok(())
        };
        self.change_outbound(&listed.id, keep).await.map(drop)
    }

    /// Lets the Source answer in that place, and returns the messages that had been kept from it and now go.
    pub async fn answer_in(&self, id: &SourceId, place: &str) -> Result<Vec<OutboundId>, Error> {
        let place = instance::place(place)?;
        retrying(|| async {
            let mut source = self.source(id).await?.ok_or_else(|| instance::unknown(id))?;
            let (mut draft, mut released) = (self.draft(), Vec::new());
            if !is_allowed(&source, &place) {
                instance::allow_place(&mut draft, &mut source, &place)?;
            }
            let dropped = self.store().outbounds(Some(OutboundState::Dropped), u32::MAX).await?;
            for mut message in dropped.into_iter().rev().filter(|it| it.channel == *id && !it.dismissed) {
                let barred = self.store().remembered(&audience::place_key(&message.id)).await?;
                if barred.is_some_and(|barred| barred.eq_ignore_ascii_case(&place)) {
                    delivery::retry(&mut draft, &mut message)?;
                    released.push(message.id);
                }
            }
            self.commit(draft).await.map(|()| released)
        })
        .await
    }
}
