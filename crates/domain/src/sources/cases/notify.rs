//! Sending what waits for the operator's destinations, and `concierge notify test`.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::tryouts::TestedDestination;
use concierge_ports::outbound::notifier::{Bulletin, News, Recipient};
use concierge_ports::records::channel::{Outbound, OutboundState, SendFailure};
use concierge_ports::records::destination::{Destination, DestinationKind, Format, Occasion};
use concierge_ports::records::ids::{OutboundId, SourceId};
use concierge_ports::records::time::Timestamp;
use concierge_ports::why;
use serde_json::Value;

use crate::change::news::{self, NOTIFY_URL};
use crate::concierge::agenda::{Agenda, Job, Work};
use crate::concierge::{Concierge, retrying};
use crate::sources::{bulletin, delivery};
use crate::text;
use crate::text::screen::Screen;

fn last_sent(channel: &SourceId) -> String {
    format!("notified:{channel}")
}

/// The key under which a destination's [`bulletin::next_size`] is kept.
fn size_key(channel: &SourceId) -> String {
    format!("bulletin-size:{channel}")
}

impl Concierge {
    fn listed_destination(&self, channel: &SourceId) -> Option<&Destination> {
        self.settings.notify.iter().find(|destination| news::channel(destination) == *channel)
    }

    fn format_of(&self, channel: &SourceId) -> Format {
        // What waits for a destination that has been removed is dropped as one, with one alert.
        self.listed_destination(channel).map_or(Format::Bulletin(DestinationKind::Webhook), Destination::format)
    }

    async fn recipient(&self, channel: &SourceId) -> Result<Recipient, SendFailure> {
        let secrets = &self.ports.secrets;
        let Some(listed) = self.listed_destination(channel) else {
            let why =
                if channel.as_str() == NOTIFY_URL { why::notify_url_removed() } else { why::destination_removed() };
            return Err(SendFailure::Gone(why));
        };
        let secret = match &listed.secret {
            Some(place) => Some(secrets.at(place).await.map_err(SendFailure::Rejected)?),
            None => None,
        };
        let url = secrets.at(&listed.url).await.map_err(SendFailure::Rejected)?;
        Ok(Recipient { format: listed.format(), url, secret })
    }

    async fn send_bulletin(&self, channel: &SourceId, items: Vec<News>) -> Result<String, SendFailure> {
        let bulletin: Bulletin = bulletin::of(items);
        self.ports.notifier.tell(&self.recipient(channel).await?, &bulletin).await
    }

    /// When the next bulletin is due, and when the last was sent. Unset if nothing waits.
    async fn bulletin_due(&self, channel: &SourceId, now: Timestamp) -> Result<Option<(Timestamp, Timestamp)>, Error> {
        let first = self.store().sendable(channel, delivery::FAILURE_LIMIT, 1).await?.pop();
        let last = self.store().remembered(&last_sent(channel)).await?.and_then(|at| at.parse().ok());
        let last = Timestamp(last.unwrap_or(0));
        Ok(first.map(|first| (bulletin::due(self.format_of(channel), &first, last, now), last)))
    }

    pub(crate) async fn plan_bulletin(&self, agenda: &mut Agenda, channel: SourceId) -> Result<(), Error> {
        let now = self.ports.clock.now();
        match self.bulletin_due(&channel, now).await? {
            Some((due, _)) if due > now => agenda.no_later_than(Some(due)),
            Some((_, last)) => agenda.jobs.push(Job::new(&last_sent(&channel), last.0, Work::Bulletin(channel))),
            None => {}
        }
        Ok(())
    }

    pub(crate) async fn deliver_bulletin(&self, channel: &SourceId) -> Result<(), Error> {
        let now = self.ports.clock.now();
        if self.bulletin_due(channel, now).await?.is_none_or(|(due, _)| due > now) || !self.leads().await? {
            return Ok(());
        }
        let format = self.format_of(channel);
        let size = self.store().remembered(&size_key(channel)).await?.and_then(|size| size.parse().ok());
        let size = bulletin::most_items(format).min(size.unwrap_or(u32::MAX));
        let batch = bulletin::select(self.still_needed(channel, size).await?, now);
        if batch.is_empty() {
            return Ok(());
        }
        let (screen, mut items) = (self.screen().await?, Vec::new());
        for message in &batch {
            let id = message.ticket_id.as_ref();
            let ticket = self.ticket_if_any(id).await?;
            let body = ticket.as_ref().and_then(|ticket| bulletin::body(ticket, message));
            // A single item has only the title, so a secret in the rest must raise no alert.
            let body = body.filter(|_| format != Format::SingleItem);
            let body = body.unwrap_or_default().words(bulletin::locale(&self.settings, message));
            let body = self.for_outside(&screen, id, &body).await?;
            let message = self.notification_for_outside(&screen, message).await?;
            items.push(bulletin::news(&self.settings, message, ticket.as_ref(), body));
        }
        let outcome = self.send_bulletin(channel, items).await.map(drop);
        retrying(|| self.record_bulletin(channel, &batch, &outcome)).await
    }

    /// The destination's next messages. Outdated ones are withdrawn, and later ones take their place.
    async fn still_needed(&self, channel: &SourceId, most: u32) -> Result<Vec<Outbound>, Error> {
        loop {
            let waiting = self.store().sendable(channel, delivery::FAILURE_LIMIT, most).await?;
            let mut has_withdrawn = false;
            for message in &waiting {
                let ticket = self.ticket_if_any(message.ticket_id.as_ref()).await?;
                if ticket.is_some_and(|ticket| bulletin::is_outdated(&ticket, message)) {
                    self.change_outbound(&message.id, delivery::withdraw).await?;
                    has_withdrawn = true;
                }
            }
            if !has_withdrawn {
                return Ok(waiting);
            }
        }
    }

    /// The destination's waiting message that has an alert, if one has.
    async fn alerted_message(&self, channel: &SourceId) -> Result<Option<OutboundId>, Error> {
        for alert in self.store().alerts().await? {
            let Some(id) = delivery::alerted(&alert.id) else { continue };
            let message = self.store().outbound(&id).await?;
            if message.is_some_and(|it| it.channel == *channel && it.state == OutboundState::Pending) {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// The notification without secrets. Its text is a Ticket's title or an alert, and an alert's id may hold a
    /// Thread's key, which a sender chose.
    async fn notification_for_outside(&self, screen: &Screen, stored: &Outbound) -> Result<Outbound, Error> {
        let mut message = stored.clone();
        message.text = match &stored.ticket_id {
            Some(id) => self.title_for_outside(screen, id, &stored.text).await?,
            None => self.for_outside(screen, None, &stored.text).await?,
        };
        if let Some(Value::String(id)) = message.address.get_mut("id") {
            screen.blank(id);
        }
        Ok(message)
    }

    async fn record_bulletin(
        &self,
        channel: &SourceId,
        batch: &[Outbound],
        outcome: &Result<(), SendFailure>,
    ) -> Result<(), Error> {
        // A destination that keeps failing has one alert, however its messages are grouped.
        let alerted = match outcome {
            Ok(()) | Err(SendFailure::Gone(_)) => None,
            Err(_) => self.alerted_message(channel).await?,
        };
        let oldest = batch.iter().min_by_key(|message| message.created_at);
        let may_alert = alerted.as_ref().or(oldest.map(|message| &message.id));
        let mut draft = self.draft();
        for listed in batch {
            let Some(mut stored) = self.store().outbound(&listed.id).await? else { continue };
            match outcome {
                Ok(()) if stored.state != OutboundState::Sent => delivery::record(&mut draft, &mut stored, outcome),
                _ if stored.revision != listed.revision => {}
                Err(failure) if Some(&listed.id) != may_alert => {
                    delivery::record_quietly(&mut draft, &mut stored, failure)
                }
                _ => delivery::record(&mut draft, &mut stored, outcome),
            }
        }
        draft.remember(size_key(channel), bulletin::next_size(batch.len(), outcome).to_string());
        draft.remember(last_sent(channel), draft.now.0.to_string());
        self.commit(draft).await
    }

    /// Sends a test message to each destination at once. It bypasses the queue, and stores nothing.
    pub async fn test_destinations(&self) -> Result<Vec<TestedDestination>, Error> {
        let locale = self.settings.language.locale().unwrap_or_default();
        let mut tested = Vec::new();
        // Only the engine knows the URL of `notifyUrl`, and this runs in the command line's process.
        for destination in self.settings.notify.iter().filter(|each| !each.is_notify_url()).map(news::channel) {
            let news = News {
                key: format!("test-{}", self.draft().hex(16)),
                event: Occasion::Done,
                id: String::new(),
                is_alert: false,
                why: "test".into(),
                heading: why::heading_test().words(locale),
                title: why::test_notification().words(locale),
                text: String::new(),
                url: bulletin::link(&self.settings, None),
            };
            let outcome = self.send_bulletin(&destination, vec![news]).await;
            let answer = self.scrubbed(&outcome.clone().unwrap_or_else(|failure| failure.why().english())).await?;
            tested.push(TestedDestination { destination, ok: outcome.is_ok(), answer: text::summarize(&answer, 500) });
        }
        Ok(tested)
    }
}
