//! Sending outbound messages, and `concierge delivery`.

use std::collections::BTreeSet;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::source_kind::OpenPlace;
use concierge_ports::records::address::WITH_FILES;
use concierge_ports::records::channel::{Outbound, OutboundState, SendFailure};
use concierge_ports::records::ids::OutboundId;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::change::news;
use crate::concierge::agenda::{Agenda, Job, Work};
use crate::concierge::{Concierge, retrying};
use crate::sources::{delivery, shown};
use crate::text;

/// How many messages go to one destination at once.
const AT_ONCE: u32 = 4;

enum Attempt {
    Made(Result<(), SendFailure>),
    /// We may not answer there.
    Barred(OpenPlace),
}

impl Concierge {
    pub(crate) async fn due_deliveries(&self) -> Result<Agenda, Error> {
        let mut agenda = Agenda::default();
        for id in self.store().busy_channels().await? {
            if news::is_for_operator(&id) {
                self.plan_bulletin(&mut agenda, id).await?;
                continue;
            }
            // A disabled Source's messages wait until it is enabled again.
            if self.source(&id).await?.is_some_and(|source| !source.enabled) {
                continue;
            }
            let sendable = self.store().sendable(&id, delivery::FAILURE_LIMIT, AT_ONCE).await?;
            let (mut threads, now) = (BTreeSet::new(), self.ports.clock.now());
            for message in sendable {
                match delivery::due(&message, now) {
                    due if due > now => agenda.no_later_than(Some(due.min(now + self.settings.channel_tick))),
                    _ if threads.insert(message.thread.clone()) => {
                        // A lane's name is logged, and a sender may have put a secret into the Thread's key.
                        let lane = format!("post:{id}:{}", text::digest(message.thread.as_str()));
                        let attempt = format!("{}/{}", message.id, message.revision);
                        agenda.jobs.push(Job::new(&lane, attempt, Work::Post(Box::new(message))));
                    }
                    _ => {}
                }
            }
        }
        Ok(agenda)
    }

    pub(crate) async fn deliver(&self, listed: &Outbound) -> Result<(), Error> {
        if self.store().outbound(&listed.id).await?.is_none_or(|stored| stored.revision != listed.revision)
            || !self.leads().await?
        {
            return Ok(());
        }
        let outcome = match self.post(listed).await? {
            Attempt::Made(outcome) => outcome,
            Attempt::Barred(place) => return self.withhold_message(&place, listed).await,
        };
        let record = |draft: &mut Draft, stored: &mut Outbound| {
            // What the operator has settled meanwhile stays settled, unless it has arrived after all.
            if stored.revision == listed.revision || outcome.is_ok() && stored.state != OutboundState::Sent {
                delivery::record(draft, stored, &outcome);
            }
            Ok(())
        };
        self.change_outbound(&listed.id, record).await.map(drop)
    }

    async fn post(&self, stored: &Outbound) -> Result<Attempt, Error> {
        let failed = |failure| Ok(Attempt::Made(Err(failure)));
        let source = self.source(&stored.channel).await?;
        let Some((kind, source)) = source.and_then(|source| Some((self.kind(&source.kind).ok()?, source))) else {
            return failed(SendFailure::Gone(why::channel_removed(&stored.channel)));
        };
        let access = match self.access(source).await {
            Ok(access) if self.is_in_scope(&access.source, &stored.address) => access,
            Ok(_) => return failed(SendFailure::Gone(why::destination_not_allowed())),
            Err(why) => return failed(SendFailure::Later { why, retry_after: None }),
        };
        match self.forbidden_place(kind, &access, &stored.address).await? {
            Ok(None) => {}
            Ok(Some(place)) => return Ok(Attempt::Barred(place)),
            Err(failure) => return failed(failure),
        }
        let screen = match &stored.ticket_id {
            Some(id) => self.screen_for(id).await?,
            None => self.screen().await?,
        };
        let mut message = stored.clone();
        message.text =
            text::clip(&self.for_outside(&screen, stored.ticket_id.as_ref(), &stored.text).await?, kind.text_limit());
        if let Some(thread) = kind.conversation().filter(|_| stored.address[WITH_FILES] == true) {
            let files = self.files_to_share(&screen, &mut message).await?;
            if !files.is_empty() {
                return Ok(Attempt::Made(thread.share(&access, &message, &files).await));
            }
        }
        Ok(Attempt::Made(kind.send(&access, &message).await))
    }

    /// Newest first.
    pub async fn deliveries(&self, state: Option<OutboundState>, limit: u32) -> Result<Vec<Outbound>, Error> {
        let (messages, secrets) = (self.store().outbounds(state, limit).await?, self.known_secrets().await?);
        Ok(messages.into_iter().map(|message| shown::outbound(&secrets, message)).collect())
    }

    /// Has a pending or dropped message tried now.
    pub async fn retry_delivery(&self, id: &OutboundId) -> Result<Outbound, Error> {
        Ok(shown::outbound(&*self.known_secrets().await?, self.change_outbound(id, delivery::retry).await?))
    }

    /// Gives a message up, and takes it off the attention list.
    pub async fn drop_delivery(&self, id: &OutboundId) -> Result<Outbound, Error> {
        Ok(shown::outbound(&*self.known_secrets().await?, self.change_outbound(id, delivery::give_up).await?))
    }

    pub(crate) async fn change_outbound(
        &self,
        id: &OutboundId,
        rule: impl Fn(&mut Draft, &mut Outbound) -> Result<(), Error>,
    ) -> Result<Outbound, Error> {
        retrying(|| async {
            let unknown = || Error::Invalid(why::no_such_message(text::clip(id.as_str(), 80)));
            let mut message = self.store().outbound(id).await?.ok_or_else(unknown)?;
            let mut draft = self.draft();
            rule(&mut draft, &mut message)?;
            self.commit(draft).await.map(|()| message)
        })
        .await
    }
}
