//! `superagent_read`: the text behind a reference, and who may see it.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Forbidden};
use concierge_ports::inbound::tools::ReadRequest;
use concierge_ports::inbound::views::answers::Excerpt;
use concierge_ports::records::content::Message;
use concierge_ports::records::ids::{BlobId, TicketId};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::trigger::{Disposition, Trigger};
use concierge_ports::store::traits::TriggerQuery;
use concierge_ports::why::{self, Why};
use serde_json::json;

use crate::change::draft::SPILLED_FROM;
use crate::concierge::Concierge;
use crate::concierge::caller::Role;
use crate::limits;
use crate::reading::excerpt;
use crate::reference::Reference;
use crate::results::words;
use crate::text::{self, fence};
use crate::ticket::{filing, view};

/// How many of its latest Triggers a Thread shows.
const THREAD_TRIGGERS: u32 = 200;
/// How deep in a result a folder may lie for its citation to open its files.
const FOLDERS_DEEP: usize = 16;

impl Concierge {
    pub(crate) async fn read_reference(&self, caller: &Caller, read: &ReadRequest) -> Result<Excerpt, Error> {
        limits::at_most("ref", &read.reference, limits::NAME_CHARS)?;
        let role = self.role(caller).await?;
        let is_router = matches!(role, Role::Router(_));
        let reader = match role {
            Role::Worker(ticket) | Role::Helper(ticket) => Some(ticket),
            Role::Operator | Role::Router(_) => None,
            Role::Reviewer { ticket, .. } => return self.read_dossier(&ticket, read).await,
        };
        let foreign = |why| Error::Forbidden(Forbidden::ForeignReference, why);
        let reference: Reference = read
            .reference
            .parse()
            .map_err(|why: Why| if reader.is_some() { foreign(why) } else { Error::Invalid(why) })?;
        if let Some(own) = &reader
            && !self.may_read(own, &reference).await?
        {
            return Err(foreign(why::foreign_reference(&reference, own)));
        }
        // The text may be older than the secret's place in the config.
        let mut excerpt = excerpt::page(read, &self.scrubbed(&self.content(&reference).await?).await?);
        if is_router && read.offset == 0 {
            excerpt.shown_to_operator = self.cards(&reference).await?;
        }
        if let Some(hops) = read.follow {
            excerpt.chain = Some(self.chain(&reference, hops.clamp(1, limits::HOPS), reader.as_ref()).await?);
        }
        Ok(excerpt)
    }

    /// Any other reference could lead a reviewer to the worker's reports.
    async fn read_dossier(&self, id: &TicketId, read: &ReadRequest) -> Result<Excerpt, Error> {
        let dossier = self.ticket(id).await?.life.submission().and_then(|submission| submission.dossier.clone());
        let Some(blob) = dossier.filter(|blob| read.reference.parse() == Ok(Reference::Blob(blob.clone()))) else {
            let why = why::reviewer_reads_only_dossier();
            return Err(Error::Forbidden(Forbidden::ForeignReference, why));
        };
        Ok(excerpt::page(read, &self.scrubbed(&self.blob_text(&blob).await?).await?))
    }

    /// A worker reads what is its Ticket's, what its Ticket was given, the spilled text of either, and what is in a
    /// folder that it was given.
    pub(crate) async fn may_read(&self, own: &TicketId, reference: &Reference) -> Result<bool, Error> {
        if self.was_given(own, reference).await? {
            return Ok(true);
        }
        if matches!(reference, Reference::Blob(_)) {
            let edges = self.store().edges_from(&reference.to_string(), 1).await?;
            let source = edges.iter().find(|edge| edge.kind == SPILLED_FROM).and_then(|edge| edge.to.parse().ok());
            if let Some(source) = source {
                return self.was_given(own, &source).await;
            }
        }
        if let Reference::File(id, Some(path)) = reference {
            // A path is looked up in the result's list as it is written, so `..` leads nowhere.
            let folders = path.match_indices('/').map(|(at, _)| Some(path.split_at(at).0.to_owned()));
            for folder in folders.take(FOLDERS_DEEP).chain([None]) {
                if self.was_given(own, &Reference::File(id.clone(), folder)).await? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    async fn was_given(&self, own: &TicketId, reference: &Reference) -> Result<bool, Error> {
        let from = Reference::ticket(own).to_string();
        let is_own = match reference {
            Reference::Ticket(id) => id == own,
            Reference::Report(id, _) | Reference::File(id, _) | Reference::Diff(id) | Reference::Check(id) => {
                id == own || self.store().is_linked(&from, &Reference::ticket(id).to_string()).await?
            }
            Reference::Message(id) => self.store().message(id).await?.is_some_and(|message| message.ticket_id == *own),
            Reference::Thread(key) => {
                self.ticket(own).await?.thread_key == *key
                    || self.store().subscriptions(own).await?.iter().any(|followed| followed.thread_key == *key)
            }
            Reference::Trigger(id) => {
                let trigger =
                    self.store().trigger(id).await?.filter(|trigger| trigger.disposition == Disposition::Stored);
                let followed = self.store().subscriptions(own).await?;
                trigger.is_some_and(|trigger| followed.iter().any(|each| each.thread_key == trigger.thread_key))
            }
            Reference::Blob(_) => false,
        };
        Ok(is_own || self.store().is_linked(&from, &reference.to_string()).await?)
    }

    async fn content(&self, reference: &Reference) -> Result<String, Error> {
        let missing = |what: &str, id: &str| Error::Invalid(why::no_such_thing(what, text::clip(id, 80)));
        let ticket = async |id: &TicketId| self.store().ticket(id).await?.ok_or_else(|| missing("ticket", id.as_str()));
        Ok(match reference {
            Reference::Ticket(id) => format!("{:#}", json!(view::ticket(&self.settings, &ticket(id).await?))),
            Reference::Report(id, None) => ticket(id).await?.last_report.unwrap_or_else(|| "(no report yet)".into()),
            Reference::Report(id, Some(number)) => {
                let report = self.store().report(id, *number).await?;
                json!(report.ok_or_else(|| missing("report", &format!("{id}/{number}")))?).to_string()
            }
            Reference::File(id, path) => self.file_as_text(&ticket(id).await?.id, path.as_deref()).await?,
            Reference::Diff(id) => words::diff(&self.result_diff(&ticket(id).await?.id).await?),
            Reference::Check(id) => words::check_log(&self.result_check_log(&ticket(id).await?.id).await?),
            Reference::Message(id) => {
                let message = self.store().message(id).await?.ok_or_else(|| missing("message", id.as_str()))?;
                self.whole_text(&message).await?
            }
            Reference::Blob(id) => self.blob_text(id).await?,
            Reference::Trigger(id) => {
                let trigger = self.store().trigger(id).await?.ok_or_else(|| missing("trigger", id.as_str()))?;
                format!("{:#}", json!(Trigger { text: fence::trigger(&trigger, &trigger.text), ..trigger }))
            }
            Reference::Thread(key) => {
                let line = |message: &Message| match &message.blob_id {
                    Some(blob) => format!("[{}] (see blob:{blob}) ", message.role),
                    None => format!("[{}] {}", message.role, message.text.as_deref().unwrap_or_default()),
                };
                let admitted = |trigger: &Trigger| {
                    let (id, actor) = (&trigger.id, trigger.actor.as_deref().unwrap_or_default());
                    let text = fence::trigger(trigger, &text::clip(&trigger.text, self.settings.inline_chars));
                    format!("[trigger:{id} from {actor:?}] {text}")
                };
                let messages = self.store().thread_messages(key).await?;
                let triggers = self.store().triggers(TriggerQuery::AdmittedOn(key.clone()), THREAD_TRIGGERS).await?;
                messages.iter().map(line).chain(triggers.iter().rev().map(admitted)).collect::<Vec<_>>().join("\n")
            }
        })
    }

    pub(crate) async fn whole_text(&self, message: &Message) -> Result<String, Error> {
        match &message.blob_id {
            Some(blob) => self.blob_text(blob).await,
            None => Ok(message.text.clone().unwrap_or_default()),
        }
    }

    pub(crate) async fn blob_text(&self, id: &BlobId) -> Result<String, Error> {
        let blob = self.store().blob(id).await?;
        Ok(blob.ok_or_else(|| Error::Invalid(why::no_such_blob(id)))?.content)
    }

    /// The whole text of the request.
    pub(crate) async fn request_of(&self, ticket: &Ticket) -> Result<String, Error> {
        let Some(blob) = ticket.spilled_intent() else { return Ok(ticket.intent.clone()) };
        if let Some(blob) = self.store().blob(&blob).await? {
            return Ok(blob.content);
        }
        let first = self.store().message(&filing::request_id(&ticket.id)).await?;
        Ok(first.and_then(|message| message.text).unwrap_or_else(|| ticket.intent.clone()))
    }

    /// What was asked of the Ticket, without the handover around it if it was reopened.
    pub(crate) async fn task_of(&self, ticket: &Ticket) -> Result<String, Error> {
        match &ticket.state.task {
            Some(blob) => self.blob_text(blob).await,
            None => self.request_of(ticket).await,
        }
    }
}
