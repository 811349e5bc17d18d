//! The dispatcher: performs an effect, then records how it went.

use std::fmt::Display;

use concierge_ports::{
    Action, Effect, Error, IfMissing, Prompt, SessionError, Status, Ticket, TicketId, Worker, WorkspaceError, Write,
};

use super::{Agenda, Concierge, retrying};
use crate::draft::Draft;
use crate::rules::retry::Backoff;
use crate::rules::{lifecycle, mail, notice, worker};

const RETRIES: Backoff = Backoff::seconds(1, 60);
/// After this many failures the operator is shown the effect. It is still tried again.
const FAILURES_BEFORE_ALERT: u32 = 6;

fn alert_id(effect: &Effect) -> String {
    lifecycle::stuck_alert(&effect.host, &effect.lane)
}

impl Concierge {
    pub(super) async fn due_effects(&self) -> Result<Agenda, Error> {
        let mut agenda = Agenda::default();
        let heads = self.store().lane_heads(&self.settings.host).await?;
        let now = self.ports.clock.now();
        for effect in heads {
            // No wait is longer than its backoff, even if the clock has been set back.
            if effect.attempts == 0 || effect.due_at <= now || now + RETRIES.longest < effect.due_at {
                agenda.jobs.push(effect.into());
            } else {
                agenda.no_later_than(Some(effect.due_at));
            }
        }
        Ok(agenda)
    }

    pub(super) async fn dispatch(&self, effect: &Effect) -> Result<(), Error> {
        if !self.is_next(effect).await? {
            return Ok(());
        }
        let sessions = &self.ports.sessions;
        let outcome = match &effect.action {
            Action::Launch { ticket, round, prompt } | Action::Steer { ticket, round, prompt } => {
                match self.in_round(ticket, *round).await? {
                    Some(ticket) => self.prompt_worker(&ticket, prompt).await,
                    None => Ok(()),
                }
            }
            Action::Step { ticket, round, stage } => return self.take_step(effect, ticket, *round, *stage).await,
            Action::Release { ticket } => return retrying(|| self.release(effect, ticket)).await,
            Action::Stop { session, manner, .. } => sessions.stop_worker(session, *manner).await,
            Action::Notify { router, prompt } => {
                let is_ours = *router == notice::fallback(&self.settings);
                sessions
                    .notify(&router.session, prompt, if is_ours { IfMissing::Create } else { IfMissing::Fail })
                    .await
            }
        };
        retrying(|| async {
            let mut draft = self.draft();
            if self.is_next(effect).await? {
                match &outcome {
                    Ok(()) => {
                        settle(&mut draft, effect);
                        self.end_set_up(&mut draft, effect).await?;
                    }
                    Err(error) => self.absorb(&mut draft, effect, error).await?,
                }
            }
            self.commit(draft).await
        })
        .await
    }

    /// The time that a launch took is no part of the worker's first period.
    async fn end_set_up(&self, draft: &mut Draft<'_>, effect: &Effect) -> Result<(), Error> {
        if let Action::Launch { ticket, round, .. } = &effect.action
            && let Some(mut ticket) = self.in_round(ticket, *round).await?
        {
            ticket.state.watch.probed_at = draft.now;
            draft.save_quietly(&mut ticket);
        }
        Ok(())
    }

    pub(super) async fn is_next(&self, effect: &Effect) -> Result<bool, Error> {
        let head = self.store().lane_head(&effect.host, &effect.lane).await?;
        Ok(head.is_some_and(|head| head.id == effect.id && head.attempts == effect.attempts))
    }

    async fn in_round(&self, id: &TicketId, round: u32) -> Result<Option<Ticket>, Error> {
        Ok(self.store().ticket(id).await?.filter(|ticket| ticket.status == Status::Running && ticket.rounds == round))
    }

    async fn prompt_worker(&self, ticket: &Ticket, prompt: &Prompt) -> Result<(), SessionError> {
        let workspace = &self.ports.workspace;
        let prepared = workspace.prepare(&ticket.id, ticket.state.files_from.as_ref()).await;
        prepared.map_err(|error| match error {
            WorkspaceError::Full(_) => SessionError::NotYet(error.to_string()),
            WorkspaceError::Failed(why) => SessionError::Failed(why),
        })?;
        let worker = Worker {
            session: worker::session(&ticket.id),
            title: ticket.title.clone(),
            directory: workspace.directory(&ticket.id),
            preset: self.settings.worker_preset.clone(),
            permission: worker::permission(&self.settings, ticket),
            environment: ticket
                .state
                .checkout
                .iter()
                .flat_map(|_| self.ports.repositories.environment(&ticket.id))
                .collect(),
        };
        self.ports.sessions.prompt_worker(&worker, prompt).await
    }

    async fn absorb(&self, draft: &mut Draft<'_>, effect: &Effect, error: &SessionError) -> Result<(), Error> {
        let fallback = notice::fallback(&self.settings);
        let is_lost = match error {
            SessionError::Gone(_) => true,
            SessionError::Failed(_) => effect.attempts + 1 >= FAILURES_BEFORE_ALERT,
            SessionError::NotYet(_) => false,
        };
        match (&effect.action, error) {
            (Action::Stop { .. }, SessionError::Gone(_)) => settle(draft, effect),
            (Action::Notify { router, prompt }, _) if *router != fallback && is_lost => {
                settle(draft, effect);
                let mut lost = self.router(router).await?;
                lost.state.unanswered = None;
                draft.save_router(&mut lost);
                let mut fallback = self.router(&fallback).await?;
                mail::send(draft, &mut fallback, prompt.text.clone());
                draft.save_router(&mut fallback);
            }
            (
                Action::Launch { ticket, round, .. } | Action::Steer { ticket, round, .. },
                SessionError::Gone(_) | SessionError::Failed(_),
            ) => {
                defer(draft, effect, error);
                if let Some(mut ticket) = self.in_round(ticket, *round).await? {
                    lifecycle::survives_error(draft, &mut ticket, &format!("the worker could not be started: {error}"));
                }
            }
            _ => defer(draft, effect, error),
        }
        Ok(())
    }
}

pub(super) fn settle(draft: &mut Draft, effect: &Effect) {
    draft.write(Write::SettleEffect(effect.id.clone()));
    // The alert belongs to the lane, so it also ends when a stop overtakes the effect that raised it.
    draft.write(Write::ClearAlert(alert_id(effect)));
    match &effect.action {
        Action::Launch { ticket, .. } => draft.log("worker/launched", ticket, worker::session(ticket).as_str()),
        Action::Stop { ticket, round, .. } => draft.write(Write::FreeSlot { ticket: ticket.clone(), round: *round }),
        Action::Steer { .. } | Action::Notify { .. } | Action::Step { .. } | Action::Release { .. } => {}
    }
}

pub(super) fn defer(draft: &mut Draft, effect: &Effect, error: &impl Display) {
    let due_at = draft.now + RETRIES.after(effect.attempts);
    draft.write(Write::DeferEffect { id: effect.id.clone(), due_at, error: error.to_string() });
    if effect.attempts + 1 >= FAILURES_BEFORE_ALERT {
        let detail = format!("{} cannot be reached, and is being tried again: {error}", effect.lane);
        draft.raise(alert_id(effect), "stuck-effect", detail);
    }
}
