//! `superagent_report`.

use std::sync::OnceLock;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Forbidden};
use concierge_ports::inbound::tools::NewReport;
use concierge_ports::inbound::views::answers::Reported;
use concierge_ports::outbound::repositories::{Delivery, RepositoryError};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::change::prompts;
use crate::concierge::{Concierge, retrying};
use crate::reference::Reference;
use crate::text;
use crate::ticket::{repeats, view};
use crate::work::report::{self, Findings};

/// What one call has found in the clone. That takes a scan of every file, so a commit that loses a race keeps it.
pub type CloneFindings = OnceLock<Delivery>;

impl Concierge {
    pub(crate) async fn take_report(&self, caller: &Caller, new: &NewReport) -> Result<Reported, Error> {
        let own = self.as_worker(caller).await?;
        if own != new.ticket_id {
            let other = text::clip(new.ticket_id.as_str(), 80);
            let message = why::wrong_ticket(&own, other);
            return Err(Error::Forbidden(Forbidden::WrongTicket, message));
        }
        report::validate(new)?;
        // A worker may have read a secret, so its report is scrubbed before it is stored.
        let mut new = new.clone();
        self.scrub(new.workspace.iter_mut().chain(&mut new.evidence)).await?;
        self.screen_words(
            &own,
            [&mut new.summary]
                .into_iter()
                .chain(&mut new.next)
                .chain(&mut new.title)
                .chain(&mut new.note)
                .chain(&mut new.follow_ups),
        )
        .await?;
        let (new, clone) = (&new, &CloneFindings::new());
        let (ticket, closed_by) = retrying(|| async {
            let mut ticket = self.ticket(&own).await?;
            // A stronger model may have taken over since the call began.
            self.as_worker(caller).await?;
            let inspected = self.inspect_report(&ticket, new, clone).await?;
            let findings = Findings { is_attended: caller.is_attended(), ..inspected };
            let mut draft = self.draft();
            self.forget_settled_suggestion(&mut ticket).await?;
            if let Some(note) = &new.note {
                self.suggest_note(&mut draft, &mut ticket, note).await?;
            }
            let apply = |draft: &mut Draft, ticket: &mut Ticket| report::apply(draft, ticket, new, &findings);
            let call = self.call.as_deref().map(|call| repeats::of_worker(&ticket, call));
            let closed_by = repeats::once(&mut draft, &mut ticket, call.as_deref(), apply)?.flatten();
            self.commit(draft).await?;
            Ok((ticket, closed_by))
        })
        .await?;
        Ok(Reported { ticket: view::ticket(&self.settings, &ticket), slots: self.slots().await?.free(), closed_by })
    }

    pub(crate) async fn inspect_report(
        &self,
        ticket: &Ticket,
        new: &NewReport,
        clone: &CloneFindings,
    ) -> Result<Findings, Error> {
        let mut findings = Findings::default();
        if ticket.host.as_ref() != Some(&self.settings.host) {
            return Ok(findings);
        }
        if new.state != ReportState::Progress {
            let seen = self.ports.sessions.observe(&prompts::session(ticket)).await?;
            findings.has_typed_message = seen.has_typed_message;
            findings.unread_prompt = prompts::prompts_read(&seen) < ticket.state.prompts.must_read;
            findings.unread_message = prompts::prompts_read(&seen) < ticket.state.prompts.last_message;
        }
        if new.state == ReportState::Done && !new.evidence.is_empty() {
            findings.missing_evidence = self.ports.workspace.missing(&ticket.id, &new.evidence).await?;
        }
        if new.state == ReportState::Done
            && ticket.is_open()
            && ticket.life.stage().is_none()
            && let Some(site) = self.clone_site(ticket)?
        {
            let unreadable = |error: RepositoryError| Error::Unavailable(why::own_clone_unreadable(error.why()));
            let Delivery { work_tree, undeliverable } = match clone.get() {
                Some(found) => found,
                None => {
                    let found = self.ports.clones.delivery(site).await.map_err(unreadable)?;
                    clone.get_or_init(|| found)
                }
            };
            (findings.undeliverable, findings.work_tree) = (undeliverable.clone(), Some(work_tree.clone()));
        }
        for cited in
            [Some(&new.summary), new.next.as_ref()].into_iter().flatten().flat_map(|text| Reference::cited_in(text))
        {
            if self.may_read(&ticket.id, &cited).await? {
                findings.cited.insert(cited);
            }
        }
        Ok(findings)
    }
}
