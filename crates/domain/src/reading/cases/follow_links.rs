//! Chain recall: from a reference to what it was derived from, hop by hop.

use std::collections::BTreeSet;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::answers::{Derivation, Hop};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::{Origin, Ticket};

use crate::concierge::Concierge;
use crate::reference::Reference;
use crate::text::{self, SUMMARY_CHARS};
use crate::ticket::reports;

/// How many references one chain lists.
const LISTED: u32 = 24;

impl Concierge {
    /// A worker's chain leaves out what it may not read.
    pub(crate) async fn chain(
        &self,
        start: &Reference,
        hops: usize,
        reader: Option<&TicketId>,
    ) -> Result<Vec<Hop>, Error> {
        let mut frontier = vec![self.pinned(start).await?];
        let mut seen: BTreeSet<_> = frontier.iter().cloned().collect();
        let mut chain = Vec::new();
        for hop in 1..=hops {
            let mut refs = Vec::new();
            for from in std::mem::take(&mut frontier) {
                for (to, kind) in self.derivations(&from).await? {
                    let hidden = match reader {
                        Some(own) => !self.may_read(own, &to).await?,
                        None => false,
                    };
                    let pinned = self.pinned(&to).await?;
                    if hidden || seen.len() > LISTED as usize || !seen.insert(pinned.clone()) {
                        continue;
                    }
                    let summary = self.summary(&pinned).await?;
                    // A sender may have put a secret into the id of a Trigger.
                    let (from, reference) =
                        (self.scrubbed(&from.to_string()).await?, self.scrubbed(&to.to_string()).await?);
                    refs.push(Derivation { from, reference, kind, summary });
                    frontier.push(pinned);
                }
            }
            if refs.is_empty() {
                break;
            }
            chain.push(Hop { hop, refs });
        }
        Ok(chain)
    }

    /// Edges belong to a numbered report, so "the latest" is looked up first.
    async fn pinned(&self, reference: &Reference) -> Result<Reference, Error> {
        let Reference::Report(id, None) = reference else { return Ok(reference.clone()) };
        let latest = self.store().ticket(id).await?.map(|ticket| ticket.state.reports);
        Ok(Reference::Report(id.clone(), latest.filter(|number| *number > 0)))
    }

    async fn derivations(&self, from: &Reference) -> Result<Vec<(Reference, String)>, Error> {
        let edges = self.store().edges_from(&from.to_string(), LISTED).await?;
        let mut found: Vec<_> = edges.into_iter().filter_map(|edge| Some((edge.to.parse().ok()?, edge.kind))).collect();
        if let Reference::Report(ticket, _) = from {
            found.push((Reference::ticket(ticket), "reports-on".into()));
        }
        if let Reference::File(ticket, _) | Reference::Diff(ticket) | Reference::Check(ticket) = from {
            found.push((Reference::ticket(ticket), "result-of".into()));
        }
        Ok(found)
    }

    async fn summary(&self, reference: &Reference) -> Result<String, Error> {
        let store = self.store();
        let (text, chars) = match reference {
            Reference::Ticket(id) => {
                // A summary has no room for a fence.
                let title = |ticket: Ticket| {
                    if ticket.origin == Origin::Source { "a request from a Source".into() } else { ticket.title }
                };
                (store.ticket(id).await?.map(title), 80)
            }
            Reference::Report(id, Some(number)) => (store.report(id, *number).await?.map(|report| report.summary), 120),
            Reference::Report(id, None) => {
                (store.ticket(id).await?.as_ref().and_then(reports::last).map(|report| report.summary), 120)
            }
            Reference::Message(id) => match store.message(id).await?.map(|message| (message.blob_id, message.text)) {
                Some((Some(blob), _)) => (store.blob_summary(&blob).await?, SUMMARY_CHARS),
                inline => (inline.and_then(|(_, text)| text), SUMMARY_CHARS),
            },
            Reference::Blob(id) => (store.blob_summary(id).await?, SUMMARY_CHARS),
            Reference::Trigger(id) => {
                let actor = store.trigger(id).await?.and_then(|trigger| trigger.actor);
                (actor.map(|actor| format!("a message from {actor:?}")), 80)
            }
            Reference::Thread(_) | Reference::File(..) | Reference::Diff(_) | Reference::Check(_) => (None, 0),
        };
        Ok(text::summarize(&text.unwrap_or_default(), chars))
    }
}
