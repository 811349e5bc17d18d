//! Counting what workers and Routers spend, and the gate before each of their model calls.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::incident::Service;
use concierge_ports::records::router::RouterId;
use concierge_ports::records::settings::Language;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::records::tokens::Tokens;
use concierge_ports::store::error::StoreError;
use concierge_ports::why::{self, Locale, Why};

use crate::change::prompts;
use crate::concierge::caller::Role;
use crate::concierge::{Concierge, retrying};
use crate::outages::incident::Calls;
use crate::supervision::budget;
use crate::ticket::{allowance, submission};

impl Concierge {
    /// Returns whether the caller may call the model. `calls_made` is set just before a call, to the number of those
    /// since the Session's last message. A budget is enforced only then, so that the call which passed it still gets to
    /// use its tools: it may be the report of `done`.
    pub(crate) async fn meter(
        &self,
        caller: &Caller,
        total: Tokens,
        model: Option<&str>,
        calls_made: Option<u32>,
    ) -> Result<bool, Error> {
        let before_a_call = calls_made.is_some();
        let has_spare_call = calls_made.is_none_or(|calls| calls < budget::SPARE_CALLS);
        let Caller::Session { id: session, ancestors, .. } = caller else { return Ok(true) };
        let (id, reviewer) = match self.role(caller).await? {
            Role::Worker(id) | Role::Helper(id) => (id, None),
            Role::Reviewer { ticket, number, .. } => (ticket, Some(number)),
            Role::Router(router) => return Ok(self.meter_router(&router, total, model).await? || has_spare_call),
            Role::Operator => return Ok(true),
        };
        let (is_allowed, in_question, was_answered) = retrying(|| async {
            let mut ticket = self.ticket(&id).await?;
            let mut global = self.global_state().await?;
            let mut draft = self.draft();
            let before = ticket.state.spend.tokens;
            let mut whole = match &ticket.state.part_of {
                Some(part) => Some(self.ticket(&part.goal).await?),
                None => None,
            };
            // A subagent or a compaction may use another model than the Ticket's, so the Harness's word comes first.
            let own = if reviewer.is_some() { &ticket.state.review.model } else { &ticket.state.model };
            let model = model.map(String::from).or(own.clone());
            budget::record(&mut draft, &mut ticket, &mut global, session, total, model.as_deref().unwrap_or_default());
            if let Some(whole) = &mut whole {
                let more = ticket.state.spend.tokens.beyond(before);
                budget::record_for_goal(&mut draft, whole, &id, more, model.as_deref().unwrap_or_default());
            }
            let is_in_question = global.installation.state.ongoing_on(&self.settings.host).next().is_some();
            let in_question = model.filter(|_| is_in_question && ticket.status() == Status::Running);
            let is_ours = ticket.host.as_ref() == Some(&self.settings.host);
            if is_ours {
                budget::warn(&mut draft, &mut ticket, &global);
            }
            // What a worker changed while its `done` is checked would pass or fail the check, and be in no commit.
            let is_at_work = |ticket: &Ticket| match reviewer {
                None => {
                    is_ours
                        && ticket.life.is_working()
                        && ancestors.iter().chain([session]).any(|id| *id == prompts::session(ticket))
                }
                Some(number) => is_ours && submission::is_reviewed_by(ticket, number),
            };
            if before_a_call && is_at_work(&ticket) {
                if let Some(whole) = &mut whole {
                    budget::enforce_for_goal(&mut draft, whole, &mut ticket, &global);
                }
                if is_at_work(&ticket) {
                    budget::enforce(&mut draft, &mut ticket, &global);
                }
            }
            // The shim allows the call if we answer with an error, so nothing more is tried on a store that has just
            // failed.
            let (may_spend, in_question) = match self.commit(draft).await {
                Err(Error::Store(error)) if before_a_call && error != StoreError::Conflict => {
                    (budget::allows_unrecorded(&self.settings, &ticket, self.ports.clock.now()), None)
                }
                outcome => outcome.map(|()| (true, in_question))?,
            };
            // The operator may talk to the worker of any open Ticket, also one that is held.
            let has_budget = may_spend && !allowance::is_spent(&self.settings, &ticket, &global);
            let may_answer = caller.is_attended() && ticket.is_open() && (has_budget || has_spare_call);
            let is_allowed = may_spend && is_at_work(&ticket) || may_answer;
            Ok((is_allowed, in_question, ticket.state.spend.tokens != before))
        })
        .await?;
        let calls = Calls { was_answered, calls_again: before_a_call && is_allowed };
        if let Some(model) = in_question.filter(|_| calls.was_answered || calls.calls_again) {
            self.note_model_calls(&Service::Model(model), session, calls).await?;
        }
        Ok(is_allowed)
    }

    /// Returns whether the day's budgets allow more.
    async fn meter_router(&self, id: &RouterId, total: Tokens, model: Option<&str>) -> Result<bool, Error> {
        retrying(|| async {
            let mut router = self.router(id).await?;
            let mut global = self.global_state().await?;
            let mut draft = self.draft();
            budget::record_router(&mut draft, &mut router, &mut global, total, model.unwrap_or_default());
            match self.commit(draft).await {
                // The total is a running one, so a later report books what could not be stored now.
                Err(Error::Store(error)) if error != StoreError::Conflict => {}
                outcome => outcome?,
            }
            Ok(!allowance::is_day_spent(&self.settings, &global))
        })
        .await
    }

    /// Why a call was refused in a turn that the operator started, in words for them.
    pub(crate) async fn explain_refusal(&self, caller: &Caller) -> Result<String, Error> {
        if let Role::Worker(id) | Role::Helper(id) | Role::Reviewer { ticket: id, .. } = self.role(caller).await? {
            let status = self.ticket(&id).await?.status();
            if !status.is_open() {
                return Ok(in_language(self.settings.language, &why::session_closed(&id, status.why())));
            }
        }
        Ok(in_language(self.settings.language, &why::no_spare_call(budget::SPARE_CALLS)))
    }
}

/// The Harness shows an error as it is, and the engine does not know the browser's language, so `auto` gives both.
fn in_language(language: Language, why: &Why) -> String {
    match language.locale() {
        Some(locale) => why.words(locale),
        None => [Locale::English, Locale::Chinese].map(|locale| why.words(locale)).join("\n"),
    }
}
