//! A Change that is being built, with what every rule needs: the time, the settings and fresh ids.

use std::sync::Arc;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::clock::Entropy;
use concierge_ports::records::channel::Outbound;
use concierge_ports::records::content::{Blob, Edge, LogEntry};
use concierge_ports::records::destination::Occasion;
use concierge_ports::records::ids::{BlobId, EffectId, HostId, TicketId};
use concierge_ports::records::installation::{Alert, Installation, Tally};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::router::Router;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Need, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::Thread;
use concierge_ports::store::change::{Change, Write};
use concierge_ports::store::effect::{Action, Effect};
use concierge_ports::why::Why;

use crate::change::attention;
use crate::change::news::{self, Item};
use crate::reference::Reference;
use crate::text::secrets::KnownSecrets;
use crate::text::{self, scrub};

/// The kind of the edge from a blob to the thing whose text it is.
pub const SPILLED_FROM: &str = "spilled-from";

pub struct Draft<'a> {
    pub now: Timestamp,
    pub settings: &'a Settings,
    entropy: &'a dyn Entropy,
    pub secrets: Arc<KnownSecrets>,
    writes: Vec<Write>,
    /// The first internal error that a rule has met. It fails the whole Change.
    fault: Option<Why>,
}

impl<'a> Draft<'a> {
    pub fn new(now: Timestamp, settings: &'a Settings, entropy: &'a dyn Entropy, secrets: Arc<KnownSecrets>) -> Self {
        Self { now, settings, entropy, secrets, writes: Vec::new(), fault: None }
    }

    pub fn finish(self) -> Result<Change, Error> {
        match self.fault {
            Some(fault) => Err(Error::Unavailable(fault)),
            None => Ok(Change { writes: self.writes }),
        }
    }

    /// Keeps the whole Change from being committed.
    pub fn abort(&mut self, fault: Why) {
        self.fault.get_or_insert(fault);
    }

    pub fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }

    pub fn write(&mut self, write: Write) {
        self.writes.push(write);
    }

    /// Blanks the secrets in a text. Call it before the text is cut or stored, since half a secret is not recognised.
    pub fn scrubbed(&self, text: &str) -> String {
        scrub::without_secrets(&self.secrets, text)
    }

    /// Up to sixteen random hex digits.
    pub fn hex(&self, digits: usize) -> String {
        format!("{:016x}", self.entropy.next()).chars().take(digits).collect()
    }

    pub fn save(&mut self, ticket: &mut Ticket) {
        ticket.updated_at = self.now;
        self.save_quietly(ticket);
    }

    /// Saves the Ticket without moving `updated_at`. A second save in one Change replaces the first.
    pub fn save_quietly(&mut self, ticket: &mut Ticket) {
        let before = ticket.needs;
        ticket.needs = attention::need(ticket);
        if let Some(waits) = &mut ticket.state.operator_waits {
            waits.record(self.now, ticket.needs.is_some());
        }
        // A result that simply waits is announced when its Ticket ends, under an occasion of its own.
        if let Some(need) = ticket.needs.filter(|need| before != Some(*need) && *need != Need::Result) {
            ticket.state.announced_at = Some(self.now);
            self.announce_ticket(&[Occasion::NeedsYou], ticket, need.into());
        }
        if let Some(part) = ticket.state.part_of.as_ref().filter(|_| ticket.needs != before) {
            self.follow_goal(&part.goal);
        }
        let earlier = self.writes.iter_mut().rev().find_map(|write| match write {
            Write::InsertTicket(saved) | Write::UpdateTicket(saved) if saved.id == ticket.id => Some(saved),
            _ => None,
        });
        if let Some(saved) = earlier {
            **saved = ticket.clone();
        } else {
            ticket.revision += 1;
            self.write(Write::UpdateTicket(Box::new(ticket.clone())));
        }
    }

    pub fn save_router(&mut self, router: &mut Router) {
        router.revision += 1;
        router.owes_answer = router.state.unanswered.is_some();
        self.write(Write::PutRouter(router.clone()));
    }

    /// A second save in one Change replaces the first.
    pub fn save_installation(&mut self, installation: &mut Installation) {
        let writes = self.writes.len();
        self.writes.retain(|write| !matches!(write, Write::PutInstallation(_)));
        installation.revision += u64::from(self.writes.len() == writes);
        self.write(Write::PutInstallation(installation.clone()));
    }

    pub fn saves_a_held_ticket(&self) -> bool {
        self.writes.iter().any(|write| matches!(write, Write::UpdateTicket(ticket) if !ticket.holds().is_empty()))
    }

    pub fn saves_installation(&self) -> bool {
        self.writes.iter().any(|write| matches!(write, Write::PutInstallation(_)))
    }

    pub fn save_thread(&mut self, thread: &mut Thread) {
        thread.revision += 1;
        self.write(Write::PutThread(thread.clone()));
    }

    pub fn remember(&mut self, key: String, value: String) {
        self.write(Write::Remember { key, value });
    }

    pub fn count(&mut self, tally: Tally) {
        self.write(Write::Count { host: self.settings.host.clone(), tally });
    }

    pub fn log(&mut self, kind: LogKind, ticket: &TicketId, detail: impl Into<Why>) {
        self.log_entry(kind, Some(ticket.clone()), &detail.into());
    }

    /// Logs an event that concerns no single Ticket.
    pub fn log_general(&mut self, kind: LogKind, detail: impl Into<Why>) {
        self.log_entry(kind, None, &detail.into());
    }

    fn log_entry(&mut self, kind: LogKind, ticket_id: Option<TicketId>, detail: &Why) {
        let detail = Some(self.storable_line(detail, 300)).filter(|detail| !detail.is_empty());
        self.write(Write::Log(LogEntry { at: self.now, kind: kind.to_string(), ticket_id, detail }));
    }

    /// The reason as it may be stored: with no secret, and with each quoted text cut to `chars`.
    pub fn storable(&self, why: &Why, chars: usize) -> Why {
        why.map_quotes(&|quote| text::clip(&self.scrubbed(quote), chars))
    }

    /// As `storable`, with each quoted text on one line.
    pub fn storable_line(&self, why: &Why, chars: usize) -> Why {
        why.map_quotes(&|quote| text::summarize(&self.scrubbed(quote), chars))
    }

    pub fn link(&mut self, from: &Reference, to: &Reference, kind: &str) {
        let edge = Edge { from: from.to_string(), to: to.to_string(), kind: kind.into(), created_at: self.now };
        self.write(Write::Link(edge));
    }

    /// Stores the text of `source` as a blob.
    pub fn spill(&mut self, source: &Reference, content: &str) -> BlobId {
        let id = BlobId(format!("blob-{}", self.hex(8)));
        let summary = text::summarize(content, text::SUMMARY_CHARS);
        self.write(Write::InsertBlob(Blob { id: id.clone(), content: content.into(), summary, created_at: self.now }));
        let blob = Reference::Blob(id.clone());
        self.link(source, &blob, "body");
        self.link(&blob, source, SPILLED_FROM);
        id
    }

    pub fn enqueue(&mut self, host: HostId, lane: String, action: Action) {
        self.enqueue_as(format!("e-{}", self.hex(16)).into(), host, lane, action);
    }

    pub fn enqueue_as(&mut self, id: EffectId, host: HostId, lane: String, action: Action) {
        let due_at = self.now;
        let created_at = self.now;
        self.write(Write::Enqueue(Effect {
            id,
            host,
            lane,
            action,
            attempts: 0,
            due_at,
            last_error: None,
            created_at,
        }));
    }

    /// Has a goal look at its steps. One look sees all that has happened, so it replaces any that is waiting.
    pub fn follow_goal(&mut self, goal: &TicketId) {
        let host = self.settings.host.clone();
        let lane = format!("goal:{goal}");
        self.write(Write::VoidLane { host: host.clone(), lane: lane.clone() });
        self.enqueue(host, lane, Action::FollowGoal { ticket: goal.clone() });
    }

    pub fn raise(&mut self, id: String, why: &str, detail: impl Into<Why>) {
        let detail = detail.into();
        let title = detail.words(self.settings.language.locale().unwrap_or_default());
        self.announce(&[Occasion::NeedsYou], &Item { kind: "alert", id: &id, why, title: &title });
        self.raise_quietly(id, why, detail);
    }

    /// Raises an alert without notifying the operator's destinations.
    pub fn raise_quietly(&mut self, id: String, why: &str, detail: impl Into<Why>) {
        let detail = self.storable(&detail.into(), usize::MAX);
        self.write(Write::RaiseAlert(Alert { id, why: why.into(), detail, raised_at: self.now }));
    }

    pub fn queue_outbound(&mut self, message: Outbound, purpose: &str, unless_raised: Option<&str>) {
        let Outbound { ticket_id, channel, thread, .. } = &message;
        let ticket_id = ticket_id.as_ref().map_or("", TicketId::as_str);
        let id = format!("cm-{}", text::digest(&format!("{ticket_id}|{channel}|{thread}|{purpose}"))).into();
        let message = Outbound { id, next_at: self.now, created_at: self.now, updated_at: self.now, ..message };
        self.write(Write::QueueOutbound { message: Box::new(message), unless_raised: unless_raised.map(Into::into) });
    }

    pub fn announce_ticket(&mut self, occasions: &[Occasion], ticket: &Ticket, why: &str) {
        self.announce(occasions, &Item { kind: "ticket", id: ticket.id.as_str(), why, title: &ticket.title });
    }

    /// Queues a notification for each destination. An alert that is already raised is not announced again.
    fn announce(&mut self, occasions: &[Occasion], item: &Item) {
        for message in news::messages(self.settings, occasions, item) {
            let message = Outbound { text: self.scrubbed(&message.text), ..message };
            self.queue_outbound(message, &self.hex(16), (item.kind == "alert").then_some(item.id));
        }
    }
}
