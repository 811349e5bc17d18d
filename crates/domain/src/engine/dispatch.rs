//! The dispatcher: performs an effect, then records how it went.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::sessions::{IfMissing, Prompt, REVIEWER_PRESET, SessionError, Worker};
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::{Permission, Status, Ticket};
use concierge_ports::store::effect::{Action, Effect};
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::{notice, outbox, prompts};
use crate::concierge::agenda::Agenda;
use crate::concierge::{Concierge, retrying};
use crate::router::mail;
use crate::text;
use crate::ticket::{ending, goal, model};

impl Concierge {
    pub(crate) async fn due_effects(&self) -> Result<Agenda, Error> {
        let mut agenda = Agenda::default();
        let heads = retrying(|| async {
            self.without_waiting_checks(self.store().lane_heads(&self.settings.host).await?).await
        })
        .await?;
        let now = self.ports.clock.now();
        for effect in heads {
            // No wait is longer than its backoff, even if the clock has been set back.
            if effect.attempts == 0 || effect.due_at <= now || now + outbox::RETRIES.longest < effect.due_at {
                agenda.jobs.push(effect.into());
            } else {
                agenda.no_later_than(Some(effect.due_at));
            }
        }
        Ok(agenda)
    }

    pub(crate) async fn dispatch(&self, effect: &Effect) -> Result<(), Error> {
        if !self.is_next(effect).await? {
            return Ok(());
        }
        let sessions = &self.ports.sessions;
        let outcome = match &effect.action {
            Action::Launch { ticket, round, prompt } | Action::Steer { ticket, round, prompt } => {
                match self.running_in_round(ticket, *round).await? {
                    Some(ticket) => self.prompt_worker(&ticket, prompt).await,
                    None => Ok(()),
                }
            }
            Action::Step { ticket, round, stage: Stage::Review } => {
                return self.brief_reviewer(effect, ticket, *round).await;
            }
            Action::Step { ticket, round, stage } => return self.take_step(effect, ticket, *round, *stage).await,
            Action::WatchBase { ticket } => return self.watch_base(effect, ticket).await,
            Action::KeepUnchecked { ticket } => return self.keep_unchecked(effect, ticket).await,
            Action::KeepWorkSoFar { ticket } => return self.keep_work_so_far(effect, ticket).await,
            Action::Preview { ticket } => return self.run_preview(effect, ticket).await,
            Action::Withdraw { ticket } => return self.withdraw(effect, ticket).await,
            Action::StoreResult { ticket } => return self.store_result(effect, ticket).await,
            Action::RefreshResult { ticket } => return self.refresh_result(effect, ticket).await,
            Action::FindLeftovers { ticket } => return retrying(|| self.find_leftovers(effect, ticket)).await,
            Action::CleanUp { ticket } => return self.clean_up(effect, ticket).await,
            Action::ArchiveSessions { ticket } => return self.archive_for_gc(effect, ticket).await,
            Action::TryProject { project, request } => return self.try_project(effect, project, request).await,
            Action::TryCanaries => return self.try_canaries(effect).await,
            Action::Land { ticket, turn } => return self.take_turn_to_land(ticket, *turn).await,
            Action::FollowGoal { ticket } => return retrying(|| self.follow_goal(effect, ticket)).await,
            Action::Release { ticket } => return retrying(|| self.release(effect, ticket)).await,
            Action::Stop { ticket, session, manner, .. } => self.stop_with_clone(ticket, session, *manner).await?,
            Action::Notify { router, prompt, is_quiet: true } => sessions.post(&router.session, prompt).await,
            Action::Notify { router, prompt, is_quiet: false } => {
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
                        outbox::settle(&mut draft, effect);
                        self.record_launch(&mut draft, effect).await?;
                    }
                    Err(error) => self.record_session_error(&mut draft, effect, error).await?,
                }
            }
            self.commit(draft).await
        })
        .await
    }

    /// Records that a launch has ended. The watchdog's first period starts now, so the launch's time is no part of it.
    async fn record_launch(&self, draft: &mut Draft<'_>, effect: &Effect) -> Result<(), Error> {
        if let Action::Launch { ticket, round, .. } = &effect.action
            && let Some(mut ticket) = self.running_in_round(ticket, *round).await?
        {
            let kind =
                if ticket.state.review.in_round.is_some() { LogKind::ReviewStarted } else { LogKind::WorkerLaunched };
            draft.log(kind, &ticket.id, Why::quote(prompts::current_session(&ticket)));
            ticket.state.watch.probed_at = draft.now;
            // The Ticket has no model yet if an earlier build started it, or if the Harness named no default then.
            if model::current(&ticket).is_none() {
                let name = self.model_by_default(&ticket).await.ok();
                model::set_current(&mut ticket, name);
            }
            draft.save_quietly(&mut ticket);
        }
        Ok(())
    }

    async fn running_in_round(&self, id: &TicketId, round: u32) -> Result<Option<Ticket>, Error> {
        Ok(self.store().ticket(id).await?.filter(|ticket| ticket.status() == Status::Running && ticket.rounds == round))
    }

    async fn prompt_worker(&self, ticket: &Ticket, prompt: &Prompt) -> Result<(), SessionError> {
        let workspace = &self.ports.workspace;
        workspace.prepare(&ticket.id, ticket.state.files_from.as_ref()).await?;
        self.resume_clone(ticket).await?;
        let pictures = self.hand_over(ticket, prompt).await?;
        let worker = Worker {
            session: prompts::session(ticket),
            title: ticket.title.clone(),
            directory: workspace.directory(&ticket.id),
            preset: self.settings.worker_preset.clone(),
            permission: if goal::is_planning(ticket) {
                Permission::ReadOnly
            } else {
                prompts::permission(&self.settings, ticket)
            },
            environment: ticket.state.checkout.iter().flat_map(|_| self.ports.clones.environment(&ticket.id)).collect(),
            model: self.model_of(ticket).await.ok(),
        };
        if ticket.state.review.in_round.is_some() {
            let session = prompts::current_session(ticket);
            let title = why::reviewer_title(&ticket.title).words(text::ticket_locale(ticket));
            let preset = Some(REVIEWER_PRESET.into());
            let permission = Permission::ReadOnly;
            let reviewer = Worker { session, title, preset, permission, ..worker };
            return self.ports.sessions.prompt_worker(&reviewer, prompt, &pictures).await;
        }
        self.ports.sessions.prompt_worker(&worker, prompt, &pictures).await
    }

    async fn record_session_error(
        &self,
        draft: &mut Draft<'_>,
        effect: &Effect,
        error: &SessionError,
    ) -> Result<(), Error> {
        let fallback = notice::fallback(&self.settings);
        let is_lost = match error {
            SessionError::Gone(_) => true,
            SessionError::Failed(_) => effect.attempts + 1 >= outbox::FAILURES_BEFORE_ALERT,
            SessionError::NotYet(_) => false,
        };
        match (&effect.action, error) {
            (Action::Stop { .. }, SessionError::Gone(_)) => outbox::settle(draft, effect),
            (Action::Notify { router, prompt, .. }, _) if *router != fallback && is_lost => {
                outbox::settle(draft, effect);
                let mut lost = self.router(router).await?;
                lost.state.unanswered = None;
                draft.save_router(&mut lost);
                let mut fallback = self.router(&fallback).await?;
                mail::post(draft, &mut fallback, prompt.text.clone());
                draft.save_router(&mut fallback);
            }
            (
                Action::Launch { ticket, round, .. } | Action::Steer { ticket, round, .. },
                SessionError::Gone(_) | SessionError::Failed(_),
            ) => {
                outbox::defer(draft, effect, &error.why());
                if let Some(mut ticket) = self.running_in_round(ticket, *round).await? {
                    ending::survives_error(draft, &mut ticket, &why::worker_not_started(error.why()));
                }
            }
            _ => outbox::defer(draft, effect, &error.why()),
        }
        Ok(())
    }
}
