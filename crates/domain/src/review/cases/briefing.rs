//! The step with which a reviewer's round begins: gathering what it is to judge.

use std::collections::VecDeque;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::effect::Effect;
use concierge_ports::why::{self, Locale};

use crate::change::{outbox, prompts};
use crate::concierge::{Concierge, retrying};
use crate::review::brief::{self, Material, Request};
use crate::text;
use crate::ticket::{self, ending, filing, messages, submission};

/// How many earlier Tickets' requests a reviewer is given.
const REQUESTS: usize = 100;
const QUESTION_CHARS: usize = 400;

impl Concierge {
    pub(crate) async fn brief_reviewer(&self, effect: &Effect, id: &TicketId, round: u32) -> Result<(), Error> {
        let awaited = async || {
            let is_due = |ticket: &Ticket| ticket.rounds == round && ticket.life.is_reviewing();
            self.ticket(id).await.map(|ticket| Some(ticket).filter(is_due))
        };
        let gathered = match awaited().await? {
            Some(ticket) if !self.has_read_its_brief(&ticket).await => Some(self.material(&ticket).await?),
            _ => None,
        };
        retrying(|| async {
            let mut draft = self.draft();
            if !self.is_next(effect).await? {
                return Ok(());
            }
            match (awaited().await?, &gathered) {
                (None, _) => outbox::settle(&mut draft, effect),
                (Some(mut ticket), Some(Err(error))) => {
                    outbox::defer(&mut draft, effect, &error.why());
                    ending::survives_error(&mut draft, &mut ticket, &why::diff_unreadable(error.why()));
                }
                (Some(mut ticket), gathered) => {
                    outbox::settle(&mut draft, effect);
                    let brief = match gathered {
                        Some(Ok(material)) => brief::compose(&mut draft, &mut ticket, material),
                        _ => why::reviewer_resumed().words(text::ticket_locale(&ticket)),
                    };
                    prompts::launch(&mut draft, &mut ticket, brief);
                    draft.save(&mut ticket);
                }
            }
            self.commit(draft).await
        })
        .await
    }

    /// A brief is long, so a reviewer that was only interrupted is not given it again.
    async fn has_read_its_brief(&self, ticket: &Ticket) -> bool {
        self.ports.sessions.observe(&prompts::current_session(ticket)).await.is_ok_and(|seen| seen.last_read.is_some())
    }

    async fn material(&self, ticket: &Ticket) -> Result<Result<Material, RepositoryError>, Error> {
        let directory = self.directory_of(ticket);
        let requests = self.requests(ticket).await?;
        let mut material =
            Material { directory, requests, notes: self.notes_for(ticket).await?, ..Material::default() };
        let site = match self.clone_site(ticket) {
            Ok(site) => site,
            Err(error) => return Ok(Err(RepositoryError::Unusable(error.why()))),
        };
        if let Some((site, commit)) = site.zip(submission::commit(ticket)) {
            material.check.clone_from(&site.project.check);
            if let Some(base) = &site.checkout.base {
                match self.ports.checks.read_texts(site, &base.commit, &["AGENTS.md".into()]).await {
                    Ok(texts) => material.agents_file = texts.concat(),
                    Err(error) => return Ok(Err(error)),
                }
            }
            match self.ports.checks.changes(site, &commit).await {
                Ok(changes) => material.changes = changes,
                Err(error) => return Ok(Err(error)),
            }
        }
        let Material { requests, check, changes, agents_file, .. } = &mut material;
        let asked = requests.iter_mut().flat_map(|request| request.follow_ups.iter_mut().chain([&mut request.task]));
        let changed = changes.iter_mut().flat_map(|change| [&mut change.path, &mut change.patch]);
        self.scrub(asked.chain(check).chain([agents_file]).chain(changed).collect::<Vec<_>>()).await?;
        Ok(Ok(material))
    }

    /// The diff is against the base, so it also holds the work of the Tickets from which this one started.
    async fn requests(&self, own: &Ticket) -> Result<Vec<Request>, Error> {
        let mut requests = Vec::<Request>::new();
        let mut seen = Vec::new();
        let mut next = VecDeque::from([own.id.clone()]);
        while let Some(id) = next.pop_front().filter(|_| seen.len() <= REQUESTS) {
            let Some(ticket) = self.store().ticket(&id).await?.filter(|_| !seen.contains(&id)) else { continue };
            seen.push(id);
            let lineages =
                ticket.state.checkout.iter().flat_map(|checkout| checkout.from.iter().chain(&checkout.beside));
            next.extend(ticket.state.continues.iter().cloned().chain(lineages.map(|each| each.ticket.clone())));
            let request = self.request_for_review(&ticket, text::ticket_locale(own)).await?;
            // A reopened Ticket has the task and the follow-ups of the one that it replaces.
            if ticket.state.reopened_as.is_none() || requests.iter().all(|later| later.task != request.task) {
                requests.push(request);
            }
        }
        Ok(requests)
    }

    async fn request_for_review(&self, ticket: &Ticket, locale: Locale) -> Result<Request, Error> {
        let task = self.task_of(ticket).await?;
        let first = filing::request_id(&ticket.id);
        let mut follow_ups = Vec::new();
        for message in self.store().messages(&ticket.id, u32::MAX).await? {
            if message.id == first || message.role == messages::CONCIERGE {
                continue;
            }
            let mut said = self.whole_text(&message).await?;
            // "The second one" means nothing without its question.
            if let Some((asker, number)) = ticket::brief::question_of(&message)
                && let Some(asked) = self.store().report(&asker, number).await?
            {
                let question = format!("{:?}", text::clip(&asked.summary, QUESTION_CHARS));
                said = why::answer_to_question(question, said).words(locale);
            }
            follow_ups.push(said);
        }
        Ok(Request { ticket: ticket.id.clone(), task, follow_ups })
    }
}
