//! Keeping each Thread's status message true. It follows from the Ticket as it is now, so nothing queues up.

use std::collections::BTreeSet;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::conversation::STATUS_PREFIX;
use concierge_ports::records::channel::{Outbound, SendFailure};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::source::Source;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why;

use crate::change::reply;
use crate::concierge::Concierge;
use crate::concierge::agenda::{Agenda, Job, Work};
use crate::sources::status::{self, StatusMessage, StatusMessages};

fn key(source: &Source) -> String {
    format!("statuses:{}", source.id)
}

impl Concierge {
    async fn status_messages(&self, source: &Source) -> Result<StatusMessages, Error> {
        let stored = self.store().remembered(&key(source)).await?;
        Ok(stored.and_then(|messages| serde_json::from_str(&messages).ok()).unwrap_or_default())
    }

    /// Plans at most one job for each Source, for the Ticket whose status has waited longest.
    pub(crate) async fn due_statuses(&self) -> Result<Agenda, Error> {
        let (mut agenda, now) = (Agenda::default(), self.ports.clock.now());
        for source in self.store().sources().await? {
            if !source.enabled || !self.kind(&source.kind).is_ok_and(|kind| kind.conversation().is_some()) {
                continue;
            }
            let (mut messages, open) =
                (self.status_messages(&source).await?, self.store().open_subscriptions(&source.prefix()).await?);
            let ids: BTreeSet<_> =
                open.into_iter().map(|each| each.ticket_id).chain(messages.keys().cloned()).collect();
            let (mut waiting, away) = (Vec::new(), self.hosts_away().await?);
            for id in ids {
                let (ticket, shown) = (self.ticket(&id).await?, messages.remove(&id).unwrap_or_default());
                if ticket.state.reply_to.as_ref().is_some_and(|to| to.source == source.id) {
                    waiting.extend(shown.due(&ticket, &away, now).map(|due| (due, shown.tried_at, ticket)));
                }
            }
            match waiting.into_iter().min_by_key(|(due, ..)| *due) {
                Some((due, ..)) if due > now => agenda.no_later_than(Some(due)),
                Some((_, tried_at, ticket)) => {
                    let (lane, attempt) = (key(&source), format!("{}/{}/{}", ticket.id, ticket.status(), tried_at.0));
                    agenda.jobs.push(Job::new(&lane, attempt, Work::Status(Box::new((source, ticket)))));
                }
                None => {}
            }
        }
        Ok(agenda)
    }

    pub(crate) async fn show_status(&self, source: &Source, listed: &Ticket) -> Result<(), Error> {
        let (ticket, away) = (self.ticket(&listed.id).await?, self.hosts_away().await?);
        let mut shown = self.status_messages(source).await?.remove(&ticket.id).unwrap_or_default();
        let now = self.ports.clock.now();
        if shown.due(&ticket, &away, now).is_none_or(|due| due > now) || !self.leads().await? {
            return Ok(());
        }
        // The entry is stored before the edit. A crash just after the edit could otherwise leave a status that is never
        // updated to the Ticket's end.
        shown.digest.clear();
        shown.editors.retain(|host| away.contains(host));
        shown.editors.insert(self.settings.host.clone());
        self.save_status_message(source, &ticket.id, Some(shown.clone())).await?;

        let words = status::words(&ticket);
        let posted = self.post_status(source, &ticket, &shown, &words).await?;
        shown.editors.remove(&self.settings.host);
        let is_settled = shown.record(&words, posted, self.ports.clock.now());
        if is_settled {
            shown.acknowledged = status::further_messages(&ticket);
        }
        let is_final = is_settled && !ticket.is_open() && shown.editors.is_empty();
        self.save_status_message(source, &ticket.id, (!is_final).then_some(shown)).await
    }

    async fn save_status_message(
        &self,
        source: &Source,
        id: &TicketId,
        shown: Option<StatusMessage>,
    ) -> Result<(), Error> {
        let mut messages = self.status_messages(source).await?;
        messages.remove(id);
        messages.extend(shown.map(|shown| (id.clone(), shown)));
        let mut draft = self.draft();
        draft.remember(key(source), serde_json::json!(messages).to_string());
        self.commit(draft).await
    }

    async fn post_status(
        &self,
        source: &Source,
        ticket: &Ticket,
        shown: &StatusMessage,
        words: &str,
    ) -> Result<Result<String, SendFailure>, Error> {
        let kind = self.kind(&source.kind).ok().and_then(|kind| Some((kind, kind.conversation()?)));
        let to = ticket.state.reply_to.as_ref().filter(|to| self.is_in_scope(source, &to.address));
        let (Some((kind, conversation)), Some(to), Ok(access)) = (kind, to, self.access(source.clone()).await) else {
            return Ok(Err(SendFailure::Rejected(why::status_has_no_source())));
        };
        match self.forbidden_place(kind, &access, &to.address).await? {
            Ok(None) => {}
            // The operator hears of it with the Ticket's question or its ending.
            Ok(Some(_)) => return Ok(Err(SendFailure::Rejected(why::place_is_barred()))),
            Err(failure) => return Ok(Err(failure)),
        }
        let request = shown.posted.is_none().then_some(&to.address);
        let further = reply::further_messages(to).get(shown.acknowledged..).unwrap_or_default();
        for address in request.into_iter().chain(further) {
            // A token that may not react can still say how things stand.
            conversation.acknowledge(&access, address).await.ok();
        }
        let message = Outbound {
            id: format!("{STATUS_PREFIX}{}", ticket.id).into(),
            ticket_id: Some(ticket.id.clone()),
            channel: source.id.clone(),
            thread: to.thread.clone(),
            address: to.address.clone(),
            text: self.for_outside(&self.screen_for(&ticket.id).await?, Some(&ticket.id), words).await?,
            created_at: ticket.created_at,
            ..Outbound::default()
        };
        Ok(conversation.show_status(&access, &message, shown.posted.as_deref()).await)
    }
}
